import { originalText } from '../contentStripping/cuts';
import { hashText } from '../hash';
import { textOf, type ChatMessage } from './message';

interface Known {
  mes: string;
  notes: unknown;
  fingerprint: string;
  stripped: boolean;
}

const known = new WeakMap<ChatMessage, Known>();

function examine(message: ChatMessage): Known {
  const notes = message.extra?.winnow;
  let facts = known.get(message);
  if (!facts || facts.mes !== message.mes || facts.notes !== notes) {
    const original = originalText(message);
    const fingerprint = hashText((message.is_user ? 'u' : 'c') + original);
    facts = { mes: message.mes, notes, fingerprint, stripped: original.length > textOf(message).length };
    known.set(message, facts);
  }
  return facts;
}

/** Identifies what a message says. Stripping, undoing, hiding and renaming the speaker leave it the same. */
export const fingerprint = (message: ChatMessage): string => examine(message).fingerprint;

/** Whether the saved text lacks something that undo would put back. */
export const isStripped = (message: ChatMessage): boolean =>
  message.extra?.winnow !== undefined && examine(message).stripped;
