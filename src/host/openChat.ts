import * as script from '/script.js';
import * as groups from '/scripts/group-chats.js';
import type { OpenChat } from '../app/ports';
import { assertOpen } from '../app/store';
import { t } from '../core/i18n';
import { context, type Context } from './context';
import { sleep } from './timing';

const SAVE_ADDRESS = /\/api\/chats\/(?:group\/)?save$/;
const POLL_MS = 20;
const LONGEST_WAIT_FOR_HOST_MS = 60_000;
const LONGEST_WAIT_FOR_STATUS_MS = 500;
const MOST_SAVES = 3;

const ownerOf = ({ groupId, characters, characterId }: Context): string | undefined =>
  groupId ? groupId : characters[Number(characterId)]?.avatar;

/**
 * Saves, and returns the HTTP status of each save that ended meanwhile. The host's save never rejects, so the
 * browser's record of the request is the only way to know. Where the browser keeps none, the host's toast tells.
 */
async function saveAndObserve(groupId: string | null | undefined): Promise<(number | undefined)[]> {
  const start = performance.now();
  const statuses: (number | undefined)[] = [];
  const seen = new AbortController();
  const observer = new PerformanceObserver((list) => {
    for (const entry of list.getEntries() as PerformanceResourceTiming[]) {
      if (entry.startTime < start || !SAVE_ADDRESS.test(entry.name)) continue;
      statuses.push(entry.responseStatus);
      seen.abort();
    }
  });
  observer.observe({ type: 'resource' });
  try {
    await (groupId ? groups.saveGroupChat(groupId, false) : script.saveChat());
    if (!seen.signal.aborted) await sleep(LONGEST_WAIT_FOR_STATUS_MS, seen.signal);
    return statuses;
  } finally {
    observer.disconnect();
  }
}

/**
 * The context's `saveChat` waits 100 ms and then saves whichever chat is open, and while one is loading that wipes
 * it. The host's underlying functions read the chat before their first await, so a check just before them holds.
 */
async function save(chat: OpenChat): Promise<void> {
  for (let attempt = 0; attempt < MOST_SAVES; attempt++) {
    // The host's save holds the thread for long on a large chat, so it gets a task of its own.
    await sleep(0);
    for (let waited = 0; hostIsSaving(); waited += POLL_MS) {
      if (waited > LONGEST_WAIT_FOR_HOST_MS)
        throw new Error(t`The chat could not be saved: another save has not ended.`);
      await sleep(POLL_MS);
    }
    assertOpen(chat);
    // An empty chat cannot be told from one that is being reloaded. It is saved with its first message.
    if (chat.messages.length === 0) return;
    const statuses = await saveAndObserve(context().groupId);
    if (statuses.some((status) => status !== undefined && (status === 0 || status >= 400))) {
      throw new Error(t`The chat could not be saved. Nothing is lost; check the server and try again.`);
    }
    // If the host saved too, this older copy may have landed after its newer one.
    if (!chat.isOpen() || (statuses.length < 2 && !hostIsSaving())) return;
  }
}

const hostIsSaving = (): boolean => script.isChatSaving;

let latest: OpenChat | undefined;

/** The chat that has just finished loading, if any. It ends the one before. */
export function openChat(): OpenChat | undefined {
  const opened = context();
  const { chatId: id, chat: messages } = opened;
  const { integrity, main_chat: parent } = opened.chatMetadata;
  const owner = ownerOf(opened);
  let saving: Promise<unknown> = Promise.resolve();
  if (!id || !owner) return (latest = undefined);
  const chat: OpenChat = {
    id,
    owner,
    parent,
    messages,
    metadata: () => context().chatMetadata,
    // While a chat loads, the id is already the new one and the metadata is empty.
    isOpen() {
      const now = context();
      return latest === chat && now.chatId === id && ownerOf(now) === owner && now.chatMetadata.integrity === integrity;
    },
    save() {
      const saved = saving.then(() => save(chat));
      saving = saved.catch(() => undefined);
      return saved;
    },
  };
  return (latest = chat);
}
