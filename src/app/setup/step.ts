import type { Finding } from '../blocks/finding';
import type { Cure } from '../cost/cures';

/** As `/winnow-setup` returns it. */
export type StepId = 'adopt' | 'hidden' | 'blocks' | 'auto_compact' | Cure['id'];

/** One thing that the set-up can do for the open chat, such as switching automatic compaction on. */
export interface SetupStep {
  id: StepId;
  title: string;
  /** What it does and costs, a paragraph each. */
  details: string[];
  /** Whether its box is ticked at first. */
  ticked: boolean;
  /** The block that a `blocks` step would strip. There is one such step for each block. */
  finding?: Finding;
  /** Does the step. Resolves to what has changed, and where the user can undo that. */
  run(): Promise<string> | string;
}
