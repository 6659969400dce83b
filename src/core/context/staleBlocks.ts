import { hasMedia, isToolCall } from '../chat/message';
import type { Hit } from '../contentStripping/match';
import { keepLatest, type Pattern } from '../contentStripping/pattern';
import { removeSpans, withTidying } from '../spans';
import { currentRules, newestCopies, type Matched } from './currentBlocks';
import { isSent, leaveOut, shorten, type Entry, type Outgoing } from './entry';

/** Works out the text of a message that holds a current block, putting the block back if the saved chat lacks it. */
function keepCurrent(
  { entry, source: outgoing }: Candidate,
  currentRules: readonly number[],
  replaced: readonly Hit[],
  strip: boolean,
): void {
  const isCurrent = (hit: Hit): boolean => currentRules.includes(hit.rule) && !replaced.includes(hit);
  const { whole } = outgoing;
  const present = outgoing.scan.hits.map((hit) => hit.rule);
  const restore = whole && currentRules.some((rule) => !present.includes(rule));
  const text = restore ? whole.text() : outgoing.text;
  const { hits } = restore ? whole.scan : outgoing.scan;
  const stale = strip || restore ? hits.filter((hit) => !isCurrent(hit)) : [];
  entry.text = removeSpans(text, withTidying(text, stale));
  entry.currentRules = currentRules;
  if (stale.length > 0) shorten(entry, 'stale_blocks');
  else if (restore) entry.reason = 'block_restored';
  if (!entry.message.is_user) {
    const blocks = hits.filter(isCurrent).map((hit) => text.slice(hit.from, hit.to).trim());
    entry.current = blocks.join('\n\n');
  }
}

export interface StripRequest {
  outgoing: readonly (Outgoing | undefined)[];
  patterns: readonly Pattern[];
  /** When false nothing is removed, but a current block that the saved chat lacks is still put back. */
  strip: boolean;
  /** The reply being continued, which is sent as it is and does not count. */
  continued?: Entry;
}

/** A sent message, with what the patterns find in it once any text that the saved chat lacks is put back. */
interface Candidate extends Matched {
  entry: Entry;
  source: Outgoing;
  drops: readonly number[];
}

/** Leaves out the messages that a `message`-mode pattern matches, but for the newest that it keeps. */
function dropMessages(candidates: readonly Candidate[], patterns: readonly Pattern[]): void {
  patterns.forEach((pattern, rule) => {
    if (pattern.mode !== 'message') return;
    const matched = candidates.filter(({ drops }) => drops.includes(rule));
    const kept = new Set(newestCopies(pattern, matched));
    for (const each of matched) if (!kept.has(each)) leaveOut(each.entry, 'message_pattern');
  });
}

const hitsOf = (rule: number, hits: readonly Hit[]): Hit[] => hits.filter((hit) => hit.rule === rule);

/**
 * The hits of a reply that a continue has printed anew. A reply may have several, one for each person, and a continue
 * may only have added the rest: so there must be as many as the reply before had, both before the continue and in it.
 */
function replacedByContinue(reply: Candidate, rule: number, all: readonly Candidate[]): Hit[] {
  const { beforeContinues, scan, whole } = reply.source;
  if (!beforeContinues) return [];
  const previous = all.findLast(
    ({ entry, message, hits }) =>
      entry.index < reply.entry.index &&
      !message.is_user &&
      message.name === reply.message.name &&
      hitsOf(rule, hits).length > 0,
  );
  if (!previous) return [];
  const usual = hitsOf(rule, previous.hits).length;
  const counts = beforeContinues.map(({ hits }) => hitsOf(rule, hits).length);
  return [scan, ...(whole ? [whole.scan] : [])].flatMap(({ hits }) => {
    const now = hitsOf(rule, hits);
    return now.slice(0, counts.findLast((count) => count >= usual && now.length - count >= usual) ?? 0);
  });
}

function removeAll(entry: Entry, { text, scan }: Outgoing): void {
  if (scan.spans.length === 0) return;
  const rest = removeSpans(text, scan.spans);
  if (rest === '' && !hasMedia(entry.message)) leaveOut(entry, 'empty');
  else {
    entry.text = rest;
    shorten(entry, 'stale_blocks');
  }
}

export function removeStaleBlocks(
  entries: readonly Entry[],
  { outgoing, patterns, strip, continued }: StripRequest,
): void {
  const candidates: Candidate[] = [];
  for (const entry of entries) {
    const source = outgoing[entry.index];
    if (!source) continue;
    const { hits, drops } = (source.whole ?? source).scan;
    const { message } = entry;
    if (hits.length + drops.length === 0 || !isSent(entry) || entry === continued || isToolCall(message)) continue;
    candidates.push({ entry, source, message, hits, drops, text: source.whole?.text ?? (() => source.text) });
  }
  if (strip) dropMessages(candidates, patterns);
  const sent = candidates.filter(({ entry }) => isSent(entry));
  const current = currentRules(patterns, sent);
  for (const candidate of sent) {
    const currentRules = current.get(candidate);
    if (currentRules) {
      const single = currentRules.filter((rule) => patterns[rule] && keepLatest(patterns[rule]) === 1);
      keepCurrent(
        candidate,
        currentRules,
        single.flatMap((rule) => replacedByContinue(candidate, rule, sent)),
        strip,
      );
    } else if (strip) removeAll(candidate.entry, candidate.source);
  }
}
