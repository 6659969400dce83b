import type { ChatMessage } from '../src/core/chat/message';
import { fingerprint } from '../src/core/chat/fingerprint';
import { hashText } from '../src/core/hash';
import { tieTo } from '../src/core/memory/placement';
import { selectMemory } from '../src/core/memory/selection';
import { checkMemory, prepareCheck, sourcesHash } from '../src/core/memory/validity';
import type { Chapter, Merged, Recap, Recaps } from '../src/core/stored/recaps';
import { repairOptions } from '../src/core/stored/settings';
import { prose } from '../tests/support/prose';
import { median } from './statistics';

const CHAPTER_MESSAGES = 20;
const RUNS = 15;
const RULES = { options: repairOptions(undefined, '', []), disabledCharacters: [] };

const chatOf = (length: number): ChatMessage[] =>
  Array.from({ length }, (_, i) =>
    i % 2 === 0
      ? { name: 'You', is_user: true, mes: 'Continue.' }
      : { name: 'Mira', mes: `At the mill, on day ${i}. ${prose(`reply ${i}`, 1500)}` },
  );

/** Chapters for the whole chat, merged four at a time up to one summary. */
export function recapsOf(chat: ChatMessage[], format: 1 | 2): Recaps {
  const written = (id: string): Pick<Recap, 'id' | 'text' | 'tokens'> => ({ id, text: prose(id, 1500), tokens: 375 });
  const chapters = Array.from({ length: chat.length / CHAPTER_MESSAGES - 1 }, (_, i): Chapter => {
    const range = { from: i * CHAPTER_MESSAGES, to: (i + 1) * CHAPTER_MESSAGES - 1 };
    const exact = chat.slice(range.from, range.to + 1).map(fingerprint);
    const tie = format === 2 ? tieTo(chat, range) : { first: exact[0] };
    return {
      ...written(`c${i}`),
      level: 'chapter',
      ...range,
      ...tie,
      hash: hashText(exact.join()),
      unread: {},
      live: true,
    };
  });
  const merged: Merged[] = [];
  for (let layer: Recap[] = chapters; layer.length > 1;) {
    const level = layer === chapters ? 'section' : 'long_term';
    const start = merged.length;
    for (let i = 0; i < layer.length; i += 4) {
      const sources = layer.slice(i, i + 4);
      const hash = sourcesHash(sources.map((recap) => ({ recap })));
      merged.push({ ...written(`m${merged.length}`), level, hash, sources: sources.map(({ id }) => id) });
    }
    layer = merged.slice(start);
  }
  return { chapters, merged };
}

const replaceWord = (chat: ChatMessage[]): void =>
  chat.forEach((message) => (message.mes = message.mes.replace('mill', 'inn')));

const CASES: [name: string, format: 1 | 2, change: (chat: ChatMessage[]) => unknown][] = [
  ['Nothing changed', 2, () => undefined],
  ['One old message deleted', 2, (chat) => chat.splice(3, 1)],
  ['A word replaced in every reply', 2, replaceWord],
  ['The same, chapters of format 1', 1, replaceWord],
];

type Times = Record<'opening' | 'hold' | 'again', number>;

/** Opens the chat as a page would, in slices, and then checks it again as each send does. All in milliseconds. */
async function measure(stored: string): Promise<Times> {
  const { chat, recaps } = JSON.parse(stored) as { chat: ChatMessage[]; recaps: Recaps };
  const check = (): number => {
    const start = performance.now();
    selectMemory(checkMemory(recaps, chat, RULES), { budget: 2000, end: Infinity, fits: () => false });
    return performance.now() - start;
  };
  const slices: number[] = [];
  let last = performance.now();
  await prepareCheck(recaps, chat, async () => {
    slices.push(performance.now() - last);
    last = performance.now();
  });
  slices.push(check());
  const opening = slices.reduce((a, b) => a + b);
  return { opening, hold: Math.max(...slices), again: median(Array.from({ length: RUNS }, check)) };
}

async function typical(size: number, format: 1 | 2, change: (chat: ChatMessage[]) => unknown): Promise<Times> {
  const chat = chatOf(size);
  const recaps = recapsOf(chat, format);
  change(chat);
  const stored = JSON.stringify({ chat, recaps });
  const runs = [await measure(stored), await measure(stored), await measure(stored)];
  const middle = (key: keyof Times): number => median(runs.map((run) => run[key]));
  return { opening: middle('opening'), hold: middle('hold'), again: middle('again') };
}

/** Prints Markdown rows for checking recaps against a chat in which every user turn is "Continue.". It needs no browser. */
export async function benchRecaps(): Promise<void> {
  console.log('\n## Checking recaps\n');
  console.log(
    '| 10,000 messages | Opening, in slices | Longest hold | At each send | Opening, against 1,000 messages |',
  );
  console.log('| --- | --- | --- | --- | --- |');
  for (const [name, format, change] of CASES) {
    const small = await typical(1000, format, change);
    const large = await typical(10_000, format, change);
    const times = [large.opening, large.hold, large.again].map((ms) => `${ms.toFixed(ms < 10 ? 1 : 0)} ms`);
    console.log(`| ${name} | ${times.join(' | ')} | ${(large.opening / small.opening).toFixed(1)}× |`);
  }
}
