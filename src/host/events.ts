import { afterReply, chatChanged, replyReceived } from '../app/handlers/lifecycle';
import { requestBuilt } from '../app/handlers/send';
import { beforeContinue, messageSwiped } from '../app/patterns/rewrites';
import type { Winnow } from '../app/winnow';
import { inspectRequest, type GenerateData } from './builtRequest';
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
  on('MESSAGE_RECEIVED', (index: number, type?: string) => {
    const message = context().chat[index];
    if (message) replyReceived(message, type);
    // An unstreamed reply's swipes are written just after this event.
    if (type !== 'first_message') setTimeout(() => void app.attempt(() => afterReply(app)));
  });
  on('GENERATION_AFTER_COMMANDS', (_type: string, _options: object, dryRun: boolean) => {
    // Matched while the host saves, so that the interceptor need not wait for the worker.
    return dryRun || app.scanner.scan(app.store.patterns(app.chat), [typedText()]);
  });
  on('GENERATE_AFTER_DATA', (data: GenerateData, dryRun: boolean) => {
    if (!dryRun) requestBuilt(app, (plan) => inspectRequest(data, plan));
  });
  on('GENERATION_STOPPED', skipWait);
  on('GENERATION_ENDED', () => {
    if (app.session) app.session.sending = undefined;
  });
  for (const name of CHANGES_TO_THE_REQUEST) on(name, () => app.emit('data'));

  // A chat may have opened before the extension loaded.
  if (context().chat.length > 0) void app.attempt(() => chatChanged(app, openChat()));
}
