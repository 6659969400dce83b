import type { LedgerLine } from '../stored/recaps';
import { clip } from './clip';

/** The value that ends a line of the ledger. */
export const ENDED = '-';
/** The most lines that one call may give. */
export const MOST_LINES = 8;

/** In characters. A longer field is prose that happens to have bars in it. */
export const LONGEST = { name: 80, value: 400 };
const CUE_TOKENS = 40;

/** A field without its emphasis, and without the name that some models write before it, as in "cues: cell, guard". */
const bare = (field: string): string =>
  field
    .replace(/\*\*|`/g, '')
    .replace(/^\s*(?:subject|topic|value|cues?)\s*[:=]/i, '')
    .trim();

function readLine(text: string): LedgerLine[] {
  const [subject = '', topic = '', value = '', ...cues] = text.replace(/^\|/, '').split(/[|｜]/).map(bare);
  const isName = (name: string): boolean => /[\p{L}\p{N}]/u.test(name) && name.length <= LONGEST.name;
  // A small model copies the prompt's pattern, and a table has it as its header.
  const isPattern = /^subject$/i.test(subject) || /^value$/i.test(value);
  // A status block has bars too, between fields such as "Time: noon".
  const isStatus = subject.includes(':') && topic.includes(':');
  if (!isName(subject) || !isName(topic) || value === '' || value.length > LONGEST.value || isPattern || isStatus)
    return [];
  const words = cues.join(' ').replace(/^[-–—\s]*$/, '');
  return [{ subject, topic, value: value.replace(/^[-–—−]+$/, ENDED), cues: clip(words.trim(), CUE_TOKENS, 'start') }];
}

/**
 * Reads lines such as "Mira | whereabouts | jailed at Thornfield | prison cell", and drops those that cannot be read.
 * Of two with the same subject and topic, the later is kept.
 */
export function readLedger(texts: readonly string[]): LedgerLine[] {
  const keyed = texts.flatMap(readLine).map((line) => [`${line.subject}|${line.topic}`.toLowerCase(), line] as const);
  return [...new Map(keyed).values()].slice(0, MOST_LINES);
}

/** Whether the last line seems to stop short: it neither has cues nor ends a line, and no line before it lacks them. */
export function isUnfinished(texts: readonly string[]): boolean {
  const isWhole = (text: string): boolean => readLine(text).some(({ value, cues }) => cues !== '' || value === ENDED);
  return texts.length > 0 && texts.findIndex((text) => !isWhole(text)) === texts.length - 1;
}
