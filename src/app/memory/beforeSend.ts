import type { Plan } from '../../core/context/plan';
import { t } from '../../core/i18n';
import { holdSend } from '../request/hold';
import type { Session, Winnow } from '../winnow';
import { considerCompaction } from './due';
import { compactsByItself } from './review';
import { schedulerOf } from './scheduler';

/** For a send whose plan would have to trim uncovered messages: holds it for recaps, if any can come. True if it did. */
export async function recapsBeforeSend(app: Winnow, session: Session, plan: Plan): Promise<boolean> {
  const scheduler = schedulerOf(app, session);
  if (!scheduler.underWay && !(scheduler.phase === 'idle' && compactsByItself(app, session.chat))) return false;
  let waited = false;
  const recaps = async (): Promise<void> => {
    await considerCompaction(app, session, () => Promise.resolve(plan));
    waited = scheduler.underWay !== undefined;
    await scheduler.underWay;
  };
  await holdSend(app, t`Waiting for recaps, so that no message falls out of the context.`, recaps());
  return waited;
}
