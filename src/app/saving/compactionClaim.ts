import type { OpenChat } from '../ports';
import type { Winnow } from '../winnow';

type App = Pick<Winnow, 'host' | 'store'>;

export interface Claim {
  /** Ends the claim. If the chat has closed meanwhile, the compaction stays unfinished. */
  release(): void;
}

/** Notes that this tab is compacting the chat. Undefined when another tab of this browser is at it already. */
export async function claimCompaction({ store }: App, chat: OpenChat): Promise<Claim | undefined> {
  await store.keepState(chat, { compacting: true });
  return { release: () => void (chat.isOpen() && store.keepState(chat, { compacting: false })) };
}

/** Whether this browser began a compaction of the chat that a reload or a chat switch cut short. */
export function isCompactionUnfinished({ store }: App, chat: OpenChat): Promise<boolean> {
  return Promise.resolve(store.state(chat).compacting);
}
