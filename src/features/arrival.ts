import { tellOfDoubles } from '../app/arrival/doubles';
import { lookAtPast, offerHidden } from '../app/arrival/offers';
import type { Winnow } from '../app/winnow';
import { t } from '../core/i18n';
import { AT_MACRO } from '../core/stored/chatState';
import { registerMemoryMacro } from '../host/arrival/macro';
import { arrivalCommands } from '../ui/arrival/commands';
import type { Feature } from './feature';

/** A preset with the macro serves every chat, and the position is set for each, so the two can disagree. */
function explainEmptyMacro({ host, store, open }: Winnow): void {
  if (!open?.sender.sending?.plan.memoryText || open.session.state().injection.position === AT_MACRO) return;
  if (!store.isFirstTime('macro')) return;
  host.notify(
    'info',
    t`{{winnow_memory}} is empty, because this chat's memory is sent at another position. Choose the macro as its position in Winnow's drawer.`,
  );
}

/** Ways into a chat and onward: other tools' summaries, hidden history, imports, new chats, and the memory's macro. */
export function arrival(app: Winnow): Feature {
  const opened = (): unknown => app.open && lookAtPast(app.arrival);
  return {
    events: {
      CHAT_CHANGED: opened,
      // Other tools inject only as a request is built.
      GENERATE_AFTER_DATA: (_data: object, dryRun: boolean) => !dryRun && app.session && tellOfDoubles(app.session),
      GENERATION_ENDED: () => app.open && offerHidden(app.arrival),
    },
    // Hiding raises no event, so it is noticed in the plan, and after each reply.
    onPlan: ({ plan }) => plan.memory.hiddenInDoubt && offerHidden(app.arrival),
    commands: arrivalCommands(app),
    start() {
      registerMemoryMacro(() => explainEmptyMacro(app));
      return opened();
    },
  };
}
