import { afterReply, chatChanged } from '../app/lifecycle';
import type { PlanFeed } from '../app/send/planFeed';
import type { Winnow } from '../app/winnow';
import { watchChatRequests } from '../host/chatFiles';
import { context } from '../host/context';
import { openChat } from '../host/openChat';
import { watchMessages } from '../host/page';
import { addOptionsButton } from '../ui/chat/buttons';
import { decorateChat } from '../ui/chat/decorate';
import type { Feature } from './feature';

/** The open chat: its opening, its saves, the work after a reply, and what Winnow draws on its messages. */
export function chat(app: Winnow, feed: PlanFeed): Feature {
  const changed = (): void => app.emit('data');
  return {
    events: {
      CHAT_CHANGED: () => chatChanged(app, openChat()),
      MESSAGE_RECEIVED(_index: number, type?: string) {
        // An unstreamed reply's swipes are written just after this event.
        if (type !== 'first_message') setTimeout(() => void app.attempt(() => afterReply(app)));
      },
      MESSAGE_UPDATED: changed,
      MESSAGE_SWIPED: changed,
      MESSAGE_DELETED: changed,
      CHARACTER_MESSAGE_RENDERED: changed,
      SETTINGS_UPDATED: changed,
    },
    onPlan: ({ plan, isCurrent }) => decorateChat(app, plan, isCurrent),
    start() {
      watchChatRequests();
      watchMessages(() => feed.refresh());
      addOptionsButton(app);
      // A chat may have opened before the extension loaded.
      if (context().chat.length > 0) chatChanged(app, openChat());
    },
  };
}
