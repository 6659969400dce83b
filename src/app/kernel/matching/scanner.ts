import { textOf, type ChatMessage } from '../../../core/chat/message';
import { NO_MATCH, scanTexts, type Scan } from '../../../core/contentStripping/match';
import {
  appliesTo,
  getPatternHash,
  roleOf,
  ruleError,
  type Pattern,
  type Role,
  type Rule,
} from '../../../core/contentStripping/pattern';
import { t } from '../../../core/i18n';
import { batches } from './batches';
import { Suspensions } from './suspensions';
import { Cancelled, SlowRule, WorkerUnavailable, type Host, type Matcher } from '../ports';
import type { Store } from '../store';
import type { Pace } from '../../../core/pace';

/**
 * A text to match, or a way to make one with a key that stands for it, so that a costly text need not be kept.
 * A source with a `role` is matched only by the patterns that apply to that role.
 */
export type Source = string | { key: string; read: () => string; role?: Role };

/** A message's text, or another text of that message: a swipe, or what the host made of it. */
export const sourceOf = (message: ChatMessage, text = textOf(message)): Source => ({
  key: text,
  read: () => text,
  role: roleOf(message),
});

export interface Scanned {
  /** The patterns that ran. The scans refer to positions in this list. */
  patterns: Pattern[];
  /** One for each source. */
  scans: Scan[];
  /** The positions of the sources that an aborted scan did not reach. Their scans are empty. */
  unmatched: number[];
}

/** A pattern that should have run is suspended, so blocks would be left in the text. */
export class PatternsSuspended extends Error {}

/** The rules for the texts of one role, and what they have found so far, by the text's key. */
interface Matches {
  rules: Rule[];
  scans: Map<string, Scan>;
}

interface ScanJob {
  key: string;
  /** Among the scan's sources. */
  position: number;
  source: Source;
  /** Undefined when no pattern applies to the source. */
  matches: Matches | undefined;
}

/** Holds the place of a pattern that does not apply, so that hits keep their positions. The matcher skips it. */
const NO_RULE: Rule = { pattern: '', flags: '' };
/** Several times the texts of the longest chat. Past it the cache is mostly of texts that are gone. */
const MOST_CACHED_TEXTS = 200_000;
/** Each role has a list of rules, and a caller may ask for only some of the patterns. */
const MOST_CACHED_LISTS = 8;

const keyOf = (source: Source): string => (typeof source === 'string' ? source : source.key);
const read = ({ source }: ScanJob): string => (typeof source === 'string' ? source : source.read());
const scanOf = ({ matches, key }: ScanJob): Scan | undefined => (matches ? matches.scans.get(key) : NO_MATCH);
const isDue = (job: ScanJob): boolean => scanOf(job) === undefined;

/** Settles with the work, or as soon as the signal aborts. */
function untilAborted(work: Promise<void>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    const stop = (): void => resolve();
    signal?.addEventListener('abort', stop);
    void work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', stop));
  });
}

/**
 * Matches each text once, in the worker. Scans that overlap take turns, one batch each, and every turn starts from
 * what the last one learnt: no text is matched twice, and a pattern that hangs is waited for by one batch only.
 */
export class Scanner {
  private readonly suspensions: Suspensions;
  private readonly cache = new Map<string, Matches>();
  private turn: Promise<unknown> = Promise.resolve();
  /** Counts the chats that have been left, so that a scan can tell that its own is one of them. */
  private chatsLeft = 0;

  constructor(
    private readonly host: Pick<Host, 'notify' | 'pacer'>,
    private readonly matcher: Matcher,
    store: Pick<Store, 'settings' | 'changeSettings'>,
    onChange: () => void,
  ) {
    this.suspensions = new Suspensions(host, store, onChange);
  }

  pacer(): Pace {
    return this.host.pacer();
  }

  isSuspended(rule: Rule): boolean {
    return this.suspensions.among([rule]).length > 0;
  }

  resume(rule: Rule): void {
    this.suspensions.lift(rule);
  }

  runnable(patterns: readonly Pattern[]): Pattern[] {
    const suspended = this.suspensions.among(patterns);
    return patterns.filter((pattern) => !suspended.includes(pattern) && !ruleError(pattern));
  }

  forget(): void {
    this.cache.clear();
  }

  /** Forgets the chat's matches, and makes its unfinished scans reject with `Cancelled`. */
  leaveChat(): void {
    this.chatsLeft++;
    this.forget();
  }

