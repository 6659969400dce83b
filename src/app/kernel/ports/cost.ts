import type { LoreEntry } from '../../../core/cost/steadyLore';
import type { Connection } from '../../../core/cost/tariff';
import type { Unsteady } from '../../../core/cost/unsteady';

export interface CostHost {
  connection(): Connection;
  /** The texts that the host and other extensions inject at a depth in the chat, lore apart. */
  injectedInChat(): Unsteady[];
  /** How many of the newest messages World Info scans. */
  loreScanDepth(): number;
  /** Every entry of the lorebooks that the open chat uses. */
  lorebookEntries(): Promise<LoreEntry[]>;
  setNoteDepth(depth: number): void;
  /** Returns the name that the setting's menu gave the old choice. */
  endPostProcessing(): string;
  /** A notice with a button. */
  offer(text: string, label: string, accept: () => void): void;
}
