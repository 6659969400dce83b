// A matter is something about the memory that waits for the user, such as a failed recap or one that is out of date.
import { asyncComputed, computed, signal, untracked, type ReadonlySignal } from '@preact/signals';
import type { VNode } from 'preact';
import { includeHidden } from '../../app/arrival/offers';
import { leaveOut, resumeRecaps, retryFailure } from '../../app/memory/compact';
import { acceptMemory } from '../../app/memory/edit';
import { checkedMemory } from '../../app/memory/records';
import { mattersOf, type Matter } from '../../app/memory/standing';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { Button } from '../kit/Button';
import { copyWhenSettled, follow } from '../kit/live';
import { useApp } from '../kit/mount';
import { repairByHand } from './actions';
import { writeByHand } from './RecapEditor';

/** Finds the open chat's matters after each burst of changes to the data or the queue. */
function watchMatters(app: Winnow): ReadonlySignal<Matter[] | undefined> {
  const revision = signal(0);
  copyWhenSettled(
    computed(() => app.revisions.data.value + app.revisions.queue.value),
    revision,
  );
  return asyncComputed(async () => {
    follow(revision);
    if (app.session) await checkedMemory(app.session);
    return app.open ? mattersOf(app.recapper) : [];
  });
}

let matters: ReadonlySignal<Matter[] | undefined> | undefined;

/** The open chat's matters. Finding them checks the whole memory, so all screens share one result. */
export function useMatters(): Matter[] {
  const app = useApp();
  matters ??= untracked(() => watchMatters(app));
  return matters.value ?? [];
}

export const describeMatter = (matter: Matter): string =>
  matter.kind === 'error' && matter.advice ? `${matter.text} ${matter.advice}` : matter.text;

const answerTexts = (): Record<AnswerName, [label: string, tooltip: string]> => ({
  retry: [t`Retry`, t`Ask the model again`],
  write: [t`Write it myself`, t`Write this recap yourself, with no model call`],
  leave: [t`Leave it out`, t`Exclude these messages from memory`],
  dismiss: [t`Dismiss`, t`Put this error away`],
  resume: [t`Resume`, t`Go on writing recaps`],
  repair: [t`Repair`, t`Have the model write the out-of-date recaps again`],
  accept: [t`It is still right`, t`Keep the recaps as they are, with no model call`],
  history: [
    t`Yes, recap and recall them`,
    t`For history that another tool or /hide put away. The messages stay hidden.`,
  ],
  forget: [t`No, keep them from the model`, t`Their recaps are then not sent until they are repaired`],
});

type AnswerName = 'retry' | 'write' | 'leave' | 'dismiss' | 'resume' | 'repair' | 'accept' | 'history' | 'forget';
type MatterAnswer = [name: AnswerName, work: () => Promise<unknown>];

function answersTo(app: Winnow, matter: Matter): MatterAnswer[] {
  switch (matter.kind) {
    case 'failure': {
      const { failure } = matter;
      const retry: MatterAnswer = ['retry', () => retryFailure(app.recapper, failure)];
      if (failure.level !== 'chapter') return [retry];
      const write: MatterAnswer = ['write', () => writeByHand(app, failure)];
      return failure.recut ? [retry, write] : [retry, write, ['leave', () => leaveOut(app.recapper, failure)]];
    }
    case 'error':
      return [
        ['retry', () => resumeRecaps(app.recapper)],
        ['dismiss', () => app.recapper.scheduler.resume()],
      ];
    case 'paused':
      return [['resume', () => resumeRecaps(app.recapper)]];
    case 'out_of_date': {
      const accept: MatterAnswer = ['accept', () => acceptMemory(app.requireSession())];
      return matter.onlyEdited ? [accept] : [['repair', () => repairByHand(app)], accept];
    }
    case 'hidden':
      return [
        ['history', () => includeHidden(app.arrival, true)],
        ['forget', () => includeHidden(app.arrival, false)],
      ];
    case 'doubt':
      return [];
  }
}

/** The buttons with which the user can settle a matter. */
export function Answers({ matter }: { matter: Matter }): VNode[] {
  const texts = answerTexts();
  return answersTo(useApp(), matter).map(([name, work]) => (
    <Button key={name} class={`winnow-answer-${name}`} title={texts[name][1]} onPress={work}>
      {texts[name][0]}
    </Button>
  ));
}
