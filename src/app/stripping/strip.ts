import { slotText, slotTranslation, type Edit, type Slot } from '../../core/chat/slots';
import type { Scan } from '../../core/contentStripping/match';
import { getPatternHash } from '../../core/contentStripping/pattern';
import { isChecked, isUndone, stripEdit, writableSlots } from '../../core/contentStripping/savedStrip';
import { removeSpans, type Span } from '../../core/spans';
import { t } from '../../core/i18n';
import type { Kernel } from '../kernel/kernel';
import type { Running } from '../kernel/queue';
import { Cancelled, type OpenChat } from '../kernel/ports';
import { savedScan, scanChat } from '../kernel/matching/chatScan';
import { sourceOf } from '../kernel/matching/scanner';
import { countMany } from '../kernel/tokenCounter';
import { changesText, commitEdits, inSteps, messagesOf } from '../chat/edits';

export type StrippingApp = Pick<
  Kernel,
  'host' | 'store' | 'scanner' | 'queue' | 'count' | 'chat' | 'requireChat' | 'emit'
>;

export interface StripOptions {
  force?: boolean;
  signal?: AbortSignal;
  /** Instead of `messages_depth`. */
  depth?: number;
  /** Leaves undone messages alone. */
  automatic?: boolean;
}

export interface StripResult {
  modified: number;
  skipped: number | 'disabled' | 'no patterns';
}

export interface StripPreview {
  messages: { index: number; text: string; spans: readonly Span[]; removed: string[] }[];
  /** How many other swipes would change too. */
  swipes: number;
  tokens: number;
}

/** After a strip this large, most cached matches are of texts that no longer exist. */
const LARGE_STRIP = 100;

/**
 * Scans every text that a strip would cover, and returns how many messages it would skip. `found` also gets the spans
 * in the text's translation, if it has one.
 */
async function survey(
  app: StrippingApp,
  chat: OpenChat,
  options: StripOptions,
  running: Running | undefined,
  found: (slot: Slot, scan: Scan, patternHash: string, translationSpans?: readonly Span[]) => void,
): Promise<number> {
  const depth = options.depth ?? app.store.settings().content_stripping.messages_depth;
  const streaming = app.host.streamingMessage();
  const messages = chat.messages.slice(0, Math.max(0, chat.messages.length - depth)).filter((m) => m !== streaming);
  const wanted = app.store.patterns(chat);
  const checked = getPatternHash(app.scanner.runnable(wanted));
  const due: { slot: Slot; text: string; translation: string | undefined; translated?: Scan }[] = [];
  let skipped = 0;
  // Matching is the slow part, so it is done in steps that show progress. `scanChat` then finds the texts matched.
  await inSteps(app, chat, messages, running, async (step) => {
    if (options.signal?.aborted) throw new Cancelled(t`Cancelled.`);
    const slots = step.flatMap((message) => {
      const open = options.automatic && isUndone(message) ? [] : writableSlots(message);
      const unchecked = options.force ? open : open.filter((slot) => !isChecked(slot, checked));
      if (unchecked.length === 0) skipped++;
      return unchecked.map((slot) => ({ slot, text: slotText(slot), translation: slotTranslation(slot) }));
    });
    if (slots.length === 0) return;
    const sources = slots.flatMap(({ slot, text, translation }) =>
      [text, translation ?? text].map((each) => sourceOf(slot.message, each)),
    );
    const { scans } = await app.scanner.scan(wanted, sources);
    due.push(...slots.map((each, i) => ({ ...each, translated: scans[2 * i + 1] })));
  });
  if (due.length === 0) return skipped;
  const all = [...chat.messages];
  const swipes = due.map(({ slot }) => slot).filter(({ swipe }) => swipe !== undefined);
  const { patterns, scans, swipeScans } = await scanChat(app.scanner, wanted, all, { swipes });
  const shown = new Map(all.map((message, i) => [message, scans[i]]));
  const [hash, pace] = [getPatternHash(patterns), app.host.pacer()];
  for (const { slot, text, translation, translated } of due) {
    const scan = slot.swipe === undefined ? shown.get(slot.message) : swipeScans.get(slot);
    if (!scan || slotText(slot) !== text || slotTranslation(slot) !== translation) continue;
    // In a translation nothing tells a look-alike from the block, so one that may hold both is left whole.
    found(slot, savedScan(slot, scan), hash, scan.lookAlikes?.length ? [] : translated?.spans);
    await pace();
  }
  return skipped;
}

export function whyNoStrip(app: StrippingApp): 'disabled' | 'no patterns' | undefined {
  if (!app.store.settings().content_stripping.apply_to_messages) return 'disabled';
  return app.store.patterns(app.chat).length === 0 ? 'no patterns' : undefined;
}

/** Strips the saved chat, reversibly. Nothing changes until every message has been matched. */
export async function stripContentFromMessages(app: StrippingApp, options: StripOptions = {}): Promise<StripResult> {
  const refusal = whyNoStrip(app);
  if (refusal) return { modified: 0, skipped: refusal };
  const chat = app.requireChat();
  const run = async (running: Running): Promise<StripResult> => {
    const edits: Edit[] = [];
    const skipped = await survey(app, chat, options, running, (slot, scan, hash, translationSpans) =>
      edits.push(stripEdit(slot, scan.spans, hash, translationSpans)),
    );
    const signal = AbortSignal.any([running.signal, ...(options.signal ? [options.signal] : [])]);
    const applied = await commitEdits(app, chat, edits, { signal, unasked: options.automatic });
    const modified = messagesOf(applied.filter(changesText)).size;
    if (modified > LARGE_STRIP) app.scanner.forget();
    return { modified, skipped };
  };
  return app.queue.add({ type: 'strip_content', title: t`Stripping the saved chat`, run });
}

/** What a strip would remove. It changes nothing, and works whether or not stripping the saved chat is on. */
export async function previewStrip(app: StrippingApp, options: StripOptions): Promise<StripPreview> {
  const chat = app.requireChat();
  const indexes = new Map(chat.messages.map((message, index) => [message, index]));
  const preview: StripPreview = { messages: [], swipes: 0, tokens: 0 };
  await survey(app, chat, options, undefined, (slot, { hits, spans }) => {
    const text = slotText(slot);
    if (hits.length === 0 || removeSpans(text, spans) === '') return;
    const removed = hits.map((hit) => text.slice(hit.from, hit.to));
    if (slot.swipe === undefined)
      preview.messages.push({ index: indexes.get(slot.message) ?? -1, text, spans: hits, removed });
    else if (slot.swipe !== slot.message.swipe_id) preview.swipes++;
  });
  preview.tokens = await countMany(
    preview.messages.flatMap(({ removed }) => removed),
    app.count,
  );
  return preview;
}
