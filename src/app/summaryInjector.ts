import type { Plan } from '../core/context/plan';
import { t } from '../core/i18n';
import { defuseMacros } from '../core/memory/injection';
import { openChatState } from '../core/stored/chatState';
import { previewPlan } from './planner';
import type { OpenChat } from './ports';
import type { Winnow } from './winnow';

export function injectMemory(app: Winnow, chat: OpenChat, plan: Plan): void {
  app.host.inject(defuseMacros(plan.memory), app.store.state(chat).injection);
  if (plan.memory !== '' && app.host.summarizeInjects() && app.store.isFirstTime('summarize')) {
    app.host.notify(
      'info',
      t`SillyTavern's Summarize extension also injects a summary. You probably want only one of the two.`,
    );
  }
}

export function clearMemory(app: Winnow): void {
  app.host.inject('', openChatState(undefined).value.injection);
}

/** Brings the injected text up to date between sends, and returns the plan of the next request. */
export async function refreshInjection(app: Winnow, chat: OpenChat): Promise<Plan> {
  const plan = await previewPlan(app, chat);
  // A request that is being built has left messages out on the strength of the text that was injected for it.
  if (!app.session?.sending) injectMemory(app, chat, plan);
  return plan;
}
