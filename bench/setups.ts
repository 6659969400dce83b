import type { ModelRequest } from '../tests/support/modelWire';
import type { OpenOptions, Tavern } from '../tests/support/tavern';
import { until } from '../tests/support/until';
import { CONTEXT_TOKENS } from './workload';

export interface Setup {
  name: string;
  options: OpenOptions;
  /** Summarises the history, before counting starts. */
  catchUp?(tavern: Tavern): Promise<void>;
  /** Waits for the background work that a turn started. */
  settle?(tavern: Tavern): Promise<unknown>;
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

export const isChatTurn = (request: ModelRequest): boolean =>
  request.kind === 'chat' && wordsAskedFor(request) === undefined;

const messagesSinceSummary = (tavern: Tavern): Promise<number> =>
  tavern.page.evaluate(() => {
    const { chat } = window.probe.context();
    return chat.length - 1 - chat.findLastIndex((message) => message.extra.memory);
  });

const ALONE: Setup = { name: 'SillyTavern alone', options: { extension: false } };

const REGEX_AND_SUMMARIZE: Setup = {
  name: 'Regex and Summarize',
  options: { extension: false, settings: { extension_settings: { regex: [REGEX_SCRIPT], memory: SUMMARIZE } } },
  async catchUp(tavern) {
    // Summarize never reads the newest message.
    while ((await messagesSinceSummary(tavern)) > 1) {
      if (!(await tavern.command('/summarize quiet=true'))) throw new Error('Summarize made no summary.');
    }
  },
  settle: (tavern) => until('Summarize', async () => (await messagesSinceSummary(tavern)) < SUMMARIZE.promptInterval),
};

const addPattern = async (tavern: Tavern): Promise<void> =>
  void (await tavern.command('/strip-patterns quiet=true preset status-line'));

const STRIPPING: Setup = { name: 'Winnow: one pattern, no recaps', options: {}, catchUp: addPattern };

const COMPACTING: Setup = {
  name: 'Winnow: one pattern, `auto_compact`',
  options: { winnow: { auto_compact: true } },
  async catchUp(tavern) {
    await addPattern(tavern);
    await tavern.command('/recap-now quiet=true');
  },
  settle: (tavern) =>
    until(
      "Winnow's queue",
      async () => (await tavern.command<{ queue: unknown[] }>('/recap-status quiet=true')).queue.length === 0,
    ),
};

/** The three cures that Winnow offers for this chat: steady lore, no scan of the memory, and the note at depth 1. */
const CURED: Setup = {
  ...COMPACTING,
  name: 'The same, with the cures that it offers',
  options: {
    winnow: { auto_compact: true, cache: { steady_lore: true } },
    metadata: { note_depth: 1, auto_recap: { injection: { scan: false } } },
  },
};

const CHEAPEST: Setup = {
  ...COMPACTING,
  name: 'The same, set to "Cheapest"',
  async catchUp(tavern) {
    await tavern.page.locator('#winnow_memory_choice').selectOption('cheapest', { force: true });
    await COMPACTING.catchUp?.(tavern);
  },
};

export interface Scenario {
  title: string;
  /** The messages that the chat has before the counted turns. */
  history: number;
  context: number;
  withLore?: boolean;
  /** The first is what the others are compared with. */
  setups: Setup[];
}

export const SCENARIOS: Record<string, Scenario> = {
  lore: {
    title: 'A full chat with 20 keyword lore entries and a note at depth 4',
    history: 150,
    context: CONTEXT_TOKENS,
    withLore: true,
    setups: [ALONE, COMPACTING, CURED],
  },
  bare: {
    title: 'A full chat with no lore or note',
    history: 150,
    context: CONTEXT_TOKENS,
    setups: [ALONE, REGEX_AND_SUMMARIZE, STRIPPING, COMPACTING, CHEAPEST],
  },
  fits: { title: 'A chat that fits the context', history: 10, context: 2 * CONTEXT_TOKENS, setups: [ALONE, STRIPPING] },
};
