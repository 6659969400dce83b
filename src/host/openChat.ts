import type { OpenChat } from '../app/kernel/ports';
import { openFile } from './chatFiles';
import { context, type Context } from './context';

const ownerOf = ({ groupId, characters, characterId }: Context): string | undefined =>
  groupId ? groupId : characters[Number(characterId)]?.avatar;

let latest: OpenChat | undefined;

/** The chat that has just finished loading, if any. It ends the one before. */
export function openChat(): OpenChat | undefined {
  const opened = context();
  const { chatId: id, chat: messages } = opened;
  const { integrity, main_chat: parent } = opened.chatMetadata;
  const owner = ownerOf(opened);
  if (!id || !owner) return (latest = undefined);
  // The context's own `saveChat` waits 100 ms and then saves whichever chat is open. While one loads, that wipes it.
  const file = openFile();
  const chat: OpenChat = {
    id,
    owner,
    parent,
    identity: JSON.stringify([id, integrity]),
    lineage: JSON.stringify([integrity, parent]),
    messages,
    metadata: () => context().chatMetadata,
    // While a chat loads, the id is already the new one and the metadata is empty.
    isOpen() {
      const now = context();
      return latest === chat && now.chatId === id && ownerOf(now) === owner && now.chatMetadata.integrity === integrity;
    },
    save: (options) => file.save(chat, options),
    isStale: () => file.isNewerThan(chat),
  };
  return (latest = chat);
}
