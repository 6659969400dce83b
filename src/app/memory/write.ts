import { v4 as uuid } from 'uuid';
import type { ChatMessage } from '../../core/chat/message';
import type { Range } from '../../core/chat/range';
import { hashText } from '../../core/hash';
import { t } from '../../core/i18n';
import { withoutAsides } from '../../core/memory/collectSceneObjects';
import { SURE_ROOM, type Stretch } from '../../core/memory/compaction';
import { spanOf } from '../../core/memory/injection';
import { readingFor, areScattered, skippedUnder, type Merge } from '../../core/memory/merging';
import { ModelError } from '../../core/memory/modelError';
import { tieTo } from '../../core/memory/placement';
import { chaptersIn, idsOf, withChanges, withChapters } from '../../core/memory/recapEdits';
import { unreadOf, changesOf, isCurrent, type PlacedChapter, type Placed } from '../../core/memory/tree';
import { sourcesHash } from '../../core/memory/validity';
import type { Chapter, Merged, Recap } from '../../core/stored/recaps';
import { absentAt, NOBODY, isAmong, type Absent } from '../../core/story/audience';
import { visibility } from '../../core/story/visibility';
import type { OpenChat } from '../kernel/ports';
import type { Session } from '../kernel/session';
import type { RecapInput, RecapContext, RecapWriter, WrittenRecap } from '../recapCalls/recapWriter';
import { sceneOf } from '../recapCalls/scene';
import { datesOf } from './dates';
import { findRecap, keepRecaps } from './records';
import { transcriptOf } from '../../core/memory/passages';
import { ledgerBefore } from '../recapCalls/ledgerBefore';

export interface Writing {
  writer: RecapWriter;
  signal: AbortSignal;
  onWait: RecapContext['onWait'];
}

type ChapterScene = ReturnType<typeof withoutAsides>;

/** What a chapter of the range reads, and who will not get it. */
export async function chapterScene(
  session: Session,
  range: Range,
  messages: readonly ChatMessage[],
): Promise<ChapterScene> {
  const { company } = session.rules();
  const absent = (index: number): Absent => (messages[index] ? absentAt(messages[index], company) : NOBODY);
  return withoutAsides(await sceneOf(session, range, messages), range.from, absent);
}

/** A chapter tied to its messages as they were before `write` began: a change made meanwhile leaves it out of date. */
export async function draftChapter(
  session: Session,
  { from, to }: Range,
  write: (scene: ChapterScene) => Promise<WrittenRecap>,
): Promise<Chapter> {
  const { chat } = session;
  const messages = [...chat.messages];
  const tie = tieTo(messages, { from, to });
  const dates = await datesOf(session, { from, to });
  const scene = await chapterScene(session, { from, to }, messages);
  const { text, title, facts, lines, doubt } = await write(scene);
  const tokens = await session.count(text);
  const shift = shiftOf(messages.slice(from, to + 1), from, chat);
  const made = {
    text,
    tokens,
    title,
    suggestions: facts?.length ? facts : undefined,
    lines: lines?.length ? lines : undefined,
    doubt,
    unread: scene.unread,
  };
  const place = { from: from + shift, to: to + shift, hash: hashText(tie.prints ?? '') };
  return { id: uuid(), level: 'chapter', ...place, ...tie, ...dates, ...made, live: false };
}

/** How far the messages that stood at `from` have moved. */
function shiftOf(messages: readonly object[], from: number, chat: OpenChat): number {
  const own = new Set(messages);
  const index = chat.messages.findIndex((message) => own.has(message));
  return index < 0 ? 0 : index - from;
}

/** The messages that a chapter has read as they are now. */
function toldBy(chapter: PlacedChapter): number[] {
  const [unread, changed] = [unreadOf(chapter), changesOf(chapter)];
  return chapter.indexes.filter((index) => !unread.has(index) && !changed.includes(index));
}

/** Whether the user has edited or deleted a recap since it was `before`. What the model wrote for it is then dropped. */
const wasTouched = (before: Recap, now: Placed | undefined): boolean =>
  now?.recap.text !== before.text || now.recap.edited !== before.edited;

/**
 * A chapter may be the only telling of hidden history, which a new recap would pass over: another tool hid the messages,
 * or the user has yet to say what they are.
 */
function refuseToForget(session: Session, replaced: readonly PlacedChapter[]): void {
  const rules = session.rules();
  const isPutAway = (message?: ChatMessage): boolean => !!message && visibility(message, rules).derived === 'system';
  const wouldForget = (chapter: PlacedChapter): boolean =>
    toldBy(chapter).some((index) => !chapter.barred.includes(index) && isPutAway(session.chat.messages[index]));
  if (!replaced.some(wouldForget)) return;
  throw new ModelError(
    'unreadable',
    t`they are hidden, so their recap is not replaced. To replace it, switch on "Recap and recall hidden messages".`,
  );
}

/**
 * Writes a chapter for each range, and stores them in one step, so that the story is never less covered than before.
 * False if they were dropped because the user got there first.
 */
