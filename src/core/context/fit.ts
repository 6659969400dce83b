// Fits the history under its two limits: the user's `max_chat_tokens`, and the room in the context.
import type { ChatMessage } from '../chat/message';
import type { Trim } from '../stored/chatState';
import { estimateTokens } from '../tokens';
import { blockAlone } from './covers';
import { findCut, locateCut, storeCut } from './cut';
import { billedText, costOfAll, isInHistory, isPinned, leaveOut, type Cost, type Entry, type Billed } from './entry';

/** A trim to `max_chat_tokens` leaves this share of it in use. */
const SHARE_AFTER_BUDGET_TRIM = 0.6;
/** No real tokenizer counts this many times the estimate. */
const WORST_ESTIMATE = 3;
const FRAME_ESTIMATE = 5;

export const roughCost = (entry: Billed): number => estimateTokens(billedText(entry)) + FRAME_ESTIMATE;

/** The estimated tokens of the entries; it stops adding past `enough`. */
export function roughTotal(entries: readonly Entry[], enough: number): number {
  let tokens = 0;
  for (const entry of entries) if (tokens <= enough) tokens += roughCost(entry);
  return tokens;
}

/** The tokenizer makes a request for each new text, so a history that plainly fits is only estimated. */
function costWithin(limit: number, history: readonly Entry[], exact: Cost): Cost {
  const plain = roughTotal(history, limit) * WORST_ESTIMATE < limit && !history.some((e) => e.message.extra?.media);
  return plain ? (entry) => Promise.resolve(roughCost(entry)) : exact;
}

const canGiveWay = ({ fixed, reason }: Entry): boolean => !fixed && reason !== 'block_only';

export interface History {
  entries: readonly Entry[];
  chat: readonly ChatMessage[];
  /** The first of the recent messages. */
  recent: number;
  cost: Cost;
}

/** Holds the chat under `budget`, of which `coming` is kept for the user's turn. Recent messages are never cut. */
export async function fitBudget(
  { entries, chat, recent, cost }: History,
  budget: number,
  coming: number,
  stored: Trim,
): Promise<{ trim: Trim; tooSmall: boolean }> {
  if (budget === 0) return { trim: { budget, ...storeCut(chat, 0) }, tooSmall: false };
  const history = entries.filter(isInHistory);
  const movable = history.filter(canGiveWay);
  const spared = history.filter((entry) => !canGiveWay(entry));
  const kept = await costOfAll(spared, cost, budget);
  const held = stored.budget === budget ? locateCut(chat, stored) : 0;
  const rules = { limit: budget, spent: kept + coming, refill: SHARE_AFTER_BUDGET_TRIM, floor: recent, held };
  const { index } = await findCut(movable, chat, { ...rules, steady: true }, cost);
  for (const entry of movable) if (entry.index < index) leaveOut(entry, 'chat_budget');
  const recents = movable.filter((entry) => entry.index >= recent);
  return {
    trim: { budget: index > 0 ? budget : 0, ...storeCut(chat, index) },
    tooSmall: kept + (await costOfAll(recents, cost, budget)) > budget,
  };
}

export interface RoomRules {
  room: number;
  /** The tokens of the facts, the corrections and the user's coming turn. */
  spent: number;
  memory: number;
  /** The tokens to keep for recall, once anything is left out for it to find. */
  recall: number;
  /** Whether a recap or the chat's budget has already left something out. */
  anyLeftOut: boolean;
  trimPercent: number;
  held: number;
  steady: boolean;
}

export interface Fitted {
  cut: number;
  /** The tokens that nothing can free: those of the pins, facts, current blocks and the message being answered. */
  essential: number;
  /** The tokens that the memory would have to give up for the recent messages to fit. */
  short: number;
  recallBudget: number;
  /** The tokens that Winnow's part would take uncut, with what it keeps free. Counting stops past the room. */
  wanted: number;
  /** The tokens of the room that stay free. */
  free: number;
}

/** Cuts the history to the room. Older messages give way first, then recall, and last the recent messages. */
export async function fitRoom({ entries, chat, recent, cost: exact }: History, rules: RoomRules): Promise<Fitted> {
  const { room, memory } = rules;
  const history = entries.filter(isInHistory);
  const cost = costWithin(room - rules.spent - memory - rules.recall, history, exact);
  const movable = history.filter(canGiveWay);
  const staying = history.flatMap((entry) => (!canGiveWay(entry) ? entry : entry.current ? blockAlone(entry) : []));
  const essential = rules.spent + (await costOfAll(staying, cost, room));
  // A current block is sent even when its message is cut, so the cut saves only the rest of that message.
  const saving = async (entry: Entry): Promise<number> =>
    (await cost(entry)) - (entry.current ? await cost(blockAlone(entry)) : 0);

  const recents = movable.filter(({ index }) => index >= recent).reverse();
  const unused = room - essential - memory - (await costOfAll(recents, saving, room));
  const reserve = Math.max(0, Math.min(rules.recall, unused));
  const { index: cut, counted } = await findCut(
    movable,
    chat,
    {
      limit: room - reserve,
      limitUncut: rules.anyLeftOut ? undefined : room,
      spent: essential + memory,
      refill: 1 - rules.trimPercent / 100,
      floor: unused >= 0 ? recent : chat.length,
      held: rules.held,
      steady: rules.steady,
    },
    saving,
  );
  for (const entry of movable) if (entry.index < cut) leaveOut(entry, 'context_full');

  const recallBudget = rules.anyLeftOut || cut > 0 ? reserve : 0;
  const kept = movable.filter(({ index }) => index >= cut);
  const used = essential + memory + recallBudget + (await costOfAll(kept, saving));
  const wanted = cut > 0 ? Math.max(counted + reserve, room + 1) : used;
  return { cut, essential, short: Math.max(0, -unused), recallBudget, wanted, free: room - used };
}

/** The tokens that outrank even facts and pins: those of the message being answered and of the current blocks. */
export function tokensOfTurn({ entries, cost }: History, answered?: number): Promise<number> {
  const isTurn = (entry: Entry): boolean => entry.fixed && (!isPinned(entry) || entry.index === answered);
  const parts = entries
    .filter(isInHistory)
    .flatMap((entry) => (isTurn(entry) ? entry : entry.current ? blockAlone(entry) : []));
  return costOfAll(parts, cost);
}

/**
 * When the pins alone pass the host's ceiling it drops the oldest, so the plan leaves those out and says why.
 * `space` is what the ceiling leaves for the history.
 */
export async function dropPinsBeyond(space: number, { entries, cost }: History, answered?: number): Promise<void> {
  const history = entries.filter(isInHistory);
  const canGo = (entry: Entry): boolean => isPinned(entry) && entry.index !== answered && !entry.current;
  const others = history.filter((entry) => !canGo(entry));
  let left = space - (await costOfAll(others, cost));
  for (const pin of history.filter(canGo).reverse()) {
    if (left >= 0) left -= await cost(pin);
    if (left >= 0) continue;
    pin.state = 'omitted';
    pin.reason = 'no_room';
  }
}
