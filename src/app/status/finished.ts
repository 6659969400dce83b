import { COPIES_COMPARED, endingOf } from '../../core/context/unfinished';
import { readingOf, type StatusBlock, type StatusReading } from '../../core/status/reading';

/** Each block's last verdict, with the earlier copies that it was judged by. */
const verdicts = new WeakMap<StatusBlock, { earlier: readonly StatusBlock[]; isCut: boolean }>();

function isCut(block: StatusBlock, earlier: readonly StatusBlock[]): boolean {
  let verdict = verdicts.get(block);
  if (verdict?.earlier.length !== earlier.length || verdict.earlier.some((copy, i) => copy !== earlier[i])) {
    verdict = { earlier, isCut: endingOf(block, earlier) === 'cut' };
    verdicts.set(block, verdict);
  }
  return verdict.isCut;
}

/**
 * Returns a function that takes the blocks that broke off out of a reading, by the same judgement as the prompt's.
 * Give it the messages in chat order: it compares each block with its speaker's last ones.
 */
export function finishedOnly(): (speaker: string, reading: StatusReading) => StatusReading {
  const lastCopies = new Map<string, StatusBlock[]>();
  return (speaker, reading) => {
    const finished = reading.blocks.filter((block) => {
      const key = `${block.pattern.id}/${speaker}`;
      const earlier = lastCopies.get(key) ?? [];
      lastCopies.set(key, [block, ...earlier].slice(0, COPIES_COMPARED));
      return !isCut(block, earlier);
    });
    return finished.length === reading.blocks.length ? reading : readingOf(finished);
  };
}
