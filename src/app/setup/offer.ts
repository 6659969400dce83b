// Whether to offer the set-up. It is asked after every change, so it reads only the plan and the newest replies.
import type { Plan } from '../../core/context/plan';
import { countFates } from '../../core/context/runs';
import { describeForgetting } from '../../core/context/verdict';
import { t } from '../../core/i18n';
import { toolToAdopt } from '../arrival/offers';
import { curesFor } from '../cost/cures';
import { usesMemory } from '../memory/review';
import type { ChatFeatures, Winnow } from '../winnow';
import { mayOffer } from './answers';
import type { StepId } from './step';
import { wouldCompact } from './steps';

function reasonToCompact({ session, recapper }: ChatFeatures, plan: Plan): string | undefined {
  if (session.options().auto_compact || !usesMemory(session)) return undefined;
  if (!wouldCompact(recapper, plan)) return undefined;
  const { forgotten } = countFates(plan.entries);
  return forgotten > 0
    ? `${describeForgetting(plan, forgotten)} ${t`Winnow can recap the older scenes.`}`
    : t`This chat has grown long. Winnow can recap the older scenes.`;
}

/** Why the set-up is offered: the step that is needed most, and a sentence for the user. */
export interface OfferReason {
  step: StepId;
  text: string;
}

/** Undefined when the open chat needs no step that the user has not answered. */
export async function reasonToOffer(app: Winnow, plan: Plan): Promise<OfferReason | undefined> {
  const open = app.requireOpen();
  const { session, arrival, costs, blockWatch } = open;
  const tool = mayOffer(session, 'adopt') && toolToAdopt(arrival);
  if (tool) return { step: 'adopt', text: t`This chat has summaries by ${tool}. Winnow can adopt them.` };
  const compacting = mayOffer(session, 'auto_compact') && reasonToCompact(open, plan);
  if (compacting) return { step: 'auto_compact', text: compacting };
  if (mayOffer(session, 'blocks') && (await blockWatch.hasUnstripped(app)))
    return { step: 'blocks', text: t`This chat repeats a status block. Winnow can strip the old copies.` };
  const cure = curesFor(costs).find(({ id, offer }) => offer?.due && mayOffer(session, id));
  return cure && { step: cure.id, text: t`This chat's requests cost more than they need to.` };
}
