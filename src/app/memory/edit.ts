import type { Range } from '../../core/chat/range';
import { t } from '../../core/i18n';
import { chaptersIn, withChanges, withChapters, without, withoutVouchesAbove } from '../../core/memory/recapEdits';
import {
  unreadOf,
  isCurrent,
  standsForStory,
  isChapter,
  hasMessages,
  follows,
  type Placed,
  type PlacedChapter,
} from '../../core/memory/tree';
import { addedSentences, removedSentences, struckFrom } from '../../core/memory/userWords';
import { checkMemory, vouchHash, isBehind } from '../../core/memory/validity';
import type { Chapter, Recap, Recaps, Merged } from '../../core/stored/recaps';
import { visibility } from '../../core/story/visibility';
import type { Session } from '../kernel/session';
import { findRecap, saveRecaps, tidied } from './records';
import { endOfCompaction } from './work';
import { draftChapter } from './write';

function requireRecap(session: Session, id: string): Placed {
  const placed = findRecap(session.memory(), id);
  if (!placed) throw new Error(t`That recap no longer exists.`);
  return placed;
}

function requireText(text: string): string {
  if (text.trim() === '') throw new Error(t`A recap cannot be empty. Delete it instead.`);
  return text.trim();
}

/** Winnow's settings did not apply to another tool's summary. It lacks what the tool passed over, and what is barred. */
function unreadByAdopted(session: Session, chapter: PlacedChapter): Chapter['unread'] {
  const unread = new Map([...unreadOf(chapter)].filter(([index]) => !chapter.regained.includes(index)));
  for (const index of chapter.barred) {
    const message = session.chat.messages[index];
    if (message) unread.set(index, visibility(message, session.rules()).derived ?? '');
  }
  return Object.fromEntries(Array.from(unread, ([index, reason]) => [index - chapter.from, reason]));
}

/** A message that the chapter has read does not become an aside by the user's word, or its secret would be out. */
function withAsidesRead(unread: Chapter['unread'], chapter: PlacedChapter): Chapter['unread'] {
  const wasUnread = unreadOf(chapter);
  const kept = Object.entries(unread).filter(
    ([offset, why]) => why !== 'aside' || wasUnread.has(chapter.from + Number(offset)),
  );
  return Object.fromEntries(kept);
}

/** What makes a chapter valid for its messages as they are now. Its `hash` stays, so what is built on it is valid too. */
async function tieAnew(session: Session, placed: PlacedChapter): Promise<Partial<Chapter>> {
  const draft = await draftChapter(session, placed, () => Promise.resolve({ text: '' }));
  const { from, to, prints, after, ended, since, until, place } = draft;
  const unread = placed.recap.adopted ? unreadByAdopted(session, placed) : withAsidesRead(draft.unread, placed);
  return {
    from,
    to,
    prints,
    after,
    ended,
    unread,
    since,
    until,
    place,
    stale: undefined,
    truncated: undefined,
    uncut: placed.mixed || placed.recap.uncut,
  };
}

const vouchOn = (session: Session, placed: Placed): Partial<Merged> => ({
  vouched: vouchHash(placed, session.memory(), session.chat.messages, session.rules()),
  withheld: undefined,
});

/** What makes an out-of-date recap valid on the user's word. */
async function vouchFor(session: Session, placed: Placed): Promise<Partial<Recap>> {
  if (isCurrent(placed) || !standsForStory(placed)) return {};
  return isChapter(placed) ? tieAnew(session, placed) : vouchOn(session, placed);
}

/**
 * Stores the user's text for a recap. One that was out of date counts as corrected.
 * @param opened The recap as it was when the user began to edit it, in case the model has replaced it since.
 */
export async function editRecap(session: Session, id: string, input: string, opened?: Placed): Promise<void> {
  const text = requireText(input);
  const memory = session.memory();
  const [heir] = opened && !findRecap(memory, id) ? chaptersIn(memory, opened) : [];
  if (opened && heir) {
    // The recap was cut anew or merged away meanwhile, so the user's sentences join the chapter that took its place.
    const words = addedSentences(text, opened.recap.edited ? (opened.recap.original ?? '') : opened.recap.text);
    return editRecap(session, heir.recap.id, `${heir.recap.text}\n${words}`);
  }
  const tokens = await session.count(text);
  const vouch = await vouchFor(session, requireRecap(session, id));
  const placed = requireRecap(session, id);
  const base = (opened ?? placed).recap;
  const original = base.edited ? base.original : base.text;
  const struck = removedSentences(text, [base.text, ...struckFrom(base)]);
  const changes = {
    ...vouch,
    text,
    tokens,
    edited: true,
    original,
    struck,
    doubt: undefined,
    revised: placed.parent && true,
  };
  await saveRecaps(session, withChanges(withoutVouchesAbove(session.state(), [placed]), [id], changes));
}

/** The user gives up their claim on a recap: its text stays, and may now be merged away or replaced like any other. */
export async function releaseRecap(session: Session, id: string): Promise<void> {
  await saveRecaps(session, withChanges(session.state(), [id], { edited: undefined, original: undefined }));
}

/** The user vouches that an out-of-date recap is still true, or that one in doubt is good. */
export async function acceptRecap(session: Session, id: string): Promise<void> {
  const vouch = await vouchFor(session, requireRecap(session, id));
  await saveRecaps(session, withChanges(session.state(), [id], { ...vouch, doubt: undefined }));
}

/** "It is still right", for all that is out of date. */
export async function acceptMemory(session: Session): Promise<void> {
  const { chat } = session;
  const ties = new Map<string, Partial<Chapter>>();
  for (const placed of session.memory().chapters) {
    if (!isCurrent(placed) && hasMessages(placed)) ties.set(placed.recap.id, await tieAnew(session, placed));
  }
  const state = tidied(session, session.state());
  let recaps: Recaps = { ...state, chapters: state.chapters.map((recap) => ({ ...recap, ...ties.get(recap.id) })) };
  for (const placed of checkMemory(recaps, chat.messages, session.rules()).merged) {
    const { sources, recap } = placed;
    const hasGap = sources.some(
      (source, i) => !hasMessages(source) || (i > 0 && !recap.scattered && !follows(sources[i - 1], source)),
    );
    if (!isCurrent(placed) && (isBehind(placed) || hasGap))
      recaps = withChanges(recaps, [recap.id], vouchOn(session, placed));
  }
  await saveRecaps(session, recaps);
}

export async function deleteRecap(session: Session, id: string): Promise<void> {
  const placed = requireRecap(session, id);
  await saveRecaps(session, without(withoutVouchesAbove(session.state(), [placed]), [id]));
}

/** Stores the user's own recap of messages that the model could not recap. */
export async function writeRecap(session: Session, range: Range, input: string): Promise<void> {
  const { chat } = session;
  const text = requireText(input);
  const draft = await draftChapter(session, range, () => Promise.resolve({ text }));
  const memory = session.memory();
  const others = chaptersIn(memory, draft);
  // A chapter that was out of date may reach on into the recent messages, which a rewrite leaves alone too.
  if (
    others.some(
      ({ recap, status, from, to }) =>
        recap.edited === true || from < draft.from || (status === 'current' && to > draft.to),
    )
  )
    throw new Error(t`Some of these messages have another recap by now.`);
  const chapter = { ...draft, edited: true, live: draft.to < endOfCompaction(session) };
  const replaced = others.map(({ recap }) => recap.id);
  await saveRecaps(session, withChapters(memory, chat.messages, [chapter], replaced));
}
