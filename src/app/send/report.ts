import type { Plan } from '../../core/context/plan';
import { buildReport, type Report } from '../../core/context/report';
import { planDraft, previewDraft, type Draft } from '../request/planner';
import { injectPlan } from '../request/inject';
import { messageCost } from '../request/messageCost';
import { assertOn } from '../kernel/switch';
import type { Sender } from './sender';

/** Tells the gauge how much lore the plan would bring in. Returns false while that cannot be tried. */
async function tryLore(sender: Sender, plan: Plan, { coming }: Draft): Promise<boolean> {
  const { session, planner } = sender;
  if (sender.sending || !session.chat.isOpen() || !session.state().enabled) return false;
  // World Info scans the memory too.
  injectPlan(session, plan);
  sender.trying = plan;
  const lore = await session.host
    .likelyLore(plan.entries, coming, plan.speaker)
    .finally(() => (sender.trying = undefined));
  if (lore && planner.gauge.expectLore(await session.count(lore.join('\n'))) > 0) session.emit('data');
  return lore !== undefined;
}

/** A chat that has just been opened has sent nothing to learn its lore from, so that is tried once. */
export async function learnLore(sender: Sender, plan: Plan): Promise<void> {
  if (!sender.planner.gauge.knowsLore) await tryLore(sender, plan, await previewDraft(sender.session));
}

/** The plan of the next send, with the lore that it would bring in. Trying that is too much work for every change. */
async function planWithLore(sender: Sender, speaker?: string): Promise<Plan> {
  const draft = await previewDraft(sender.session, undefined, speaker);
  const plan = await planDraft(sender.planner, draft);
  return (await tryLore(sender, plan, draft)) ? planDraft(sender.planner, draft) : plan;
}

/** The whole plan of the next send, recall included, and the report on it. In a group, that of `speaker` if given. */
export async function previewRequest(sender: Sender, speaker?: string): Promise<{ plan: Plan; report: Report }> {
  assertOn(sender.session);
  const plan = await sender.withAdditions(await planWithLore(sender, speaker));
  return { plan, report: await buildReport(plan, messageCost(sender.session)) };
}

export const reportNextRequest = async (sender: Sender, speaker?: string): Promise<Report> =>
  (await previewRequest(sender, speaker)).report;
