// A chat's memory stops short of its newest messages. A new chat has no others, so its prologue must tell of them too.
import { gapsBetweenLines } from '../../core/arrival/lines';
import type { Carried } from '../../core/arrival/prologue';
import { carriedRecaps, carriedChapter, carriedAsides, type OldChat } from '../../core/arrival/sequel';
import { isHiddenStory } from '../../core/chat/message';
import type { Range } from '../../core/chat/range';
import type { SceneObject } from '../../core/memory/collectSceneObjects';
import { openScenes } from '../../core/memory/compaction';
import { ModelError } from '../../core/memory/modelError';
import { isCurrent, hasMessages, byStoryOrder, type Memory, type PlacedChapter } from '../../core/memory/tree';
import type { Chapter } from '../../core/stored/recaps';
import { isAmong, absentFrom, type Absent } from '../../core/story/audience';
import type { Session } from '../kernel/session';
import { writerFor } from '../memory/run';
import { draftChapter } from '../memory/write';
import { planChapters } from '../memory/work';
import type { Running } from '../kernel/queue';
import type { RecapContext } from '../recapCalls/recapWriter';
import { quoteGaps } from '../memory/freeChapters';
import { sceneOf } from '../recapCalls/scene';
import type { Arrival } from './arrival';
import { transcriptOf } from '../../core/memory/passages';
import { ledgerBefore } from '../recapCalls/ledgerBefore';

/** When this many scenes fail, the trouble is the model, and the new chat would be mostly a copy of the old. */
const MOST_FAILURES = 3;

/** What is still to be written before a memory tells all messages up to some index truly. */
export interface Untold {
  /** The recaps that go on as they are. */
  kept: Carried[];
  /** The out-of-date chapters that a new recap does not make up for: edited, adopted, or of hidden messages. */
  dropped: Range[];
  scenes: Range[];
  gaps: Range[];
}

/** A chapter that is out of date or withheld is written again, whoever wrote it. */
export function untoldBefore(memory: Memory, old: OldChat, end: number): Untold {
  const { messages } = old;
  const isIrreplaceable = ({ recap, from, to }: PlacedChapter): boolean =>
    Boolean(recap.edited ?? recap.adopted) || messages.slice(from, to + 1).some(isHiddenStory);
  const open = openScenes({ ...memory, chapters: memory.chapters.filter(isCurrent) }, messages, end);
  const gaps = new Set(gapsBetweenLines(open, memory, messages));
  return {
    kept: carriedRecaps(memory, old),
    dropped: memory.chapters.filter((each) => hasMessages(each) && !isCurrent(each) && isIrreplaceable(each)),
    scenes: open.filter((scene) => !gaps.has(scene)),
    gaps: [...gaps],
  };
}

export const oldChatOf = (session: Session): OldChat => ({
  name: session.chat.id,
  messages: session.chat.messages,
  company: session.rules().company,
});

/** Adds the side remarks that the story's chapters have left out. */
async function withAsides(session: Session, story: WholeStory): Promise<WholeStory> {
  const asides: SceneObject[] = [];
  for (const { from, to, unread = {} } of story.recaps) {
    if (!Object.values(unread).includes('aside')) continue;
    const { objects } = await sceneOf(session, { from, to }, session.chat.messages);
    asides.push(...objects.filter(({ index }) => unread[index - from] === 'aside'));
  }
  asides.sort((a, b) => a.index - b.index);
  return { ...story, recaps: [...story.recaps, ...carriedAsides(asides, oldChatOf(session))] };
}

export interface WholeStory {
  recaps: Carried[];
  /** The scenes that the model would not recap. */
  failed: Range[];
}

export async function tellWholeStory(
  { recapper: caller }: Arrival,
  untold: Untold,
  running: Running,
): Promise<WholeStory> {
  const { session } = caller;
  const asCarried = (chapter: Chapter): Carried => carriedChapter(chapter, chapter, oldChatOf(session));
  const quoted = await quoteGaps(session, untold.gaps, running.signal);
  const story: WholeStory = { recaps: [...untold.kept, ...quoted.map(asCarried)], failed: [] };
  if (!untold.scenes.some(hasMessages)) return withAsides(session, story);
  const writer = writerFor(caller, await caller.memoryBudget(), running);
  const plans = await planChapters(session, untold.scenes.toSorted(byStoryOrder), writer.room);
  for (const [done, { from, to }] of plans.entries()) {
    running.update({ done, total: plans.length, note: undefined });
    const before = story.recaps.find((recap) => recap.level === 'chapter' && recap.to === from - 1);
    // The call is shown only what all who get its chapter may know.
    const context = (absent: Absent, text: string): RecapContext => ({
      ledger: ledgerBefore(session, { from, to, text, absent }, writer.room),
      previous: isAmong(absentFrom(before?.audience, session.rules().company), absent) ? before?.text : undefined,
      onWait: (note) => running.update({ note }),
    });
    try {
      const chapter = await draftChapter(session, { from, to }, ({ objects, absent }) =>
        objects.length > 0
          ? writer.write('chapter', objects, running.signal, context(absent, transcriptOf(objects)))
          : Promise.resolve({ text: '' }),
      );
      story.recaps.push(asCarried(chapter));
    } catch (error) {
      if (!(error instanceof ModelError) || error.scope !== 'scene') throw error;
      if (story.failed.push({ from, to }) === MOST_FAILURES) throw error;
    }
  }
  return withAsides(session, story);
}
