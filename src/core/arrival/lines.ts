// qvink's tool summarises each reply in one line, and leaves a gap at every message of the user's. A model call for each
// gap would cost more than recapping the whole chat anew, so the gaps are quoted instead.
import type { ChatMessage } from '../chat/message';
import type { Range } from '../chat/range';
import type { Scene } from '../memory/collectSceneObjects';
import type { Memory } from '../memory/tree';
import type { Telling } from './adoption';
import { indexesIn } from './summary';

/** A user may write a few messages in a row. More are a scene of their own. */
const LONGEST_GAP = 3;
/** Every chapter is checked at every send, so more lines than this are gathered into longer chapters. */
export const MOST_SINGLE_LINES = 100;
/** As many as a chapter that Winnow writes. */
const MESSAGES_PER_BUNDLE = 40;

const isGap = ({ from, to }: Range, chat: readonly ChatMessage[]): boolean =>
  to - from < LONGEST_GAP && chat.slice(from, to + 1).every((message) => message.is_user);

/** The open scenes that are only a gap before an adopted line. */
export function gapsBetweenLines(scenes: readonly Range[], memory: Memory, chat: readonly ChatMessage[]): Range[] {
  const lines = new Set(memory.chapters.flatMap(({ recap, from }) => (recap.adopted === 'qvink' ? from : [])));
  return scenes.filter((scene) => lines.has(scene.to + 1) && isGap(scene, chat));
}

/** Lines, and the gaps between them, that become one chapter. */
export interface Bundle extends Range {
  lines: Telling[];
}

/** Gathers lines that only gaps part. One that the user edited stays alone, since all of such a chapter is always sent. */
export function bundlesOf(lines: readonly Telling[], memory: Memory, chat: readonly ChatMessage[]): Bundle[] {
  const taken = new Set(memory.chapters.flatMap(indexesIn));
  const bundles: Bundle[] = [];
  for (const line of lines) {
    const last = bundles.at(-1);
    const gap = { from: (last?.to ?? -1) + 1, to: line.from - 1 };
    const follows = !line.edited && isGap(gap, chat) && !indexesIn(gap).some((index) => taken.has(index));
    if (follows && last && !last.lines[0]?.edited && line.to - last.from < MESSAGES_PER_BUNDLE) {
      last.lines.push(line);
      last.to = line.to;
    } else bundles.push({ from: follows ? gap.from : line.from, to: line.to, lines: [line] });
  }
  return bundles;
}

export const hasGaps = ({ from, to, lines }: Bundle): boolean => lines.length <= to - from;

/** A bundle's lines in order, with what a recap would read of the messages between them. */
export function tellBundle({ from, to, lines }: Bundle, scene: Scene = { objects: [], unread: {} }): Telling {
  const told = new Map(scene.objects.map(({ index, name, text }) => [index, `${name}: ${text}`]));
  for (const line of lines) told.set(line.from, line.text);
  const suggestions = lines.flatMap((line) => line.suggestions ?? []);
  return {
    from,
    to,
    text: indexesIn({ from, to })
      .flatMap((index) => told.get(index) ?? [])
      .join('\n'),
    unread: Object.fromEntries(Object.entries(scene.unread).filter(([offset]) => !told.has(from + Number(offset)))),
    ...(lines[0]?.edited && { edited: true }),
    ...(suggestions.length > 0 && { suggestions }),
  };
}
