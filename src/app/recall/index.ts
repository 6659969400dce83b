// Recall: old passages that a turn reaches back to, quoted word for word in the request's tail.
import type { Entry } from '../../core/context/entry';
import { withRecall, type Plan } from '../../core/context/plan';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { NOTHING_RECALLED, quote, type Recalled } from '../../core/recall/quote';
import { scopeOf, type Scope } from '../../core/recall/scope';
import { estimateTokens } from '../../core/tokens';
import { toTime } from '../request/planner';
import { Cancelled, type OpenChat } from '../ports';
import { PatternsSuspended } from '../matching/scanner';
import { momentsOf } from '../status';
import { assertOpen } from '../store';
import { ChatIndex } from './chatIndex';
import type { RecallApp } from './items';

/** A send goes without recall after this. It is a little under a second, when a held send would start to show. */
const LONGEST_WAIT_MS = 900;

interface Recalling {
  /** Undefined after a failure, until the chat is opened again. */
  index: ChatIndex | undefined;
  toldOfPause: boolean;
  /** The last plan that was prepared for. */
  expected?: Plan;
}

const open = new WeakMap<OpenChat, Recalling>();

function recallingIn(app: RecallApp, chat: OpenChat): Recalling {
  const known = open.get(chat);
  if (known) return known;
  const recalling: Recalling = { index: new ChatIndex(app, chat), toldOfPause: false };
  open.set(chat, recalling);
  const stopListening = app.on('data', () => {
    if (app.chat === chat && app.store.options(chat).recall.enabled) return;
    recalling.index?.close();
    open.delete(chat);
    stopListening();
  });
  return recalling;
}

/** Reading a date is slow the first time, so a long chat's are read in slices. */
async function sentBefore({ host }: RecallApp, entries: readonly Entry[], date: number): Promise<Set<Entry>> {
  const old = new Set<Entry>();
  const pace = host.pacer();
  for (const entry of date > 0 ? entries : []) {
    if (host.sentAt(entry.message) < date) old.add(entry);
    if (entry.index % 20 === 0) await pace();
  }
  return old;
}

/** Runs `work` on the chat's index, if the plan leaves anything to recall. A failure costs only its result. */
async function withIndex<T>(
  app: RecallApp,
  chat: OpenChat,
  plan: Plan,
  work: (index: ChatIndex, scope: Scope) => Promise<T>,
): Promise<T | undefined> {
  if (plan.recallBudget === 0) return undefined;
  const rules = app.rules(chat);
  const old = await sentBefore(app, plan.entries, toTime(rules.options.context_budget.drop_before));
  const scope = scopeOf(plan, rules, (entry) => old.has(entry));
  if (scope.lost.length + scope.chapters.length === 0 || app.chat !== chat) return undefined;
  const recalling = recallingIn(app, chat);
  try {
    return recalling.index && (await work(recalling.index, scope));
  } catch (error) {
    if (error instanceof PatternsSuspended) {
      if (!recalling.toldOfPause)
        app.host.notify('info', t`Recall is paused while a pattern cannot run, so that it quotes no status block.`);
      recalling.toldOfPause = true;
    } else if (recalling.index && !(error instanceof Cancelled)) {
      recalling.index.close();
      recalling.index = undefined;
      app.host.notify('warning', t`Recall is off until this chat is opened again. ${describeError(error)}`);
    }
    return undefined;
  }
}

/** Indexes what the next send will search, so that the send need not. */
export function prepareRecall(app: RecallApp, chat: OpenChat, plan: Plan): Promise<unknown> {
  return withIndex(app, chat, plan, (index, scope) => {
    recallingIn(app, chat).expected = plan;
    return index.update(scope);
  });
}

/**
 * Searches for a message that is about to be sent, while the host is still saving it. If the send's plan is the
 * expected one, it finds the search and its token counts done. Nothing that is found here is sent as it is.
 */
export async function anticipateRecall(app: RecallApp, chat: OpenChat, text: string): Promise<void> {
  const expected = open.get(chat)?.expected;
  if (expected) await recall(app, chat, { ...expected, answering: text, typedTokens: estimateTokens(text) });
}

/** What recall adds to the request of this plan. It waits for the index, however long that takes. */
export async function recall(app: RecallApp, chat: OpenChat, plan: Plan): Promise<Recalled> {
  if (plan.answering.trim() === '') return NOTHING_RECALLED;
  const times = new Map<number, string | undefined>();
  const timeAt = async (index: number): Promise<string | undefined> => {
    if (index >= 0 && !times.has(index))
      times.set(index, (await momentsOf(app, chat, { from: index, to: index }))[0]?.time);
    return times.get(index);
  };
  const recalled = await withIndex(app, chat, plan, async (index, scope) => {
    const { candidates, share } = await index.search(scope, plan.answering.trim());
    return quote(candidates, { most: plan.recallBudget, share, count: app.count, now: scope.now, timeAt });
  });
  return recalled ?? NOTHING_RECALLED;
}

/** The plan with its recalled passages, or without them if they are not found in time. */
export async function addRecall(app: RecallApp, chat: OpenChat, plan: Plan): Promise<Plan> {
  if (plan.recallBudget === 0) return plan;
  const found = new AbortController();
  const late = app.host.sleep(LONGEST_WAIT_MS, found.signal).then(() => NOTHING_RECALLED);
  const { text, tokens } = await Promise.race([recall(app, chat, plan), late]).finally(() => found.abort());
  assertOpen(chat);
  return withRecall(plan, text, () => Promise.resolve(tokens));
}
