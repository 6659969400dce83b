import type { VNode } from 'preact';
import type { RequestPart, Report } from '../../core/context/report';
import { t } from '../../core/i18n';
import { figure } from '../kit/Text';

/** How the request fills the context, part by part, in the order in which the model reads them. */
export function TokenBar({ tokens }: Pick<Report, 'tokens'>): VNode {
  const labels: Record<RequestPart | 'lore', string> = {
    other: t`Card and prompts`,
    lore: t`Lore`,
    memory: t`Memory`,
    facts: t`Facts`,
    pins: t`Pins`,
    chat: t`Chat`,
    tools: t`Tool calls`,
    recall: t`Recall`,
  };
  const sizes = { ...tokens, other: tokens.other - tokens.lore };
  const parts = (Object.keys(labels) as (keyof typeof labels)[]).filter((part) => sizes[part] > 0);
  const summary = t`About ${figure(tokens.total)} of ${figure(tokens.context)} tokens`;
  const whole = Math.max(tokens.context, tokens.total);
  return (
    <>
      <p>
        {summary}
        {tokens.saved > 0 && ` · ${t`Saved by Winnow: about ${figure(tokens.saved)}`}`}
      </p>
      <div class="winnow-bar" role="img" aria-label={summary}>
        {parts.map((part) => (
          <span
            key={part}
            class="winnow-swatch"
            data-kind={part}
            title={labels[part]}
            style={{ width: `${(100 * sizes[part]) / whole}%` }}
          />
        ))}
      </div>
      <ul class="winnow-legend">
        {parts.map((part) => (
          <li key={part}>
            <span class="winnow-swatch" data-kind={part} />
            {`${labels[part]} ${figure(sizes[part])}`}
          </li>
        ))}
      </ul>
    </>
  );
}
