// A send, in the order in which it happens: it is planned, and planned again if the host's lore needs that. `check.ts` ends it.
import { markContinueEdits } from '../../core/chat/continues';
import { applyEdits } from '../../core/chat/slots';
import type { Plan } from '../../core/context/plan';
import { describeWarning, type Warning } from '../../core/context/warnings';
import { t } from '../../core/i18n';
import { headStateOf, withHeadState } from '../../core/stored/chatState';
import { Cancelled } from '../kernel/ports';
import { visibility } from '../../core/story/visibility';
import type { Session } from '../kernel/session';
import { holdSend } from '../kernel/hold';
import { planDraft, type Draft } from '../request/planner';
import { injectPlan } from '../request/inject';
import type { Sender, Sending } from './sender';

async function planInTime(sender: Sender, draft: Draft, hurry: AbortController): Promise<Plan> {
  const { session } = sender;
  const planning = planDraft(sender.planner, draft, hurry.signal);
  if (!(await holdSend(session, t`Looking for status blocks and counting tokens.`, planning))) {
    hurry.abort();
    session.host.notify('warning', t`You skipped the wait, so old blocks may go out with this request.`);
  }
  return planning;
}

function warnOnce(sender: Sender, plan: Plan): void {
  // The change that withheld a recap has had its own notice, unless it was made before this chat was opened.
  const isNews = (warning: Warning): boolean => warning !== 'withheld' || sender.session.isFirstTime('withheld');
  const warnings = plan.warnings.filter(isNews).map(describeWarning);
  for (const text of warnings) if (!sender.warned.has(text)) sender.session.host.notify('warning', text);
  sender.warned = new Set(warnings);
}

function storeCuts(session: Session, { stored, headOwner }: Plan): void {
  const { store, chat } = session;
  const { trim, cut } = headStateOf(store.state(chat), headOwner);
  const moved = trim.index !== stored.trim.index || trim.budget !== stored.trim.budget;
  if ((moved || cut.index !== stored.cut.index || cut.basis !== stored.cut.basis) && store.isWritable(chat)) {
    store.changeState(chat, withHeadState(store.state(chat), headOwner, stored));
  }
}

/** Makes the plan the one that is sent. */
function commit(sender: Sender, sending: Sending): Plan {
  const { session } = sender;
  const { plan, quiet, hurry } = sending;
  // A hurried plan has counted blocks that the next one will strip.
  if (!quiet && !hurry.signal.aborted) storeCuts(session, plan);
  injectPlan(session, plan);
  warnOnce(sender, plan);
  sender.sending = sending;
  return plan;
}

/** Plans a real request and injects its texts. `draft` is read after any wait, since a strip changes the texts. */
export async function prepareSend(sender: Sender, draft: () => Draft, quiet: boolean): Promise<Plan> {
  const { session } = sender;
  await holdSend(session, t`Reading the recaps that this browser kept.`, session.store.restored(session.chat));
  session.store.mend(session.chat);
  const hurry = new AbortController();
  const first = draft();
  const continued =
    first.kind === 'continue' ? first.messages.findLast((_, i) => first.texts[i] !== undefined) : undefined;
  if (continued && visibility(continued, session.rules()).history) {
    session.host.notify('warning', t`The last message is kept from the model, so it cannot be continued.`);
    throw new Cancelled(t`Cancelled.`);
  }
  // The host saves this with the continued reply.
  if (continued) applyEdits(markContinueEdits(continued, first.texts[first.messages.lastIndexOf(continued)] ?? ''));
  let plan = await planInTime(sender, first, hurry);
  const mayWait = !quiet && !hurry.signal.aborted;
  for (const wait of mayWait ? sender.steps.waits : []) {
    if ((plan.fill > 1 || plan.warnings.includes('withheld')) && (await wait(plan)))
      plan = await planInTime(sender, draft(), hurry);
  }
  if (!quiet && !hurry.signal.aborted) plan = await sender.withAdditions(plan);
  return commit(sender, {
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
export async function loreChosen(sender: Sender, lore: readonly string[]): Promise<Plan | undefined> {
  const { session, sending } = sender;
  if (!sending || sending.hurry.signal.aborted) return undefined;
  sending.loreTokens = await session.count(lore.join('\n'));
  const excess = sender.planner.gauge.expectLore(sending.loreTokens);
  if (excess <= Math.max(0, sending.plan.free)) return undefined;
  let plan = await planInTime(sender, sending.draft(), sending.hurry);
  // A search that found nothing, or came too late, is not waited for a second time.
  const cameEmpty = sending.plan.recallBudget > 0 && !sending.plan.injections.some(({ key }) => key === 'recall');
  if (!sending.quiet && !cameEmpty) plan = await sender.withAdditions(plan);
  return commit(sender, { ...sending, plan });
}
