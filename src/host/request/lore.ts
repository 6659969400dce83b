import * as worldInfo from '/scripts/world-info.js';
import { isInHistory, isQuotable, type Entry } from '../../core/context/entry';
import { isBesideNote, loreKey, type LoreEntry, type LoreScan } from '../../core/cost/steadyLore';
import { injectForLoreScan } from './injections';
import { sendsNote } from './restParts';

/** A message as World Info scans it. */
export const scannedText = (name: string, text: string): string =>
  worldInfo.world_info_include_names ? `${name}: ${text}` : text;

/**
 * A scan that is deeper than the `sent` messages finds only blanks beyond them. This hands it the newest messages that
 * were left out, so that a compaction switches no lore off.
 */
export function scanLeftOut(entries: readonly Entry[], sent: number): void {
  const beyond = worldInfo.world_info_depth - sent;
  const leftOut = beyond > 0 ? entries.filter((entry) => !isInHistory(entry) && isQuotable(entry)).slice(-beyond) : [];
  injectForLoreScan(leftOut.map(({ message, text }) => scannedText(message.name, text)).join('\n'));
}

/** The texts of the chosen entries that reach the request that is being built. */
export function loreTexts(chosen: readonly LoreEntry[]): string[] {
  const withNote = sendsNote(false);
  return chosen.filter((entry) => withNote || !isBesideNote(entry)).map(({ content }) => content);
}

/** What World Info tells its listeners after each round of a scan. It goes on with the map as they leave it. */
export interface LoreScanRound {
  state: { next: number; loopCount: number };
  activated: { entries: Map<string, LoreEntry> };
  sortedEntries: LoreEntry[];
  budget: { current: number };
}

const NO_FURTHER_ROUND = 0;

/** When "Max Recursion Steps" ends a scan, its last round still announces another. */
const isLastRound = ({ state }: LoreScanRound): boolean =>
  state.next === NO_FURTHER_ROUND || state.loopCount === worldInfo.world_info_max_recursion_steps;

/** After the last round, lets `revise` replace the entries that are sent. */
export async function reviseLoreScan(
  round: LoreScanRound,
  revise: (scan: LoreScan) => Promise<LoreEntry[] | undefined>,
): Promise<void> {
  if (!isLastRound(round)) return;
  const { entries } = round.activated;
  const revised = await revise({
    all: round.sortedEntries,
    active: [...entries.values()],
    budget: round.budget.current,
  });
  if (!revised) return;
  entries.clear();
  for (const entry of revised) entries.set(loreKey(entry), entry);
}
