import type { Part, Report } from '../../core/context/report';
import { t } from '../../core/i18n';
import { h, type Child } from '../dom';

const figure = (tokens: number): string => tokens.toLocaleString('en');

/** How the request fills the context, part by part, in the order in which the model reads them. */
export function tokenBar({ tokens }: Report): Child[] {
  const labels: Record<Part, string> = {
    other: t`Card and prompts`,
    memory: t`Memory`,
    facts: t`Facts`,
    pins: t`Pins`,
    chat: t`Chat`,
    tools: t`Tool calls`,
    recall: t`Recall`,
  };
  const parts = (Object.keys(labels) as Part[]).filter((part) => tokens[part] > 0);
  const summary = t`About ${figure(tokens.total)} of ${figure(tokens.context)} tokens`;
  const whole = Math.max(tokens.context, tokens.total);
  const swatch = (part: Part, style?: string): HTMLElement =>
    h('span', { class: 'winnow-swatch', 'data-kind': part, title: labels[part], style });
  return [
    h('p', {}, summary, tokens.saved > 0 && ` · ${t`Saved by Winnow: about ${figure(tokens.saved)}`}`),
    h(
      'div',
      { class: 'winnow-bar', role: 'img', 'aria-label': summary },
      ...parts.map((part) => swatch(part, `width: ${(100 * tokens[part]) / whole}%`)),
    ),
    h(
      'ul',
      { class: 'winnow-legend' },
      ...parts.map((part) => h('li', {}, swatch(part), `${labels[part]} ${figure(tokens[part])}`)),
    ),
  ];
}
