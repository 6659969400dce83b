import type { VNode } from 'preact';
import { Icon } from '../kit/Text';

/** What a button has just changed, a card for each text. */
export const Changes = ({ texts }: { texts: readonly string[] }): VNode => (
  <div class="winnow-list" role="status">
    {texts.map((text) => (
      <div key={text} class="winnow-card winnow-change">
        <Icon name="circle-check" />
        <span>{text}</span>
      </div>
    ))}
  </div>
);
