// Recall: old passages that a turn reaches back to, quoted word for word in the request's tail.
import { withRecall, type Plan } from '../../core/context/plan';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { NOTHING_RECALLED, quote, type Recalled } from '../../core/recall/quote';
import { scopeOf, type Scope } from '../../core/recall/scope';
import { estimateTokens } from '../../core/tokens';
import type { Session } from '../kernel/session';
import { Cancelled } from '../kernel/ports';
import { PatternsSuspended } from '../kernel/matching/scanner';
import { storyClock } from '../status';
import { assertOpen } from '../kernel/store';
import { ChatIndex } from './chatIndex';
import { historyFor, pastValueOf } from './pastValue';

/** A send goes without recall after this. It is a little under a second, when a held send would start to show. */
const LONGEST_WAIT_MS = 900;

/** Recall's state for the open chat. */
export class Recall {
  /** Made at first use, and ended when recall is switched off or the chat closes. */
  index: ChatIndex | undefined;
  /** The index has failed. It is not tried again until the chat is opened again, or recall is switched off and on. */
  failed = false;
  /** The last plan that was prepared for. */
  expected: Plan | undefined;

  constructor(readonly session: Session) {
    session.signal.addEventListener('abort', () => this.stop());
  }

  stop(): void {
    this.index?.close();
    this.index = this.expected = undefined;
    this.failed = false;
  }
}

/** Runs `work` on the chat's index, if the plan leaves anything to recall. A failure costs only its result. */
async function withIndex<T>(
  recall: Recall,
  plan: Plan,
  work: (index: ChatIndex, scope: Scope) => Promise<T>,
): Promise<T | undefined> {
  const { session } = recall;
  if (plan.recallBudget === 0) return undefined;
  const scope = scopeOf(plan);
  if (scope.lost.length + scope.chapters.length === 0 || recall.failed || !session.chat.isOpen()) return undefined;
  try {
    return await work((recall.index ??= new ChatIndex(session)), scope);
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
  }
}

/** Indexes what the next send will search, so that the send need not. */
export async function prepareRecall(recall: Recall, plan: Plan): Promise<void> {
  const { enabled } = recall.session.options().recall;
  if (!enabled) recall.stop();
  await withIndex(recall, plan, (index, scope) => {
    recall.expected = plan;
    return index.update(scope);
  });
  if (enabled) await historyFor(recall.session, plan);
}

/**
 * Searches for a message that is about to be sent, while the host is still saving it. If the send's plan is the
 * expected one, it finds the search and its token counts done. Nothing that is found here is sent as it is.
 */
export async function anticipateRecall(recall: Recall, text: string): Promise<void> {
  const expected = recall.expected;
  if (expected) await findPassages(recall, { ...expected, answering: text, typedTokens: estimateTokens(text) });
}

/** The tokens that recall may use. None are reserved while every message is sent, but a stripped block may be recalled. */
function roomFor({ session }: Recall, { recallBudget, free }: Plan): number {
  const { enabled, max_tokens } = session.options().recall;
  return recallBudget > 0 || !enabled ? recallBudget : Math.max(0, Math.min(max_tokens, free));
}

/** What recall adds to the request of this plan. It waits for the index, however long that takes. */
export async function findPassages(recall: Recall, plan: Plan): Promise<Recalled> {
  const { session } = recall;
  const most = roomFor(recall, plan);
  if (plan.answering.trim() === '' || most === 0) return NOTHING_RECALLED;
  const [line, found] = await Promise.all([
    pastValueOf(session, plan),
    withIndex(recall, plan, (index, scope) => index.search(scope, plan.answering.trim())),
  ]);
  const timeAt = storyClock(session, (index) => plan.entries[index]?.visibility.derived !== undefined);
  const quoting = { most, share: found?.share ?? 0, count: session.count, now: scopeOf(plan).now, timeAt };
  return quote([...line, ...(found?.candidates ?? [])], quoting);
}

/** The plan with its recalled passages, or without them if they are not found in time. */
export async function addRecall(recall: Recall, plan: Plan): Promise<Plan> {
  const { session } = recall;
  const { chat } = session;
  if (roomFor(recall, plan) === 0) return plan;
  const found = new AbortController();
  const late = session.host.sleep(LONGEST_WAIT_MS, found.signal).then(() => NOTHING_RECALLED);
  const { text, tokens } = await Promise.race([findPassages(recall, plan), late]).finally(() => found.abort());
  assertOpen(chat);
  const free = plan.free - Math.max(0, tokens - plan.recallBudget);
  return withRecall({ ...plan, free }, text, () => Promise.resolve(tokens));
}
