import { detectBlocks } from '../src/core/contentStripping/detect';
import type { PatternDraft } from '../src/core/contentStripping/pattern';
import { PRESETS } from '../src/core/contentStripping/presets';
import { CASES, hostileTexts, proseAt, reply } from '../tests/fixtures/detect/chats';

const SMALL = 10_000;

/** The fastest of several runs, in milliseconds: noise only ever adds time. */
function time(run: () => unknown, runs: number): number {
  let best = Infinity;
  for (let i = 0; i < runs; i++) {
    const start = performance.now();
    run();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

/** How many times as long ten times the text takes. Times too short to measure count as `floor`. */
function ratio(run: (text: string) => unknown, make: (size: number) => string, size: number, floor: number): number {
  const [small, large] = [make(size), make(size * 10)];
  const measure = (runs: number): number =>
    time(() => run(large), runs) /
    Math.max(
      time(() => run(small), runs),
      floor,
    );
  // A high ratio is measured again with more runs: other work on the machine slows long runs most.
  let result = measure(1);
  for (const runs of [5, 40]) if (result > 12) result = measure(runs);
  return result;
}

function worstRatio(subjects: { rule: PatternDraft; block: string }[]): string {
  let worst = { ratio: 0, name: '' };
  for (const { rule, block } of subjects) {
    const regex = new RegExp(rule.pattern, rule.flags);
    for (const make of hostileTexts(block)) {
      const measured = ratio((text) => text.replace(regex, ''), make, SMALL, 0.05);
      if (measured > worst.ratio) worst = { ratio: measured, name: rule.name };
    }
  }
  return `${worst.ratio.toFixed(1)}× (${worst.name})`;
}

/** Prints Markdown rows for the speed of detection and for how patterns scale on unclosed and repeated blocks. */
export function benchPatterns(): void {
  const cases = [...new Map(CASES.map((one) => [one.id, one])).values()];
  const slowest = Math.max(
    ...cases
      .filter((_, i) => i % 6 === 0)
      .map(({ position, blocks }) => {
        const story = (i: number): string => Array.from({ length: 12 }, (_, j) => proseAt(i + j * 5)).join('\n\n');
        const chat = Array.from({ length: 2000 }, (_, i) =>
          reply(position, blocks[i % blocks.length] ?? '', i).replace(proseAt(i), () => story(i)),
        );
        return time(() => detectBlocks(chat), 2);
      }),
  );
  console.log('\n## Patterns\n\n| Measure | Figure |\n| --- | --- |');
  console.log(`| Detection on 2,000 replies of 1 KB, slowest of every sixth test shape | ${slowest.toFixed(0)} ms |`);

  const presets = PRESETS.flatMap((preset) =>
    preset.removes.map(({ before }) => ({
      rule: { ...preset, name: preset.id },
      block: before.replace('She waits.\n\n', '').replace('\n\nHe nods.', ''),
    })),
  );
  const proposed = cases.flatMap(({ id, position, blocks }) =>
    detectBlocks(blocks.slice(0, 6).map((block, i) => reply(position, block, i))).map((proposal) => ({
      rule: { ...proposal, name: id },
      block: blocks[0] ?? '',
    })),
  );
  console.log(`| Ten times the text, worst of ${PRESETS.length} presets | ${worstRatio(presets)} |`);
  console.log(`| Ten times the text, worst of ${proposed.length} proposed patterns | ${worstRatio(proposed)} |`);
}
