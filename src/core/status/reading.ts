import type { ChatMessage } from '../chat/message';
import type { Scan } from '../contentStripping/match';
import type { Pattern } from '../contentStripping/pattern';
import { readFields, type Field } from './fields';
import { momentOf, type Moment } from './storyTime';

/** What the blocks of one message say. */
export interface Reading {
  blocks: { pattern: Pattern; fields: Field[] }[];
  moment: Moment | undefined;
}

export const NO_BLOCKS: Reading = { blocks: [], moment: undefined };

/** A model's reasoning weighs times and moods that the story may never reach. */
const REASONING = /^\s*[<[](?:think|thinking|reasoning)[>\]]/i;

/** The text that each pattern takes from a message. A pattern that takes single lines has them joined again. */
function blockTexts(text: string, { hits, drops }: Scan): Map<number, string> {
  const texts = new Map(drops.map((rule) => [rule, text]));
  for (const { rule, from, to } of hits) {
    const block = text.slice(from, to);
    if (!REASONING.test(block)) texts.set(rule, `${texts.get(rule) ?? ''}${block}\n`);
  }
  return texts;
}

/**
 * Reads the blocks that a scan found in a message's unstripped text. A block in a user's message is a quotation,
 * unless its pattern is meant for the user's messages alone.
 */
export function readMessage(message: ChatMessage, text: string, scan: Scan, patterns: readonly Pattern[]): Reading {
  const blocks = [...blockTexts(text, scan)].flatMap(([rule, block]) => {
    const pattern = patterns[rule];
    return pattern && (!message.is_user || pattern.applies_to === 'user') ? { pattern, fields: readFields(block) } : [];
  });
  return blocks.length === 0 ? NO_BLOCKS : { blocks, moment: momentOf(blocks.flatMap(({ fields }) => fields)) };
}
