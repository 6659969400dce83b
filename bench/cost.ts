import { authorsNote, writeLore } from '../tests/support/lore';
import type { ModelRequest } from '../tests/support/modelWire';
import { mark } from '../tests/support/prose';
import { connectedTo } from '../tests/support/providers';
import { recapOf } from '../tests/support/recaps';
import { deepMerge } from '../tests/support/settings';
import type { Tavern } from '../tests/support/tavern';
import type { Lab } from './lab';
import { tallyLosses, type Losses } from './losses';
import { figure, printTable } from './markdown';
import { priceRequests, RULES, serialise, type Rule } from './pricing';
import { isChatTurn, SCENARIOS, wordsAskedFor, type Scenario, type Setup } from './setups';
import type { Tokenizer } from './tokenizer';
import { filler, history, LORE, NOTE, REPLY_ROOM, textAt } from './workload';

const TURNS = 60;
const SUMMARY_SHARE = 0.15;
const CHARACTERS_PER_TOKEN = 4.6;
/** Its requests carry Winnow's marks, which the other rules ignore. */
const CONNECTION = connectedTo('openai', 'gpt-5.6');

interface Estimate {
  billed: number;
  without: number;
}

interface Result extends Losses {
  name: string;
  /** A turn, summary calls included. */
  billed: Record<Rule, number>;
  calls: number;
  /** Winnow's own, a turn. */
  estimates?: Record<Rule, Estimate>;
}

const byRule = <T>(value: (rule: Rule) => T): Record<Rule, T> =>
  Object.fromEntries(RULES.map((rule) => [rule, value(rule)])) as Record<Rule, T>;

/** 15% of the input, cut to the word limit that the prompt asks for. */
function summaryOf(request: ModelRequest, tag: string, encode: Tokenizer): string {
  const share = serialise(request.messages, encode).length * SUMMARY_SHARE;
  if (request.kind === 'recap') return recapOf(request.text, tag, share * CHARACTERS_PER_TOKEN);
  const words = filler(tag, share, (text) => encode(text).length).split(' ');
  return words.slice(0, wordsAskedFor(request)).join(' ');
}

async function readEstimates(tavern: Tavern): Promise<Record<Rule, Estimate>> {
  const totals = new Map<Rule, Estimate>();
  for (const rule of RULES) totals.set(rule, await tavern.command<Estimate>(`/context-cost quiet=true rule=${rule}`));
  return byRule((rule) => totals.get(rule) ?? { billed: NaN, without: NaN });
}

async function play(tavern: Tavern, scenario: Scenario, setup: Setup, encode: Tokenizer): Promise<Result> {
  const { model } = tavern;
  const { withLore = false, context } = scenario;
  let next = scenario.history;
  const answer = (request: ModelRequest): string =>
    isChatTurn(request)
      ? textAt(next + 1, encode, withLore)
      : summaryOf(request, mark(model.requests.indexOf(request), 0, 'summary'), encode);
  model.on('chat', answer);
  model.on('recap', answer);

  await tavern.open({
    ...setup.options,
    context,
    stream: false,
    messages: history(scenario.history, encode, withLore),
    settings: deepMerge(REPLY_ROOM, CONNECTION, { power_user: { chat_truncation: 10 } }, setup.options.settings ?? {}),
    metadata: { ...(withLore && { world_info: 'lore', ...authorsNote(NOTE) }), ...setup.options.metadata },
    prepare: (userDir) => writeLore(userDir, LORE),
  });
  await setup.catchUp?.(tavern);
  await setup.settle?.(tavern);
  const first = model.requests.length;
  const before = setup.options.extension === false ? undefined : await readEstimates(tavern);
  for (; next < scenario.history + 2 * TURNS; next += 2) {
    await tavern.send(textAt(next, encode, withLore));
    await setup.settle?.(tavern);
  }

  const counted = model.requests.slice(first);
  const prices = priceRequests(counted, encode);
  const after = before && (await readEstimates(tavern));
  return {
    name: setup.name,
    billed: byRule((rule) => prices[rule].reduce((a, b) => a + b) / TURNS),
    calls: counted.length - TURNS,
    ...tallyLosses(model.requests, scenario.history, withLore),
    estimates:
      after &&
      byRule((rule) => ({
        billed: (after[rule].billed - before[rule].billed) / TURNS,
        without: after[rule].without / TURNS,
      })),
  };
}

/** The ratio that is furthest from 1. */
const worst = (ratios: number[]): string =>
  figure(ratios.sort((a, b) => Math.abs(b - 1) - Math.abs(a - 1))[0] ?? NaN, 2);

function printScenario({ title, history, context }: Scenario, results: Result[]): void {
  const alone = results[0]?.billed ?? byRule(() => NaN);
  console.log(`\n### ${title}\n\n${history} messages before the turns, in a context of ${figure(context)}.`);
  printTable(
    [
      'Set-up',
      ...RULES.map((rule) => `\`${rule}\``),
      'Summary calls',
      'Stale blocks',
      'No current block',
      'Forgotten',
      'Lore missing',
      'Estimate',
      'Of "without"',
    ],
    results.map(({ name, billed, calls, estimates, ...lost }) => [
      name,
      ...RULES.map((rule) => `${figure(billed[rule])} (${figure(billed[rule] / alone[rule], 2)})`),
      ...[calls, lost.staleBlocks, lost.withoutCurrentBlock, lost.forgotten, lost.missingLore].map((count) =>
        figure(count),
      ),
      estimates ? worst(RULES.map((rule) => estimates[rule].billed / billed[rule])) : '',
      estimates ? worst(RULES.map((rule) => estimates[rule].without / alone[rule])) : '',
    ]),
  );
}

/** What the same scripted chats cost, and what they lose, in each set-up. `WINNOW_SCENARIO` chooses one chat. */
export async function benchCost({ software, encode, trial }: Lab): Promise<void> {
  console.log(`
## Cost

${software}, a scripted model, ${TURNS} turns. Input billed a turn under each rule, summary calls and the first turn
included, and in brackets as a share of SillyTavern alone. The last two columns are Winnow's own estimates over these
prices, under the rule where they are furthest off.`);
  for (const [id, scenario] of Object.entries(SCENARIOS)) {
    if (id !== (process.env.WINNOW_SCENARIO ?? id)) continue;
    const results: Result[] = [];
    for (const setup of scenario.setups)
      results.push(await trial(`${id}: ${setup.name}`, (tavern) => play(tavern, scenario, setup, encode)));
    printScenario(scenario, results);
  }
}
