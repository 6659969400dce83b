// The head of a request: memory, ledger, facts, pins, and the history from a stored cut.
import { exchangeStart } from '../chat/message';
import type { Range } from '../chat/range';
import { hashText } from '../hash';
import { selectMemory, type MemoryAsk, type SelectedMemory } from '../memory/selection';
import type { HistoryCut, Trim } from '../stored/chatState';
import { limitMedia, limitTools } from './attachments';
import { applyCovers, carryCurrentBlocks, correct, coverWhatWasCut, keepExcludedOut, limitAsides } from './covers';
import { locateCut, storeCut } from './cut';
import { isSent, type Entry } from './entry';
import { fitFacts } from './facts';
import { dropPinsBeyond, fitBudget, fitRoom, roughTotal, tokensOfTurn, type Fitted, type History } from './fit';
import { inject, tokensOf, type Injected } from './injections';
import type { PlanInput } from './input';
import type { PlacedLine } from '../ledger/fold';
import { liveBefore, planLedger, sendableLines, type PlannedLedger } from './ledger';
import { budgetBesideLedger, ledgerShare, recallAllowance } from './memoryBudget';
import { keepLast, dropOrphanedReplies } from './orders';
import { ceilingOf, roomOf } from './room';
import { comingTokens, type Turn } from './turn';

const MOST_SHARE_FOR_CORRECTIONS = 0.25;
const MOST_SHARE_FOR_ASIDES = 0.1;
const NO_MEMORY = { chapters: [], merged: [] };

/** What is settled before the memory is chosen. */
export interface Groundwork {
  input: PlanInput;
  /** With the user's selection applied and the stale blocks removed. They are not changed further. */
  entries: readonly Entry[];
  turn: Turn;
  only: Range | undefined;
  ask: Pick<MemoryAsk, 'budget' | 'limit' | 'end' | 'isHidden'>;
}

/** The same, once the budget is split. `ask` is then the recaps' part. */
interface Split extends Groundwork {
  lines: readonly PlacedLine[];
  /** The tokens that the ledger may take beside recaps of this many. */
  ledgerRoom: (recaps: number) => number;
}

export interface Head extends Fitted {
  entries: Entry[];
  memory: SelectedMemory;
  ledger: PlannedLedger;
  /** What the recaps and the ledger take together. */
  remembered: number;
  /** Of the head, and the corrections, which change with it. */
  injections: Injected[];
  stored: { trim: Trim; cut: HistoryCut };
  budgetTooSmall: boolean;
  factsLeftOut: string[];
}

/** The first of the messages that `keep_recent_messages` spares. */
function firstRecent({ chat, kind, options }: PlanInput): number {
  // Regenerating has taken the last message away, which must not bring an old one back.
  const length = chat.length + (kind === 'regenerate' ? 1 : 0);
  return Math.max(0, length - options.keep_recent_messages);
}

/** Lays the head out around one choice of recaps. */
async function layOut({ input, turn, only, ...ground }: Split, memory: SelectedMemory): Promise<Head> {
  const { chat, options, state, contextSize, clock, count, cost } = input;
  const budget = options.context_budget;
  const room = roomOf(contextSize, input.rest);
  const entries = ground.entries.map((entry) => ({ ...entry }));
  const recent = firstRecent(input);
  const history: History = { entries, chat, recent: exchangeStart(chat, recent, -1), cost };
  const coming = (limit: number): Promise<number> => comingTokens(turn, limit, cost);

  applyCovers(entries, memory.covers, recent);
  keepExcludedOut(entries, input.memory, recent);
  if (input.rules.company) limitAsides(entries, input.memory, recent, contextSize * MOST_SHARE_FOR_ASIDES);
  if (input.rules.isTooOld) dropOrphanedReplies(entries);
  if (budget.keep_last_messages > 0) keepLast(entries, budget.keep_last_messages);
  await limitTools(entries, budget, clock, count);
  limitMedia(entries, budget.keep_latest_images);
  await input.pace?.();
  const corrections = await correct(
    entries,
    ground.entries,
    memory.corrections,
    room * MOST_SHARE_FOR_CORRECTIONS,
    cost,
  );
  const { trim, tooSmall } = await fitBudget(
    history,
    budget.max_chat_tokens,
    await coming(budget.max_chat_tokens),
    state.trim,
  );
  carryCurrentBlocks(entries);

  const ledger = await planLedger(input, memory, {
    all: ground.lines,
    end: ground.ask.end,
    room: ground.ledgerRoom(memory.tokens),
  });
  const lines = await inject('ledger', ledger.text, { ...state.injection, scan: false }, count);
  const recaps = [...(await inject('memory', memory.text, state.injection, count)), ...lines];
  const tail = await inject('corrections', corrections, input.tail, count);
  const forTurn =
    input.facts.length > 0 ? (await tokensOfTurn(history, turn.answered?.index)) + (await coming(contextSize)) : 0;
  const facts = await fitFacts(input.facts, room - forTurn - tokensOf(tail), state.injection, count);
  const always = [...facts.injections, ...tail];
  const basis = hashText(
    JSON.stringify([
      contextSize,
      budget.trim_percent,
      only?.from,
      memory.text + ledger.text,
      facts.injections[0]?.text ?? '',
    ]),
  );
  const fitted = await fitRoom(history, {
    room,
    spent: tokensOf(always) + (await coming(contextSize)),
    memory: tokensOf(recaps),
    recall: recallAllowance(options, contextSize),
    anyLeftOut:
      memory.recaps.length > 0 || trim.index > 0 || budget.keep_last_messages > 0 || input.rules.includeHidden === true,
    trimPercent: budget.trim_percent,
    held: locateCut(chat, state.cut),
    steady: basis === state.cut.basis,
  });
  coverWhatWasCut(entries, memory.covers);
  carryCurrentBlocks(entries);

  const injections = [...recaps, ...always];
  if (fitted.essential > room) {
    const space = ceilingOf(contextSize, input.rest) - tokensOf(injections);
    await dropPinsBeyond(space, history, turn.answered?.index);
  }
  const cut = { ...storeCut(chat, fitted.cut), basis: fitted.cut > 0 ? basis : '' };
  return {
    ...fitted,
    entries,
    memory,
    ledger,
    remembered: memory.tokens + tokensOf(lines),
    injections,
    stored: { trim, cut },
    budgetTooSmall: tooSmall,
    factsLeftOut: facts.leftOut,
  };
}

