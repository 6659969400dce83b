import { attachedTo } from './attachments';
import { originalText } from './cuts';
import { hashText } from '../hash';
import { textOf, type ChatMessage } from './message';

/** What has been worked out about a message, each when first asked for. */
interface Known {
  mes: string;
  notes: unknown;
  fingerprint?: string;
  print?: number;
  /** The attachments that `print` was made with. */
  attached?: string;
  hasCuts?: boolean;
}

const known = new WeakMap<ChatMessage, Known>();

function knownOf(message: ChatMessage): Known {
  const notes = message.extra?.winnow;
  let facts = known.get(message);
  if (!facts || facts.mes !== message.mes || facts.notes !== notes) {
    facts = { mes: message.mes, notes };
    known.set(message, facts);
  }
  return facts;
}

const withRole = (message: ChatMessage, text: string): string => (message.is_user ? 'u' : 'c') + text;

/** Identifies what a message says. Stripping, undoing, hiding and renaming the speaker leave it the same. */
export const fingerprint = (message: ChatMessage): string =>
  (knownOf(message).fingerprint ??= hashText(withRole(message, originalText(message))));

/** Whether the saved text lacks something that undo would put back. */
export const hasCuts = (message: ChatMessage): boolean =>
  message.extra?.winnow !== undefined &&
  (knownOf(message).hasCuts ??= originalText(message).length > textOf(message).length);

/** Five digits in base 36: 50 KB for 10,000 messages, and one edit in 60 million goes unseen. */
const PRINT_LENGTH = 5;
const PRINTS = 36 ** PRINT_LENGTH;
/** A decimal point, a clock's colon and a minus sign change what a number says. */
const PART_OF_A_NUMBER = /[.:-](?=\d)(?<=\d[.:]|\s-)/g;
const PUNCTUATION_AND_SPACE = /[\p{P}\s~～`]+/gu;

/**
 * A short fingerprint that also survives edits of punctuation, letter case and spacing. A file or a caption
 * counts as text, since a recap reads it.
 * Stored chats hold these values, so the function must never change.
 */
export function printOf(message: ChatMessage): number {
  const facts = knownOf(message);
  const attached = attachedTo(message);
  if (facts.print === undefined || facts.attached !== attached) {
    const words = (originalText(message) + attached).replace(PART_OF_A_NUMBER, '^').replace(PUNCTUATION_AND_SPACE, '');
    facts.attached = attached;
    facts.print = parseInt(hashText(withRole(message, words.toUpperCase())), 36) % PRINTS;
  }
  return facts.print;
}

interface Printed {
  messages: ChatMessage[];
  texts: string[];
  notes: unknown[];
  attached: string[];
  prints: number[];
}

/** By a chat's first message. Comparing these lists is many times faster than looking each message up. */
const printed = new WeakMap<ChatMessage, Printed>();

/** The prints of a chat's messages, made ready from `from` up to `end`. The list is valid until the next call. */
export function printsOf(chat: readonly ChatMessage[], from = 0, end = chat.length): readonly number[] {
  const [first] = chat;
  if (!first) return [];
  const last = printed.get(first) ?? { messages: [], texts: [], notes: [], attached: [], prints: [] };
  printed.set(first, last);
  const { messages, texts, notes, attached, prints } = last;
  if (messages.length > chat.length)
    for (const list of [messages, texts, notes, attached, prints]) list.length = chat.length;
  for (let i = from, message = chat[i]; message && i < end; message = chat[++i]) {
    const isSame = messages[i] === message && texts[i] === message.mes && notes[i] === message.extra?.winnow;
    const attachments = attachedTo(message);
    if (isSame && attached[i] === attachments) continue;
    attached[i] = attachments;
    messages[i] = message;
    texts[i] = message.mes;
    notes[i] = message.extra?.winnow;
    prints[i] = printOf(message);
  }
  return prints;
}

export const joinPrints = (prints: readonly number[]): string =>
  prints.map((print) => print.toString(36).padStart(PRINT_LENGTH, '0')).join('');

export const splitPrints = (joined: string): number[] =>
  Array.from({ length: Math.floor(joined.length / PRINT_LENGTH) }, (_, i) =>
    parseInt(joined.slice(i * PRINT_LENGTH, (i + 1) * PRINT_LENGTH), 36),
  );
