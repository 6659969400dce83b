import { billingOf } from './terms';
import type { Totals } from '../../core/cost/spending';
import type { CacheRule } from '../../core/cost/tariff';
import type { Costs } from './costs';
/** The open chat's estimated costs: under `rule`, or else each request's under its own connection's. */
export async function costTotals(costs: Costs, rule?: CacheRule): Promise<Totals & { rule: CacheRule }> {
  await costs.pricing;
  return { rule: rule ?? billingOf(costs.session).rule, ...costs.spending.totals(rule) };
}
