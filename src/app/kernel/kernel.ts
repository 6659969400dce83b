import { signal } from '@preact/signals';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { tokenCounter } from './tokenCounter';
import { Cancelled, type Host, type Matcher, type OpenChat } from './ports';
import type { CountTokens } from '../../core/tokens';
import { OperationQueue, Reported } from './queue';
import { Scanner } from './matching/scanner';
import { Store } from './store';
import { Session, type Services, type Topic } from './session';

/** The parts that every feature works with, and the session of the open chat. It knows no feature. */
export class Kernel implements Services {
  readonly store: Store;
  readonly scanner: Scanner;
  readonly queue: OperationQueue;
  readonly count: CountTokens;
  /** Counts the changes of each topic. Whatever must follow a topic reads or subscribes to its signal. */
  readonly revisions = { data: signal(0), queue: signal(0) };
  private current: Session | undefined;
  private closing = new AbortController();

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

  emit(topic: Topic): void {
    this.revisions[topic].value = this.revisions[topic].peek() + 1;
  }

  /** Ends all work for the chat that was open, and starts a session for this one. */
  protected openSession(chat: OpenChat | undefined): void {
    this.closing.abort();
    this.closing = new AbortController();
    this.queue.cancelAll();
    this.scanner.leaveChat();
    this.store.mend(chat);
    this.current = chat && new Session(this, chat, this.closing.signal);
    if (chat) void this.attempt(() => this.store.open(chat));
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

  async attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof Cancelled || error instanceof Reported)) this.host.notify('error', describeError(error));
    }
  }
}
