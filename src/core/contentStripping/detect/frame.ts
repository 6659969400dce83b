import { groupBy } from '../../groupBy';
import { MOST_FRAME_LINES } from '../shape/compile';
import type { BlockShape } from '../shape/shape';
import { TAKEN, type Chat, type Copy } from './chat';
import { isIcon, readPart, type Part } from './parts';
import { largestFirst, MOST, unique } from './stats';
import { hasWords, isSentence } from './text';
import { namesChoices, namesPanel, namesState, namesStory } from './vocabulary';

/** A few lines of frame fit in this many characters. */
const FRAME_LENGTH = 600;

interface Neighbour extends Part {
  /** A blank line parts it from the block. */
  apart: boolean;
  /** Story stands above it. */
  late: boolean;
}

/** The lines above or below a copy, nearest first. None when the copy shares its line with words. */
function neighbours(chat: Chat, { reply, from, to }: Copy, above: boolean): Neighbour[] {
  const text = chat.open[reply] ?? '';
  const lines = above
    ? text
        .slice(Math.max(0, from - FRAME_LENGTH), from)
        .split('\n')
        .reverse()
    : text.slice(to, to + FRAME_LENGTH).split('\n');
  if (hasWords(lines[0] ?? '')) return [];
  const isFilled = (line = ''): boolean => line.trim() !== '';
  return lines
    .flatMap((line, i) =>
      i > 0 && isFilled(line)
        ? [{ line, apart: i > 1 && !isFilled(lines[i - 1]), late: lines.slice(i + 1).some(isSentence) }]
        : [],
    )
    .slice(0, MOST_FRAME_LINES)
    .map(({ line, ...place }) => ({ ...readPart(line.includes(TAKEN) ? '…' : line), ...place }));
}

/** A heading that opens the reply and stands apart from the block heads the story, unless it names a panel. */
function isTitle({ kind, key, text, value, apart, late, sentence, label, lead }: Neighbour): boolean {
  if (!key || sentence || /^(?:```|~~~)/u.test(text) || (namesStory(text) && !namesPanel(text))) return false;
  if (kind === 'field' && hasWords(value) && !isIcon(label) && !lead.includes('#')) return false;
  if (namesPanel(text) || namesChoices(text)) return true;
  return apart ? late && kind === 'title' && /^(?:#|\*\*|【)/.test(lead) : lead !== '' || namesState(text);
}

const isRule = ({ kind, text }: Part): boolean =>
  kind === 'rule' && (!text.includes('<') || /^<[hb]r ?\/?>$/.test(text));

/** The rules and titles that most copies have on one side. */
function frameOf(chat: Chat, copies: readonly Copy[], above: boolean): { titles: string[]; rule: string } {
  const sides = copies.map((copy) => neighbours(chat, copy, above));
  const titles: string[] = [];
  let drawn = '';
  for (let i = 0; i < MOST_FRAME_LINES; i++) {
    const lines = sides.flatMap((side) => side[i] ?? []);
    const rules = lines.filter(isRule);
    const [same = []] = largestFirst(groupBy(lines.filter(isTitle), ({ key }) => key));
    if (rules.length >= copies.length * MOST) drawn += rules.map(({ text }) => text).join('');
    else if (above && same[0] && same.length >= copies.length * MOST) titles.unshift(same[0].label);
    else break;
  }
  return { titles: unique(titles), rule: unique(drawn.replace(/\s/g, '')).join('') };
}

/** The shape with the titles and rules that stand around its copies. */
export function withFrame(chat: Chat, shape: BlockShape, copies: readonly Copy[]): BlockShape {
  const { titles, rule } = frameOf(chat, copies, true);
  return { ...shape, titles, ruleAbove: rule, ruleBelow: frameOf(chat, copies, false).rule };
}
