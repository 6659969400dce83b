import type { VNode } from 'preact';
import type { Costs } from '../../app/cost/costs';
import { billingOf } from '../../app/cost/terms';
import type { CacheRule } from '../../core/cost/tariff';
import { t } from '../../core/i18n';
import { useLiveApp } from '../kit/live';
import { figure, Hint } from '../kit/Text';
import { Cures } from './Cures';
import { describeTotals } from './totals';

const REQUESTS_CHARTED = 30;
/** Percent of the chart's height, so that a cheap request still shows. */
const LOWEST_COLUMN = 3;

const describeRule = (rule: CacheRule): string =>
  ({
    none: t`This connection has no prompt cache that Winnow knows of, so every token counts in full.`,
    prefix: t`This connection bills the unchanged start of a request at a fraction.`,
    claude: t`Claude bills a request at a tenth up to a mark that an earlier one set.`,
    breakpoint: t`This model bills a request at a tenth up to a mark that an earlier one set.`,
  })[rule];

/** A column for each recent request, as high as its bill, and what last broke the cache. */
function CostChart({ costs: { spending, changes } }: { costs: Costs }): VNode | null {
  const bills = spending.bills().slice(-REQUESTS_CHARTED);
  if (bills.length < 2) return null;
  const highest = Math.max(...bills.map(({ billed }) => billed));
  const lastBreak = changes.findLastIndex(({ cause }) => cause);
  const cause = changes[lastBreak]?.cause?.text;
  const ago = changes.length - lastBreak;
  return (
    <>
      <div class="winnow-chart" role="img" aria-label={bills.map(({ billed }) => figure(billed)).join('; ')}>
        {bills.map(({ billed }, i) => {
          const broke = changes.at(i - bills.length)?.cause;
          return (
            <span
              key={i}
              class="winnow-swatch"
              data-kind={broke ? 'broken' : 'unbroken'}
              title={`${figure(billed)} ${broke?.text ?? ''}`}
              style={{ height: `${Math.max(LOWEST_COLUMN, (100 * billed) / highest)}%` }}
            />
          );
        })}
      </div>
      <ul class="winnow-legend">
        <li>
          <span class="winnow-swatch" data-kind="unbroken" />
          {t`Nothing broke the cache`}
        </li>
        <li>
          <span class="winnow-swatch" data-kind="broken" />
          {t`The cache broke`}
        </li>
      </ul>
      <Hint>{t`Each column is one request. The dearest was billed ${figure(highest)}.`}</Hint>
      {cause && (
        <Hint>
          {ago === 1
            ? t`The cache broke in the last request: ${cause}`
            : t`The cache last broke ${ago} requests ago: ${cause}`}
        </Hint>
      )}
    </>
  );
}

/** What the recent requests cost by the connection's own rule, what broke the cache, and how to cure that. */
export function CostView(): VNode {
  const app = useLiveApp();
  return (
    <div class="winnow-cost">
      <p>{describeTotals(app.costs)}</p>
      <Hint>
        {describeRule(billingOf(app).rule)} {t`Prices are estimates from the provider's documented rules.`}
      </Hint>
      <CostChart costs={app.costs} />
      <Cures />
    </div>
  );
}
