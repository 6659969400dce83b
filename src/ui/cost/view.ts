import type { Costs } from '../../app/cost/costs';
import { curesFor, type Cure } from '../../app/cost/cures';
import { billingOf } from '../../app/cost/terms';
import type { Winnow } from '../../app/winnow';
import { LEAST_CACHED } from '../../core/cost/cache';
import type { Ledger } from '../../core/cost/ledger';
import type { CacheRule } from '../../core/cost/tariff';
import { t } from '../../core/i18n';
import { button, fill, h, hint, type Child } from '../dom';

const REQUESTS_CHARTED = 30;
/** Percent of the chart's height, so that a cheap request still shows. */
const LOWEST_COLUMN = 3;

const figure = (tokens: number): string => Math.round(tokens).toLocaleString('en');

const describeRule = (rule: CacheRule): string =>
  ({
    none: t`This connection has no prompt cache that Winnow knows of, so every token counts in full.`,
    prefix: t`This connection bills the unchanged start of a request at a fraction.`,
    claude: t`Claude bills a request at a tenth up to a mark that an earlier one set.`,
    breakpoint: t`This model bills a request at a tenth up to a mark that an earlier one set.`,
  })[rule];

export function describeTotals(ledger: Ledger, rule?: CacheRule): string {
  const { turns, billed, without, recaps } = ledger.totals(rule);
  if (turns === 0) return t`Send a message to see what this chat costs.`;
  const sentences = [
    t`About ${figure((billed - recaps) / turns)} input tokens are billed a turn, against ${figure(without / turns)} without Winnow.`,
    // A catch-up is paid once, so an average over the first few turns would mislead.
    recaps > 0 && t`On top of that, recap calls have taken ${figure(recaps)} in all since this chat was opened.`,
    ledger.isDearerForBeingShort(rule) &&
      t`Providers cache nothing under ${figure(LEAST_CACHED)} tokens, and Winnow has made the unchanged part of these requests shorter than that, so they are billed in full until it grows.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function chart(cost: Costs): Child[] {
  const bills = cost.ledger.bills().slice(-REQUESTS_CHARTED);
  if (bills.length < 2) return [];
  const highest = Math.max(...bills.map(({ billed }) => billed));
  const columns = bills.map(({ billed }, i) => {
    const cause = cost.changes.at(i - bills.length)?.cause;
    const style = `height: ${Math.max(LOWEST_COLUMN, (100 * billed) / highest)}%`;
    return h('span', { style, title: `${figure(billed)} ${cause?.text ?? ''}`, 'data-changed': cause !== undefined });
  });
  const changed = cost.changes.findLastIndex(({ cause }) => cause);
  const cause = cost.changes[changed]?.cause?.text;
  const ago = cost.changes.length - changed;
  return [
    h(
      'div',
      { class: 'winnow-chart', role: 'img', 'aria-label': bills.map(({ billed }) => figure(billed)).join('; ') },
      ...columns,
    ),
    hint(t`Each column is one request. The dearest was billed ${figure(highest)}.`),
    cause &&
      hint(
        ago === 1
          ? t`The cache broke in the last request: ${cause}`
          : t`The cache last broke ${ago} requests ago: ${cause}`,
      ),
  ];
}

/** What the recent requests cost by the connection's own rule, what broke the cache, and the cures. */
export function costView(app: Winnow, costs: Costs): HTMLElement {
  const view = h('div', { class: 'winnow-cost' });
  const cure = ({ id, text, code, action }: Cure): HTMLElement =>
    h(
      'div',
      { class: 'winnow-card winnow-cure', 'data-cure': id },
      h('p', {}, text),
      code && h('pre', {}, code),
      action && button(action.label, () => app.attempt(action.run).then(draw), { 'data-key': `cure:${id}` }),
    );
  const draw = (): void =>
    fill(
      view,
      h('p', {}, describeTotals(costs.ledger)),
      hint(describeRule(billingOf(app).rule), ' ', t`Prices are estimates from the provider's documented rules.`),
      ...chart(costs),
      h('div', { class: 'winnow-list' }, ...curesFor(costs).map(cure)),
    );
  draw();
  return view;
}
