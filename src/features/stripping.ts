import { beforeContinue, messageSwiped, replyReceived } from '../app/stripping/rewrites';
import type { Winnow } from '../app/winnow';
import { context } from '../host/context';
import { typedText } from '../host/page';
import { stripCommands } from '../ui/stripping/commands';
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
});
