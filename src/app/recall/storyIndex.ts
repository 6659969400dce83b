import { textOf, type ChatMessage } from '../../core/chat/message';
import { getPatternHash } from '../../core/contentStripping/pattern';
import { t } from '../../core/i18n';
import { namesOf } from '../../core/memory/cast';
import { detectLanguages, type Language } from '../../core/recall/languages';
import { namesOfLink } from '../../core/recall/links';
import type { RecallNote } from '../../core/recall/notes';
import { countBelow } from '../../core/recall/occurrences';
import type { IndexedNote } from '../../core/recall/past';
import type { QuoteCandidate, Origin } from '../../core/recall/quote';
import type { RecallScope } from '../../core/recall/scope';
import type { PassageRef } from '../../core/recall/search';
import { sum } from '../../core/tokens';
import { Cancelled } from '../kernel/ports';
import type { Session } from '../kernel/session';
import type { EarlierChat } from './earlierChat';
import { messageItem } from './items';
import { SearchIndex } from './searchIndex';

/** All that one request may recall. */
export interface Recallable {
  scope: RecallScope;
  /** Oldest first, each with the indexes of the messages that may be quoted. */
  earlier: { chat: EarlierChat; indexes: readonly number[] }[];
  notes: RecallNote[];
}

export interface Candidates {
  /** The best first. */
  candidates: QuoteCandidate[];
  /** The share of the budget that they may take. */
  share: number;
  /** The ledger lines that have come up. They go first, and are not counted in that share. */
  lines: QuoteCandidate[];
}

/** The messages of one chat that a search reads. */
interface SearchedChat {
  session: Session;
  names: (string | undefined)[];
  indexes: readonly number[];
  numbers: number[];
  /** The position of its first message among all that are searched. */
  first: number;
  earlier?: Origin['earlier'];
}

/** Past twice the story and this many more, the engine is mostly old edits and swipes, and a new one is smaller. */
const EXTRA_SOURCES = 100;
const SAMPLE = { messages: 40, characters: 400 };
/** The exchange before the turn is its last two messages. */
const EXCHANGE = 2;

function sampleOf(messages: readonly ChatMessage[]): string {
  const step = Math.ceil(messages.length / SAMPLE.messages);
  return messages.flatMap((each, i) => (i % step === 0 ? textOf(each).slice(0, SAMPLE.characters) : [])).join('\n');
}

function tellsOf({ tells }: RecallNote, chats: readonly SearchedChat[]): IndexedNote['tells'] {
  const chat = tells && chats.find(({ names }) => names.includes(tells.chat));
  if (!chat) return undefined;
  const positionOf = (index: number): number => chat.first + countBelow(chat.indexes, index);
  return { from: positionOf(tells.from), to: positionOf(tells.to + 1) };
}

/** The patterns, scripts or names changed while messages were being read under the old ones. */
class BasisChanged extends Error {}

/**
 * Keeps a search index in step with the open chat and its earlier ones. It listens to no event, since hiding and moving
 * a message emit none: each call compares what may be recalled with what has been indexed, and adds the difference.
 */
export class StoryIndex {
  private index: SearchIndex | undefined;
  private languages: Language[] = [];
  private sampledAt = 0;
  private turn: Promise<unknown> = Promise.resolve();
  private closed = false;

  /** @param onBacklog Is told how many messages a call has to index before it can end. */
  constructor(
    private readonly session: Session,
    private readonly onBacklog: (messages: number) => void,
  ) {}

  close(): void {
    this.closed = true;
    this.index?.engine.stop();
  }

  update(recallable: Recallable): Promise<unknown> {
    return this.inTurn(() => this.catchUp(recallable));
  }

