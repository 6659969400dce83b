import { isInHistory } from '../../core/context/entry';
import type { Plan } from '../../core/context/plan';
import { buildReport, type Report } from '../../core/context/report';
import { planDraft, previewDraft } from '../request/planner';
import { injectPlan } from '../request/inject';
import { messageCost } from '../request/messageCost';
import type { Sender } from './sender';

/** The plan of the next send, with the lore that it would bring in. Trying that is too much work for every change. */
async function planWithLore(sender: Sender): Promise<Plan> {
  const { session, planner } = sender;
  const draft = await previewDraft(session);
  const plan = await planDraft(planner, draft);
  if (sender.sending) return plan;
  // World Info scans the memory, and left-out messages as if they were older than the others.
  injectPlan(session, plan);
  const history = plan.entries.filter(isInHistory);
  const others = plan.entries.filter((entry) => !isInHistory(entry) && entry.offered !== '');
  const scanned = [...others, ...history].map(({ message, text }) => ({ name: message.name, mes: text }));
  sender.trying = plan;
  const lore = await session.host
    .likelyLore(draft.coming ? [...scanned, draft.coming] : scanned, draft.coming !== undefined)
    .finally(() => (sender.trying = undefined));
  if (!lore) return plan;
  if (planner.gauge.expectLore(await session.count(lore.join('\n'))) > 0) session.emit('data');
  return planDraft(planner, draft);
}

/** The whole plan of the next send, recall included, and the report on it. */
export async function previewRequest(sender: Sender): Promise<{ plan: Plan; report: Report }> {
  const plan = await sender.withAdditions(await planWithLore(sender));
  return { plan, report: await buildReport(plan, messageCost(sender.session)) };
}

export const reportNextRequest = async (sender: Sender): Promise<Report> => (await previewRequest(sender)).report;
