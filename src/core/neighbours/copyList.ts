// The list of message copies from which SillyTavern builds a request, and which other extensions change too.
import { textOf, type ChatMessage } from '../chat/message';
import { isInHistory, isKeptOut, type Entry } from '../context/entry';
import { EXCERPT, replacerOf } from './excerpts';
import { ADDED, recognise, type Original } from './recognise';

/** The host's shallow copy of a message. `index` counts the messages that it offers, not those of the chat. */
export type MessageCopy = ChatMessage & { index?: number };

/**
 * A blank takes the place of each copy that is left out, because World Info's timed effects count the list's length.
 * It holds nothing of its message, so no extension can bring that back by cloning or rebuilding it. Its text is
 * invisible rather than empty: that way it is not filtered out, and is still known when all else about it is lost.
 */
const BLANK = '\u2063\u2064\u2063';

export interface CopySource {
  messages: readonly ChatMessage[];
  /** The messages that the host may have copied. An extension may have hidden or deleted some of them since. */
  copied: ReadonlySet<ChatMessage>;
  /** The key in `extra` that makes the host pass over a copy. `structuredClone` loses it. */
  ignore: symbol;
}

function deletedFrom(chat: readonly ChatMessage[], copied: ReadonlySet<ChatMessage>): ChatMessage[] {
  const present = new Set(chat);
  return [...copied].filter((message) => !present.has(message));
}

/** Puts the planned text in place of an earlier version, and keeps what an extension has written around that. */
function withPlannedText(text: string, entry: Entry, lastWritten = ''): string {
  if (text === lastWritten) return entry.text;
  const earlier = [lastWritten, entry.offered, textOf(entry.message)]
    .filter((version) => version !== '' && text.includes(version))
    .sort((a, b) => b.length - a.length)[0];
  const isDone = earlier === undefined || (entry.text.includes(earlier) && text.includes(entry.text));
  return isDone ? text : text.replace(earlier, () => entry.text);
}

/** Returns a function that takes left-out messages and stale blocks out of a text that quotes whole messages. */
function quoteCleaner(entries: readonly Entry[]): (text: string) => string {
  const replacements = new Map(entries.filter(isKeptOut).map(({ message }) => [textOf(message), '']));
  for (const { message, offered, text } of entries.filter(isInHistory)) {
    const saved = textOf(message);
    replacements.set(saved, offered === saved && !text.includes(saved) ? text : saved);
  }
  return replacerOf(replacements);
}

/** Whether a copy has text from another extension: more than its own message's, or other than the planned. */
function mayQuote(copy: MessageCopy, entry: Entry | undefined): boolean {
  if (!entry || copy.mes !== entry.text) return true;
  return !copy.extra?.files && entry.offered.length > textOf(entry.message).length + EXCERPT;
}

export class CopyList {
  /** By chat index, the texts as the list first had them; undefined for a message that it did not have. */
  readonly texts: (string | undefined)[];
  /** The copies in the list but for the blanks, as Winnow last saw them. */
  private listed: Original[];
  private readonly chat: Original[];
  /** By chat index, copies that are not in the list, and go into it if a plan sends them. */
  private readonly held = new Map<number, MessageCopy>();
  private readonly written = new Map<number, string>();

  constructor(
    private readonly copies: MessageCopy[],
    private readonly source: CopySource,
  ) {
    const { messages, copied } = source;
    // A deleted message gets an index past the chat's end, for which no plan has an entry.
    this.chat = [...messages, ...deletedFrom(messages, copied)].map((message, index) => ({ index, message }));
    const isExpected = ({ message }: Original): boolean => copied.has(message);
    const others = this.chat.filter((original) => !isExpected(original));
    const indexes = recognise(copies, this.chat.filter(isExpected), others);
    this.listed = copies.map((message, i) => ({ index: indexes[i] ?? ADDED, message }));
    this.texts = messages.map(() => undefined);
    for (const { index, message } of this.listed) {
      if (messages[index] && !this.isIgnored(message)) this.texts[index] = textOf(message);
    }
  }

  /** Offers a message that the list does not have, such as a hidden pin. */
  add(index: number, text: string): void {
    const message = this.source.messages[index];
    if (!message || this.texts[index] !== undefined) return;
    this.texts[index] = text;
    this.held.set(index, { ...message, mes: text, is_system: false });
  }

