import { hashOf, mark, prose, sentences } from '../tests/support/prose';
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

const LORE_WORDS = `abbey barrow causeway dovecote estuary foundry granary harbour infirmary jetty kiln lighthouse
  menagerie nunnery orchard pillory quarry rookery smokehouse tannery`.split(/\s+/);
const LORE_CHARACTERS = 560;

/** Twenty keyword entries of about 130 tokens, before and after the card. None holds another's keyword. */
export const LORE = LORE_WORDS.map((word, i) => ({
  key: [word],
  position: i % 2,
  content: `Of the ${word}: ${prose(`entry ${i}`, LORE_CHARACTERS)}`,
}));

/** About 60 tokens. */
export const NOTE = prose('the note', 220);

/** The keywords in a message: up to one in a user's, up to three in a reply. */
export function loreCalledFor(index: number): string[] {
  const pick = (salt: number, count: number): number => (hashOf(`${salt} ${index} lore`) >>> 8) % count;
  return Array.from(
    { length: pick(0, index % 2 === 0 ? 2 : 4) },
    (_, i) => LORE_WORDS[pick(i + 1, LORE_WORDS.length)] ?? '',
  );
}

/** The text of message `index`, the same in every set-up. Users write the even ones, so a chat of even length ends with a reply. */
export function textAt(index: number, encode: Tokenizer, withLore = false): string {
  const measure = (text: string): number => encode(text).length;
  const lore = withLore
    ? loreCalledFor(index)
        .map((word) => ` They passed the ${word}.`)
        .join('')
    : '';
  const text = filler(mark(index), (index % 2 === 0 ? USER_TOKENS : PROSE_TOKENS) - measure(lore), measure) + lore;
  return index % 2 === 0 ? text : `${text}\n\n${blockAt(index)}`;
}

export const history = (count: number, encode: Tokenizer, withLore = false): Message[] =>
  Array.from({ length: count }, (_, index) => (index % 2 === 0 ? userMessage : reply)(textAt(index, encode, withLore)));