export async function writeChapters(
  session: Session,
  { writer, signal, onWait }: Writing,
  ranges: readonly Range[],
  replaces: Stretch['replaces'] = [],
): Promise<boolean> {
  refuseToForget(session, replaces);
  // What the old chapters did not tell is news to a merged recap over them too, until that is written again.
  const told = new Set(replaces.flatMap(toldBy));
  const start = ranges[0]?.from ?? 0;
  const earlier = session
    .memory()
    .chapters.filter((chapter) => isCurrent(chapter) && chapter.to < start)
    .map(({ recap, absent }) => ({ text: recap.text, absent }));
  const drafts: Chapter[] = [];
  for (const range of ranges) {
    const draft = await draftChapter(session, range, async ({ objects, absent }) => {
      if (objects.length === 0) return { text: '' };
      // The call is shown only what all who get its chapter may know.
      const previous = earlier.findLast((chapter) => chapter.text !== '' && isAmong(chapter.absent, absent))?.text;
      const ledger = ledgerBefore(session, { ...range, text: transcriptOf(objects), absent }, writer.room);
      const written = await writer.write('chapter', objects, signal, { previous, ledger, onWait });
      earlier.push({ text: written.text, absent });
      return written;
    });
    const offsets = Array.from({ length: range.to - range.from + 1 }, (_, offset) => offset);
    const amended = offsets.filter((offset) => !(offset in draft.unread) && !told.has(range.from + offset));
    const live = replaces.some(({ recap }) => recap.live);
    drafts.push({ ...draft, live, amended: amended.length > 0 ? amended : undefined });
  }
  const memory = session.memory();
  const replaced = idsOf(replaces);
  // Deletions meanwhile make a draft's range reach into its neighbour, so only its first message is looked at.
  const rivals = drafts.flatMap(({ from }) => chaptersIn(memory, { from, to: from }));
  const handWritten = drafts.flatMap((draft) => chaptersIn(memory, draft)).filter(({ recap }) => recap.edited);
  if (replaces.some(({ recap }) => wasTouched(recap, findRecap(memory, recap.id)))) return false;
  if (idsOf([...rivals, ...handWritten]).some((id) => !replaced.includes(id))) return false;
  // The first keeps its id, so that an open editor still finds it.
  const added = drafts.map((draft, i) => ({ ...draft, id: (i === 0 ? replaced[0] : undefined) ?? draft.id }));
  await keepRecaps(session, withChapters(memory, session.chat.messages, added, replaced));
  return true;
}

/** For the model, and so not translated. */
const CORRECTION =
  'A correction, not a later event. One part of the story above was rewritten and now runs as follows. ' +
  'It keeps its place in the story, and replaces all that the record above says of that part:';

const passageOf = (placed: Placed, text = placed.recap.text): RecapInput => ({
  text,
  when: spanOf(placed) || undefined,
});

/**
 * Writes and stores a merged recap. False if it was dropped because the user got there first.
 * @param mayCorrect Whether an old summary may be corrected when its sources are too many for one call.
 */
export async function writeMerged(
  session: Session,
  { writer, signal, onWait }: Writing,
  merge: Merge,
  mayCorrect = true,
): Promise<boolean> {
  const { level, sources, target, tokens } = merge;
  const hash = sourcesHash(sources);
  const reading = readingFor(merge, writer.room * SURE_ROOM, mayCorrect);
  const hasText = ({ recap }: Placed): boolean => recap.text !== '';
  const passages = [
    ...reading.recaps.filter(hasText).map((placed) => passageOf(placed)),
    ...reading.corrections.filter(hasText).map((placed) => passageOf(placed, `${CORRECTION}\n${placed.recap.text}`)),
  ];
  const { text, doubt }: WrittenRecap =
    passages.length > 0 ? await writer.write(level, passages, signal, { tokens, onWait }) : { text: '' };
  const made = {
    level,
    text,
    tokens: await session.count(text),
    doubt,
    hash,
    sources: idsOf(sources),
    scattered: areScattered(sources) || undefined,
  };

  const memory = session.memory();
  const state = session.state();
  const now = sources.map(({ recap }) => findRecap(memory, recap.id));
  if (!target) {
    if (now.some((source) => !source || source.parent)) return false;
    await keepRecaps(session, { ...state, merged: [...state.merged, { id: uuid(), ...made }] });
    return true;
  }
  const { id } = target.recap;
  if (wasTouched(target.recap, findRecap(memory, id))) return false;
  const skipped = new Set(idsOf(skippedUnder(target)));
  const changes: Partial<Merged> = {
    ...made,
    edited: undefined,
    original: undefined,
    struck: undefined,
    vouched: undefined,
    withheld: undefined,
    audience: undefined,
  };
  const merged = state.merged.filter((recap) => recap.edited === true || !skipped.has(recap.id));
  await keepRecaps(session, withChanges({ ...state, merged }, [id], { ...changes, revised: target.parent && true }));
  return true;
}
