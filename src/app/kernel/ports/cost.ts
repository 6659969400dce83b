import type { Connection } from '../../../core/cost/tariff';
import type { Unsteady } from '../../../core/cost/unsteady';

export interface CostHost {
  connection(): Connection;
  /** The texts that the host and other extensions inject at a depth in the chat, lore apart. */
  injectedInChat(): Unsteady[];
  /** How many of the newest messages World Info scans. */
  loreScanDepth(): number;
  setNoteDepth(depth: number): void;
  endPostProcessing(): void;
  /** A notice with a button. */
  offer(text: string, label: string, accept: () => void): void;
}
