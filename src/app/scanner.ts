import { NO_MATCH, scanTexts, type Scan } from '../core/contentStripping/match';
import { getPatternHash, ruleError, ruleKey, type Pattern, type Rule } from '../core/contentStripping/pattern';
import { PRESETS } from '../core/contentStripping/presets';
import { t } from '../core/i18n';
import { SlowRule, WorkerUnavailable, type Host, type Matcher } from './ports';

/** A text, or a way to make one that is too costly to keep, with a key that stands for it. */
export type Source = string | { key: string; read: () => string };

export interface Scanned {
  /** The patterns that ran. The scans refer to positions in this list. */
  patterns: Pattern[];
  scans: Scan[];
}

const BATCH_CHARACTERS = 100_000;
const MOST_CACHED = 200_000;

const keyOf = (source: Source): string => (typeof source === 'string' ? source : source.key);
const isPreset = (rule: Rule): boolean => PRESETS.some((p) => p.pattern === rule.pattern && p.flags === rule.flags);

/** Splits texts into lots that the worker can be expected to finish well inside its time limit. */
export function* batches<S extends Source>(sources: Iterable<S>): Generator<{ sources: S[]; texts: string[] }> {
  let batch = { sources: [] as S[], texts: [] as string[] };
  let size = 0;
  for (const source of sources) {
    const text = typeof source === 'string' ? source : source.read();
    batch.sources.push(source);
    batch.texts.push(text);
    size += text.length + 50;
    if (size < BATCH_CHARACTERS) continue;
    yield batch;
    batch = { sources: [], texts: [] };
    size = 0;
  }
  if (size > 0) yield batch;
}

/** Matches each text once, and suspends patterns that run past the time limit. */
export class Scanner {
  private readonly suspended = new Set<string>();
  private cache = { hash: '', scans: new Map<string, Scan>() };
  private workerDown = false;

  constructor(
    private readonly host: Host,
    private readonly matcher: Matcher,
    private readonly onChange: () => void,
  ) {}

  isSuspended(rule: Rule): boolean {
    return this.suspended.has(ruleKey(rule)) || (this.workerDown && !isPreset(rule));
  }

  resume(rule: Rule): void {
    this.suspended.delete(ruleKey(rule));
    this.workerDown = false;
    this.onChange();
  }

  runnable(patterns: readonly Pattern[]): Pattern[] {
    return patterns.filter((pattern) => !this.isSuspended(pattern) && !ruleError(pattern));
  }

  forget(): void {
    this.cache = { hash: '', scans: new Map() };
  }

  async scan(wanted: readonly Pattern[], sources: readonly Source[]): Promise<Scanned> {
    for (;;) {
      const patterns = this.runnable(wanted);
      try {
        return {
          patterns,
          scans: patterns.length > 0 ? await this.run(patterns, sources) : sources.map(() => NO_MATCH),
        };
      } catch (error) {
        this.recover(error, patterns);
      }
    }
  }

  private async run(patterns: Pattern[], sources: readonly Source[]): Promise<Scan[]> {
    const hash = getPatternHash(patterns);
    if (this.cache.hash !== hash || this.cache.scans.size > MOST_CACHED) this.cache = { hash, scans: new Map() };
    const { scans } = this.cache;
    const found = sources.map((source) => scans.get(keyOf(source)));
    if (!found.includes(undefined)) return found as Scan[];
    // Lazy, so that what a scan running beside this one has matched meanwhile is not matched again.
    function* missing(): Generator<Source> {
      for (const [i, source] of sources.entries()) if (!found[i] && !scans.has(keyOf(source))) yield source;
    }
    const pace = this.host.pacer();
    for (const batch of batches(missing())) {
      // Presets take linear time, so they alone are safe on this thread.
      const results = this.workerDown
        ? scanTexts(
            batch.texts,
            patterns.map((p) => (isPreset(p) ? p : { pattern: '', flags: '' })),
          )
        : (await this.matcher.match(batch.texts, patterns)).scans;
      batch.sources.forEach((source, i) => {
        const scan = results[i];
        scans.set(keyOf(source), scan && scan.hits.length + scan.drops.length > 0 ? scan : NO_MATCH);
      });
      await pace();
    }
    return sources.map((source, i) => found[i] ?? scans.get(keyOf(source)) ?? NO_MATCH);
  }

  private recover(error: unknown, patterns: readonly Pattern[]): void {
    const slow = error instanceof SlowRule ? patterns[error.index] : undefined;
    if (slow) {
      if (this.isSuspended(slow)) return;
      this.suspended.add(ruleKey(slow));
      this.host.notify('warning', t`The pattern "${slow.name}" took too long and is suspended. The others still run.`);
    } else if (error instanceof WorkerUnavailable) {
      if (this.workerDown) return;
      this.workerDown = true;
      this.host.notify(
        'warning',
        t`The pattern worker did not start, so only presets run. Reload the page to try again.`,
      );
    } else throw error;
    this.onChange();
  }
}
