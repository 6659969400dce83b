import type { ChatMessage } from '../../core/chat/message';
import type { RecallNote } from '../../core/recall/notes';
import type { RecallQuery, RecallResult } from '../../core/recall/search';
import type { RecallEngine } from '../kernel/ports/recall';
import type { Session } from '../kernel/session';
import type { EarlierChat } from './earlierChat';
import { messageItem, readMessages, readNotes, type DatedSource, type MessageItem } from './items';

/** A source in the engine: its number there, and what is quoted of it. */
export interface Indexed extends Omit<DatedSource, 'setting'> {
  number: number;
}

const keyOf = ({ text, cues }: RecallNote): string => (cues ? `${text}\0${cues}` : text);

function isSameQuery(a: RecallQuery, b: RecallQuery): boolean {
  const rest = (query: RecallQuery): string => JSON.stringify({ ...query, searched: query.searched.length });
  return rest(a) === rest(b) && a.searched.every((number, i) => number === b.searched[i]);
}

/** A running engine, and all that is in it. Nothing is ever taken out: a search names what it may read. */
export class SearchIndex {
  size = 0;
  private readonly messages = new WeakMap<ChatMessage, Indexed & { item: MessageItem }>();
  private readonly notes = new Map<string, Indexed>();
  /** An earlier chat does not change, so its numbers are looked up once for each list of its messages. */
  private readonly earlierNumbers = new WeakMap<readonly number[], number[]>();
  private last: { query: RecallQuery; result: RecallResult } | undefined;

  /**
   * @param basis Stands for all that decides how a message is read, apart from the message.
   * @param check Is called between reading a lot and indexing it, and throws if the lot must not be indexed.
   */
  constructor(
    readonly engine: RecallEngine,
    readonly basis: string,
    private readonly check: () => void,
  ) {}

  ofMessage(message: ChatMessage | undefined): Indexed | undefined {
    return message && this.messages.get(message);
  }

  ofNote(note: RecallNote): Indexed | undefined {
    return this.notes.get(keyOf(note));
  }

  /** The items that are new, or have changed since they were indexed. */
  due(items: readonly MessageItem[]): MessageItem[] {
    return items.filter(({ message, text, speaker, attached }) => {
      const known = this.messages.get(message)?.item;
      return known?.text !== text || known.speaker !== speaker || known.attached !== attached;
    });
  }

  async addMessages(session: Session, items: readonly MessageItem[]): Promise<void> {
    for await (const [lot, sources] of readMessages(session, items)) {
      const added = await this.add(sources);
      lot.forEach((item, i) => added[i] && this.messages.set(item.message, { ...added[i], item }));
    }
  }

  async addNotes(session: Session, notes: readonly RecallNote[]): Promise<void> {
    const due = notes.filter((note) => !this.ofNote(note));
    for await (const [lot, sources] of readNotes(session, due)) {
      const added = await this.add(sources);
      lot.forEach((note, i) => added[i] && this.notes.set(keyOf(note), added[i]));
    }
  }

  hasEarlier(indexes: readonly number[]): boolean {
    return this.earlierNumbers.has(indexes);
  }

  /** The numbers of these messages of an earlier chat, which are indexed if they have not been. */
  async addEarlier(earlier: EarlierChat, indexes: readonly number[]): Promise<number[]> {
    const known = this.earlierNumbers.get(indexes);
    if (known) return known;
    const { messages } = earlier.chat;
    const items = indexes.flatMap((index) => (messages[index] ? messageItem({ message: messages[index], index }) : []));
    await this.addMessages(earlier, this.due(items));
    const numbers = items.map(({ message }) => this.ofMessage(message)?.number ?? 0);
    this.earlierNumbers.set(indexes, numbers);
    return numbers;
  }

  /** The reply has been indexed by the time it is swiped, and a new name in it must not change the result. */
  async search(query: RecallQuery): Promise<RecallResult> {
    if (!this.last || !isSameQuery(this.last.query, query))
      this.last = { query, result: await this.engine.search(query) };
    return this.last.result;
  }

  private async add(sources: DatedSource[]): Promise<Indexed[]> {
    this.check();
    await this.engine.add(sources);
    return sources.map(({ text, speaker, time }) => ({ text, speaker, time, number: this.size++ }));
  }
}
