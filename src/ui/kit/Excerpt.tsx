import { Fragment, type VNode } from 'preact';
import { t } from '../../core/i18n';
import type { Span } from '../../core/spans';
import { GrowingList } from './Lists';

/** The characters shown on each side of a span. */
const CONTEXT = 120;
const LONGEST_SPAN = 3000;
const MOST_SPANS = 50;

/** The first `head` and the last `tail` characters of a text, with "…" for the rest. */
function abridge(text: string, head: number, tail: number): string {
  if (text.length <= head + tail + 20) return text;
  // Cut at whole words, in the scripts that have spaces.
  const start = text.slice(0, head).replace(/ \S{0,20}$/, '');
  const end = text.slice(text.length - tail).replace(/^\S{0,20} /, '');
  return [start, '…', end].filter(Boolean).join(' ');
}

interface ExcerptProps {
  text: string;
  spans: readonly Span[];
}

/** The text around the spans, with the spans struck out. */
export function Excerpt({ text, spans }: ExcerptProps): VNode {
  const shown = spans.slice(0, MOST_SPANS);
  return (
    <div class="winnow-excerpt">
      {shown.map(({ from, to }, i) => (
        <Fragment key={from}>
          {abridge(text.slice(shown[i - 1]?.to ?? 0, from), i === 0 ? 0 : CONTEXT, CONTEXT)}
          <del>
            <mark>{abridge(text.slice(from, to), LONGEST_SPAN, CONTEXT)}</mark>
          </del>
        </Fragment>
      ))}
      {abridge(text.slice(shown.at(-1)?.to ?? 0), CONTEXT, 0)}
    </div>
  );
}

interface MessageExcerptsProps {
  messages: readonly (ExcerptProps & { index: number })[];
  /** How many are shown at first. */
  step: number;
}

export const MessageExcerpts = ({ messages, step }: MessageExcerptsProps): VNode => (
  <GrowingList items={messages} step={step}>
    {({ index, text, spans }) => (
      <div key={index}>
        <small>{t`Message ${index}`}</small>
        <Excerpt text={text} spans={spans} />
      </div>
    )}
  </GrowingList>
);
