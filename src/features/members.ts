import { messageAdded, memberRenamed, memberDeleted } from '../app/chat/members';
import type { Winnow } from '../app/winnow';
import { context } from '../host/context';
import { memberCommands } from '../ui/members/commands';
import type { Feature } from './feature';

/** Who of a group was there for each message. */
export function members(app: Winnow): Feature {
  const added = (index: number): void => {
    const message = context().chat[index];
    if (message && app.session) messageAdded(app.session, message);
  };
  return {
    // Awaited, since SillyTavern saves the message next.
    awaitedEvents: {
      MESSAGE_SENT: added,
      // A swipe or a continue is the same message, and was seen by the same members.
      MESSAGE_RECEIVED: (index: number, type?: string) =>
        !['swipe', 'continue', 'append', 'appendFinal'].includes(type ?? '') && added(index),
      CHARACTER_RENAMED: (from: string, to: string) => memberRenamed(app, from, to),
      CHARACTER_DELETED: ({ character }: { character: { avatar: string } }) => memberDeleted(app, character.avatar),
    },
    commands: memberCommands(app),
  };
}
