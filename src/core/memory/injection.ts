import type { Level } from '../stored/recaps';
import { estimateTokens, sum } from '../tokens';
import { chaptersUnder, isCurrent, type Placed } from './tree';
import { userWords } from './userWords';

/** The frame, and each heading once. */
export const FRAME_TOKENS = 36;
const LABEL_TOKENS = 6;

// All of these are for the model, and are not translated.
const HEADINGS: Record<Level, string> = {
  long_term: '[Long-term Summary]',
  section: '[Medium-term Summaries]',
  chapter: '[Recent Summaries]',
};
const LABELS: Partial<Record<Level, string>> = { section: 'Section', chapter: 'Chapter' };
const OUT_OF_DATE = '(out of date in part)';
const NOTE = '[Note from the user]';
const DENIAL = '[Struck out by the user. This is not so, whatever the summaries above say]';

/** The story time that a recap spans, such as "Day 3 to Day 5". Empty when the chat tells none. */
export function spanOf(placed: Placed): string {
  const chapters = chaptersUnder(placed);
  const since = chapters.find(({ recap }) => recap.since)?.recap.since ?? '';
  const until = chapters.findLast(({ recap }) => recap.until)?.recap.until ?? since;
  return since === until ? since : `${since} to ${until}`;
}

/** What a recap takes in the request, with its label. */
export const recapTokens = (placed: Placed): number =>
  placed.recap.text === '' ? 0 : placed.recap.tokens + LABEL_TOKENS + estimateTokens(spanOf(placed));

/** What the user's words in a recap take when they are sent on their own. */
export function noteTokens(placed: Placed): number {
  const { recap } = placed;
  const words = userWords(placed);
  if (words === '') return 0;
  return Math.ceil((recap.tokens * words.length) / recap.text.length) + LABEL_TOKENS + estimateTokens(spanOf(placed));
}

/** @param notes Recaps of which only the user's words are sent. */
export function memoryTokens(recaps: readonly Placed[], notes: readonly Placed[] = []): number {
  const tokens = sum(recaps.map(recapTokens)) + sum(notes.map(noteTokens));
  return tokens === 0 ? 0 : tokens + FRAME_TOKENS;
}

function line(label: string | undefined, placed: Placed, text: string): string {
  const span = spanOf(placed);
  return [label, span && `(${span})`, !isCurrent(placed) && OUT_OF_DATE, text].filter(Boolean).join(' ');
}

/** The text that the model reads: the recaps in the order of the story, each note after the recap that covers it, and last what is denied. */
export function formatMemory(
  recaps: readonly Placed[],
  notes: readonly Placed[] = [],
  denied: readonly string[] = [],
): string {
  const items = [
    ...recaps.filter(({ recap }) => recap.text !== '').map((placed) => ({ placed, at: placed.from, isNote: false })),
    ...notes.map((placed) => ({ placed, at: placed.to, isNote: true })),
  ].sort((a, b) => a.at - b.at);
  const lines: string[] = [];
  let level: Level | undefined;
  for (const { placed, isNote } of items) {
    const { recap, number } = placed;
    if (level === undefined || (!isNote && recap.level !== level)) {
      level = recap.level;
      lines.push('', HEADINGS[level]);
    }
    const name = LABELS[recap.level];
    lines.push(
      isNote ? line(NOTE, placed, userWords(placed)) : line(name && `[${name} ${number}]`, placed, recap.text),
    );
  }
  if (denied.length > 0) lines.push('', DENIAL, ...denied.map((sentence) => `- ${sentence}`));
  return lines.length > 0
    ? ['[Compressed Conversation History]', ...lines, '', '[End Compressed History]'].join('\n')
    : '';
}
