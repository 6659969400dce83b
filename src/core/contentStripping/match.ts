import type { Hit, Scan } from '../scan';
import { ruleError, type Rule } from './pattern';
import { liftSpans, mergeSpans, removeSpans, subtractSpans, withTidying, type Span } from '../spans';

export type { Hit, Scan };

export const NO_MATCH: Scan = { hits: [], drops: [], spans: [] };

function wholeLines(text: string, spans: readonly Span[]): Span[] {
  const lines: Span[] = [];
  for (const span of spans) {
    if (span.to <= (lines.at(-1)?.to ?? 0)) continue;
    // A match that opens with the previous line's break does not touch that line.
    const start = span.from + (/^[\r\n]*(?=[^\r\n])/.exec(text.slice(span.from, span.to))?.[0].length ?? 0);
    const end = text.indexOf('\n', span.to - 1);
    lines.push({ from: start === 0 ? 0 : text.lastIndexOf('\n', start - 1) + 1, to: end < 0 ? text.length : end + 1 });
  }
  return mergeSpans(lines);
}

function find(text: string, regex: RegExp, rule: Rule): Span[] {
  regex.lastIndex = 0;
  const spans: Span[] = [];
  for (const match of regex.global ? text.matchAll(regex) : [regex.exec(text)]) {
    if (match?.[0]) spans.push({ from: match.index, to: match.index + match[0].length });
  }
  return rule.mode === 'line' ? wholeLines(text, spans) : spans;
}

/**
 * Runs a rule on what earlier rules left. A match that straddles an earlier hit owns it only when the rule would
 * have matched across it anyway: a block owns its ornament line, but two ornaments do not own the block between.
 */
function addHits(text: string, earlier: readonly Hit[], regex: RegExp, rule: Rule, index: number): readonly Hit[] {
  const found = liftSpans(find(removeSpans(text, earlier), regex, rule), earlier);
  if (found.length === 0) return earlier;
  const enclosed = new Set(subtractSpans(earlier, subtractSpans(earlier, found)).map((span) => span.from));
  const unowned = enclosed.size === 0 ? [] : subtractSpans(earlier, find(text, regex, rule));
  let next = 0;
  const kept = earlier.filter((hit) => {
    while ((unowned[next]?.to ?? Infinity) <= hit.from) next++;
    return !enclosed.has(hit.from) || (unowned[next]?.from ?? Infinity) < hit.to;
  });
  const added = subtractSpans(found, kept).map((span) => ({ ...span, rule: index }));
  return [...kept, ...added].sort((a, b) => a.from - b.from);
}

/** Runs the rules over the texts, one rule at a time, calling `onRule` before each. Invalid rules are skipped. */
export function scanTexts(texts: readonly string[], rules: readonly Rule[], onRule?: (index: number) => void): Scan[] {
  const states = texts.map((text) => ({ text, hits: NO_MATCH.hits, drops: NO_MATCH.drops }));
  rules.forEach((rule, index) => {
    onRule?.(index);
    if (ruleError(rule)) return;
    const regex = new RegExp(rule.pattern, rule.flags);
    for (const state of states) {
      if (rule.mode !== 'message') state.hits = addHits(state.text, state.hits, regex, rule, index);
      else if (find(removeSpans(state.text, state.hits), regex, rule).length > 0) state.drops = [...state.drops, index];
    }
  });
  return states.map(({ text, hits, drops }) =>
    hits.length + drops.length === 0 ? NO_MATCH : { hits, drops, spans: withTidying(text, hits) },
  );
}

/**
 * Applies the enabled patterns in order, reduces three or more line breaks to two, and trims. Text that nothing
 * matched comes back unchanged, and `message`-mode patterns never edit. This runs on the caller's thread.
 */
export function applyStrippingPatterns(text: string, patterns: readonly (Rule & { enabled?: boolean })[]): string {
  const enabled = patterns.filter((pattern) => pattern.enabled !== false);
  const [scan = NO_MATCH] = scanTexts([text], enabled);
  return removeSpans(text, scan.spans);
}
