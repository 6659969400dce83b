// Recaps and pins share one allowance: `max_prompt_tokens`, or a quarter of the context.
import { hasMark } from '../chat/notes';
import { costOfAll, type Cost } from './entry';
import { textOf, type ChatMessage } from '../chat/message';
import type { Options } from '../stored/settings';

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

/** The recaps' part of the allowance. Pins take at most half, since without recaps the whole chat would return. */
export function budgetBesidePins(options: Options, contextSize: number, pins: number): number {
  const allowance = allowanceOf(options, contextSize);
  return Math.max(allowance - pins, Math.floor(allowance / 2));
}
