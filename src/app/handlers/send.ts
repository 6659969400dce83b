import type { Plan } from '../../core/context/plan';
import { describeWarning } from '../../core/context/report';
import { compareRequests, describeSent } from '../../core/context/reuse';
import { t } from '../../core/i18n';
import { memoryTokens } from '../../core/memory/injection';
import { planDraft, type Draft } from '../planner';
import { injectMemory } from '../summaryInjector';
import type { Session, Winnow } from '../winnow';
import { considerCompaction, exceeds } from './autoCompact';
import { recapsEnding } from './compact';

const REQUESTS_CHARTED = 30;

/** Holds the send for recaps, but only if messages would otherwise fall out of the context. True if it waited. */
async function waitForRecaps(app: Winnow, session: Session, plan: Plan): Promise<boolean> {
  if (!app.store.options(session.chat).auto_compact && !recapsEnding(app)) return false;
  if (!(await exceeds(app, session, plan, 1))) return false;
  await considerCompaction(app, session, () => Promise.resolve(plan));
  const work = recapsEnding(app);
  if (work) await app.host.waitOrSkip(t`Waiting for recaps, so that no message falls out of the context.`, work);
  return work !== undefined;
}

function warnOnce(app: Winnow, session: Session, plan: Plan): void {
  for (const warning of plan.warnings)
    if (!session.warned.has(warning)) app.host.notify('warning', describeWarning(warning));
  session.warned = new Set(plan.warnings);
}

/**
 * Plans a real request and injects its memory. `draft` is read after any wait, since a strip changes the texts.
 * A quiet request is another extension's: it is shaped like any other, but never held for recaps.
 */
export async function prepareSend(app: Winnow, session: Session, draft: () => Draft, quiet: boolean): Promise<Plan> {
  const { chat } = session;
  // A strip that is queued behind a model call does not hold the send: the request is right either way.
  await app.queue.ending(({ type, status }) => type === 'strip_content' && status === 'running');
  let plan = await planDraft(app, chat, draft());
  if (!quiet && (await waitForRecaps(app, session, plan))) plan = await planDraft(app, chat, draft());
  const { trim } = app.store.state(chat);
  const moved = trim.index !== plan.trim.index || trim.budget !== plan.trim.budget;
  if (moved && app.store.isWritable(chat)) app.store.changeState(chat, { trim: plan.trim });
  injectMemory(app, chat, plan);
  warnOnce(app, session, plan);
  session.sending = { plan, quiet };
  return plan;
}

/** The request that the host built from a plan. */
export interface BuiltRequest {
  text: string;
  /** How many of the oldest planned messages the host dropped. */
  dropped: number;
  /** The tokens outside the chat history, the memory among them. */
  tokensOutsideChat: number;
}

export function requestBuilt(app: Winnow, inspect: (plan: Plan) => BuiltRequest): void {
  const { session } = app;
  if (!session?.sending) return;
  const { plan, quiet } = session.sending;
  session.sending = undefined;
  if (quiet) return;
  const built = inspect(plan);
  const sent = describeSent(plan, built.text, built.dropped);
  if (session.lastSent)
    session.reuse = [...session.reuse, compareRequests(session.lastSent, sent)].slice(-REQUESTS_CHARTED);
  session.lastSent = sent;
  session.otherTokens = Math.max(0, built.tokensOutsideChat - memoryTokens(plan.recaps));
  if (built.dropped > 0 && app.store.isFirstTime('dropped')) {
    app.host.notify(
      'info',
      t`The context is full, and SillyTavern is dropping old messages. Compact Now recaps them instead.`,
    );
  }
  app.emit('data');
}
