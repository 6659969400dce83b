// Recaps, the ledger and pins share one allowance: `max_prompt_tokens`, or a quarter of the context.
import { hasMark } from '../chat/notes';
import type { PlacedLine } from '../ledger/fold';
import { ledgerTokens } from '../ledger/injection';
import { costOfAll, type Cost } from './entry';
import { textOf, type ChatMessage } from '../chat/message';
import { DEFAULT_RECALL_TOKENS, type Options } from '../stored/settings';

export const allowanceOf = (options: Options, contextSize: number): number =>
  options.context_budget.max_prompt_tokens || Math.floor(contextSize / 4);

/** What the pinned messages take as they are saved. Counting stops past `enough`. */
export function pinTokens(chat: readonly ChatMessage[], enough: number, cost: Cost): Promise<number> {
  const pins = chat.filter((message) => hasMark(message, 'pin'));
  return costOfAll(
    pins.map((message) => ({ message, text: textOf(message) })),
    cost,
    enough,
  );
}

/** The memory's part of the allowance. Pins take at most half, since without recaps the whole chat would return. */
export function budgetBesidePins(options: Options, contextSize: number, pins: number): number {
  const allowance = allowanceOf(options, contextSize);
  return Math.max(allowance - pins, Math.floor(allowance / 2));
}

const MOST_SHARE_FOR_LEDGER = 0.5;

/** The part of the memory's budget that is kept for these lines. A compaction merges the recaps into the rest. */
export const ledgerShare = (lines: readonly PlacedLine[], budget: number): number =>
  Math.min(ledgerTokens(lines, budget), Math.floor(budget * MOST_SHARE_FOR_LEDGER));

/**
 * What the recaps may take of the memory's budget in one request. Until a compaction has merged them they may need
 * more than the ledger leaves, and only the lines that the user wrote or pinned then keep their room.
 * @param needed What the recaps take with no detail.
 */
export function budgetBesideLedger(lines: readonly PlacedLine[], budget: number, needed: () => number): number {
  if (lines.length === 0) return budget;
  const chosen = lines.filter(({ pinned, author }) => pinned || author === 'user');
  return Math.max(budget - ledgerShare(lines, budget), Math.min(needed(), budget - ledgerShare(chosen, budget)));
}

/** Recall takes at most `most` of the context. By default it grows to `usual` of it, up to `tokens`. */
const RECALL = { most: 0.1, usual: 0.015, tokens: 2000 };

/** The tokens that recalled passages may take. */
export function recallAllowance({ recall: { enabled, max_tokens } }: Options, contextSize: number): number {
  const grown = max_tokens === DEFAULT_RECALL_TOKENS ? Math.min(RECALL.tokens, contextSize * RECALL.usual) : 0;
  return enabled ? Math.floor(Math.min(Math.max(max_tokens, grown), contextSize * RECALL.most)) : 0;
}
