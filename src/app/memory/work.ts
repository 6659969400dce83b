import { gapsBetweenLines } from '../../core/arrival/lines';
import type { Range } from '../../core/chat/range';
import {
  compactionEnd,
  cutAtBreaks,
  openScenes,
  rewrites,
  splitScene,
  waitingChapters,
  type ChapterPlan,
  type Stretch,
} from '../../core/memory/compaction';
import { isFailureOf } from '../../core/memory/failures';
import { nextMerge, repairs, type Merge, type Sizes } from '../../core/memory/merging';
import { idsOf, withChanges } from '../../core/memory/recapEdits';
import { recentCount } from '../../core/memory/recentMessages';
import { isCurrent, standsForStory, type Memory, type Placed } from '../../core/memory/tree';
import { checkMemory } from '../../core/memory/validity';
import type { Failure, Recaps } from '../../core/stored/recaps';
import { cutAtAudiences } from '../../core/story/stretches';
import { sum, estimateTokens } from '../../core/tokens';
import type { Session } from '../kernel/session';
import { momentsOf } from '../status';
import { failuresOf } from './records';

/** The first message that no compaction may recap. */
export const endOfCompaction = (session: Session): number =>
  compactionEnd(session.chat.messages, session.options().keep_recent_messages);

/** The first message that a compaction would leave word for word, if it started now. */
export function nextCutoff(session: Session): number {
  const { host, chat } = session;
  const room = host.contextSize() - sum(host.restParts(true).texts.map(estimateTokens));
  const cutoff = (session.state().chapters.findLast(({ live, prologue }) => live && !prologue)?.to ?? -1) + 1;
  return compactionEnd(chat.messages, recentCount(chat.messages, cutoff, room, session.rules()));
}

/** What is left to write for a chat as it stands at this moment. Whatever has failed is passed over. */
export class Work {
  readonly memory: Memory;
  readonly failures: Failure[];

  /** @param end The first index to leave alone. */
  constructor(
    private readonly session: Session,
    readonly end = endOfCompaction(session),
  ) {
    this.memory = session.memory();
    this.failures = failuresOf(session);
  }

  private hasFailed(level: Failure['level'], range: Range): boolean {
    return this.failures.some((failure) => isFailureOf(failure, level, range));
  }

  rewrites(): Stretch[] {
    return rewrites(this.memory, this.session.chat.messages, this.end).filter(
      (stretch) => !this.hasFailed('chapter', stretch),
    );
  }

  scenes(): Range[] {
    const failed = this.failures.filter(({ level }) => level === 'chapter');
    return openScenes(this.memory, this.session.chat.messages, this.end, failed);
  }

  /** The open scenes that lie between adopted one-message summaries, and need no call. */
  gaps(): Range[] {
    return gapsBetweenLines(this.scenes(), this.memory, this.session.chat.messages);
  }

  /** The open scenes that the model must read. */
  scenesToWrite(): Range[] {
    const gaps = new Set(this.gaps().map(({ from }) => from));
    return this.scenes().filter(({ from }) => !gaps.has(from));
  }

  /** The open scenes within a merged recap, which is out of date until they have chapters. */
  holes(): Range[] {
    const merged = this.memory.merged.filter((placed) => !isCurrent(placed) && standsForStory(placed));
    return this.scenes().filter((scene) => merged.some(({ from, to }) => from < scene.from && scene.to < to));
  }

  repairs(): Placed[] {
    return repairs(this.memory).filter((placed) => !this.hasFailed(placed.recap.level, placed));
  }

  needsRepair(): boolean {
    return this.rewrites().length > 0 || this.repairs().length > 0 || this.holes().length > 0;
  }

  /** The recaps as they will be once the cut-off has moved to the end. */
  withCutoffMoved(): Recaps {
    return withChanges(this.session.state(), idsOf(waitingChapters(this.memory, this.end)), { live: true });
  }

  /** @param moved Whether to count the chapters that wait for the cut-off to move. */
  merge(sizes: Sizes, moved: boolean): Merge | undefined {
    const memory = moved
      ? checkMemory(this.withCutoffMoved(), this.session.chat.messages, this.session.rules())
      : this.memory;
    const members = this.session.rules().company?.members.map(({ avatar }) => avatar);
    return nextMerge(memory, { ...sizes, members }, (merge) => !this.hasFailed(merge.level, merge));
  }
}

/** Cuts scenes into chapters that each fit a request of `room` tokens. */
export async function planChapters(session: Session, scenes: readonly Range[], room: number): Promise<ChapterPlan[]> {
  const { chat } = session;
  const plans: ChapterPlan[] = [];
  for (const scene of scenes
    .flatMap((range) => cutAtBreaks(range, chat.messages))
    .flatMap((range) => cutAtAudiences(range, chat.messages, session.rules().company))) {
    const moments = await momentsOf(session, scene);
    const momentAt = (index: number): (typeof moments)[number] => moments[index - scene.from];
    plans.push(...splitScene(scene, { chat: chat.messages, rules: session.rules(), room, momentAt }));
  }
  return plans;
}