/** The messages under an out-of-date recap return in its place only if every one of them is then sent. */
async function layOutReturning(ground: Split): Promise<{ head: Head; fits: MemoryAsk['fits'] }> {
  const { input, entries, ask } = ground;
  const room = roomOf(input.contextSize, input.rest);
  const within = <E>(all: readonly E[], ranges: readonly Range[]): E[] =>
    ranges.flatMap(({ from, to }) => all.slice(from, to + 1));
  let returning: readonly Range[] = [];
  const mayFit = (ranges: readonly Range[]): boolean => {
    if (roughTotal(within(entries, ranges).filter(isSent), room) > room) return false;
    returning = ranges;
    return true;
  };
  const head = await layOut(ground, selectMemory(input.memory, { ...ask, fits: mayFit }));
  const lost = ({ reason }: Entry): boolean => ['context_full', 'chat_budget', 'keep_last'].includes(reason);
  const pushesOut = returning.length > 0 && (head.cut > 0 || within(head.entries, returning).some(lost));
  if (!pushesOut) return { head, fits: mayFit };
  const fits = (): boolean => false;
  return { head: await layOut(ground, selectMemory(input.memory, { ...ask, fits })), fits };
}

/** Splits the memory's budget between the recaps and the ledger. The ledger also gets what the recaps leave. */
function split(ground: Groundwork, lines: readonly PlacedLine[]): Split {
  const { input, ask } = ground;
  const { budget: whole, limit = whole } = ask;
  const needed = (): number =>
    selectMemory(input.memory, { ...ask, budget: 0, limit: Infinity, fits: () => false }).tokens;
  const budget = budgetBesideLedger(lines, whole, needed);
  const ledgerRoom = (recaps: number): number =>
    Math.max(whole - recaps, Math.min(ledgerShare(lines, whole), limit - recaps));
  return { ...ground, lines, ledgerRoom, ask: { ...ask, budget, limit: limit - (whole - budget) } };
}

/** Chooses the memory and the cut. The memory's detail gives way to the recent messages, and all of it to the pins. */
export async function planHead(ground: Groundwork): Promise<Head & { squeezed: boolean; recapBudget: number }> {
  const { input, ask } = ground;
  const lines = sendableLines(input, liveBefore(ask.end));
  const recapBudget = ask.budget - ledgerShare(lines, ask.budget);
  const { head, fits } = await layOutReturning(split(ground, lines));
  const textOf = ({ memory, ledger }: Head): string => memory.text + ledger.text;
  if (head.short === 0 || textOf(head) === '') return { ...head, squeezed: false, recapBudget };
  const budget = Math.max(0, head.remembered - head.short);
  const tight = split({ ...ground, ask: { ...ask, budget, limit: budget } }, lines);
  const smaller = selectMemory(input.memory, { ...tight.ask, fits });
  const crowdsOutPins = head.essential + smaller.tokens > roomOf(input.contextSize, input.rest);
  const memory = crowdsOutPins ? selectMemory(NO_MEMORY, { ...ask, fits }) : smaller;
  const squeezed = await layOut(tight, { ...memory, overBudget: head.memory.overBudget });
  return { ...squeezed, squeezed: textOf(squeezed) !== textOf(head), recapBudget };
}