  /** The passages that `text` reaches back to. */
  search(recallable: Recallable, text: string): Promise<Candidates> {
    return this.inTurn(async () => {
      const { index, chats } = await this.catchUp(recallable);
      const { scope, notes } = recallable;
      const held = scope.held.flatMap(({ message }) => index.ofMessage(message) ?? []);
      const searched = ([] as number[]).concat(...chats.map(({ numbers }) => numbers));
      const { hits, share, lines } = await index.search({
        text,
        before: held
          .slice(-EXCHANGE)
          .map((source) => source.text)
          .join('\n'),
        held: held.slice(0, -EXCHANGE).map(({ number }) => number),
        searched,
        notes: notes.map((note) => {
          const { isSent, subject } = note;
          return { source: index.ofNote(note)?.number ?? 0, isSent, subject, tells: tellsOf(note, chats) };
        }),
      });

      const originAt = (position: number): Origin => {
        const note = notes[position - searched.length];
        if (note)
          return {
            index: note.index,
            label: note.label,
            text: index.ofNote(note)?.text ?? '',
            isPresent: note.subject !== undefined,
          };
        const chat = chats.findLast(({ first, numbers }) => first <= position && numbers.length > 0);
        const at = chat?.indexes[position - chat.first] ?? 0;
        const message = chat?.earlier
          ? chat.session.chat.messages[at]
          : scope.lost[position - (chat?.first ?? 0)]?.message;
        const { speaker = '', text = '', time } = index.ofMessage(message) ?? {};
        return { index: at, label: speaker, text, earlier: chat?.earlier && { ...chat.earlier, time } };
      };
      const origins = new Map<number, Origin>();
      const candidateOf = ({ source, from, to }: PassageRef): QuoteCandidate => {
        const origin = origins.get(source) ?? originAt(source);
        origins.set(source, origin);
        // Half of a ledger line could say the opposite of the whole.
        return origin.isPresent ? { origin, from: 0, to: origin.text.length } : { origin, from, to };
      };
      // A continued chat holds copies of old pins. While one is in the request, its original is not quoted as well.
      const heldTexts = new Set(held.map((source) => source.text));
      const isNew = (ref: PassageRef): boolean => {
        const { earlier, text } = candidateOf(ref).origin;
        return !earlier || !heldTexts.has(text);
      };
      return {
        candidates: hits
          .filter(isNew)
          .map((hit) => ({ ...candidateOf(hit), needs: hit.needs.filter(isNew).map(candidateOf) })),
        share,
        lines: lines.map((note) => candidateOf({ source: searched.length + note, from: 0, to: 0 })),
      };
    });
  }

  /** A call that is cut short by the chat's closing rejects with `Cancelled`, whatever went wrong with it. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.turn.then(work).finally(() => this.assertOpen());
    this.turn = result.catch(() => undefined);
    return result;
  }

  private assertOpen(): void {
    if (this.closed) throw new Cancelled(t`The chat was closed.`);
  }

  private basis(): string {
    const { session } = this;
    const names = namesOf(session.host.cast());
    const scripts = session.host.outgoingScripts(names).map((script) => ({ ...script, find: String(script.find) }));
    return JSON.stringify([
      this.languages,
      names,
      scripts,
      getPatternHash(session.patterns()),
      session.state().real_dates,
    ]);
  }

  /** The running index, or a new one if that was made under other rules or is mostly old text. */
  private indexFor({ scope, earlier, notes }: Recallable): SearchIndex {
    const length = scope.now + sum(earlier.map(({ indexes }) => indexes.length));
    // The first few messages may be a card's English greeting, so the language is judged again as the story grows.
    if (length >= 2 * this.sampledAt) {
      const own = [...scope.lost, ...scope.held].map(({ message }) => message);
      this.languages = detectLanguages(sampleOf([...earlier.flatMap(({ chat }) => chat.chat.messages), ...own]));
      this.sampledAt = length;
    }
    const basis = this.basis();
    if (this.index?.basis === basis && this.index.size <= 2 * (length + notes.length) + EXTRA_SOURCES)
      return this.index;
    this.index?.engine.stop();
    return (this.index = new SearchIndex(this.session.host.startRecall(this.languages), basis, () => {
      this.assertOpen();
      if (this.basis() !== basis) throw new BasisChanged();
    }));
  }

  private async catchUp(recallable: Recallable): Promise<{ index: SearchIndex; chats: SearchedChat[] }> {
    this.assertOpen();
    const { session } = this;
    const { scope, earlier, notes } = recallable;
    const index = this.indexFor(recallable);
    const due = index.due([...scope.lost, ...scope.held].map(messageItem)).sort((a, b) => a.index - b.index);
    this.onBacklog(due.length + sum(earlier.map(({ indexes }) => (index.hasEarlier(indexes) ? 0 : indexes.length))));
    const chats: SearchedChat[] = [];
    try {
      let [first, start] = [0, sum(earlier.map(({ chat }) => chat.chat.messages.length))];
      for (const { chat, indexes } of earlier) {
        const numbers = await index.addEarlier(chat, indexes);
        chats.push({
          session: chat,
          names: namesOfLink(chat.link),
          indexes,
          numbers,
          first,
          earlier: { chat: chat.link.name, start },
        });
        first += indexes.length;
        start -= chat.chat.messages.length;
      }
      await index.addMessages(session, due);
      await index.addNotes(session, notes);
      const numbers = scope.lost.map(({ message }) => index.ofMessage(message)?.number ?? 0);
      chats.push({ session, names: [undefined], indexes: scope.lost.map((entry) => entry.index), numbers, first });
    } catch (error) {
      if (error instanceof BasisChanged) return this.catchUp(recallable);
      throw error;
    }
    return { index, chats };
  }
}
