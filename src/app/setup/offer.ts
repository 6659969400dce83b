// Whether to offer the set-up. It is asked after every change, so it reads only the plan and the newest replies.
import type { Plan } from '../../core/context/plan';
import { countFates } from '../../core/context/runs';
import { describeForgetting } from '../../core/context/verdict';
import { t } from '../../core/i18n';
import { toolToAdopt } from '../arrival/offers';
import { curesFor } from '../cost/cures';
import type { ChatFeatures, Winnow } from '../winnow';
import { isAnswered } from './answers';
import { wouldCompact } from './steps';

function reasonToCompact({ session, recapper }: ChatFeatures, plan: Plan): string | undefined {
  if (session.options().auto_compact || !session.state().injection.enabled) return undefined;
  if (isAnswered(session, 'auto_compact') || !wouldCompact(recapper, plan)) return undefined;
  const { forgotten } = countFates(plan.entries);
  return forgotten > 0
    ? `${describeForgetting(plan, forgotten)} ${t`Winnow can recap the older scenes.`}`
    : t`This chat has grown long. Winnow can recap the older scenes.`;
}

/** The most pressing reason to set Winnow up in the open chat, as a sentence. Undefined when there is none. */
export async function reasonToOffer(app: Winnow, plan: Plan): Promise<string | undefined> {
  const open = app.requireOpen();
  const { session, arrival, costs, blockWatch } = open;
  if (!session.state().enabled || !session.store.isWritable(session.chat)) return undefined;
  const tool = toolToAdopt(arrival);
  if (tool && !isAnswered(session, 'adopt')) return t`This chat has summaries by ${tool}. Winnow can adopt them.`;
  const compacting = reasonToCompact(open, plan);
  if (compacting) return compacting;
  if (!isAnswered(session, 'blocks') && (await blockWatch.hasUnstripped(app)))
    return t`This chat repeats a status block. Winnow can strip the old copies.`;
  const isDear = curesFor(costs).some(({ id, offer }) => offer?.due && !isAnswered(session, id));
  return isDear ? t`This chat's requests cost more than they need to.` : undefined;
}
