import { beforeContinue, messageSwiped, replyReceived } from '../app/stripping/rewrites';
import { undoStrips } from '../app/stripping/undo';
import type { Winnow } from '../app/winnow';
import { t } from '../core/i18n';
import { context } from '../host/context';
import { notify } from '../host/dialogs';
import { typedText } from '../host/page';
import { stripCommands } from '../ui/stripping/commands';
import { stripByHand } from '../ui/stripping/preview';
import type { Feature } from './feature';

/** Stripping the saved chat, and keeping its undo records true while SillyTavern rewrites messages. */
export const stripping = (app: Winnow): Feature => ({
  events: {
    MESSAGE_SWIPED(index: number) {
      const message = context().chat[index];
      if (message) messageSwiped(message);
    },
    GENERATION_AFTER_COMMANDS(type: string, _options: object, dryRun: boolean) {
      // With text in the input, the host sends that and continues it instead.
      return type === 'continue' && !dryRun && typedText() === '' && beforeContinue(app);
    },
    MESSAGE_RECEIVED(index: number, type?: string) {
      const message = context().chat[index];
      if (message) replyReceived(message, type);
    },
    GENERATION_ENDED() {
      // A swipe whose stream breaks off is kept, but is never announced as received.
      const last = context().chat.at(-1);
      if (last) replyReceived(last);
    },
  },
  commands: stripCommands(app),
  buttons: {
    strip_content_now: () => stripByHand(app, { force: true }),
    winnow_undo_all: async () => notify('success', t`Messages restored: ${await undoStrips(app)}`),
  },
});
