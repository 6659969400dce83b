/** A half-open range of unchanged text. Lists of spans are sorted and do not overlap. */
export interface Span {
  from: number;
  to: number;
}

export const totalLength = (spans: readonly Span[]): number =>
  spans.reduce((length, { from, to }) => length + to - from, 0);

/** The text without the spans. */
export function removeSpans(text: string, spans: readonly Span[]): string {
  let result = '';
  let at = 0;
  for (const span of spans) {
    result += text.slice(at, span.from);
    at = span.to;
  }
  return at === 0 ? text : result + text.slice(at);
}

/** Sorts spans and joins those that touch. */
export function mergeSpans(spans: readonly Span[]): Span[] {
  const merged: Span[] = [];
  for (const { from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    const last = merged.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else if (to > from) merged.push({ from, to });
  }
  return merged;
}

/** Maps spans over `removeSpans(text, removed)` back onto `text`. One that straddles a removal encloses it. */
export function liftSpans(spans: readonly Span[], removed: readonly Span[]): Span[] {
  let next = 0;
  let shift = 0;
  const lift = (position: number): number => {
    for (let gap = removed[next]; gap && gap.from <= position + shift; gap = removed[++next]) {
      shift += gap.to - gap.from;
    }
    return position + shift;
  };
  return spans.map((span) => ({ from: lift(span.from), to: lift(span.to - 1) + 1 }));
}

/** The parts of `spans` outside `holes`. */
export function subtractSpans(spans: readonly Span[], holes: readonly Span[]): Span[] {
  const parts: Span[] = [];
  let next = 0;
  for (const span of spans) {
    let from = span.from;
    for (let hole = holes[next]; hole && hole.from < span.to; hole = holes[++next]) {
      if (hole.from > from) parts.push({ from, to: hole.from });
      from = Math.max(from, hole.to);
      if (hole.to > span.to) break;
    }
    if (from < span.to) parts.push({ from, to: span.to });
  }
  return parts;
}

/** Adds the white space that goes with a removal: line breaks past the second in a row, and both ends. */
export function withTidying(text: string, spans: readonly Span[]): Span[] {
  if (spans.length === 0) return [];
  const rest = removeSpans(text, spans);
  const blanks: Span[] = [
    { from: 0, to: rest.length - rest.trimStart().length },
    { from: rest.trimEnd().length, to: rest.length },
  ];
  for (const run of rest.matchAll(/(\r?\n\r?\n)(?:\r?\n)+/g)) {
    blanks.push({ from: run.index + (run[1]?.length ?? 0), to: run.index + run[0].length });
  }
  return mergeSpans([...spans, ...liftSpans(mergeSpans(blanks), spans)]);
}
