// Keyword lore comes and goes at the top of the prompt, and each change there forfeits the whole cache. Steady lore
// leaves an entry where it first appeared until the request's head changes anyway.
import { isInHistory } from '../context/entry';
import type { Plan } from '../context/plan';

/** The fields of a World Info entry that decide its place. */
export interface LoreEntry {
  world: string;
  uid: number;
  /** World Info runs its macros in place when it switches the entry on. */
  content: string;
  /** Of the entry as its author saved it. */
  hash?: number;
  key?: string[];
  position: number;
  depth?: number;
  role?: number | null;
  constant?: boolean;
  disable?: boolean;
  sticky?: number | null;
  cooldown?: number | null;
  delay?: number | null;
  probability?: number;
  useProbability?: boolean;
  group?: string;
  triggers?: string[];
  characterFilter?: { names?: string[]; tags?: string[] };
  automationId?: string;
}

/** World Info's numbers for where an entry goes. */
export const LORE_PLACE = { beforeCard: 0, afterCard: 1, aboveNote: 2, belowNote: 3, atDepth: 4 };
const LORE_ROLES = { system: 0, user: 1, assistant: 2 };

/** An entry that stays on, above the message at `index`, or where its author put it if that is -1. */
export interface HeldLore {
  key: string;
  index: number;
}

export const loreKey = ({ world, uid }: LoreEntry): string => `${world}.${uid}`;

export const isOnTop = ({ position }: LoreEntry): boolean =>
  position === LORE_PLACE.beforeCard || position === LORE_PLACE.afterCard;

export const isBesideNote = ({ position }: LoreEntry): boolean =>
  position === LORE_PLACE.aboveNote || position === LORE_PLACE.belowNote;

/** False where the author chose when the entry appears, or for whom, or at what depth. */
export function canHold(entry: LoreEntry): boolean {
  const timed = [entry.sticky, entry.cooldown, entry.delay].some(Boolean);
  const byChance = (entry.useProbability === true && (entry.probability ?? 100) < 100) || Boolean(entry.group);
  const { triggers, characterFilter } = entry;
  const limited = [triggers, characterFilter?.names, characterFilter?.tags].some((list) => list?.length);
  return isOnTop(entry) && !entry.constant && !entry.disable && !timed && !byChance && !limited;
}

export interface LoreScan {
  /** Every entry of the books in use, in World Info's order. */
  all: readonly LoreEntry[];
  /** Those that this request calls for. */
  active: readonly LoreEntry[];
  /** World Info's budget, in tokens. */
  budget: number;
}

/** Any macro but the two names may set a variable, or give another text each time. */
const ACTIVE_MACRO = /\{\{(?!(?:user|char)\}\})/i;

/**
 * The scan, with each entry that is not called for ready to be sent without running its macros: it has the text that
 * it was last sent with, from `texts`. If that is not known, as after a reload, one with macros counts as switched off.
 */
export function withSettledTexts(scan: LoreScan, texts: ReadonlyMap<number | undefined, string>): LoreScan {
  const called = new Set(scan.active.map(loreKey));
  const all = scan.all.map((entry) => {
    if (called.has(loreKey(entry)) || !entry.content.includes('{{')) return entry;
    const content = texts.get(entry.hash);
    if (content !== undefined) return { ...entry, content };
    return ACTIVE_MACRO.test(entry.content) ? { ...entry, disable: true } : entry;
  });
  return { ...scan, all };
}

/** Among the messages, an entry that is written as dialogue would otherwise read as part of the conversation. */
const framed = (content: string): string =>
  /\S/.test(content) ? `[Background lore, not part of the conversation]\n${content}\n[End of lore]` : content;

/** With no earlier holds the top is new anyway, so the entries that are on now stay there. */
const holdAfresh = ({ active }: LoreScan): HeldLore[] =>
  active.filter(canHold).map((entry) => ({ key: loreKey(entry), index: -1 }));

/** The entries to hold for this request. `earlier` is undefined when the head has changed since the last. */
export async function holdLore(
  scan: LoreScan,
  earlier: readonly HeldLore[] | undefined,
  plan: Plan,
  count: (text: string) => Promise<number>,
): Promise<HeldLore[]> {
  if (!earlier) return holdAfresh(scan);
  const newest = plan.entries.findLast(isInHistory)?.index ?? 0;
  const holdable = new Map(scan.all.filter(canHold).map((entry) => [loreKey(entry), entry]));
  // In a group, the book of a member who is not speaking is missing from the scan, and is back with their turn.
  const inUse = new Set(scan.all.map(loreKey));
  const kept = earlier.filter(({ key, index }) => (holdable.has(key) || !inUse.has(key)) && index <= newest);
  const isHeld = new Set(kept.map(({ key }) => key));
  const added = scan.active.map(loreKey).filter((key) => holdable.has(key) && !isHeld.has(key));
  const called = new Set(scan.active.map(loreKey));
  const idle = kept.flatMap(({ key }) => (called.has(key) ? [] : (holdable.get(key) ?? [])));
  let tokens = 0;
  if (idle.length > 0) for (const { content } of [...scan.active, ...idle]) tokens += await count(content);
  return tokens > scan.budget ? holdAfresh(scan) : [...kept, ...added.map((key) => ({ key, index: newest }))];
}

/** The entries to send, in World Info's order. A held one is a copy, so that no lorebook changes. */
export function placeLore({ all, active }: LoreScan, held: readonly HeldLore[], plan: Plan): LoreEntry[] {
  const history = plan.entries.filter(isInHistory);
  const anchors = new Map(held.map(({ key, index }) => [key, index]));
  const called = new Map(active.map((entry) => [loreKey(entry), entry]));
  const known = new Set(all.map(loreKey));
  return [...all, ...active.filter((entry) => !known.has(loreKey(entry)))].flatMap((listed) => {
    const anchor = anchors.get(loreKey(listed));
    const on = called.get(loreKey(listed));
    if (anchor === undefined) return on ?? [];
    // Quick Reply runs an entry's automation whenever the entry is sent.
    const entry = on ?? { ...listed, automationId: '' };
    const depth = history.filter(({ index }) => index >= anchor).length;
    if (anchor < 0) return entry;
    const role = LORE_ROLES[plan.tail.role];
    return { ...entry, content: framed(entry.content), position: LORE_PLACE.atDepth, depth, role };
  });
}

/** The keyword entries that the memory names and the scanned messages do not. */
export function keptOnByMemory(active: readonly LoreEntry[], memoryText: string, scanned: string): LoreEntry[] {
  const names = (text: string, { key = [] }: LoreEntry): boolean =>
    key.some((word) => word !== '' && text.includes(word.toLowerCase()));
  const [inMemory, inChat] = [memoryText.toLowerCase(), scanned.toLowerCase()];
  return active.filter((entry) => !entry.constant && names(inMemory, entry) && !names(inChat, entry));
}
