import { readFields } from '../src/core/status/fields';
import { figure, printTable } from './markdown';
import { median } from './statistics';

const SMALL = 20_000;
const RUNS = 9;

/** Each is repeated to fill a block: ordinary rows, and what might make a reader look far ahead again and again. */
const FILLINGS: Record<string, string> = {
  'labelled lines': '- **Mood:** tired, but pleased\n',
  'one bracket line': '[HP: 88] ',
  'one long value': 'Bag: rope, key, ',
  'table rows': '| Mira | 88 | calm |\n',
  'HTML rows': '<div><span>HP</span><span>88</span></div>',
  'unclosed tags': '<div><a name="x">',
  'stray closers': '<b></i>',
  'tags that never end': '<status hp="1" ',
  'JSON objects': '{"a": {"b": [1, 2]}}\n',
  'unclosed JSON': '{"a": ',
  'variable commands': "_.add('gold', 5);\n",
  'unclosed commands': "_.set('a', ",
  'YAML lists': 'cast:\n  - name: Mira\n    hp: 8\n',
  'unclosed brackets and quotes': 'A: ("[',
  'spaces and stars': ' * ',
  emoji: '📍 ',
};

function time(block: string): number {
  const start = performance.now();
  readFields(block);
  return performance.now() - start;
}

/** How reading a block's fields scales. It needs no browser. */
export function benchFields(): void {
  const rows = Object.entries(FILLINGS).map(([name, filling]) => {
    const fill = (size: number): string => filling.repeat(size / filling.length);
    const [small, large] = [fill(SMALL), fill(10 * SMALL)];
    // Ten small blocks against one large, by turns, so that a change in the machine's load falls on both alike.
    const runs = Array.from({ length: RUNS }, () => ({
      small: Array.from({ length: 10 }, () => time(small)).reduce((a, b) => a + b) / 10,
      large: time(large),
    }));
    const [smallMs, largeMs] = [median(runs.map((run) => run.small)), median(runs.map((run) => run.large))];
    return [name, `${figure(smallMs, 1)} ms`, `${figure(largeMs, 1)} ms`, figure(largeMs / smallMs, 1)];
  });
  console.log(`\n## Reading fields\n\nThe median of ${RUNS} runs. The target is a ratio of 12 at most.`);
  printTable(['A block of', `${figure(SMALL)} characters`, figure(10 * SMALL), 'Ratio'], rows);
}
