import { sortCopies, type Page } from '../../core/contentStripping/copies';
import { NO_MATCH } from '../../core/contentStripping/match';
import { oddestFirst } from '../../core/contentStripping/previewOrder';
import type { Proposal } from '../../core/contentStripping/detect';
import { describesSpeakers } from '../../core/contentStripping/detect/speakers';
import { hasWords } from '../../core/contentStripping/detect/text';
import type { Pattern } from '../../core/contentStripping/pattern';
import { compileShape } from '../../core/contentStripping/shape/compile';
import { mendShape, readShape } from '../../core/contentStripping/shape/shape';
import { subtractSpans, totalLength } from '../../core/spans';
import type { Kernel } from '../kernel/kernel';
import { tryRule, type Sample } from '../kernel/matching/tryRule';
import type { OpenChat } from '../kernel/ports';
import { sourceOf } from '../kernel/matching/scanner';
import { countMany } from '../kernel/tokenCounter';

type Examiner = Pick<Kernel, 'count' | 'matcher' | 'scanner' | 'store'>;

/** What detection reads of a chat. */
export interface Texts {
  chat?: OpenChat;
  /** By message index. Empty for a message that is not read. */
  texts: readonly string[];
  /** The indexes of the characters' replies. */
  replies: readonly number[];
}

/** A proposal, tried on the chat. */
export interface Finding extends Proposal {
  /** What it would take from each message, the most unusual first. */
  samples: Sample[];
  /** In all the stale copies. */
  tokens: number;
  /** The pattern in force that already removes its newest copies. */
  coveredBy?: Pattern;
  /** The pattern in force that it is to replace, because replies have stopped matching that one. */
  mends?: Pattern;
}

/** One odd reply is a slip. This many in a row are the model's new habit. */
export const HABIT = 2;
/** Enough turns of a group to compare its speakers' blocks. */
const SPEAKER_SAMPLES = 40;

const removedFrom = ({ text, spans }: Sample): string[] => spans.map(({ from, to }) => text.slice(from, to));

/** For each sample, the pattern in force that removes it whole, if one does. */
export async function coverOf(
  app: Examiner,
  chat: OpenChat,
  samples: readonly Sample[],
): Promise<(Pattern | undefined)[]> {
  const sources = samples.map(({ index, text }) => {
    const message = chat.messages[index];
    return message ? sourceOf(message, text) : text;
  });
  const { patterns, scans } = await app.scanner.scan(app.store.patterns(chat), sources);
  return samples.map((sample, i) => {
    const hits = scans[i]?.hits ?? [];
    const left = removedFrom({ ...sample, spans: subtractSpans(sample.spans, hits) });
    const hit = hits.find(({ from, to }) => sample.spans.some((span) => span.from < to && span.to > from));
    return hit && !hasWords(left.join('')) ? patterns[hit.rule] : undefined;
  });
}

/** Whether two patterns' matches are one block: they overlap, or the new one began when the old one ended. */
function isSameBlock(old: readonly Sample[], present: readonly Sample[]): boolean {
  const oldSpans = new Map(old.map(({ index, spans }) => [index, spans]));
  const together = present.filter(({ index }) => oldSpans.has(index));
  if (together.length === 0) return (old.at(-1)?.index ?? Infinity) < (present.at(-HABIT)?.index ?? 0);
  return together.some(
    ({ index, spans }) => totalLength(subtractSpans(spans, oldSpans.get(index) ?? [])) < totalLength(spans),
  );
}

/** The proposal as a replacement for the pattern in force whose block it is, if there is one. */
async function asMend(
  app: Examiner,
  { chat, texts }: Texts,
  proposal: Proposal,
  samples: Sample[],
): Promise<(Proposal & { mends: Pattern }) | undefined> {
  for (const old of app.scanner.runnable(app.store.patterns(chat))) {
    const oldShape = readShape(old.shape);
    if (!oldShape || (old.keep_latest === 0) !== (proposal.keep_latest === 0)) continue;
    const oldSamples = (await tryRule(app, old, texts)).samples;
    if (!isSameBlock(oldSamples, samples)) continue;
    const taken = new Map(samples.map(({ index, spans }) => [index, spans]));
    const takesAll = oldSamples.every(({ index, spans }) => subtractSpans(spans, taken.get(index) ?? []).length === 0);
    const shape = takesAll && !oldShape.earlier ? proposal.shape : mendShape(proposal.shape, oldShape);
    return { ...proposal, ...compileShape(shape), shape, name: old.name, mends: old };
  }
  return undefined;
}

/** What a proposal would really take, given its matches: no look-alike, and also copies that have lost their wrapper. */
async function copiesOf(app: Examiner, read: Texts, proposal: Proposal, matches: readonly Sample[]): Promise<Sample[]> {
  const spansAt = new Map(matches.map(({ index, spans }) => [index, spans]));
  const pages = read.texts.map((text, index): Page => {
    const hits = (spansAt.get(index) ?? []).map((span) => ({ ...span, rule: 0 }));
    const isReply = text !== '' && proposal.applies_to !== 'user';
    const speaker = read.chat?.messages[index]?.name ?? '';
    return { speaker, isReply, text: () => text, scan: { ...NO_MATCH, hits }, continues: [] };
  });
  const scans = pages.map(
    await sortCopies(
      [proposal],
      pages.filter(({ isReply }) => isReply),
      app.scanner.pacer(),
    ),
  );
  return scans.flatMap(({ hits }, index) =>
    hits.length > 0 ? { index, text: read.texts[index] ?? '', spans: hits } : [],
  );
}

/** Tries a proposal on the chat, and compares it with the patterns in force. */
export async function examine(app: Examiner, read: Texts, proposal: Proposal): Promise<Finding> {
  const { chat, texts } = read;
  const own = (await tryRule(app, proposal, texts)).samples;
  const cover = chat ? await coverOf(app, chat, own.slice(-HABIT)) : [];
  const isMissed = proposal.selected && cover.length === HABIT && !cover.some(Boolean);
  const mend = isMissed ? await asMend(app, read, proposal, own) : undefined;
  const samples = await copiesOf(app, read, mend ?? proposal, mend ? (await tryRule(app, mend, texts)).samples : own);
  const blocks = samples.slice(-SPEAKER_SAMPLES).map((sample) => ({
    speaker: chat?.messages[sample.index]?.name ?? '',
    text: removedFrom(sample).join('\n'),
  }));
  const stale = samples.slice(0, Math.max(0, samples.length - proposal.keep_latest));
  return {
    ...(mend ?? proposal),
    ...(proposal.kind === 'state' && describesSpeakers(blocks) && { per_speaker: true }),
    coveredBy: cover.every(Boolean) ? cover[0] : undefined,
    samples: oddestFirst(samples, (sample) => removedFrom(sample).join('\n')),
    matches: samples.length,
    tokens: await countMany(stale.flatMap(removedFrom), app.count),
  };
}
