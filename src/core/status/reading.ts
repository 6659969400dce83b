import type { ChatMessage } from '../chat/message';
import type { Scan } from '../scan';
import type { Pattern } from '../stored/pattern';
import type { Span } from '../spans';
import { readFields, type Field } from './fields';
import { momentOf, momentOfDateline, type Moment } from './storyTime';

/** All that one pattern takes from one message. */
export interface Block {
  pattern: Pattern;
  /** The whole message, unstripped. */
  text: string;
  spans: readonly Span[];
  fields: Field[];
}

/** What the blocks of one message say. */
export interface Reading {
  blocks: Block[];
  moment: Moment | undefined;
}

export const NO_BLOCKS: Reading = { blocks: [], moment: undefined };

/** A model's reasoning weighs times and moods that the story may never reach. */
const REASONING = /^\s*[<[](?:think|thinking|reasoning)[>\]]/i;
/** A block is read in one go on the page's own thread. No model prints one this long in every reply. */
const LONGEST_READ = 30_000;

/** A pattern that takes single lines has them joined again. */
const blockText = ({ text, spans }: Pick<Block, 'text' | 'spans'>): string =>
  spans
    .map(({ from, to }) => text.slice(from, to))
    .filter((part) => !REASONING.test(part))
    .join('\n');

export function readingOf(blocks: Block[]): Reading {
  if (blocks.length === 0) return NO_BLOCKS;
  const labelled = momentOf(blocks.flatMap(({ fields }) => fields));
  // `[Day 5 | noon | The mill]` has a field, Day, but says more as a dateline.
  const dateline = labelled?.place
    ? undefined
    : blocks.map((block) => momentOfDateline(blockText(block))).find(Boolean);
  return { blocks, moment: dateline ?? labelled };
}

/**
 * Reads the blocks that a scan found in a message's unstripped text. A block in a user's message is a quotation,
 * unless its pattern is meant for the user's messages alone.
 */
export function readMessage(message: ChatMessage, text: string, scan: Scan, patterns: readonly Pattern[]): Reading {
  const blocks = patterns.flatMap((pattern, rule): Block[] => {
    if (message.is_user && pattern.applies_to !== 'user') return [];
    const spans = scan.drops.includes(rule)
      ? [{ from: 0, to: text.length }]
      : scan.hits.filter((hit) => hit.rule === rule);
    const block = blockText({ text, spans });
    return block === '' || block.length > LONGEST_READ ? [] : [{ pattern, text, spans, fields: readFields(block) }];
  });
  return readingOf(blocks);
}
