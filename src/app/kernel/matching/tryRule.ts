import { NO_MATCH, type Scan } from '../../../core/contentStripping/match';
import type { Rule } from '../../../core/contentStripping/pattern';
import { totalLength, type Span } from '../../../core/spans';
import { sum } from '../../../core/tokens';
import type { Kernel } from '../kernel';
import { batches } from './batches';

export interface Sample {
  index: number;
  text: string;
  spans: readonly Span[];
}

export interface RuleTrial {
  /** The texts that matched, in order. */
  samples: Sample[];
  /** How many of them would lose most of their text. */
  greedy: number;
  /** Whether matching took long enough to be felt on a send. */
  slow: boolean;
}

const SLOW_MS = 50;
const SLOW_MS_PER_CHARACTER = 0.001;

const spansOf = (scan: Scan, text: string): readonly Span[] =>
  scan.drops.length > 0 ? [{ from: 0, to: text.length }] : scan.hits;

/**
 * Runs one rule over all the texts, whomever it applies to, and without suspending it.
 * Rejects with `SlowRule` when it passes the time limit.
 */
export async function tryRule(app: Pick<Kernel, 'matcher'>, rule: Rule, texts: readonly string[]): Promise<RuleTrial> {
  const scans: Scan[] = [];
  let ms = 0;
  for (const batch of batches(texts.keys(), (index) => texts[index] ?? '')) {
    const result = await app.matcher.match([...batch.values()], [rule]);
    scans.push(...result.scans);
    ms += result.ms;
  }
  const samples = texts
    .map((text, index) => ({ index, text, spans: spansOf(scans[index] ?? NO_MATCH, text) }))
    .filter(({ spans }) => spans.length > 0);
  const takesMost = ({ text, spans }: Sample): boolean => totalLength(spans) > text.length * 0.8;
  const slow = ms > SLOW_MS + sum(texts.map((text) => text.length)) * SLOW_MS_PER_CHARACTER;
  return { samples, greedy: rule.mode === 'message' ? 0 : samples.filter(takesMost).length, slow };
}
