import { CHARACTER, SECOND_CHARACTER } from './characters';
import { hashOf, mark, prose } from './prose';
import { USER_NAME, type Json } from './settings';

/** A message as SillyTavern stores it. */
export interface Message extends Json {
  name: string;
  is_user: boolean;
  is_system: boolean;
  send_date: string;
  mes: string;
  extra: Json;
  swipes?: string[];
  swipe_id?: number;
  swipe_info?: { send_date: string; extra: Json }[];
}

export interface StoryOptions {
  /** Swipes on each reply. The last is the one shown. */
  swipes?: number;
  /** Least characters of prose in a reply (160) and in a user message (60). */
  length?: number;
  userLength?: number;
  /** Letters only. Stories with different labels share no prose and no block. */
  label?: string;
  /** False leaves the status blocks out. */
  blocks?: boolean;
  /** The two characters take turns to reply. */
  group?: boolean;
}

const SEASONS = ['Spring', 'Summer', 'Autumn', 'Winter'];
const MOODS = ['wary', 'hopeful', 'busy', 'tired', 'content'];
const FIRST_DATE = Date.UTC(2024, 0, 1, 12);

/** A status line that is unique to its arguments. */
export function statusBlock(index: number, swipe = 0, label = 'leaf'): string {
  const year = label === 'leaf' ? 847 : 1000 + (hashOf(label) % 9000);
  const date = `${SEASONS[Math.floor(index / 90) % 4]} - Day ${index + 1}, Year ${year} CE`;
  const treasury = 95 + (index % 37) + 100 * swipe;
  return `[Season: ${date} | Treasury: ${treasury} bits | Status: ${MOODS[index % 5]} | Condition: ${97 - (index % 41)}%]`;
}

export const blocksIn = (text: string): string[] => text.match(/\[Season: [^\]\n]*\]/g) ?? [];

/** A message's text without its status block. */
export const proseOf = (message: Message | string): string =>
  (typeof message === 'string' ? message : message.mes).replace(/\s*\[Season: [^\]\n]*\]/g, '').trim();

export function userMessage(mes: string, fields: Partial<Message> = {}): Message {
  const send_date = new Date(FIRST_DATE).toISOString();
  return { name: USER_NAME, is_user: true, is_system: false, send_date, mes, extra: {}, ...fields };
}

/** A character's message. Of several texts, all are swipes and the last is shown. */
export function reply(texts: string | string[], fields: Partial<Message> = {}): Message {
  const swipes = [texts].flat();
  const message = userMessage(swipes.at(-1) ?? '', { name: CHARACTER.name, is_user: false, ...fields });
  const swipe_info = swipes.map(() => ({ send_date: message.send_date, extra: structuredClone(message.extra) }));
  return { swipes, swipe_id: swipes.length - 1, swipe_info, ...message };
}

/** `count` messages a minute apart: a greeting, then user and reply in turn. An odd count ends with a reply. */
export function story(count: number, options: StoryOptions = {}): Message[] {
  const { swipes = 1, length = 160, userLength = 60, label = 'leaf', blocks = true, group = false } = options;
  return Array.from({ length: count }, (_, index) => {
    const send_date = new Date(FIRST_DATE + index * 60_000).toISOString();
    if (index % 2 === 1) return userMessage(prose(mark(index, 0, label), userLength), { send_date });
    const texts = Array.from({ length: swipes }, (_, swipe) => {
      const text = prose(mark(index, swipe, label), length);
      return blocks ? `${text}\n\n${statusBlock(index, swipe, label)}` : text;
    });
    const { name, avatar } = group && index % 4 === 2 ? SECOND_CHARACTER : CHARACTER;
    return reply(texts, { send_date, name, ...(group ? { original_avatar: avatar } : {}) });
  });
}
