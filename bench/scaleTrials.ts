import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { deepMerge, type Json } from '../tests/support/settings';
import type { Message } from '../tests/support/story';
import type { Tavern } from '../tests/support/tavern';
import { until } from '../tests/support/until';
import { chatHeapBytes, heapBytes } from './heap';
import { installMeter, type HoldReading, type SendReading } from './meter';
import type { Tokenizer } from './tokenizer';
import { CONTEXT_TOKENS, REPLY_ROOM, textAt } from './workload';

const PRESETS = ['status-line', 'status-block', 'img-tags', 'decorative-separators'];
const TAGS = ['stats', 'inventory', 'quest', 'mood', 'map', 'dice'];
const PATTERN_COUNT = PRESETS.length + TAGS.length;
/** Lets start-up work end before a measurement starts. */
const SETTLE_MS = 1500;
const QUIET_MS = 40;

/**
 * For some seconds after a chat opens, SillyTavern builds a trial prompt in long tasks of its own, and Winnow feeds its
 * workers. The meter must be installed.
 */
export async function untilQuiet({ page }: Tavern): Promise<void> {
  const isQuiet = async (longestHoldMs: number): Promise<boolean> => {
    const reading = await window.meter.watchHolds(() => new Promise((end) => setTimeout(end, 2500)));
    return reading.longestHoldMs < longestHoldMs && window.meter.lastSend().workerTexts === 0;
  };
  await until('the page to fall quiet', () => page.evaluate(isQuiet, QUIET_MS), 120_000);
}

/** Winnow's settings with ten patterns, as its own commands write them. */
export async function tenPatterns(tavern: Tavern): Promise<Json> {
  await tavern.open();
  for (const preset of PRESETS) await tavern.command(`/strip-patterns preset ${preset}`);
  for (const tag of TAGS) await tavern.command(`/strip-patterns name=${tag} add <${tag}>[^<]*</${tag}>`);
  return until('ten patterns in settings.json', async () => {
    const settings = (await tavern.settingsFile()).extension_settings.auto_recap;
    const stripping = settings?.content_stripping as { global_patterns?: unknown[] } | undefined;
    return stripping?.global_patterns?.length === PATTERN_COUNT && settings;
  });
}

/** Milliseconds from choosing the character until the chat is drawn. Without settings, Winnow is not installed. */
export async function openChat(tavern: Tavern, messages: Message[], winnow?: Json, metadata?: Json): Promise<number> {
  const extension = winnow ? undefined : false;
  await tavern.open({
    messages,
    metadata,
    winnow,
    extension,
    closed: true,
    context: CONTEXT_TOKENS,
    settings: REPLY_ROOM,
  });
  await sleep(SETTLE_MS);
  return tavern.page.evaluate(async () => {
    const context = window.probe.context();
    const start = performance.now();
    await context.selectCharacterById(context.characters.findIndex((character) => character.name === 'Elara'));
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - start;
  });
}

/** The chat's metadata once Winnow has recapped all of it, through the scripted model. */
export async function fullMemory(tavern: Tavern, messages: Message[], winnow: Json): Promise<Json> {
  await openChat(tavern, messages, winnow);
  const { cutoff } = await tavern.command<{ cutoff: number }>('/recap-now quiet=true');
  if (cutoff < messages.length * 0.99) throw new Error(`The compaction stopped at message ${cutoff}.`);
  return (await tavern.chatFile()).metadata;
}

export interface SendTrial {
  sends: SendReading[];
  heap: number;
  chatHeap: number;
}

/** Plays turns in the open chat of `length` messages, then weighs the heap. */
export async function sendTurns(tavern: Tavern, length: number, turns: number, encode: Tokenizer): Promise<SendTrial> {
  tavern.model.on('chat', (_, turn) => textAt(length + 2 * turn + 1, encode));
  await tavern.page.evaluate(installMeter);
  const sends: SendReading[] = [];
  for (let turn = 0; turn < turns; turn++) {
    await sleep(SETTLE_MS);
    await tavern.send(textAt(length + 2 * turn, encode));
    sends.push(await tavern.page.evaluate(() => window.meter.lastSend()));
    // The first send meets the work that opening began. The later ones are to show a turn without it.
    if (turn === 0) await untilQuiet(tavern);
  }
  await sleep(SETTLE_MS);
  return { sends, heap: await heapBytes(tavern.page), chatHeap: await chatHeapBytes(tavern.page) };
}

export interface StripTrial extends HoldReading {
  /** The chat file's size after the strip, over its size before. */
  growth: number;
  /** A save of the same chat with no strip: the part of each figure that is not Winnow's. */
  plainSave: HoldReading;
}

export async function stripChat(tavern: Tavern, messages: Message[], winnow: Json): Promise<StripTrial> {
  await openChat(tavern, messages, deepMerge(winnow, { content_stripping: { apply_to_messages: true } }));
  const { path } = await tavern.chatFile();
  const before = statSync(path).size;
  await sleep(SETTLE_MS);
  await tavern.page.evaluate(installMeter);
  await untilQuiet(tavern);
  const reading = await tavern.page.evaluate(() =>
    window.meter.watchHolds(() =>
      window.probe.context().executeSlashCommandsWithOptions('/strip-content quiet=true', {}),
    ),
  );
  await tavern.idle();
  const saved = (await tavern.chatFile()).messages;
  if (saved[1]?.mes === messages[1]?.mes) throw new Error('The strip left the saved chat as it was.');
  const growth = statSync(path).size / before;
  const plainSave = await tavern.page.evaluate(() => window.meter.watchHolds(() => window.probe.context().saveChat()));
  return { ...reading, growth, plainSave };
}
