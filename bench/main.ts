import { availableParallelism, cpus, totalmem, type } from 'node:os';
import { resolve } from 'node:path';
import { benchAdopting } from './adopting';
import { benchCost } from './cost';
import { benchFields } from './fields';
import { withLab } from './lab';
import { benchLedger, TRIAL_STEPS, tryLedger } from './ledger';
import { benchLocal } from './local';
import { benchMembers } from './members';
import { benchPatterns } from './patterns';
import { benchRecall } from './recall';
import { benchRecallScale } from './recallScale';
import { benchSaving } from './saving';
import { benchRecaps } from './recaps';
import { benchScale } from './scale';
import { benchStatus } from './status';
import { benchWindow } from './window';

const BENCHMARKS: Record<string, () => void | Promise<void>> = {
  cost: benchCost,
  scale: () => withLab(benchScale),
  'recall-scale': () => withLab(benchRecallScale),
  patterns: benchPatterns,
  recaps: benchRecaps,
  members: benchMembers,
  saving: benchSaving,
  adopting: () => withLab(benchAdopting),
  fields: benchFields,
  status: () => withLab(benchStatus),
  ledger: () => withLab(benchLedger),
  window: () => withLab(benchWindow),
};

/** Prints the named benchmarks, or all, as Markdown. Progress goes to standard error. */
export async function main(args: string[]): Promise<void> {
  const [first, step = '', ...folders] = args;
  const [campaign, work] = folders.map((path) => resolve(process.env.INIT_CWD ?? '', path));
  if (first === 'ledger' && TRIAL_STEPS.includes(step) && campaign && work) return tryLedger(step, campaign, work);
  // Recall is measured on conversations that are not part of the project, so it runs only when given their files.
  const isRecall = first === 'recall' && args.length > 1;
  const isLocal = first === 'local' && args.length === 2;
  const isCost = first === 'cost' && args.length > 1 && !Object.hasOwn(BENCHMARKS, step);
  const names = isRecall || isLocal || isCost ? [] : args.length > 0 ? args : Object.keys(BENCHMARKS);
  if (!names.every((name) => Object.hasOwn(BENCHMARKS, name))) {
    console.error(
      `Usage: npm run bench [${Object.keys(BENCHMARKS).join('|')}], or npm run bench cost <row>…, or npm run bench local <address>, or npm run bench recall <file or folder>… [embed=<folder>], or npm run bench ledger ${TRIAL_STEPS.join('|')} <folder> <work folder>`,
    );
    process.exit(2);
  }
  const memory = Math.round(totalmem() / 2 ** 30);
  console.log(
    `Hardware: ${cpus()[0]?.model}, ${availableParallelism()} cores, ${memory} GiB, ${type()}, Node ${process.version}.`,
  );
  if (isRecall) await benchRecall(args.slice(1));
  if (isLocal) await benchLocal(step);
  if (isCost) await benchCost(args.slice(1));
  for (const name of names) await BENCHMARKS[name]?.();
}
