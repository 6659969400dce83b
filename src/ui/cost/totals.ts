import type { Costs } from '../../app/cost/costs';
import { billingOf } from '../../app/cost/terms';
import type { CacheRule } from '../../core/cost/tariff';
import { t } from '../../core/i18n';
import { figure } from '../kit/Text';

export function describeTotals({ spending, session }: Costs, rule?: CacheRule): string {
  const { turns, billed, without, recaps } = spending.totals(rule);
  if (turns === 0) return t`Send a message to see what this chat costs.`;
  const sentences = [
    t`About ${figure((billed - recaps) / turns)} input tokens are billed a turn, against ${figure(without / turns)} without Winnow.`,
    // A catch-up is paid once, so an average over the first few turns would mislead.
    recaps > 0 &&
      t`On top of that, recap calls have taken ${figure(recaps)} in all since this chat was opened, with each token that they wrote counted as five.`,
    spending.isDearerForBeingShort(rule) &&
      t`This model caches nothing under ${figure(billingOf(session).minimum)} tokens, and Winnow has made the unchanged part of these requests shorter than that, so they are billed in full until it grows.`,
  ];
  return sentences.filter(Boolean).join(' ');
}