  /**
   * Runs the patterns that can run, on the last source first: given in chat order, that is the newest.
   * Once `signal` aborts, it resolves at once with what it has.
   */
  async scan(wanted: readonly Pattern[], sources: readonly Source[], signal?: AbortSignal): Promise<Scanned> {
    this.suspensions.remind(wanted);
    for (;;) {
      const { changes } = this.suspensions;
      const isOutdated = (): boolean => changes !== this.suspensions.changes;
      const patterns = this.runnable(wanted);
      const jobs = this.jobs(patterns, sources);
      // A send finds nearly all of a long chat's texts matched already, so each of those is looked up only once.
      const due: ScanJob[] = [];
      const scans = jobs.map((job) => {
        const known = scanOf(job);
        if (!known) due.push(job);
        return known ?? NO_MATCH;
      });
      await this.work(patterns, due.toReversed(), isOutdated, signal);
      if (isOutdated()) continue;
      for (const job of due) scans[job.position] = scanOf(job) ?? NO_MATCH;
      return { patterns, scans, unmatched: due.filter(isDue).map(({ position }) => position) };
    }
  }

  /** As `scan`, for text whose result is kept. Rejects with `PatternsSuspended` unless every valid pattern ran. */
  async scanStrictly(wanted: readonly Pattern[], sources: readonly Source[]): Promise<Scanned> {
    const scanned = await this.scan(wanted, sources);
    const idle = wanted.find((pattern) => !scanned.patterns.includes(pattern) && !ruleError(pattern));
    if (idle) throw new PatternsSuspended(this.suspensions.explain(idle));
    return scanned;
  }

  private jobs(patterns: readonly Pattern[], sources: readonly Source[]): ScanJob[] {
    const byRole = new Map<Role | undefined, Matches | undefined>();
    return sources.map((source, position) => {
      const role = typeof source === 'string' ? undefined : source.role;
      if (!byRole.has(role)) byRole.set(role, this.matchesFor(patterns, role));
      return { key: keyOf(source), position, source, matches: byRole.get(role) };
    });
  }

  /** Roles to which the same patterns apply share their matches. */
  private matchesFor(patterns: readonly Pattern[], role: Role | undefined): Matches | undefined {
    const rules = patterns.map((each) =>
      appliesTo(each, role) ? { pattern: each.pattern, flags: each.flags, mode: each.mode } : NO_RULE,
    );
    if (rules.every((rule) => rule === NO_RULE)) return undefined;
    const hash = getPatternHash(rules);
    const known = this.cache.get(hash);
    const matches = known && known.scans.size <= MOST_CACHED_TEXTS ? known : { rules, scans: new Map<string, Scan>() };
    // A map keeps the order of insertion, so this leaves the list that was used longest ago at the front.
    this.cache.delete(hash);
    this.cache.set(hash, matches);
    for (const unused of [...this.cache.keys()].slice(0, -MOST_CACHED_LISTS)) this.cache.delete(unused);
    return matches;
  }

  private async work(
    patterns: readonly Pattern[],
    due: readonly ScanJob[],
    isOutdated: () => boolean,
    signal: AbortSignal | undefined,
  ): Promise<void> {
    const { chatsLeft } = this;
    const pace = this.host.pacer();
    function* stillDue(): Generator<ScanJob> {
      for (const job of due) if (isDue(job)) yield job;
    }
    for (const batch of batches(stillDue(), read)) {
      if (signal?.aborted || isOutdated()) return;
      if (chatsLeft !== this.chatsLeft) throw new Cancelled(t`The chat was closed.`);
      const turn = this.turn.then(() => (isOutdated() ? undefined : this.match(patterns, batch)));
      this.turn = turn.catch(() => undefined);
      await untilAborted(turn, signal);
      await pace();
    }
  }

  private async match(patterns: readonly Pattern[], batch: ReadonlyMap<ScanJob, string>): Promise<void> {
    try {
      for (const matches of new Set(Array.from(batch.keys(), (job) => job.matches))) {
        const due = [...batch].filter(([job]) => job.matches === matches && isDue(job));
        if (!matches || due.length === 0) continue;
        const texts = due.map(([, text]) => text);
        // Without a worker only presets are left. They take linear time, so they are safe on this thread.
        const scans = this.suspensions.workerDown
          ? scanTexts(texts, matches.rules)
          : (await this.matcher.match(texts, matches.rules)).scans;
        due.forEach(([{ key }], i) => {
          const scan = scans[i];
          matches.scans.set(key, scan && scan.hits.length + scan.drops.length > 0 ? scan : NO_MATCH);
        });
      }
    } catch (error) {
      const slow = error instanceof SlowRule ? patterns[error.index] : undefined;
      if (slow) this.suspensions.suspend(slow);
      else if (error instanceof WorkerUnavailable) this.suspensions.loseWorker();
      else throw error;
    }
  }
}
