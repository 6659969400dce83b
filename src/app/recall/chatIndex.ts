import { getPatternHash } from '../../core/contentStripping/pattern';
import type { Entry } from '../../core/context/entry';
import { t } from '../../core/i18n';
import { namesOf } from '../../core/memory/cast';
import { detectLanguages, type Language } from '../../core/recall/languages';
import type { Candidate, Origin } from '../../core/recall/quote';
import type { Scope } from '../../core/recall/scope';
import type { Found, Query } from '../../core/recall/search';
import { Cancelled } from '../kernel/ports';
import type { Session } from '../kernel/session';
import { chapterItem, messageItem, readItems, type Item } from './items';
import type { RecallEngine } from '../kernel/ports/recall';

/** What the engine was given of an item, and the number that it has there. */
interface Indexed extends Pick<Item, 'text' | 'speaker' | 'attached'> {
  number: number;
  quotable: string;
}

/** A running engine, and all that is in it. Nothing is ever taken out: a search names what it may read. */
interface Edition {
  engine: RecallEngine;
  /** Stands for all that decides how a message is read, apart from the message. */
  basis: string;
  indexed: Map<Item['key'], Indexed>;
  size: number;
  last?: { query: Query; found: Found };
}

/** The stretch of the chat that goes to the worker at once. */
const LOT = 100;
/** Past twice the chat and this many more, the engine is mostly old edits and swipes, and a new one is smaller. */
const EXTRA_SOURCES = 100;
const SAMPLE = { messages: 40, characters: 400 };
const CHAPTER_LABEL = 'Summary';

function sampleOf(entries: readonly Entry[]): string {
  const step = Math.ceil(entries.length / SAMPLE.messages);
  return entries.flatMap(({ text }, i) => (i % step === 0 ? text.slice(0, SAMPLE.characters) : [])).join('\n');
}

/** Splits items that are in story order into runs that lie close together. */
function lotsOf(items: readonly Item[]): Item[][] {
  const lots: Item[][] = [];
  for (const item of items) {
    const lot = lots.at(-1);
    if (lot?.[0] && item.index - lot[0].index < LOT) lot.push(item);
    else lots.push([item]);
  }
  return lots;
}

function isSame(a: Query, b: Query): boolean {
  const equal = (x: Query['held'], y: Query['held']): boolean =>
    x.length === y.length && Array.from(x).every((number, i) => number === y[i]);
  return a.text === b.text && a.before === b.before && equal(a.held, b.held) && equal(a.searched, b.searched);
}

/**
 * Keeps the engine in step with one open chat. It listens to no event, since hiding and moving a message emit none:
 * each call compares its scope with what has been indexed, and sends the difference.
 */
export class ChatIndex {
  private edition: Edition | undefined;
  private languages: Language[] = [];
  private sampledAt = 0;
  private turn: Promise<unknown> = Promise.resolve();
  private closed = false;

  constructor(private readonly session: Session) {}

  close(): void {
    this.closed = true;
    this.edition?.engine.stop();
  }

  update(scope: Scope): Promise<unknown> {
    return this.inTurn(() => this.catchUp(scope));
  }

  /** The passages that `text` reaches back to, the best first, and the share of the budget that they may take. */
  search(scope: Scope, text: string): Promise<{ candidates: Candidate[]; share: number }> {
    return this.inTurn(async () => {
      const { edition, searched, held } = await this.catchUp(scope);
      const of = (item: Item): Indexed | undefined => edition.indexed.get(item.key);
      const numbers = (items: Item[]): Uint32Array => new Uint32Array(items.map((item) => of(item)?.number ?? 0));
      const exchange = held.slice(-2).map((item) => of(item)?.quotable);
      const lastTurn = exchange[scope.held.slice(-2).findLastIndex(({ message }) => message.is_user)];
      const query = { text, before: exchange.join('\n'), lastTurn, searched: numbers(searched), held: numbers(held) };
      // The reply has been indexed by the time it is swiped, and a new name in it must not change the result.
      if (!edition.last || !isSame(edition.last.query, query))
        edition.last = { query, found: await edition.engine.search(query) };

      const origins = new Map<Item, Origin>();
      const candidates = edition.last.found.hits.flatMap(({ source, from, to }): Candidate[] => {
        const item = searched[source];
        if (!item) return [];
        const label = typeof item.key === 'string' ? CHAPTER_LABEL : item.speaker;
        const origin = origins.get(item) ?? { index: item.index, label, text: of(item)?.quotable ?? '' };
        origins.set(item, origin);
        return [{ origin, from, to }];
      });
      return { candidates, share: edition.last.found.share };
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

  private basisOf(scope: Scope): string {
    const { host, store } = this.session;
    // The first few messages may be a card's English greeting, so the language is judged again as the chat grows.
    if (scope.now >= 2 * this.sampledAt) {
      this.languages = detectLanguages(sampleOf([...scope.lost, ...scope.held]));
      this.sampledAt = scope.now;
    }
    const names = namesOf(host.cast());
    const scripts = host.outgoingScripts(names).map((script) => ({ ...script, find: String(script.find) }));
    const patterns = getPatternHash(store.patterns(this.session.chat));
    return JSON.stringify([this.languages, names, scripts, patterns, store.state(this.session.chat).real_dates]);
  }

  private async catchUp(scope: Scope): Promise<{ edition: Edition; searched: Item[]; held: Item[] }> {
    this.assertOpen();
    const basis = this.basisOf(scope);
    const mostSources = 2 * (scope.now + scope.chapters.length) + EXTRA_SOURCES;
    if (this.edition?.basis !== basis || this.edition.size > mostSources) {
      this.edition?.engine.stop();
      this.edition = { engine: this.session.host.startRecall(this.languages), basis, indexed: new Map(), size: 0 };
    }
    const { edition } = this;
    const searched = [...scope.lost.map(messageItem), ...scope.chapters.map(chapterItem)];
    const held = scope.held.map(messageItem);
    const isDue = ({ key, text, speaker, attached }: Item): boolean => {
      const known = edition.indexed.get(key);
      return known?.text !== text || known.speaker !== speaker || known.attached !== attached;
    };
    const due = [...searched.filter(isDue), ...held.filter(isDue)].sort((a, b) => a.index - b.index);
    for (const lot of lotsOf(due)) {
      const sources = await readItems(this.session, lot);
      this.assertOpen();
      // What was read under other patterns or scripts must not pass for what these would leave.
      if (this.basisOf(scope) !== basis) return this.catchUp(scope);
      await edition.engine.add(sources);
      lot.forEach(({ key, text, speaker, attached }, i) => {
        edition.indexed.set(key, { text, speaker, attached, number: edition.size++, quotable: sources[i]?.text ?? '' });
      });
    }
    return { edition, searched, held };
  }
}
