// What a very long ledger adds to a send and to the window, and the way into its trial by effect.
import { previewPlan } from '../src/app/request/planner';
import type { ChatMessage } from '../src/core/chat/message';
import type { Recaps } from '../src/core/stored/recaps';
import { installSillyTavern } from '../tests/support/install';
import { prose } from '../tests/support/prose';
import { FakeTavern } from '../tests/unit/support/fakeHost';
import type { Lab } from './lab';
import { printGrades, writeSheets } from './ledgerSheets';
import { readCampaign, relayCalls } from './ledgerTrial';
import { figure, printTable } from './markdown';
import { recapsOf } from './recaps';
import { openChat } from './scaleTrials';
import { median } from './statistics';
import { loadTokenizer } from './tokenizer';
import { measureWindow, WINNOW } from './window';
import { CONTEXT_TOKENS, history } from './workload';
import { liveBefore, sendableLines } from '../src/core/context/ledger';
import { fitLedger } from '../src/core/ledger/injection';

/** For 500 chapters. */
const MESSAGES = 10_020;
const RUNS = 41;

/** Eight lines for each chapter, about 200 subjects. Half of them replace an earlier one. */
function withLines({ chapters, merged }: Recaps): Recaps {
  const lineAt = (n: number) => ({
    subject: `Guest ${n % 200}`,
    topic: `matter ${Math.floor(n / 200) % 10}`,
    value: prose(`value ${n}`, 50),
    cues: 'prison cell guard',
  });
  const lined = chapters.map((chapter, i) => ({
    ...chapter,
    lines: Array.from({ length: 8 }, (_, n) => lineAt(i * 8 + n)),
  }));
  return { chapters: lined, merged };
}

/** The median milliseconds of a whole plan, and of folding the ledger and fitting it into its share. */
async function planTimes(messages: ChatMessage[], recaps: Recaps): Promise<Record<'plan' | 'fold' | 'fit', number>> {
  const tavern = new FakeTavern(messages);
  tavern.context = CONTEXT_TOKENS;
  tavern.app.store.changeState(tavern.chat, recaps);
  const { planner } = tavern.app;
  const { session } = planner;
  const times = { plan: [] as number[], fold: [] as number[], fit: [] as number[] };
  const timed = async <T>(list: number[], work: () => T | Promise<T>): Promise<T> => {
    const start = performance.now();
    const result = await work();
    list.push(performance.now() - start);
    return result;
  };
  for (let run = 0; run < RUNS; run++) {
    const { memory, memoryBudget } = await timed(times.plan, () => previewPlan(planner, 'Go on.'));
    const source = { memory, state: session.state(), rules: session.rules() };
    const lines = await timed(times.fold, () => sendableLines(source, liveBefore(Infinity)));
    await timed(times.fit, () => fitLedger(lines, memoryBudget, session.count, () => false));
  }
  return { plan: median(times.plan), fold: median(times.fold), fit: median(times.fit) };
}

export async function benchLedger({ software, encode, trial }: Lab): Promise<void> {
  const messages = history(MESSAGES, encode);
  const lined = withLines(recapsOf(messages, 2));
  const { plan, fold, fit } = await planTimes(messages, lined);
  console.log(
    `\n## The ledger\n\n${software}, ${figure(MESSAGES)} messages and ${lined.chapters.length} chapters of eight lines.`,
  );
  const times = [plan, fold, fit].map((ms) => `${figure(ms, 1)} ms`);
  printTable(
    ['A plan, in Node', 'Folding', 'Choosing the lines', 'Their share'],
    [[...times, `${figure((100 * (fold + fit)) / plan)}%`]],
  );
  await trial('the window', async (tavern) => {
    await openChat(tavern, messages, WINNOW, { auto_recap: { version: 3, ...lined } });
    await measureWindow(tavern);
  });
}

const STEPS = { write: relayCalls, sheets: writeSheets, grades: printGrades };
export const TRIAL_STEPS = Object.keys(STEPS);

/** Runs one step of the trial on the campaign in `folder`, with its files in `work`. */
export async function tryLedger(step: string, folder: string, work: string): Promise<void> {
  await STEPS[step as keyof typeof STEPS](readCampaign(folder), work, loadTokenizer(installSillyTavern()));
}
