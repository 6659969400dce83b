import type { Plan } from '../../core/context/plan';
import { t } from '../../core/i18n';
import { holdSend } from '../kernel/hold';
import { considerCompaction } from './due';
import type { Recapper } from './recapper';
import { compactsByItself } from './review';

/** For a send whose plan would have to trim uncovered messages: holds it for recaps, if any can come. True if it did. */
export async function recapsBeforeSend(recapper: Recapper, plan: Plan): Promise<boolean> {
  const scheduler = recapper.scheduler;
  if (!scheduler.underWay && !(scheduler.phase === 'idle' && compactsByItself(recapper.session))) return false;
  let waited = false;
  const recaps = async (): Promise<void> => {
    await considerCompaction(recapper, () => Promise.resolve(plan));
    waited = scheduler.underWay !== undefined;
    await scheduler.underWay;
  };
  await holdSend(recapper.session, t`Waiting for recaps, so that no message falls out of the context.`, recaps());
  return waited;
}
