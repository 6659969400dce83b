import type { Plan } from '../../core/context/plan';
import { t } from '../../core/i18n';
import { considerCompaction } from '../handlers/autoCompact';
import { recapsEnding } from '../handlers/compact';
import type { Session, Winnow } from '../winnow';

/** For a send whose plan would have to trim uncovered messages: holds it for recaps, if any can come. True if it did. */
export async function recapsBeforeSend(app: Winnow, session: Session, plan: Plan): Promise<boolean> {
  await considerCompaction(app, session, () => Promise.resolve(plan));
  const work = recapsEnding(app);
  if (work) await app.host.waitOrSkip(t`Waiting for recaps, so that no message falls out of the context.`, work);
  return work !== undefined;
}
