import type { ModelRequest } from '../tests/support/modelWire';
import type { OpenOptions, Tavern } from '../tests/support/tavern';
import { until } from '../tests/support/until';

export interface Setup {
  name: string;
  options: OpenOptions;
  /** Summarises the history, before counting starts. */
  catchUp?(tavern: Tavern): Promise<void>;
  /** Waits for the background work that a turn started. */
  settle?(tavern: Tavern): Promise<unknown>;
  /** The first message that memory does not cover. */
  cutoff?(tavern: Tavern): Promise<number>;
}

/** Depth 0 is the user's message and 1 the newest reply: 2 is the one depth that sends the current block and no other. */
const REGEX_SCRIPT = {
  id: 'status-blocks',
  scriptName: 'Status blocks',
  findRegex: '/\\s*\\[Season: [^\\]]*\\]/g',
  replaceString: '',
  trimStrings: [],
  placement: [2],
  promptOnly: true,
  substituteRegex: 0,
  minDepth: 2,
  maxDepth: null,
};

/**
 * Summarize at its cheapest. The raw builder reads only the messages since the last summary, where the default resends
 * the whole context; and 60 messages, against a default of 10, is about as many as one request holds.
 */
const SUMMARIZE = { source: 'main', prompt_builder: 1, promptInterval: 60 };

/** The word limit, if this is a request of the Summarize extension. */
export function wordsAskedFor(request: ModelRequest): number | undefined {
  const words = /Limit the summary to (\d+) words/.exec(request.text)?.[1];
  return words === undefined ? undefined : Number(words);
}

const messagesSinceSummary = (tavern: Tavern): Promise<number> =>
  tavern.page.evaluate(() => {
    const { chat } = window.probe.context();
    return chat.length - 1 - chat.findLastIndex((message) => message.extra.memory);
  });

const recapStatus = (tavern: Tavern): Promise<{ cutoff: number; queue: unknown[] }> => tavern.command('/recap-status');

export const OTHER_SETUPS: Setup[] = [
  { name: '(a) Bare SillyTavern', options: { extension: false } },
  { name: '(b) Regex', options: { extension: false, settings: { extension_settings: { regex: [REGEX_SCRIPT] } } } },
  {
    name: '(c) Regex and Summarize',
    options: { extension: false, settings: { extension_settings: { regex: [REGEX_SCRIPT], memory: SUMMARIZE } } },
    async catchUp(tavern) {
      // Summarize never reads the newest message.
      while ((await messagesSinceSummary(tavern)) > 1) {
        if (!(await tavern.command('/summarize quiet=true'))) throw new Error('Summarize made no summary.');
      }
    },
    settle: (tavern) => until('Summarize', async () => (await messagesSinceSummary(tavern)) < SUMMARIZE.promptInterval),
  },
];

export const WINNOW_SETUP: Setup = {
  name: '(d) Winnow',
  options: { winnow: { auto_compact: true } },
  async catchUp(tavern) {
    await tavern.command('/strip-patterns preset status-line');
    await tavern.command('/recap-now quiet=true');
  },
  settle: (tavern) => until("Winnow's queue", async () => (await recapStatus(tavern)).queue.length === 0),
  cutoff: async (tavern) => (await recapStatus(tavern)).cutoff,
};
