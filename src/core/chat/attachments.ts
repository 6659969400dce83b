import { isRecord } from '../stored/repair';
import type { ChatMessage } from './message';

const recordsOf = (list: unknown): Record<string, unknown>[] => (Array.isArray(list) ? list.filter(isRecord) : []);

/**
 * Older chats have a single `file`. On a drawn message SillyTavern has moved it to `files`, and left a getter that is
 * not enumerable and logs a stack trace at each read.
 */
const hasSingleFile = (extra: object): boolean => Object.prototype.propertyIsEnumerable.call(extra, 'file');

export const filesOf = ({ extra }: ChatMessage): Record<string, unknown>[] =>
  recordsOf(extra && (extra.files ?? (hasSingleFile(extra) && [extra.file])));

/** The captions that SillyTavern sends after a message's text. */
export const captionsOf = ({ extra }: ChatMessage): string[] =>
  recordsOf([extra, ...recordsOf(extra?.media)]).flatMap(({ append_title, title }) =>
    append_title && typeof title === 'string' && title !== '' ? title : [],
  );

/** False, and quick, for a message with no file, picture or caption. */
export const mayHaveAttachments = ({ extra }: ChatMessage): boolean =>
  Boolean(extra && (extra.files || extra.media?.length || extra.append_title || hasSingleFile(extra)));

/** The names of a message's files, and its captions. */
export function attachedTo(message: ChatMessage): string {
  if (!mayHaveAttachments(message)) return '';
  const names = filesOf(message).map(({ name }) => (typeof name === 'string' && name) || 'file');
  return [...names, ...captionsOf(message)].join('\n');
}
