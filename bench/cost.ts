import { sum } from '../src/core/tokens';
import type { ModelRequest } from '../tests/support/modelWire';
import { playChat, type PlayedChat } from './costChat';
import { withLab } from './lab';
import { tallyLosses } from './losses';
import { figure, printTable } from './markdown';
import { byRule, OUTPUT, priceRequests, RULES, type PricingRule } from './pricing';
import { isChatTurn, SCENARIOS, SETUPS, type Scenario, type SetupName } from './setups';
import { remembering, type Tokenizer } from './tokenizer';

/** What the requests cost in all, with what the summary calls among them wrote. */
function billOf(requests: ModelRequest[], scenario: Scenario, encode: Tokenizer): Record<PricingRule, number> {
  const prices = priceRequests(requests, encode, scenario.movesSystem);
  const written = sum(requests.map((request) => (isChatTurn(request) ? 0 : encode(request.reply ?? '').length)));
  return byRule((rule) => sum(prices[rule]) + written * OUTPUT);
}

/** The ratio that is furthest from 1. */
const worst = (ratios: number[]): string => figure(ratios.sort((a, b) => Math.abs(b - 1) - Math.abs(a - 1))[0], 2);

function printScenario(scenario: Scenario, played: Map<SetupName, PlayedChat>, encode: Tokenizer): void {
  const { title, history, context, withLore = false } = scenario;
  const rules: readonly PricingRule[] = scenario.movesSystem ? ['none', 'claude'] : RULES;
  const results = Array.from(played, ([name, chat]) => {
    const bill = billOf(chat.counted, scenario, encode);
    return { ...chat, name, billed: byRule((rule) => bill[rule] / chat.turns) };
  });
  const alone = results.find(({ name }) => name === 'alone')?.billed;
  console.log(`\n### ${title}\n\n${history} messages before the turns, in a context of ${figure(context)}.`);
  printTable(
    [
      ...['Set-up', ...rules.map((rule) => `\`${rule}\``), 'Turns', 'Summary calls', 'Catch-up', 'Turns with recall'],
      ...['Stale blocks', 'No current block', 'Forgotten', 'Lore missing', 'Estimate', 'Of "without"'],
    ],
    results.map(({ name, billed, turns, catchUp, counted, estimates }) => {
      const lost = tallyLosses([...catchUp, ...counted], history, withLore);
      const counts = [turns, counted.length - turns, billOf(catchUp, scenario, encode).none, lost.recalled];
      return [
        SETUPS[name].title,
        ...rules.map((rule) => figure(billed[rule]) + (alone ? ` (${figure(billed[rule] / alone[rule], 3)})` : '')),
        ...[...counts, lost.staleBlocks, lost.withoutCurrentBlock, lost.forgotten, lost.missingLore].map((count) =>
          figure(count),
        ),
        estimates ? worst(rules.map((rule) => estimates[rule].billed / billed[rule])) : '',
        estimates && alone ? worst(rules.map((rule) => estimates[rule].without / alone[rule])) : '',
      ];
    }),
  );
}

/**
 * What the same scripted chats cost, and what they lose, in each set-up.
 * @param chosen Chats such as `lore`, or single rows such as `bare:cheapest`. With none, all are played.
 */
export async function benchCost(chosen: string[] = []): Promise<void> {
  const known = Object.entries(SCENARIOS).flatMap(([id, { setups }]) => [id, ...setups.map((name) => `${id}:${name}`)]);
  const unknown = chosen.find((row) => !known.includes(row));
  if (unknown !== undefined) throw new Error(`There is no row "${unknown}". Choose from: ${known.join(' ')}`);
  const isChosen = (id: string, name: SetupName): boolean =>
    chosen.length === 0 || chosen.includes(id) || chosen.includes(`${id}:${name}`);
  await withLab(async (lab) => {
    const encode = remembering(lab.encode);
    console.log(`
## Cost

${lab.software}, a scripted model. Tokens billed a turn under each rule, and in brackets as a share of SillyTavern alone.
They include the first turn, and the summary calls with their output at ${OUTPUT} times the price. The catch-up before the
turns is paid once. The last two columns are Winnow's own estimates over these prices, under the rule where they are
furthest off.`);
    for (const [id, scenario] of Object.entries(SCENARIOS)) {
      const played = new Map<SetupName, PlayedChat>();
      for (const name of scenario.setups.filter((each) => isChosen(id, each)))
        played.set(
          name,
          await lab.trial(`${id}:${name}`, (tavern) => playChat(tavern, scenario, SETUPS[name], encode)),
        );
      if (played.size > 0) printScenario(scenario, played, encode);
    }
  });
}
