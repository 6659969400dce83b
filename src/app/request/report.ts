import { isInHistory } from '../../core/context/entry';
import type { Plan } from '../../core/context/plan';
import { buildReport, type Report } from '../../core/context/report';
import { planDraft, previewDraft } from './planner';
import { addRecall } from '../recall';
import type { Session, Winnow } from '../winnow';
import { injectPlan } from './inject';
import { messageCost } from './messageCost';

/** The plan of the next send, with the lore that it would bring in. Trying that is too much work for every change. */
async function planWithLore(app: Winnow, session: Session): Promise<Plan> {
  const { chat, gauge } = session;
  const draft = await previewDraft(app, chat);
  const plan = await planDraft(app, chat, draft);
  if (session.sending) return plan;
  // World Info scans the memory, and left-out messages as if they were older than the others.
  injectPlan(app, plan);
  const history = plan.entries.filter(isInHistory);
  const others = plan.entries.filter((entry) => !isInHistory(entry) && entry.offered !== '');
  const scanned = [...others, ...history].map(({ message, text }) => ({ name: message.name, mes: text }));
  session.trying = plan;
  const lore = await app.host
    .likelyLore(draft.coming ? [...scanned, draft.coming] : scanned, draft.coming !== undefined)
    .finally(() => (session.trying = undefined));
  if (!lore) return plan;
  if (gauge.expectLore(await app.count(lore.join('\n'))) > 0) app.emit('data');
  return planDraft(app, chat, draft);
}

/** The whole plan of the next send, recall included, and the report on it. */
export async function previewRequest(app: Winnow): Promise<{ plan: Plan; report: Report }> {
  const session = app.requireSession();
  const plan = await addRecall(app, session.chat, await planWithLore(app, session));
  return { plan, report: await buildReport(plan, messageCost(app)) };
}

export const reportNextRequest = async (app: Winnow): Promise<Report> => (await previewRequest(app)).report;
