import type { ModelRequest } from '../tests/support/modelWire';
import { mark } from '../tests/support/prose';
import { deepMerge } from '../tests/support/settings';
import type { Tavern } from '../tests/support/tavern';
import type { Lab } from './lab';
import { isChatTurn, serialise, tally, type Totals } from './ledger';
import { figure, printTable } from './markdown';
import { OTHER_SETUPS, WINNOW_SETUP, wordsAskedFor, type Setup } from './setups';
import type { Tokenizer } from './tokenizer';
import { blockAt, CONTEXT_TOKENS, filler, history, REPLY_ROOM, textAt } from './workload';

const HISTORY = 150;
const TURNS = 60;
const SUMMARY_SHARE = 0.15;

interface Result extends Totals {
  name: string;
  compactions: number;
}

/** 15% of the input, cut to the length asked for: the prompt's word limit for Summarize, else `max_tokens`. */
function summaryOf(request: ModelRequest, tag: string, encode: Tokenizer): string {
  const share = serialise(request.messages, encode).length * SUMMARY_SHARE;
  const wordLimit = wordsAskedFor(request);
  const size = wordLimit ? share : Math.min(share, request.maxTokens ?? Infinity);
  const words = filler(tag, size, (text) => encode(text).length)
    .split(' ')
    .slice(0, wordLimit);
  while (!wordLimit && encode(words.join(' ')).length > (request.maxTokens ?? Infinity)) words.pop();
  return words.join(' ');
}

async function play(tavern: Tavern, setup: Setup, encode: Tokenizer): Promise<Result> {
  const { model } = tavern;
  let next = HISTORY;
  const answer = (request: ModelRequest): string =>
    isChatTurn(request)
      ? textAt(next + 1, encode)
      : summaryOf(request, mark(model.requests.indexOf(request), 0, 'summary'), encode);
  model.on('chat', answer);
  model.on('recap', answer);

  const settings = deepMerge(REPLY_ROOM, setup.options.settings ?? {});
  await tavern.open({ ...setup.options, settings, messages: history(HISTORY, encode), context: CONTEXT_TOKENS });
  await setup.catchUp?.(tavern);
  await setup.settle?.(tavern);

  const first = model.requests.length;
  const cutoffs = new Set([await setup.cutoff?.(tavern)]);
  for (; next < HISTORY + 2 * TURNS; next += 2) {
    await tavern.send(textAt(next, encode));
    await setup.settle?.(tavern);
    cutoffs.add(await setup.cutoff?.(tavern));
  }
  return { name: setup.name, compactions: cutoffs.size - 1, ...tally(model.requests, first, HISTORY, encode) };
}

/** What the same scripted chat costs, and what it loses, in each set-up. */
export async function benchCost({ software, encode, trial }: Lab): Promise<void> {
  const measure = (setup: Setup): Promise<Result> => trial(setup.name, (tavern) => play(tavern, setup, encode));
  const others: Result[] = [];
  for (const setup of OTHER_SETUPS) others.push(await measure(setup));
  const winnow = await measure(WINNOW_SETUP);

  console.log(`
## Cost

${software}, a scripted model, a ${figure(CONTEXT_TOKENS)}-token context. ${HISTORY} messages, then ${TURNS} turns; a block has ${encode(blockAt(HISTORY)).length} tokens.
Billed input counts the tokens that a request shares, as a prefix, with the previous chat request at 0.1 and all others at 1.
It includes summary and detection calls, and the first turn in full. The last column is the worst single request.`);
  printTable(
    [
      'Set-up',
      'Billed input a turn',
      'Raw input a turn',
      'Summary and detection calls',
      'Stale blocks sent',
      'Requests without the current block',
      'Messages neither sent nor summarised',
    ],
    [...others, winnow].map((result) => [
      result.name,
      ...[
        result.billed / TURNS,
        result.raw / TURNS,
        result.otherCalls,
        result.staleBlocks,
        result.withoutCurrentBlock,
        result.forgotten,
      ].map((value) => figure(value)),
    ]),
  );
  const cheapest = Math.min(...others.map((result) => result.billed));
  console.log(
    `The cheapest other set-up bills ${figure(cheapest / winnow.billed, 1)} times as much as Winnow (target: at least 8).`,
  );
  console.log(
    `Winnow requests that changed earlier than the previous reply: ${winnow.earlyChanges}. Compactions: ${winnow.compactions}.`,
  );
}
