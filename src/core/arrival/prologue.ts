// Turns the recaps of one chat into the prologue of another.
import type { Range } from '../chat/range';
import { hashText } from '../hash';
import { t } from '../i18n';
import type { RecapKey } from '../memory/listing';
import { sourcesHash } from '../memory/validity';
import type { Chapter, Level, Merged, Recap, Recaps } from '../stored/recaps';
import { estimateTokens } from '../tokens';

/** A recap of another chat. Its range only gives its order, and which others it was merged from. */
export interface Carried
  extends
    Range,
    Partial<
      Pick<
        Chapter,
        | 'tokens'
        | 'edited'
        | 'original'
        | 'doubt'
        | 'title'
        | 'suggestions'
        | 'lines'
        | 'since'
        | 'until'
        | 'place'
        | 'adopted'
        | 'origin'
        | 'struck'
        | 'audience'
        | 'unread'
      >
    > {
  level: Level;
  text: string;
  /** What it was merged from, when its range does not tell that because it passes over other scenes. */
  parts?: RecapKey[];
  /** False only in an export of version 1 or 2, which carried recaps that were out of date. */
  valid: boolean;
}

/** A stretch of the story, with its chapters and the recaps that nothing is built on yet. */
interface StoryPart extends Range {
  chapters: Chapter[];
  tops: Recap[];
}

const RANKS: Record<Level, number> = { chapter: 0, section: 1, long_term: 2 };

const keyOf = ({ level, from, to }: RecapKey): string => `${level} ${from} ${to}`;

/** Sources come before what is built on them. */
const bottomUp = (a: Carried, b: Carried): number => a.to - b.to || b.from - a.from || RANKS[a.level] - RANKS[b.level];

const spans = (parts: readonly Range[], { from, to }: Range): boolean =>
  parts.at(-1)?.to === to && parts.every((part, i) => part.from <= (parts[i - 1]?.to ?? from - 1) + 1);

function common(
  { text, tokens, edited, original, struck, audience, doubt, valid }: Carried,
  id: string,
): Omit<Merged, 'level' | 'sources'> & Pick<Merged, 'id' | 'text' | 'tokens' | 'hash'> {
  const why = doubt ?? (valid ? undefined : t`It was out of date in the chat that it came from.`);
  return {
    id,
    text,
    tokens: tokens ?? estimateTokens(text),
    hash: hashText(text),
    edited,
    original,
    struck,
    audience,
    doubt: why,
  };
}

function asChapter(carried: Carried, id: string): Chapter {
  const { title, suggestions, lines, since, until, place, adopted, origin } = carried;
  const details = { title, suggestions, lines, since, until, place, adopted, origin };
  return {
    ...common(carried, id),
    ...details,
    level: 'chapter',
    prologue: true,
    from: 0,
    to: 0,
    unread: {},
    live: true,
  };
}

/**
 * The same tree of recaps, with no messages under it. A merged recap that is out of date gives way to its sources. One
 * whose sources are not all there becomes a chapter, so that it is never opened into less than it tells.
 */
export function asPrologue(recaps: readonly Carried[], newId: () => string): Recaps {
  const parts: StoryPart[] = [];
  const merged: Merged[] = [];
  const made = new Map<string, Recap>();
  const merge = (carried: Carried, level: Merged['level'], sources: readonly Recap[]): Merged => {
    const hash = sourcesHash(sources.map((recap) => ({ recap })));
    const recap = {
      ...common(carried, newId()),
      level,
      hash,
      sources: sources.map(({ id }) => id),
      scattered: carried.parts && true,
    };
    merged.push(recap);
    made.set(keyOf(carried), recap);
    return recap;
  };
  const inOrder = recaps.toSorted(bottomUp);
  for (const carried of inOrder.filter((each) => !each.parts)) {
    const { from, to, level } = carried;
    const first = level === 'chapter' ? parts.length : parts.findLastIndex((part) => part.from < from) + 1;
    const under = parts.splice(first);
    const part = {
      from,
      to,
      chapters: under.flatMap(({ chapters }) => chapters),
      tops: under.flatMap(({ tops }) => tops),
    };
    if (level === 'chapter' || !spans(under, carried)) {
      const chapter = asChapter(carried, newId());
      made.set(keyOf(carried), chapter);
      part.chapters.unshift(chapter);
      part.tops.unshift(chapter);
    } else if (carried.valid || carried.edited) part.tops = [merge(carried, level, part.tops)];
    parts.push(part);
  }
  for (const carried of inOrder) {
    const sources = carried.parts?.flatMap((key) => made.get(keyOf(key)) ?? []) ?? [];
    if (carried.level !== 'chapter' && sources.length > 0 && sources.length === carried.parts?.length)
      merge(carried, carried.level, sources);
  }
  return { chapters: parts.flatMap(({ chapters }) => chapters), merged };
}

/** Puts a prologue before all that a chat's memory holds. Undefined if it holds that prologue already. */
export function withPrologue(memory: Recaps, prologue: Recaps): Recaps | undefined {
  const known = new Set(memory.chapters.filter((chapter) => chapter.prologue).map(({ hash }) => hash));
  const told = prologue.chapters.filter(({ text }) => text !== '');
  const own = new Set(memory.chapters.flatMap(({ prologue, original, text }) => (prologue ? [] : [text, original])));
  const fresh = told.filter(({ hash, text }) => !known.has(hash) && !own.has(text));
  if (fresh.length === 0) return undefined;
  // Two chats may share a line or two by chance, such as a quoted "Go on."
  if (told.filter(({ text }) => own.has(text)).length * 2 >= told.length)
    throw new Error(
      t`This export is of this chat, or of a branch of it, so the story would be told twice. Import it into a new chat.`,
    );
  if (told.some(({ hash }) => known.has(hash)))
    throw new Error(
      t`This chat's prologue has part of this memory already, and would tell it twice. Import it into a new chat.`,
    );
  return { chapters: [...prologue.chapters, ...memory.chapters], merged: [...prologue.merged, ...memory.merged] };
}
