import type { ChatMessage } from '../chat/message';
import { formatRange, type Range } from '../chat/range';
import { t } from '../i18n';
import type { Failure, Level } from '../stored/recaps';
import { hashRange } from './placement';
import { chaptersIn } from './recapEdits';
import { isCurrent, type Memory } from './tree';

export const failureOf = (level: Level, range: Range, error: string, chat: readonly ChatMessage[]): Failure => ({
  level,
  from: range.from,
  to: range.to,
  hash: hashRange(chat, range),
  error,
});

export const isFailureOf = (failure: Failure, level: Level, { from, to }: Range): boolean =>
  failure.level === level && failure.from === from && failure.to === to;

/**
 * The failure at the place where its messages stand now, if they are unchanged. A change before them moves them, and
 * they then start just after a chapter or another failure.
 */
function located(failure: Failure, starts: () => number[], chat: readonly ChatMessage[]): Failure | undefined {
  if (failure.hash === hashRange(chat, failure)) return failure;
  const at = (from: number): Failure => ({ ...failure, from, to: from + failure.to - failure.from });
  const places = failure.level === 'chapter' ? starts().map(at) : [];
  return places.find((place) => failure.hash === hashRange(chat, place));
}

/** The failures that still stand. One ends when its messages change or get a recap in some other way. */
export function standingFailures(
  failures: readonly Failure[],
  memory: Memory,
  chat: readonly ChatMessage[],
): Failure[] {
  const isMended = (failure: Failure): boolean =>
    failure.level === 'chapter'
      ? chaptersIn(memory, failure).some(
          ({ status, recap, from }) => (status === 'current' && !failure.recut) || from < failure.from || recap.edited,
        )
      : memory.merged.some(({ status, from, to }) => status === 'current' && from <= failure.from && failure.to <= to);
  const standing: Failure[] = [];
  const starts = (): number[] => {
    const taken = new Set(memory.chapters.filter(isCurrent).map(({ from }) => from));
    return [0, ...[...memory.chapters, ...standing].map(({ to }) => to + 1)].filter((start) => !taken.has(start));
  };
  for (const stored of failures) {
    const failure = located(stored, starts, chat);
    if (failure && !isMended(failure)) standing.push(failure);
  }
  return standing;
}

export function describeFailure(failure: Failure): string {
  if (failure.from < 0) return t`The recaps of the story's beginning could not be merged: ${failure.error}`;
  const messages = formatRange(failure);
  return failure.level === 'chapter'
    ? t`Messages ${messages} could not be recapped: ${failure.error}`
    : t`The recaps of messages ${messages} could not be merged: ${failure.error}`;
}
