// A send, in the order in which it happens: it is planned, and planned again if the host's lore needs that. `check.ts` ends it.
import type { Plan } from '../../core/context/plan';
import { describeWarning } from '../../core/context/warnings';
import { t } from '../../core/i18n';
import type { ChosenLore } from '../cost/costState';
import { noteContinue } from './continued';
import { holdSend } from './hold';
import { recapsBeforeSend } from '../memory/beforeSend';
import { planDraft, type Draft } from './planner';
import { addRecall } from '../recall';
import type { Session, Winnow } from '../winnow';
import { injectPlan } from './inject';

/** A request that the host is still building. */
export interface Sending {
  plan: Plan;
  kind: Draft['kind'];
  draft: () => Draft;
  /** It is not a turn of the story: another extension's request, or an impersonation. */
  quiet: boolean;
  /** Aborts when the user skips a wait. */
  hurry: AbortController;
  lore: ChosenLore;
  loreTokens: number;
}

async function planInTime(app: Winnow, { chat }: Session, draft: Draft, hurry: AbortController): Promise<Plan> {
  const planning = planDraft(app, chat, draft, hurry.signal);
  if (!(await holdSend(app, t`Looking for status blocks and counting tokens.`, planning))) {
    hurry.abort();
    app.host.notify('warning', t`You skipped the wait, so old blocks may go out with this request.`);
  }
  return planning;
}

function warnOnce({ host }: Winnow, session: Session, plan: Plan): void {
  const warnings = plan.warnings.map(describeWarning);
  for (const text of warnings) if (!session.warned.has(text)) host.notify('warning', text);
  session.warned = new Set(warnings);
}

function storeCuts({ host, store }: Winnow, { chat }: Session, { stored }: Plan): void {
  const { trim, cut } = store.state(chat);
  if (stored.cut.index > cut.index && store.isFirstTime('dropped')) {
    host.notify(
      'info',
      t`The context is full, so the oldest messages are being forgotten. Compact Now recaps them instead.`,
    );
  }
  const moved = trim.index !== stored.trim.index || trim.budget !== stored.trim.budget;
  if ((moved || cut.index !== stored.cut.index || cut.basis !== stored.cut.basis) && store.isWritable(chat)) {
    store.changeState(chat, stored);
  }
}

/** Makes the plan the one that is sent. */
function commit(app: Winnow, session: Session, sending: Sending): Plan {
  const { plan, quiet, hurry } = sending;
  // A hurried plan has counted blocks that the next one will strip.
  if (!quiet && !hurry.signal.aborted) storeCuts(app, session, plan);
  injectPlan(app, plan);
  warnOnce(app, session, plan);
  session.sending = sending;
  return plan;
}

/** Plans a real request and injects its texts. `draft` is read after any wait, since a strip changes the texts. */
export async function prepareSend(app: Winnow, session: Session, draft: () => Draft, quiet: boolean): Promise<Plan> {
  await holdSend(app, t`Reading the recaps that this browser kept.`, app.store.restored(session.chat));
  app.store.mend(session.chat);
  const hurry = new AbortController();
  const first = draft();
  const continued =
    first.kind === 'continue' ? first.messages.findLast((_, i) => first.texts[i] !== undefined) : undefined;
  if (continued) noteContinue(continued);
  let plan = await planInTime(app, session, first, hurry);
  const mayWait = !quiet && !hurry.signal.aborted;
  if (mayWait && plan.fill > 1 && (await recapsBeforeSend(app, session, plan))) {
    plan = await planInTime(app, session, draft(), hurry);
  }
  if (!quiet && !hurry.signal.aborted) plan = await addRecall(app, session.chat, plan);
  return commit(app, session, {
    plan,
    kind: first.kind,
    draft,
    quiet,
    hurry,
    lore: { called: [], sent: [] },
    loreTokens: 0,
  });
}

/** The host has chosen its lore, and has not read the messages yet. Returns a new plan if the first no longer fits. */
export async function loreChosen(app: Winnow, lore: readonly string[]): Promise<Plan | undefined> {
  const { session } = app;
  const sending = session?.sending;
  if (!sending || sending.hurry.signal.aborted) return undefined;
  sending.loreTokens = await app.count(lore.join('\n'));
  const excess = session.gauge.expectLore(sending.loreTokens);
  if (excess <= Math.max(0, sending.plan.free)) return undefined;
  let plan = await planInTime(app, session, sending.draft(), sending.hurry);
  // A search that found nothing, or came too late, is not waited for a second time.
  const cameEmpty = sending.plan.recallBudget > 0 && !sending.plan.injections.some(({ key }) => key === 'recall');
  if (!sending.quiet && !cameEmpty) plan = await addRecall(app, session.chat, plan);
  return commit(app, session, { ...sending, plan });
}
