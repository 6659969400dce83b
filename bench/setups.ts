import type { ModelRequest } from '../tests/support/modelWire';
import { connectedTo } from '../tests/support/providers';
import type { Json } from '../tests/support/settings';
import type { OpenOptions, Tavern } from '../tests/support/tavern';
import { until } from '../tests/support/until';
import { CONTEXT_TOKENS } from './workload';

export interface Setup {
  title: string;
  options: OpenOptions;
  /** In a chat that fills the context, each of its turns costs the same. */
  levelWhenFull?: boolean;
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

const ALONE: Setup = { title: 'SillyTavern alone', options: { extension: false }, levelWhenFull: true };

const REGEX_AND_SUMMARIZE: Setup = {
  title: 'Regex and Summarize',
  options: { extension: false, settings: { extension_settings: { regex: [REGEX_SCRIPT], memory: SUMMARIZE } } },
  async catchUp(tavern) {
    // Summarize never reads the newest message.
    while ((await messagesSinceSummary(tavern)) > 1) {
      if (!(await tavern.command('/summarize quiet=true'))) throw new Error('Summarize made no summary.');
    }
  },
  settle: (tavern) => until('Summarize', async () => (await messagesSinceSummary(tavern)) < SUMMARIZE.promptInterval),
};

const TWO_CLICKS: Setup = {
  title: 'Winnow, after its set-up',
  options: {},
  catchUp: async (tavern) => console.error(await tavern.command('/winnow-setup quiet=true')),
  settle: (tavern) =>
    until(
      "Winnow's queue",
      async () => (await tavern.command<{ queue: unknown[] }>('/recap-status quiet=true')).queue.length === 0,
    ),
};

const CHEAPEST: Setup = {
  ...TWO_CLICKS,
  title: 'The same, set to "Cheapest"',
  async catchUp(tavern) {
    await tavern.page.locator('#winnow_memory_choice').selectOption('cheapest', { force: true });
    await TWO_CLICKS.catchUp?.(tavern);
  },
};

const STRIPPING: Setup = {
  title: 'Winnow, stripping only',
  options: {},
  catchUp: async (tavern) => void (await tavern.command('/strip-patterns quiet=true preset status-line')),
};

export const SETUPS = {
  alone: ALONE,
  stripping: STRIPPING,
  regex: REGEX_AND_SUMMARIZE,
  winnow: TWO_CLICKS,
  cheapest: CHEAPEST,
};
export type SetupName = keyof typeof SETUPS;

export interface Scenario {
  title: string;
  /** The messages that the chat has before the counted turns. */
  history: number;
  turns: number;
  context: number;
  /** Those messages fill the context. */
  full: boolean;
  /** SillyTavern's settings for the source and the model. */
  connection: Json;
  /** The provider gathers all system messages at the top of the request. */
  movesSystem?: boolean;
  withLore?: boolean;
  group?: boolean;
  setups: SetupName[];
}

const BARE: Scenario = {
  title: 'A full chat with no lore or note',
  history: 150,
  turns: 60,
  context: CONTEXT_TOKENS,
  full: true,
  // Its requests carry Winnow's marks, which the other rules ignore.
  connection: connectedTo('openai', 'gpt-5.6'),
  setups: ['alone', 'winnow'],
};

const WITH_LORE: Scenario = {
  ...BARE,
  title: 'A full chat with 20 keyword lore entries and a note at depth 4',
  withLore: true,
};

export const SCENARIOS: Record<string, Scenario> = {
  lore: WITH_LORE,
  bare: { ...BARE, setups: ['alone', 'regex', 'winnow', 'cheapest'] },
  fits: {
    ...BARE,
    title: 'A chat that fits the context',
    history: 10,
    context: 2 * CONTEXT_TOKENS,
    full: false,
    setups: ['alone', 'stripping', 'winnow'],
  },
  '200k': { ...BARE, title: 'A long chat in a large context', history: 440, context: 200_000, full: false },
  group: { ...BARE, title: 'A full chat of a group of two, who take turns', group: true },
  openrouter: {
    ...WITH_LORE,
    title: 'The chat with lore and a note, for Claude by OpenRouter',
    connection: connectedTo('openrouter', 'anthropic/claude-sonnet-4.5'),
    movesSystem: true,
  },
};

/** With no source chosen, the test server is a custom one, as a local server is. */
export const LOCAL_SCENARIO: Scenario = { ...WITH_LORE, turns: 30, connection: {} };
