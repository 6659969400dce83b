import type { BlockShape } from '../shape/shape';
import type { BlockVerdict } from './judge';
import type { Piece } from './labels';

/** A block that a finder has found and judged, with the copies that it was learned from. */
export interface Candidate {
  /** The ways to describe it, best first. The first whose regex takes the copies is used. */
  shapes: BlockShape[];
  pieces: readonly Piece[];
  verdict: BlockVerdict;
}

/** A shape's frame before one has been looked for. */
export const NO_FRAME = { titles: [], ruleAbove: '', ruleBelow: '' };
