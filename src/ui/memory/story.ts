import { toolToAdopt } from '../../app/arrival/offers';
import { usesMemory } from '../../app/memory/review';
import { Work } from '../../app/memory/work';
import { previewPlan } from '../../app/request/planner';
import type { Session } from '../../app/kernel/session';
import type { Winnow } from '../../app/winnow';
import type { Entry } from '../../core/context/entry';
import { isShown } from '../../core/memory/listing';
import { idsOf } from '../../core/memory/recapEdits';
import { allRecaps, byStoryOrder, isCurrent, type Placed } from '../../core/memory/tree';
import { describeMemory } from './actions';

/** What the Story tab shows: the chat's recaps and messages, as one plan of the next request has them. */
export interface PlannedStory {
  entries: readonly Entry[];
  /** In story order. */
  recaps: readonly Placed[];
  /** A sentence or two on the memory's size. */
  summary: string;
  memoryOn: boolean;
  /** In a group, the avatar of the member whose request the plan is. */
  speaker: string | undefined;
  /** The ids of the recaps that are sent. */
  sent: ReadonlySet<string>;
  /** The ids of the chapters that the next compaction writes again, because a scene break has moved. */
  recut: ReadonlySet<string>;
  /** The name of another tool whose summaries could become this chat's first recaps. */
  toolToAdopt: string | undefined;
}

export async function readStory(app: Winnow, session: Session): Promise<PlannedStory> {
  const plan = await previewPlan(app.planner);
  const work = new Work(session);
  const recaps = allRecaps(work.memory).filter(isShown).sort(byStoryOrder);
  return {
    entries: plan.entries,
    recaps,
    summary: describeMemory(app),
    memoryOn: usesMemory(session),
    speaker: plan.speaker,
    sent: new Set(idsOf(usesMemory(session) ? plan.recaps : [])),
    recut: new Set(idsOf(work.rewrites().flatMap(({ recut, replaces }) => (recut ? replaces.filter(isCurrent) : [])))),
    toolToAdopt: recaps.length === 0 ? toolToAdopt(app.arrival) : undefined,
  };
}
