import { previewPlan, type Planner } from './planner';
import { t } from '../../core/i18n';
import type { Plan } from '../../core/context/plan';
import type { Session } from '../kernel/session';

export function injectPlan(session: Session, plan: Plan): void {
  const { host, store } = session;
  if (!session.state().enabled) return;
  host.inject(plan.injections);
  if (plan.memoryText !== '' && host.summarizeInjects() && store.isFirstTime('summarize')) {
    host.notify(
      'info',
      t`SillyTavern's Summarize extension also injects a summary. You probably want only one of the two.`,
    );
  }
}

/** Brings the injected text up to date between sends, and returns the plan of the next request. */
export async function refreshInjection(planner: Planner): Promise<Plan> {
  const plan = await previewPlan(planner);
  if (planner.session.chat.isOpen() && !planner.isBuilding) injectPlan(planner.session, plan);
  return plan;
}
