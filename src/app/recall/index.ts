// Recall: old passages that a turn reaches back to, quoted word for word in the request's tail.
import { textOf } from '../../core/chat/message';
import { recallAllowance } from '../../core/context/memoryBudget';
import { isInOnlyRange } from '../../core/context/orders';
import { withRecall, type Plan } from '../../core/context/plan';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { notesOf } from '../../core/recall/planNotes';
import { NOTHING_RECALLED, quote, type Passage, type Recalled } from '../../core/recall/quote';
import { scopeOf } from '../../core/recall/scope';
import { estimateTokens, sum } from '../../core/tokens';
import { PatternsSuspended } from '../kernel/matching/scanner';
import { Cancelled } from '../kernel/ports';
import type { Session } from '../kernel/session';
import { assertOpen } from '../kernel/store';
import { storyClock } from '../status';
import { EarlierChats } from './earlierChats';
import { historyFor, pastValueOf } from './pastValue';
import { StoryIndex, type Candidates, type Recallable } from './storyIndex';

/** A send goes without recall after this. It is a little under a second, when a held send would start to show. */
const LONGEST_WAIT_MS = 900;
/** More messages than this cannot be indexed in that time, so a send does not begin to wait for them. */
const MOST_AWAITED = 1500;

/** The passages of a request, or `late` if it could not wait for the index. */
export type AddedPassages = readonly Passage[] | 'late';

/** Of recall's tokens, for the ledger lines that have come up. The passages need the rest. */
const MOST_SHARE_FOR_LINES = 1 / 3;

/** Recall's state for the open chat. */
export class Recall {
  readonly earlier: EarlierChats;
  /** Made at first use, and ended when recall is switched off or the chat closes. */
  index: StoryIndex | undefined;
  /** The index has failed. It is not tried again until the chat is opened again, or recall is switched off and on. */
  failed = false;
  /** The last plan that was prepared for. */
  expected: Plan | undefined;
  /** What was added to each request, by the entries of its plan. */
  readonly added = new WeakMap<Plan['entries'], AddedPassages>();
  /** Aborted while the index has a long job ahead. */
  promptness = new AbortController();

  constructor(readonly session: Session) {
    this.earlier = new EarlierChats(session, (messages) => this.noteBacklog(messages));
    session.signal.addEventListener('abort', () => this.stop());
  }

  noteBacklog(messages: number): void {
    if (messages > MOST_AWAITED) this.promptness.abort();
  }

  stop(): void {
    this.index?.close();
    if (this.index) this.earlier.forget();
    this.index = this.expected = undefined;
    this.failed = false;
  }
}

/** The tokens that recall may use. None are reserved while every message is sent, but a stripped block may be recalled. */
function roomFor({ session }: Recall, { recallBudget, free, contextSize }: Plan): number {
  return recallBudget || Math.max(0, Math.min(recallAllowance(session.options(), contextSize), free));
}

async function recallableIn(recall: Recall, plan: Plan): Promise<Recallable> {
  const scope = scopeOf(plan);
  const earlier: Recallable['earlier'] = [];
  for (const chat of plan.entries.some(isInOnlyRange) ? [] : await recall.earlier.all())
    earlier.push({ chat, indexes: await chat.recallable(plan.speaker) });
  return { scope, earlier, notes: notesOf(plan, scope) };
}

/** Runs `work` on the story's index, if the plan leaves anything to recall. A failure costs only its result. */
async function withIndex<T>(
  recall: Recall,
  plan: Plan,
  work: (index: StoryIndex, recallable: Recallable) => Promise<T>,
): Promise<T | undefined> {
  const { session } = recall;
  if (!session.chat.isOpen() || recall.failed || roomFor(recall, plan) === 0) return undefined;
  try {
    const recallable = await recallableIn(recall, plan);
    const { scope, earlier, notes } = recallable;
    if (scope.lost.length + earlier.length === 0 && notes.every(({ isSent }) => isSent)) return undefined;
    assertOpen(session.chat);
    recall.index ??= new StoryIndex(session, (messages) => recall.noteBacklog(messages));
    return await work(recall.index, recallable);
  } catch (error) {
    if (error instanceof PatternsSuspended) {
      if (session.isFirstTime('recall paused'))
        session.host.notify('info', t`Recall is paused while a pattern cannot run, so that it quotes no status block.`);
    } else if (recall.index && !(error instanceof Cancelled)) {
      recall.stop();
      recall.failed = true;
      session.host.notify('warning', t`Recall is off until this chat is opened again. ${describeError(error)}`);
    }
    return undefined;
  } finally {
    if (recall.promptness.signal.aborted) {
      recall.promptness = new AbortController();
      session.emit('data');
    }
  }
}

