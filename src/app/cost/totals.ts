import type { Totals } from '../../core/cost/ledger';
import type { CacheRule } from '../../core/cost/tariff';
import type { Winnow } from '../winnow';
import { billingOf, type CostApp } from './terms';

/** The open chat's estimated costs: under `rule`, or else each request's under its own connection's. */
export async function costTotals(
  app: CostApp & Pick<Winnow, 'requireSession'>,
  rule?: CacheRule,
): Promise<Totals & { rule: CacheRule }> {
  const { cost } = app.requireSession();
  await cost.pricing;
  return { rule: rule ?? billingOf(app).rule, ...cost.ledger.totals(rule) };
}
