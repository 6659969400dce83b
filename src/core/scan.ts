import type { Span } from './spans';

/** Text that a rule removes. `rule` is its position in the list that was run. */
export interface Hit extends Span {
  rule: number;
  /** The same reply prints this block again, so this copy is never the current one. */
  replaced?: boolean;
}

/** What a list of rules finds in one text. */
export interface Scan {
  hits: readonly Hit[];
  /** The `message`-mode rules that matched. */
  drops: readonly number[];
  /** All that stripping removes: the hits and the white space that they leave behind. */
  spans: readonly Span[];
  /** Matches that turned out to be story, such as a stranger's sheet. They are not among the hits. */
  lookAlikes?: readonly Span[];
}
