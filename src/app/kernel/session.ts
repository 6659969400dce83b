import type { ChatMessage } from '../../core/chat/message';
import type { Pattern } from '../../core/contentStripping/pattern';
import type { Memory } from '../../core/memory/tree';
import { checkMemory } from '../../core/memory/validity';
import type { ChatState } from '../../core/stored/chatState';
import { own } from '../../core/stored/repair';
import type { Options } from '../../core/stored/settings';
import { storyRules } from '../../core/story/rules';
import type { StoryRules } from '../../core/story/visibility';
import type { CountTokens } from '../../core/tokens';
import type { Scanner } from './matching/scanner';
import type { Host, OpenChat } from './ports';
import type { OperationQueue } from './queue';
import type { Store } from './store';

/** `data` is anything that can change the next request. */
export type Topic = 'data' | 'queue';

/** The parts that outlive a chat. */
export interface Services {
  readonly host: Host;
  readonly store: Store;
  readonly scanner: Scanner;
  readonly queue: OperationQueue;
  readonly count: CountTokens;
  emit(topic: Topic): void;
  /** Runs work that nobody awaits, and tells the user if it fails. */
  attempt(work: () => unknown): Promise<void>;
}

/**
 * One opening of one chat, with the shared services. Its methods read the stored data anew at each call, since scripts
 * and SillyTavern change that without notice. They throw `Cancelled` once the chat has closed.
 */
export class Session implements Services {
  readonly host: Host;
  readonly store: Store;
  readonly scanner: Scanner;
  readonly queue: OperationQueue;
  readonly count: CountTokens;
  private readonly told = new Set<string>();

  /** @param signal Aborts when another chat opens, or none. */
  constructor(
    private readonly services: Services,
    readonly chat: OpenChat,
    readonly signal: AbortSignal,
  ) {
    ({ host: this.host, store: this.store, scanner: this.scanner, queue: this.queue, count: this.count } = services);
  }

  emit(topic: Topic): void {
    this.services.emit(topic);
  }

  attempt(work: () => unknown): Promise<void> {
    return this.services.attempt(work);
  }

  state(): ChatState {
    return this.store.state(this.chat);
  }

  options(): Options {
    return this.store.options(this.chat);
  }

  patterns(): Pattern[] {
    return this.store.patterns(this.chat);
  }

  rules(): StoryRules {
    return rulesOf(this);
  }

  /** The stored recaps, checked against the chat as it is now. */
  memory(): Memory {
    return checkMemory(this.state(), this.chat.messages, this.rules());
  }

  /** True the first time that it is asked about a topic since the chat opened. For notices that must not repeat. */
  isFirstTime(topic: string): boolean {
    return !this.told.has(topic) && Boolean(this.told.add(topic));
  }
}

/** The rules for what may be seen of the chat, or of other messages under its settings. */
export function rulesOf(
  { host, store, chat }: Pick<Services, 'host' | 'store'> & { chat: OpenChat | undefined },
  messages: readonly ChatMessage[] = chat?.messages ?? [],
): StoryRules {
  const group = host.company();
  const former = group && store.settings().former_avatars;
  const members = group?.members.map((member) => ({ ...member, formerly: former && own(former, member.avatar) }));
  const company = group && members && { ...group, members };
  return storyRules(
    store.options(chat),
    chat && store.state(chat),
    messages,
    (message) => host.sentAt(message),
    company,
  );
}