/** Indexes what the next send will search, so that the send need not. */
export async function prepareRecall(recall: Recall, plan: Plan): Promise<void> {
  const { enabled } = recall.session.options().recall;
  if (!enabled) recall.stop();
  await withIndex(recall, plan, (index, recallable) => {
    recall.expected = plan;
    return index.update(recallable);
  });
  if (enabled) await historyFor(recall.session, plan);
}

/**
 * Searches for a message that is about to be sent, while the host is still saving it. If the send's plan is the
 * expected one, it finds the search and its token counts done. Nothing that is found here is sent as it is.
 */
export async function anticipateRecall(recall: Recall, text: string): Promise<void> {
  const { expected, promptness } = recall;
  if (expected && !promptness.signal.aborted)
    await findPassages(recall, { ...expected, answering: text, typedTokens: estimateTokens(text) });
}

/** The saved text of the message being answered. Another extension may have added its own to the copy that is sent. */
function turnOf(plan: Plan, now: number): string {
  const answered = plan.entries[now]?.message;
  return (answered ? textOf(answered) : plan.answering).trim();
}

/** The passages that a turn reaches back to, ranked, before any are quoted. */
export const rankPassages = (recall: Recall, plan: Plan, turn: string): Promise<Candidates | undefined> =>
  withIndex(recall, plan, (index, recallable) => index.search(recallable, turn));

/** What recall adds to the request of this plan. It waits for the index, however long that takes. */
export async function findPassages(recall: Recall, plan: Plan): Promise<Recalled> {
  const { session } = recall;
  const most = roomFor(recall, plan);
  if (plan.answering.trim() === '' || most === 0) return NOTHING_RECALLED;
  const { now } = scopeOf(plan);
  const turn = turnOf(plan, now);
  const [line, found] = await Promise.all([pastValueOf(session, plan, turn), rankPassages(recall, plan, turn)]);
  const timeAt = storyClock(session, (index) => plan.entries[index]?.visibility.derived !== undefined);
  const { candidates = [], share = 0, lines = [] } = found ?? {};
  let left = most * MOST_SHARE_FOR_LINES;
  const fitting = lines.filter(({ origin }, i) => (left -= estimateTokens(origin.text)) >= 0 || i === 0);
  const ofLines = sum(fitting.map(({ origin }) => estimateTokens(`${origin.label}: ${origin.text}`))) / most;
  const first = [...line, ...fitting];
  const quoting = {
    most,
    share: Math.min(1, share + ofLines),
    atLeast: first.length + 1,
    count: session.count,
    now,
    timeAt,
  };
  return quote([...first, ...candidates], quoting);
}

/** The plan with its recalled passages, or without them if they are not found in time. */
export async function addRecall(recall: Recall, plan: Plan): Promise<Plan> {
  const { session } = recall;
  if (roomFor(recall, plan) === 0) return plan;
  const found = new AbortController();
  const { signal: busy } = recall.promptness;
  const late = new Promise<undefined>((resolve) => {
    busy.addEventListener('abort', () => resolve(undefined), { signal: found.signal });
    session.host.sleep(LONGEST_WAIT_MS, found.signal).then(
      () => resolve(undefined),
      () => undefined,
    );
  });
  const recalled = busy.aborted ? undefined : await Promise.race([findPassages(recall, plan), late]);
  found.abort();
  assertOpen(session.chat);
  recall.added.set(plan.entries, recalled?.passages ?? 'late');
  const { text, tokens } = recalled ?? NOTHING_RECALLED;
  const free = plan.free - Math.max(0, tokens - plan.recallBudget);
  return withRecall({ ...plan, free }, text, () => Promise.resolve(tokens));
}
