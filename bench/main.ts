import { availableParallelism, cpus, totalmem, type } from 'node:os';
import { benchCost } from './cost';
import { benchFields } from './fields';
import { withLab } from './lab';
import { benchPatterns } from './patterns';
import { benchScale } from './scale';
import { benchStatus } from './status';

const BENCHMARKS: Record<string, () => void | Promise<void>> = {
  cost: () => withLab(benchCost),
  scale: () => withLab(benchScale),
  patterns: benchPatterns,
  fields: benchFields,
  status: () => withLab(benchStatus),
};

/** Prints the named benchmarks, or all, as Markdown. Progress goes to standard error. */
export async function main(args: string[]): Promise<void> {
  const names = args.length > 0 ? args : Object.keys(BENCHMARKS);
  if (!names.every((name) => Object.hasOwn(BENCHMARKS, name))) {
    console.error(`Usage: npm run bench [${Object.keys(BENCHMARKS).join('|')}]`);
    process.exit(2);
  }
  const memory = Math.round(totalmem() / 2 ** 30);
  console.log(
    `Hardware: ${cpus()[0]?.model}, ${availableParallelism()} cores, ${memory} GiB, ${type()}, Node ${process.version}.`,
  );
  for (const name of names) await BENCHMARKS[name]?.();
}
