import type { Totals } from '../../core/cost/ledger';
import type { Rule } from '../../core/cost/tariff';
import type { Winnow } from '../winnow';
import { billingOf } from './terms';

/** The open chat's estimated costs: under `rule`, or else each request's under its own connection's. */
export async function costTotals(app: Winnow, rule?: Rule): Promise<Totals & { rule: Rule }> {
  const { cost } = app.requireSession();
  await cost.pricing;
  return { rule: rule ?? billingOf(app).rule, ...cost.ledger.totals(rule) };
}
