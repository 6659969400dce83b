// Plays one of the cost benchmark's chats in SillyTavern, with a scripted model that also writes the summaries.
import { CHARACTER, SECOND_CHARACTER } from '../tests/support/characters';
import { UNRELATED_EXTENSIONS } from '../tests/support/fixture';
import { authorsNote, writeLore } from '../tests/support/lore';
import type { ModelRequest } from '../tests/support/modelWire';
import { hashOf, mark, sentences } from '../tests/support/prose';
import { recapOf } from '../tests/support/recaps';
import { deepMerge } from '../tests/support/settings';
import { reply, userMessage, type Message } from '../tests/support/story';
import type { Tavern } from '../tests/support/tavern';
import { byRule, RULES, serialise, type PricingRule } from './pricing';
import { isChatTurn, wordsAskedFor, type Scenario, type Setup } from './setups';
import type { Tokenizer } from './tokenizer';
import { filler, LORE, NOTE, REPLY_ROOM, textAt } from './workload';

const SUMMARY_SHARE = 0.15;
const CHARACTERS_PER_TOKEN = 4.6;
const LEDGER_SUBJECTS = ['The miller', 'The old cook', 'The smith', 'The priest', 'The gardener'];
const LEDGER_TOPICS = ['errand', 'secret', 'promise'];
const SYLLABLES = ['dor', 'vin', 'mal', 'zek', 'tur', 'bel', 'gaw', 'fen', 'rik', 'sul'];
/** In a full chat SillyTavern alone pays the same on every turn, so a few turns are enough. */
const TURNS_WHEN_LEVEL = 10;

/** Winnow's own estimate, for one turn. */
export interface CostEstimate {
  billed: number;
  without: number;
  recaps: number;
}

export interface PlayedChat {
  turns: number;
  /** The summary calls that were made before the first turn. */
  catchUp: ModelRequest[];
  /** The turns, and the summary calls between them. */
  counted: ModelRequest[];
  estimates?: Record<PricingRule, CostEstimate>;
}

/** A name that only one scene has: visitor 7 is "Odorfen". */
const visitor = (number: number): string =>
  `O${Array.from(String(number).padStart(2, '0'), (digit) => SYLLABLES[Number(digit)]).join('')}`;

/** Every fifth reply has a visitor, and every fifth turn of the user's asks after one, from the first visitor on. */
function storyAt(index: number, encode: Tokenizer, { withLore, history }: Scenario): string {
  const text = textAt(index, encode, withLore);
  const scene = Math.floor(index / 10);
  if (index % 10 === 1) return text.replace('. ', `. A pedlar called ${visitor(scene)} left a sealed flask. `);
  const asked = scene - Math.floor(history / 10);
  return index % 10 === 8 && asked >= 0 ? `${text} What did ${visitor(asked)} leave with us?` : text;
}

/** In a group, two members take turns to reply. */
const speakerAt = (index: number, { group }: Scenario) => (group && index % 4 === 3 ? SECOND_CHARACTER : CHARACTER);

function messageAt(index: number, encode: Tokenizer, scenario: Scenario): Message {
  const text = storyAt(index, encode, scenario);
  const { name, avatar } = speakerAt(index, scenario);
  return index % 2 === 0 ? userMessage(text) : reply(text, { name, original_avatar: avatar });
}

/** 15% of the input, cut to the word limit that the prompt asks for, and five ledger lines if it asks for those. */
function summaryOf(request: ModelRequest, tag: string, encode: Tokenizer): string {
  const share = serialise(request.messages, encode).length * SUMMARY_SHARE;
  if (request.kind !== 'recap') {
    const words = filler(tag, share, (text) => encode(text).length).split(' ');
    return words.slice(0, wordsAskedFor(request)).join(' ');
  }
  const record = recapOf(request.text, tag, share * CHARACTERS_PER_TOKEN);
  if (!/^Ledger:/m.test(request.text)) return record;
  const values = sentences(tag);
  const lines = LEDGER_SUBJECTS.map((subject) => {
    const topic = LEDGER_TOPICS[hashOf(tag + subject) % LEDGER_TOPICS.length];
    return `- ${subject} | ${topic} | ${values.next().value} | duty chore`;
  });
  return ['Title: Work at the mill', `Record: ${record}`, 'Ledger:', ...lines].join('\n');
}

async function readTotals(tavern: Tavern): Promise<Record<PricingRule, CostEstimate>> {
  const totals: CostEstimate[] = [];
  for (const rule of RULES) totals.push(await tavern.command<CostEstimate>(`/context-cost quiet=true rule=${rule}`));
  return byRule((rule) => totals[RULES.indexOf(rule)]);
}

export async function playChat(
  tavern: Tavern,
  scenario: Scenario,
  setup: Setup,
  encode: Tokenizer,
): Promise<PlayedChat> {
  const { model } = tavern;
  const { history, withLore, context, group } = scenario;
  const turns = scenario.full && setup.levelWhenFull ? TURNS_WHEN_LEVEL : scenario.turns;
  let next = history;
  const answer = (request: ModelRequest): string =>
    isChatTurn(request)
      ? storyAt(next + 1, encode, scenario)
      : summaryOf(request, mark(model.requests.indexOf(request), 0, 'summary'), encode);
  model.on('chat', answer);
  model.on('recap', answer);

  const shown = { power_user: { chat_truncation: 10 } };
  tavern.disabledExtensions = UNRELATED_EXTENSIONS;
  await tavern.open({
    ...setup.options,
    context,
    group,
    stream: false,
    messages: Array.from({ length: history }, (_, index) => messageAt(index, encode, scenario)),
    settings: deepMerge(REPLY_ROOM, scenario.connection, shown, setup.options.settings ?? {}),
    metadata: withLore ? { world_info: 'lore', ...authorsNote(NOTE) } : {},
    prepare: (userDir) => writeLore(userDir, LORE),
  });
  await setup.catchUp?.(tavern);
  await setup.settle?.(tavern);
  const catchUp = [...model.requests];
  const before = setup.options.extension === false ? undefined : await readTotals(tavern);
  for (; next < history + 2 * turns; next += 2) {
    const text = storyAt(next, encode, scenario);
    const { name } = speakerAt(next + 1, scenario);
    if (group) await tavern.generate(() => tavern.command(`/send ${text} | /trigger await=true ${name}`));
    else await tavern.send(text);
    await setup.settle?.(tavern);
  }
  const after = before && (await readTotals(tavern));
  const estimates =
    after &&
    byRule((rule) => {
      const aTurn = (key: keyof CostEstimate): number => (after[rule][key] - before[rule][key]) / turns;
      return { billed: aTurn('billed'), without: aTurn('without'), recaps: aTurn('recaps') };
    });
  return { turns, catchUp, counted: model.requests.slice(catchUp.length), estimates };
}
