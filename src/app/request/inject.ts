import type { Plan } from '../../core/context/plan';
import { t } from '../../core/i18n';
import { previewPlan } from './planner';
import type { OpenChat } from '../ports';
import type { Winnow } from '../winnow';

export function injectPlan({ host, store }: Pick<Winnow, 'host' | 'store'>, plan: Plan): void {
  host.inject(plan.injections);
  if (plan.memoryText !== '' && host.summarizeInjects() && store.isFirstTime('summarize')) {
    host.notify(
      'info',
      t`SillyTavern's Summarize extension also injects a summary. You probably want only one of the two.`,
    );
  }
}

/** Brings the injected text up to date between sends, and returns the plan of the next request. */
export async function refreshInjection(app: Winnow, chat: OpenChat): Promise<Plan> {
  const plan = await previewPlan(app, chat);
  // A request that is being built has left messages out on the strength of the text that was injected for it.
  if (chat.isOpen() && !app.session?.sending) injectPlan(app, plan);
  return plan;
}
