import { hasMedia, isToolCall } from '../chat/message';
import type { Hit } from '../contentStripping/match';
import type { Pattern } from '../contentStripping/pattern';
import { removeSpans, withTidying } from '../spans';
import { currentRules, isSpared, newestCopies, type Holder } from './currentBlocks';
import { isSent, discard, shorten, type Entry, type Outgoing } from './entry';

export interface StripRequest {
  outgoing: readonly (Outgoing | undefined)[];
  patterns: readonly Pattern[];
  /** When false nothing is removed, but a current block that the saved chat lacks is still put back. */
  strip: boolean;
  /** The reply being continued, which is sent as it is and does not count. */
  continued?: Entry;
}

/** A sent message, with what the patterns find in it once any text that the saved chat lacks is put back. */
interface SentHolder extends Holder {
  entry: Entry;
  source: Outgoing;
  drops: readonly number[];
}

/** Leaves out the messages that a `message`-mode pattern matches, but for the newest that it keeps. */
function dropMessages(holders: readonly SentHolder[], patterns: readonly Pattern[]): void {
  patterns.forEach((pattern, rule) => {
    if (pattern.mode !== 'message') return;
    const matched = holders.filter(({ drops, depth }) => drops.includes(rule) && !isSpared(pattern, depth));
    const kept = new Set(newestCopies(pattern, matched));
    for (const each of matched) if (!kept.has(each)) discard(each.entry, 'message_pattern');
  });
}

/** Works out a message's text, putting back what the model is to get and the saved chat lacks. */
function setText(holder: SentHolder, current: readonly number[] | undefined, { patterns, strip }: StripRequest): void {
  const { entry, source, depth } = holder;
  const isCurrent = ({ rule, replaced }: Hit): boolean => !replaced && current?.includes(rule) === true;
  const stays = (hit: Hit): boolean => isCurrent(hit) || isSpared(patterns[hit.rule], depth);
  const { whole } = source;
  const isCut = ({ rule }: Hit): boolean => !source.scan.hits.some((hit) => hit.rule === rule && !hit.replaced);
  const restore = whole && (holder.hits.some((hit) => stays(hit) && isCut(hit)) || whole.scan.lookAlikes?.length);
  const text = restore ? whole.text() : source.text;
  const { hits, spans } = restore ? whole.scan : source.scan;
  const stale = strip || restore ? hits.filter((hit) => !stays(hit)) : [];
  const rest = removeSpans(text, stale.length === hits.length ? spans : withTidying(text, stale));
  if (rest === '' && stale.length > 0 && !hasMedia(entry.message)) {
    discard(entry, 'empty');
    return;
  }
  entry.text = rest;
  if (stale.length > 0) shorten(entry, 'stale_blocks');
  else if (restore) entry.reason = 'block_restored';
  if (!current) return;
  entry.currentRules = current;
  const blocks = hits.filter(isCurrent).map((hit) => text.slice(hit.from, hit.to).trim());
  if (!entry.message.is_user) entry.current = blocks.join('\n\n');
}

/** Takes the old copies of each block out of the entries' texts. */
export function removeStaleBlocks(entries: readonly Entry[], request: StripRequest): void {
  const { outgoing, patterns, strip, continued } = request;
  const holders: SentHolder[] = [];
  // As SillyTavern counts for Regex scripts: among the messages that it offers, less one that is being continued.
  let depth = outgoing.filter(Boolean).length - (continued ? 1 : 0);
  for (const entry of entries) {
    const source = outgoing[entry.index];
    if (!source) continue;
    depth--;
    const { hits, drops, lookAlikes } = (source.whole ?? source).scan;
    const { message } = entry;
    if (hits.length + drops.length === 0 && !lookAlikes) continue;
    if (!isSent(entry) || entry === continued || isToolCall(message)) continue;
    holders.push({ entry, source, message, hits, drops, depth, text: source.whole?.text ?? (() => source.text) });
  }
  if (strip) dropMessages(holders, patterns);
  const sent = holders.filter(({ entry }) => isSent(entry));
  const current = currentRules(patterns, sent);
  for (const holder of sent) setText(holder, current.get(holder), request);
}