  /** The chat indexes of the messages in the list, in its order. */
  indexes(): number[] {
    return this.listed.map(({ index }) => index).filter((index) => index !== ADDED);
  }

  /**
   * Makes the list agree with a plan, whatever has happened to it since the last time. What other extensions have
   * added, dropped, moved or reworded stays so.
   * @param elsewhere The messages that reach the request in another way, and are not to be put into the list.
   */
  apply(entries: readonly Entry[], elsewhere: ReadonlySet<number>): void {
    const sent = (index: number): Entry | undefined => {
      const entry = entries[index];
      return entry && isInHistory(entry) ? entry : undefined;
    };
    const { blanks, rest } = this.read();
    const kept: Original[] = [];
    for (const original of rest) {
      const { index, message } = original;
      if (index === ADDED || (sent(index) && !this.isIgnored(message))) kept.push(original);
      else {
        blanks.push(message);
        if (!this.isIgnored(message) && this.texts[index] !== undefined) this.held.set(index, message);
      }
    }
    for (const [index, message] of this.held) {
      if (!sent(index) || elsewhere.has(index)) continue;
      this.held.delete(index);
      if (kept.some((other) => other.index === index)) continue;
      const later = kept.findIndex((other) => other.index > index);
      kept.splice(later < 0 ? kept.length : later, 0, { index, message });
    }

    let clean: ((text: string) => string) | undefined;
    this.listed = [];
    for (const { index, message } of kept) {
      const entry = sent(index);
      const copy = entry ? this.planned(message, entry) : message;
      const text = mayQuote(copy, entry) ? (clean ??= quoteCleaner(entries))(textOf(copy)) : textOf(copy);
      if (text === textOf(copy)) this.listed.push({ index, message: copy });
      else if (text.trim() === '') blanks.push(copy);
      else this.listed.push({ index, message: { ...copy, mes: text } });
    }
    this.write(blanks);
  }

  private isIgnored(copy: MessageCopy): boolean {
    return Boolean(copy.extra?.[this.source.ignore]);
  }

  /** A blank that an extension has written on is still one, unless a message has been joined to it. */
  private read(): { blanks: MessageCopy[]; rest: Original[] } {
    const blanks = this.copies.filter(({ mes }) => mes === BLANK);
    const others = this.copies.filter(({ mes }) => mes !== BLANK);
    const bare = others.map((copy) =>
      textOf(copy).includes(BLANK) ? { ...copy, mes: copy.mes.replaceAll(BLANK, '') } : copy,
    );
    const indexes = recognise(bare, this.listed, this.chat);
    const rest: Original[] = [];
    for (const [i, message] of bare.entries()) {
      const index = indexes[i] ?? ADDED;
      if (index === ADDED && message !== others[i]) blanks.push(message);
      else rest.push({ index, message });
    }
    return { blanks, rest };
  }

  /** The copy and its `extra` may be the saved chat's own objects, so they are replaced and never changed. */
  private planned(copy: MessageCopy, entry: Entry): MessageCopy {
    const { index, tools, withoutMedia } = entry;
    const mes = withPlannedText(textOf(copy), entry, this.written.get(index) ?? this.texts[index]);
    this.written.set(index, entry.text);
    if (!tools && !withoutMedia) return mes === copy.mes ? copy : { ...copy, mes };
    const changes = { ...(tools && { tool_invocations: tools }), ...(withoutMedia && { media: [] }) };
    return { ...copy, mes, extra: { ...copy.extra, ...changes } };
  }

  /** The host passes over ignored copies only at the front of the list: a later one costs all that is before it. */
  private write(blanks: readonly MessageCopy[]): void {
    const listed = this.listed.map(({ message }) => message);
    const sent = listed.filter((copy) => !this.isIgnored(copy));
    // An instruct template adds its alignment message unless the list opens with a message of the user's.
    const is_user = sent[0]?.is_user;
    const extra = { [this.source.ignore]: true };
    const front = blanks.map(({ send_date, index }) => ({ name: '', mes: BLANK, is_user, send_date, index, extra }));
    const all = [...front, ...listed.filter((copy) => this.isIgnored(copy)), ...sent];
    for (const [i, copy] of all.entries()) this.copies[i] = copy;
  }
}
