import { afterReply, chatChanged, replyReceived } from '../app/handlers/lifecycle';
import { beforeContinue, messageSwiped } from '../app/patterns/rewrites';
import { pastChanged } from '../app/memory/events';
import type { Winnow } from '../app/winnow';
import { followMoves } from './chatMoves';
import { context, onEvent } from './context';
import { skipWait } from './dialogs';
import { openChat } from './openChat';
import { typedText } from './page';

const CHANGES_TO_THE_REQUEST = [
  'MESSAGE_UPDATED',
  'MESSAGE_SWIPED',
  'MESSAGE_DELETED',
  'CHARACTER_MESSAGE_RENDERED',
  'SETTINGS_UPDATED',
];

/** The host awaits its listeners, so none of these waits for Winnow's work. */
export function listenToHost(app: Winnow): void {
  const on = (name: string, listener: (...values: never[]) => unknown): void =>
    onEvent(name, (...values) => void app.attempt(() => listener(...values)));

  on('CHAT_CHANGED', () => chatChanged(app, openChat()));
  followMoves(app);
  on('MESSAGE_SWIPED', (index: number) => {
    const message = context().chat[index];
    if (message) messageSwiped(message);
  });
  on('GENERATION_AFTER_COMMANDS', (type: string, _options: object, dryRun: boolean) => {
    // With text in the input, the host sends that and continues it instead.
    return type === 'continue' && !dryRun && typedText() === '' && beforeContinue(app);
  });
  on('GENERATION_ENDED', () => {
    // A swipe whose stream breaks off is kept, but is never announced as received.
    const last = context().chat.at(-1);
    if (last) replyReceived(last);
  });
  on('MESSAGE_RECEIVED', (index: number, type?: string) => {
    const message = context().chat[index];
    if (message) replyReceived(message, type);
    // An unstreamed reply's swipes are written just after this event.
    if (type !== 'first_message') setTimeout(() => void app.attempt(() => afterReply(app)));
  });
  for (const name of ['MESSAGE_UPDATED', 'MESSAGE_DELETED']) on(name, () => pastChanged(app));
  on('GENERATION_STOPPED', skipWait);
  for (const name of CHANGES_TO_THE_REQUEST) on(name, () => app.emit('data'));

  // A chat may have opened before the extension loaded.
  if (context().chat.length > 0) void app.attempt(() => chatChanged(app, openChat()));
}
