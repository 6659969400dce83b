import type { Span } from './spans';

/** Text that a rule removes. `rule` is its position in the list that was run. */
export interface Hit extends Span {
  rule: number;
}

/** What a list of rules finds in one text. */
export interface Scan {
  hits: readonly Hit[];
  /** The `message`-mode rules that matched. */
  drops: readonly number[];
  /** All that stripping removes: the hits and the white space that they leave behind. */
  spans: readonly Span[];
}
