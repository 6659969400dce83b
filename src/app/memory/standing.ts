import { t } from '../../core/i18n';
import { describeFailure } from '../../core/memory/failures';
import { isShown } from '../../core/memory/listing';
import { allRecaps, isCurrent, isWithheld } from '../../core/memory/tree';
import { isBehind } from '../../core/memory/validity';
import type { Failure } from '../../core/stored/recaps';
import type { Operation } from '../kernel/queue';
import type { Recapper } from './recapper';
import { failuresOf } from './records';

/** Something about the memory that waits for the user, or that they should know. */
export type Matter =
  | { kind: 'failure'; text: string; failure: Failure }
  | { kind: 'error'; text: string; advice?: string }
  | { kind: 'paused'; text: string }
  | { kind: 'out_of_date'; text: string; onlyEdited: boolean }
  | { kind: 'hidden'; text: string }
  | { kind: 'doubt'; text: string };

function pauseMatter(recapper: Recapper): Matter | undefined {
  const scheduler = recapper.scheduler;
  const { pause, phase, restLeft } = scheduler;
  if (!pause || recapper.session.queue.list().some(({ status }) => status === 'running')) return undefined;
  if (pause.error !== undefined) {
    const resting =
      restLeft > 0
        ? t`Automatic recaps try again in ${restLeft} messages.`
        : t`Automatic recaps try again after the next reply.`;
    const advice = pause.reason === 'lasting' ? t`Automatic recaps have stopped until you retry.` : resting;
    return { kind: 'error', text: pause.error, advice: scheduler.isAutomatic() ? advice : undefined };
  }
  if ((phase !== 'declined' && phase !== 'resting') || !scheduler.isAutomatic()) return undefined;
  const text =
    phase === 'declined'
      ? t`Automatic recaps are paused, because you declined the catch-up.`
      : t`Automatic recaps rest for ${restLeft} more messages, because you cancelled them.`;
  return { kind: 'paused', text };
}

/** All that the open chat's memory has to tell the user, the most pressing first. */
export function mattersOf(recapper: Recapper): Matter[] {
  const { session } = recapper;
  const memory = session.memory();
  const shown = allRecaps(memory).filter(isShown);
  const failures = failuresOf(session).map((failure): Matter => ({
    kind: 'failure',
    text: describeFailure(failure),
    failure,
  }));
  const matters = [pauseMatter(recapper) ?? [], failures].flat();
  if (recapper.scheduler.underWay || !session.state().injection.enabled) return matters;
  if (memory.hiddenInDoubt) {
    const text = t`${memory.hiddenInDoubt} messages were hidden. Are they still part of the story? Their recaps are sent until you say.`;
    matters.push({ kind: 'hidden', text });
  }
  const outOfDate = shown.filter((placed) => !isCurrent(placed));
  if (outOfDate.length > 0) {
    const behind = outOfDate.filter((placed) => isBehind(placed) || placed.status === 'orphaned');
    const onlyEdited = behind.length > 0 && behind.every(({ recap }) => recap.edited);
    const text = onlyEdited ? t`A recap that you edited is out of date.` : t`The memory is out of date in part.`;
    const unsent = outOfDate.some(isWithheld)
      ? ` ${t`What tells of hidden, skipped or deleted messages is not sent.`}`
      : '';
    matters.push({ kind: 'out_of_date', text: text + unsent, onlyEdited });
  }
  if (shown.some(({ recap }) => recap.doubt))
    matters.push({ kind: 'doubt', text: t`A recap may not be about its scene.` });
  return matters;
}

/** The stored failures in the form of the queue's own, for scripts. */
export function asOperations(matters: readonly Matter[]): Operation[] {
  return matters
    .filter(({ kind }) => kind === 'failure' || kind === 'error')
    .map((matter, i) => {
      const failure = matter.kind === 'failure' ? matter.failure : undefined;
      const type = failure && failure.level !== 'chapter' ? 'generate_running_recap' : 'generate_scene_recap';
      const range = failure && { from: failure.from, to: failure.to };
      return {
        id: -1 - i,
        type,
        title: t`Writing recaps`,
        status: 'failed',
        done: 0,
        total: 0,
        error: matter.text,
        ...range,
      };
    });
}
