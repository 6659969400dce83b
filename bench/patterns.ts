import { detectBlocks } from '../src/core/contentStripping/detect';
import type { Rule } from '../src/core/contentStripping/pattern';
import { PRESETS } from '../src/core/contentStripping/presets';
import { sum } from '../src/core/tokens';
import { CASES, hostileTexts, proseAt, reply } from '../tests/fixtures/detect/chats';
import { FORMATS } from '../tests/fixtures/detect/sets';
import { figure, printTable } from './markdown';
import { median } from './statistics';

const RUNS = 5;
const REPLIES = 2000;
/** With its block, this many paragraphs make a reply of about 1 KB. */
const PARAGRAPHS = 12;
const SMALL_TEXT = 5000;

interface Measure {
  name: string;
  value: number;
}

/** CPU time in milliseconds, which other work on the machine does not add to. */
function time(run: () => unknown): number {
  const start = process.cpuUsage();
  run();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

/** Ten small runs against one large, by turns, so that a change in the machine's load falls on both alike. */
function ratio<T>(run: (input: T) => unknown, small: T, large: T): number {
  const runs = Array.from({ length: RUNS }, () => ({
    small: sum(Array.from({ length: 10 }, () => time(() => run(small)))) / 10,
    large: time(() => run(large)),
  }));
  return median(runs.map((one) => one.large)) / median(runs.map((one) => one.small));
}

/** A pattern's time is that for all the hostile texts of its block, in which a quadratic one would stand out. */
function matchingRatio(name: string, { pattern, flags }: Rule, block: string): Measure {
  const regex = new RegExp(pattern, flags);
  const texts = (size: number): string[] => hostileTexts(block).map((make) => make(size));
  const strip = (all: string[]): unknown => all.map((text) => text.replace(regex, ''));
  return { name, value: ratio(strip, texts(SMALL_TEXT), texts(10 * SMALL_TEXT)) };
}

function row(title: string, measures: Measure[], unit: string): string[] {
  const [worst] = measures.toSorted((a, b) => b.value - a.value);
  const shown = (value = NaN): string => figure(value, unit === '×' ? 1 : 0) + unit;
  const middle = median(measures.map(({ value }) => value));
  return [title, figure(measures.length), shown(middle), `${shown(worst?.value)} (${worst?.name ?? ''})`];
}

/** Prints the speed of detection, and how it and the patterns scale on unclosed and repeated blocks. */
export function benchPatterns(): void {
  const story = (i: number): string => Array.from({ length: PARAGRAPHS }, (_, j) => proseAt(i + j * 5)).join('\n\n');
  const chats = FORMATS.map(({ id, replies }) => ({
    name: id,
    replies: Array.from({ length: REPLIES }, (_, i) => `${story(i)}\n\n${replies[i % replies.length]?.text ?? ''}`),
  }));
  const times = chats.map(({ name, replies }) => ({
    name,
    value: median(Array.from({ length: RUNS }, () => time(() => detectBlocks(replies)))),
  }));

  const cases = [...new Map(CASES.map((one) => [one.id, one])).values()];
  const hostileReplies = cases
    .filter((_, i) => i % 10 === 0)
    .map(({ id, blocks: [block = ''] }) => {
      // Three copies of a text are the fewest in which something recurs.
      const chatsOf = (size: number): string[][] =>
        hostileTexts(block).map((make) => Array<string>(3).fill(make(size)));
      const detect = (all: string[][]): unknown => all.map((chat) => detectBlocks(chat));
      return { name: id, value: ratio(detect, chatsOf(SMALL_TEXT / 5), chatsOf(2 * SMALL_TEXT)) };
    });
  const presets = PRESETS.flatMap((preset) =>
    preset.removes.map(({ before }) =>
      matchingRatio(preset.id, preset, before.replace('She waits.\n\n', '').replace('\n\nHe nods.', '')),
    ),
  );
  const proposed = cases.flatMap(({ id, position, blocks }) =>
    detectBlocks(blocks.slice(0, 6).map((block, i) => reply(position, block, i))).map((proposal) =>
      matchingRatio(id, proposal, blocks[0] ?? ''),
    ),
  );

  console.log(`\n## Patterns\n\nEach case is the median of ${RUNS} runs. The targets are 1 s, and a ratio of 12.`);
  printTable(
    ['Measure', 'Cases', 'Median', 'Worst'],
    [
      row(`Detection on ${figure(REPLIES)} replies`, times, ' ms'),
      row('Detection on ten times the text', hostileReplies, '×'),
      row('A preset on ten times the text', presets, '×'),
      row('A proposed pattern on ten times the text', proposed, '×'),
    ],
  );
}
