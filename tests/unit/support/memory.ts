import { compactNow } from '../../../src/app/memory/compact';
import { isSent } from '../../../src/core/context/entry';
import type { Plan } from '../../../src/core/context/plan';
import { exportMemory, type ExportFormat } from '../../../src/core/memory/export';
import { allRecaps, type Placed } from '../../../src/core/memory/tree';
import { memoryStatus } from '../../../src/core/memory/listing';
import { chatOf, deferred, FakeTavern } from './fakeHost';
import { NO_LEDGER_EDITS } from '../../../src/core/stored/ledger';

export const statusOf = (tavern: FakeTavern) => memoryStatus(tavern.app.requireSession().memory());
export const recapsOf = (tavern: FakeTavern): Placed[] => allRecaps(tavern.app.requireSession().memory());
export const exportedAs = ({ app, messages }: FakeTavern, format: ExportFormat) =>
  exportMemory(
    {
      memory: app.requireSession().memory(),
      facts: app.requireSession().state().facts,
      ledger: { lines: new Map(), edits: NO_LEDGER_EDITS },
      length: messages.length,
    },
    format,
  );
export const rangesOf = (tavern: FakeTavern) => statusOf(tavern).chapters.map(({ from, to }) => [from, to]);

/** The largest recap of a level that starts the story. */
export const firstOf = (tavern: FakeTavern, level: string): Placed =>
  recapsOf(tavern).findLast(({ recap, from }) => recap.level === level && from === 0)!;

/** The messages that are neither sent nor told by a recap. */
export const forgotten = (plan: Plan): number[] =>
  plan.entries.filter((entry) => !isSent(entry) && entry.state !== 'summarised').map(({ index }) => index);

/** Makes the model write as many words as it is asked for. */
export function writeInFull(tavern: FakeTavern): FakeTavern {
  tavern.model = ({ prompt }) => {
    const words = Number(/(?:at most|nearly) (\d+) words/.exec(prompt)![1]);
    // One sentence over and over would be taken for a model that is stuck.
    const sentence = (_: unknown, i: number) => (i % 2 === 0 ? ' The mill story happens.' : ' The story mill happens.');
    return `Recap ${tavern.requests.length}.${Array.from({ length: Math.floor(words / 4.5) }, sentence).join('')}`;
  };
  return tavern;
}

export async function compacted(length: number, options: object = {}): Promise<FakeTavern> {
  const tavern = writeInFull(new FakeTavern(chatOf(length), options));
  await compactNow(tavern.app.recapper);
  return tavern;
}

/** Holds the next model call but `skip`. `called` settles when it is made, and `release` lets it answer. */
export function holdNextCall(tavern: FakeTavern, skip = 0): { called: Promise<void>; release: () => void } {
  const { model } = tavern;
  const [called, answered] = [deferred<void>(), deferred<void>()];
  tavern.model = async (request) => {
    if (skip-- > 0) return model(request);
    tavern.model = model;
    called.resolve();
    await answered.promise;
    return model(request);
  };
  return { called: called.promise, release: answered.resolve };
}
