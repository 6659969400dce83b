import * as script from '/script.js';
import * as worldInfo from '/scripts/world-info.js';
import type { ChatMessage } from '../../core/chat/message';
import { isBesideNote, loreKey, type LoreEntry, type LoreScan } from '../../core/cost/steadyLore';
import { context } from '../context';
import { NOTE_KEY, sendsNote } from './restParts';
import { rememberVariables } from './variables';

/** Asks World Info itself, in a dry run, and takes back what such a run still changes. */
export async function likelyLore(
  messages: readonly Pick<ChatMessage, 'name' | 'mes'>[],
  coming: boolean,
): Promise<string[] | undefined> {
  if (script.isGenerating()) return undefined;
  const { extensionPrompts } = context();
  // It runs the entries' macros, and writes entries into the author's note.
  const restoreVariables = rememberVariables();
  const note = extensionPrompts[NOTE_KEY];
  const scanned = messages.map(({ name, mes }) => (worldInfo.world_info_include_names ? `${name}: ${mes}` : mes));
  const found = await worldInfo.getWorldInfoPrompt(scanned.reverse(), script.getMaxContextSize(), true);
  if (script.isGenerating()) return undefined;
  restoreVariables();
  if (note) extensionPrompts[NOTE_KEY] = note;
  return [
    found.worldInfoBefore,
    found.worldInfoAfter,
    ...(sendsNote(coming) ? [...found.anBefore, ...found.anAfter] : []),
    ...found.worldInfoDepth.flatMap(({ entries }) => entries),
    ...found.worldInfoExamples.map(({ content }) => content),
    ...Object.values(found.outletEntries).flat(),
  ].filter(Boolean);
}

/** The texts of the chosen entries that reach the request that is being built. */
export function loreTexts(chosen: readonly LoreEntry[]): string[] {
  const withNote = sendsNote(false);
  return chosen.filter((entry) => withNote || !isBesideNote(entry)).map(({ content }) => content);
}

/** What World Info tells its listeners after each round of a scan. It goes on with the map as they leave it. */
export interface LoreScanRound {
  state: { next: number };
  activated: { entries: Map<string, LoreEntry> };
  sortedEntries: LoreEntry[];
  budget: { current: number };
}

const NO_FURTHER_ROUND = 0;

/** After the last round, lets `revise` replace the entries that are sent. */
export async function reviseLoreScan(
  round: LoreScanRound,
  revise: (scan: LoreScan) => Promise<LoreEntry[] | undefined>,
): Promise<void> {
  if (round.state.next !== NO_FURTHER_ROUND) return;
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
