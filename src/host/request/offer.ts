import { textOf, type ChatMessage } from '../../core/chat/message';
import { isInHistory, type Entry } from '../../core/context/entry';
import type { Plan } from '../../core/context/plan';
import { CopyList, type MessageCopy } from '../../core/neighbours/copyList';
import { findHits, staysAHit } from '../../core/neighbours/vectorHits';
import { context } from '../context';
import { scanLeftOut } from './lore';
import { quoteHits, vectorText } from './vectorStorage';

/** The messages that the host offers to an interceptor, by chat index, and the way to write a plan back into them. */
export class Offer {
  /** The messages that Vector Storage has retrieved. */
  readonly hits: readonly number[];
  /** Those of them that it is left to quote, as it does. */
  quotedText = '';
  private readonly list: CopyList;
  private entries: readonly Entry[] = [];
  private quoted = new Set<number>();

  /** @param copied The messages that the host may have made `copies` from. */
  constructor(
    copies: MessageCopy[],
    private readonly messages: readonly ChatMessage[],
    copied: ReadonlySet<ChatMessage>,
  ) {
    this.list = new CopyList(copies, { messages, copied, ignore: context().symbols.ignore });
    this.hits = findHits(vectorText(), messages, (index) => this.texts[index] === undefined);
    // The plan decides about a hit as about any other message, and may put it back into the history.
    for (const index of this.hits) {
      const message = messages[index];
      if (message && copied.has(message)) this.list.add(index, textOf(message));
    }
  }

  /** By chat index. A message that another extension has already left out has none. */
  get texts(): readonly (string | undefined)[] {
    return this.list.texts;
  }

  /** Adds messages that the host left out. Each that is sent goes to its place in the story. */
  add(messages: readonly ChatMessage[], texts: readonly string[]): void {
    for (const [i, message] of messages.entries()) this.list.add(this.messages.indexOf(message), texts[i] ?? '');
  }

  /** A later plan replaces an earlier one. */
  apply({ entries }: Plan): void {
    const listed = new Set(this.list.indexes());
    const quoted = this.hits
      .flatMap((index) => entries[index] ?? [])
      .filter((entry) => staysAHit(entry) && !(isInHistory(entry) && listed.has(entry.index)));
    this.quotedText = quoteHits(quoted, this.hits.length > 0);
    this.entries = entries;
    this.quoted = new Set(quoted.map(({ index }) => index));
    this.reapply();
    scanLeftOut(entries, this.list.indexes().length);
  }

  /** Mends what later interceptors have undone. */
  reapply(): void {
    this.list.apply(this.entries, this.quoted);
  }

  /** The entries of the messages that the host is to send as the history, in its order. */
  history(): Entry[] {
    return this.list.indexes().flatMap((index) => this.entries[index] ?? []);
  }
}
