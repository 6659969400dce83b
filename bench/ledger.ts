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

/** The median milliseconds of a plan for each memory. They take turns, so that the machine's load falls on all alike. */
async function planTimes(messages: ChatMessage[], memories: Recaps[]): Promise<number[]> {
  const trials = memories.map((recaps) => {
    const tavern = new FakeTavern(messages);
    tavern.context = CONTEXT_TOKENS;
    tavern.app.store.changeState(tavern.chat, recaps);
    return { planner: tavern.app.planner, times: [] as number[] };
  });
  for (let run = 0; run < RUNS; run++) {
    for (const { planner, times } of trials) {
      const start = performance.now();
      await previewPlan(planner, 'Go on.');
      times.push(performance.now() - start);
    }
  }
  return trials.map(({ times }) => median(times));
}

export async function benchLedger({ software, encode, trial }: Lab): Promise<void> {
  const messages = history(MESSAGES, encode);
  const plain = recapsOf(messages, 2);
  const lined = withLines(plain);
  const [without = 0, withLedger = 0] = await planTimes(messages, [plain, lined]);
  console.log(
    `\n## The ledger\n\n${software}, ${figure(MESSAGES)} messages and ${lined.chapters.length} chapters of eight lines.`,
  );
  const times = [without, withLedger, withLedger - without].map((ms) => `${figure(ms, 1)} ms`);
  printTable(
    ['A plan in Node, with no lines', 'With them', 'Added', 'Ratio'],
    [[...times, `${figure(withLedger / without, 2)}×`]],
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
