import { mark, sentences } from '../tests/support/prose';
import { reply, statusBlock, userMessage, type Message } from '../tests/support/story';
import type { Tokenizer } from './tokenizer';

export const CONTEXT_TOKENS = 16_384;
/** Room for a whole reply, block included. */
export const REPLY_ROOM = { oai_settings: { openai_max_tokens: 400 } };

const PROSE_TOKENS = 250;
const USER_TOKENS = 40;

/** Whole sentences that start with `tag`, as near to `size` as they come. `measure` gives a text's size. */
export function filler(tag: string, size: number, measure: (text: string) => number): string {
  let text = `Near ${tag} the day went on.`;
  let used = measure(text);
  for (const sentence of sentences(tag)) {
    const cost = measure(` ${sentence}`);
    if (used + cost / 2 > size) break;
    text += ` ${sentence}`;
    used += cost;
  }
  return text;
}

/** About 80 tokens. */
export function blockAt(index: number): string {
  const stores = `Stores: ${index % 53} sacks of barley, ${index % 17} casks of cider`;
  const fields = `Location: The long gallery, east wing | Weather: Light rain | Company: The miller and two clerks | ${stores} | Task: Mend the mill sluice before the tax is due`;
  return statusBlock(index).replace(/\]$/, ` | ${fields}]`);
}

/** The text of message `index`, the same in every set-up. Users write the even ones, so a chat of even length ends with a reply. */
export function textAt(index: number, encode: Tokenizer): string {
  const measure = (text: string): number => encode(text).length;
  if (index % 2 === 0) return filler(mark(index), USER_TOKENS, measure);
  return `${filler(mark(index), PROSE_TOKENS, measure)}\n\n${blockAt(index)}`;
}

export const history = (count: number, encode: Tokenizer): Message[] =>
  Array.from({ length: count }, (_, index) => (index % 2 === 0 ? userMessage : reply)(textAt(index, encode)));
