import { slotText, slotTranslation, type Edit, type Slot } from '../../core/chat/slots';
import { NO_MATCH, type Scan } from '../../core/contentStripping/match';
import { getPatternHash } from '../../core/contentStripping/pattern';
import { isChecked, isUndone, stripEdit, writableSlots } from '../../core/contentStripping/savedStrip';
import { removeSpans, type Span } from '../../core/spans';
import { t } from '../../core/i18n';
import type { Kernel } from '../kernel/kernel';
import type { Running } from '../kernel/queue';
import { Cancelled, type OpenChat } from '../kernel/ports';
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
  let hash = getPatternHash(app.scanner.runnable(wanted));
  let skipped = 0;
  await inSteps(app, chat, messages, running, async (step) => {
    if (options.signal?.aborted) throw new Cancelled(t`Cancelled.`);
    const slots = step.flatMap((message) => {
      const open = options.automatic && isUndone(message) ? [] : writableSlots(message);
      const due = options.force ? open : open.filter((slot) => !isChecked(slot, hash));
      if (due.length === 0) skipped++;
      return due;
    });
    if (slots.length === 0) return;
    const texts = slots.map(slotText);
    const translations = slots.map(slotTranslation);
    const translated = slots.filter((_, i) => translations[i] !== undefined);
    const { patterns, scans } = await app.scanner.scan(wanted, [
      ...slots.map((slot, i) => sourceOf(slot.message, texts[i])),
      ...translated.map((slot) => sourceOf(slot.message, slotTranslation(slot))),
    ]);
    const translationScans = new Map(translated.map((slot, i) => [slot, scans[slots.length + i]]));
    hash = getPatternHash(patterns);
    slots.forEach((slot, i) => {
      const isAsScanned = slotText(slot) === texts[i] && slotTranslation(slot) === translations[i];
      if (isAsScanned) found(slot, scans[i] ?? NO_MATCH, hash, translationScans.get(slot)?.spans);
    });
  });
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
