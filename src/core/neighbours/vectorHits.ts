// Vector Storage takes the messages that it retrieves, its hits, out of the history and quotes them in a text of its
// own. Each is one paragraph, "Name: text", with its macros run and its empty lines dropped.
import { textOf, type ChatMessage } from '../chat/message';
import { lastingParts } from '../context/builtText';
import { isQuotable, type Entry } from '../context/entry';

export const asHit = (name: string, text: string): string => `${name}: ${text}`.replace(/\n+/g, '\n').trim();

/** Whether a hit may be quoted. Any other is sent where the plan puts it, or not at all. */
export const staysAHit = (entry: Entry): boolean =>
  isQuotable(entry) && !entry.fixed && entry.reason !== 'block_only' && entry.reason !== 'correction';

/** The start of a text, up to anything that Vector Storage may have changed. */
const OPENING = /^[^\r\n{<\\]{0,24}/;

/**
 * The chat indexes of the messages that `quoted` holds, in its order.
 * @param isMissing Whether a message has left the history. That settles a tie, but a hit may also have been left in.
 */
export function findHits(
  quoted: string,
  messages: readonly ChatMessage[],
  isMissing: (index: number) => boolean,
): number[] {
  if (quoted === '') return [];
  const candidates = messages.flatMap((message, index) => {
    const [name, text] = [message.name, textOf(message)];
    if (text === '' || !quoted.includes(`${name}: ${OPENING.exec(text)?.[0] ?? ''}`.trim())) return [];
    const parts = lastingParts(`${name}: ${text}`);
    return { index, parts, length: parts.join('').length };
  });
  const hits = quoted.split('\n\n').flatMap((paragraph) => {
    const [best] = candidates
      .filter(({ parts }) => parts.every((part) => paragraph.includes(part)))
      .sort((a, b) => b.length - a.length || Number(isMissing(b.index)) - Number(isMissing(a.index)));
    return best?.index ?? [];
  });
  return [...new Set(hits)];
}
