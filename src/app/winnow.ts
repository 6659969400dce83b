import type { Plan } from '../core/context/plan';
import { describeError } from '../core/errors';
import { t } from '../core/i18n';
import type { MemoryRules } from '../core/memory/messageFilter';
import { checkMemory, type Memory } from '../core/memory/validity';
import type { CountTokens } from '../core/tokens';
import { CostState } from './cost/costState';
import { OperationQueue, Reported } from './operationQueue';
import { Cancelled, type Host, type Matcher, type OpenChat } from './ports';
import { RestGauge } from './request/restGauge';
import type { Sending } from './request/send';
import { Scanner } from './matching/scanner';
import { Store } from './store';
import { tokenCounter } from './tokenCounter';

/** What is known about the open chat and is not worth storing. */
export interface Session {
  chat: OpenChat;
  /** Aborts when another chat opens, or none. */
  signal: AbortSignal;
  sending?: Sending;
  /** The plan for which World Info is making a dry run. */
  trying?: Plan;
  cost: CostState;
  gauge: RestGauge;
  /** The user knows that the host leaves Winnow's injections out. */
  toldOfMissing?: boolean;
  warned: Set<string>;
}

/** `data` is anything that can change the next request. */
export type Topic = 'data' | 'queue';

/** The parts that every feature works with. */
export class Winnow {
  readonly store: Store;
  readonly scanner: Scanner;
  readonly queue: OperationQueue;
  readonly count: CountTokens;
  private current: Session | undefined;
  private closing = new AbortController();
  private readonly listeners = { data: new Set<() => void>(), queue: new Set<() => void>() };

  constructor(
    readonly host: Host,
    readonly matcher: Matcher,
  ) {
    const changed = (): void => this.emit('data');
    this.store = new Store(host, changed);
    this.scanner = new Scanner(host, matcher, this.store, changed);
    this.count = tokenCounter(host);
    this.queue = new OperationQueue(
      () => this.emit('queue'),
      (text) => host.notify('error', text),
    );
  }

  /** Returns a function that stops listening. */
  on(topic: Topic, listener: () => void): () => void {
    this.listeners[topic].add(listener);
    return () => this.listeners[topic].delete(listener);
  }

  emit(topic: Topic): void {
    for (const listener of this.listeners[topic]) listener();
  }

  /** Ends all work for the chat that was open. */
  switchTo(chat: OpenChat | undefined): void {
    this.closing.abort();
    this.closing = new AbortController();
    this.queue.cancelAll();
    this.scanner.leaveChat();
    this.store.mend(chat);
    const { signal } = this.closing;
    this.current = chat && { chat, signal, cost: new CostState(), gauge: new RestGauge(), warned: new Set() };
    if (chat) void this.attempt(() => this.store.open(chat));
    this.emit('data');
  }

  get session(): Session | undefined {
    return this.current?.chat.isOpen() ? this.current : undefined;
  }

  get chat(): OpenChat | undefined {
    return this.session?.chat;
  }

  requireSession(): Session {
    const { session } = this;
    if (!session) throw new Error(t`Open a chat first.`);
    return session;
  }

  requireChat(): OpenChat {
    return this.requireSession().chat;
  }

  memory(chat: OpenChat): Memory {
    return checkMemory(this.store.state(chat), chat.messages);
  }

  rules(chat: OpenChat | undefined): MemoryRules {
    const state = chat && this.store.state(chat);
    return {
      options: this.store.options(chat),
      disabledCharacters: state?.disabled_characters ?? [],
      includeHidden: state?.include_hidden,
    };
  }

  /** Runs work that nobody awaits, and tells the user if it fails. */
  async attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof Cancelled || error instanceof Reported)) this.host.notify('error', describeError(error));
    }
  }
}
