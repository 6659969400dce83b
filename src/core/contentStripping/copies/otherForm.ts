// Finds a copy that its pattern misses, because the model has dropped or changed the wrapper.
import type { Span } from '../../spans';
import { readFields } from '../../status/fields';
import { GROWTH } from '../detect/labels';
import { MOST } from '../detect/stats';
import { hasWords, isSentence, withoutTags } from '../detect/text';
import { namesPanel } from '../detect/vocabulary';
import type { Habits } from './habits';
import { hitsOn, type Page } from './page';
import { labelOf, LONGEST_BLOCK, lowerWords } from './outline';
import { countShared, readSheet, type Sheet } from './sheet';

interface EdgeLine extends Span {
  /** `known` has one of the block's labels, `frame` is a title or has no words, and `row` is a list item or a new field. */
  role: 'known' | 'frame' | 'row' | 'blank' | 'other' | 'story';
}

const found = new WeakMap<Page, Map<string, Sheet | undefined>>();

function roleOf(line: string, model: Sheet): EdgeLine['role'] {
  if (line.trim() === '') return 'blank';
  const plain = withoutTags(line).replace(/^ *(?:```|~~~)\w*/, '');
  if (!hasWords(plain)) return 'frame';
  const fields = readFields(line);
  const isKnown = fields.some((field) => model.labels.includes(labelOf(field)));
  if (isSentence(plain)) {
    // A field may hold a sentence, such as a thought, if the block has had one of about that length.
    const fits = [...model.values().values()].some(
      (value) => isSentence(value) && plain.length < value.length * GROWTH,
    );
    return isKnown && fits ? 'known' : 'story';
  }
  if (isKnown) return 'known';
  const title = plain.toLowerCase().match(/\p{L}+/gu) ?? [];
  if (
    lowerWords(title.filter((word) => !namesPanel(word)).join(' ')).join(' ') === model.title ||
    title.every(namesPanel)
  )
    return 'frame';
  return fields.length > 0 || /^\s*[-*•] /.test(plain) ? 'row' : 'other';
}

/** The lines between one end of the reply and its story, in their order. */
function linesAtEdge(page: Page, model: Sheet, atEnd: boolean, length?: number): EdgeLine[] {
  const text = page.text().slice(0, length);
  const spans = Array.from(text.matchAll(/^.*$/gm), ({ 0: line, index }) => ({ from: index, to: index + line.length }));
  const lines: EdgeLine[] = [];
  for (const span of atEnd ? spans.reverse() : spans) {
    const isMatched = hitsOn(page).some(({ from, to }) => from < span.to && to > span.from);
    if (isMatched && !lines.some(({ role }) => role === 'known')) continue;
    const isFar = (atEnd ? text.length - span.from : span.to) > LONGEST_BLOCK;
    const role = isMatched || isFar ? 'story' : roleOf(text.slice(span.from, span.to), model);
    if (role === 'story') break;
    lines.push({ ...span, role });
  }
  return atEnd ? lines.reverse() : lines;
}

function findAtEdge(page: Page, model: Sheet, rule: number, atEnd: boolean, length?: number): Sheet | undefined {
  const lines = linesAtEdge(page, model, atEnd, length);
  let first = lines.findIndex(({ role }) => role === 'known');
  let last = lines.findLastIndex(({ role }) => role === 'known');
  if (first < 0) return undefined;
  while (/frame|blank/.test(lines[first - 1]?.role ?? '')) first--;
  while (lines[last + 1]?.role === 'row') last++;
  while (/frame|blank/.test(lines[last + 1]?.role ?? '')) last++;
  const own = lines.slice(first, last + 1).filter(({ role }) => role !== 'blank');
  const hit = { from: own[0]?.from ?? 0, to: own.at(-1)?.to ?? 0, rule };
  const all = hitsOn(page);
  if (all.some(({ from, to }) => from < hit.to && to > hit.from)) return undefined;
  const sheet = { ...readSheet(page.text(), [hit], all, page.speaker), [atEnd ? 'ends' : 'opens']: true };
  const shared = countShared(sheet.labels, model.labels);
  return shared > 1 && shared >= Math.max(sheet.labels.length, model.labels.length) * MOST ? sheet : undefined;
}

/** The lines in the block's place that have the labels of `model`, an earlier copy, as a sheet of that rule. */
export function findOtherForm(page: Page, model: Sheet, rule: number, { opens, ends }: Habits): Sheet | undefined {
  const key = [rule, opens, ends, model.labels].join();
  const results = found.get(page) ?? new Map<string, Sheet | undefined>();
  found.set(page, results);
  if (!results.has(key)) {
    const atEnd = ends ? findAtEdge(page, model, rule, true) : undefined;
    results.set(key, atEnd ?? (opens ? findAtEdge(page, model, rule, false) : undefined));
  }
  return results.get(key);
}

/** The same for each point at which the reply was continued. A Regex script may have taken the wrapper off there. */
export function findBeforeContinues(page: Page, model: Sheet, rule: number): Sheet[] {
  return page.continues
    .flatMap(({ length }) => {
      const sheet = findAtEdge(page, model, rule, true, length);
      return sheet ? { ...sheet, endedReply: true } : [];
    })
    .filter((sheet, i, all) => (sheet.hits[0]?.from ?? 0) >= (all[i - 1]?.hits[0]?.to ?? 0));
}
