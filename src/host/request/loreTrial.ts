// A lore trial asks World Info which entries the next send would bring in. Its dry scan ignores timers and still
// changes things, so the trial makes up for the first and takes back the second.
import * as script from '/script.js';
import * as worldInfo from '/scripts/world-info.js';
import type { ChatMessage } from '../../core/chat/message';
import { isInHistory, type Entry } from '../../core/context/entry';
import { timedChanges } from '../../core/context/timedLore';
import { loreKey, type LoreEntry } from '../../core/cost/steadyLore';
import { context } from '../context';
import { sleep } from '../timing';
import { scanLeftOut, scannedText } from './lore';
import { NOTE_KEY, sendsNote } from './restParts';
import { draftNextSpeaker, nextSpeaker } from './speaker';
import { rememberVariables } from './variables';

/** A trial waits for the tokenizer and for other extensions' listeners. A send waits this long for a trial. */
const LONGEST_WAIT_MS = 5000;

/** The fields of the cards that an entry may be set to scan, besides the messages. */
function scannedFields(): Record<string, string | undefined> {
  const { chatMetadata, powerUserSettings } = context();
  const card = nextSpeaker();
  return {
    trigger: 'normal',
    personaDescription: powerUserSettings.persona_description,
    characterDescription: card?.description,
    characterPersonality: card?.personality,
    characterDepthPrompt: card?.data?.extensions?.depth_prompt?.prompt,
    scenario: chatMetadata.scenario ? chatMetadata.scenario : card?.scenario,
    creatorNotes: card?.data?.creator_notes,
  };
}

class LoreTrial {
  private running: Promise<unknown> | undefined;
  /** What the running trial changes in the entries that World Info loads, by `loreKey`. */
  private changes = new Map<string, object>();
  /** The entries that other extensions have forced on for the next scan. World Info forgets them after any scan. */
  private readonly forced = new Map<string, LoreEntry>();

  entriesForced(entries: readonly LoreEntry[]): void {
    // A scan runs an entry's macros in place, so what is kept is a copy.
    for (const entry of entries) this.forced.set(loreKey(entry), { ...entry });
  }

  /** `books` holds World Info's lists for this one scan, whose entries may be replaced. */
  entriesLoaded(books: Record<string, LoreEntry[]>): void {
    if (this.changes.size === 0) return;
    for (const book of Object.values(books)) {
      for (const [i, entry] of book.entries()) book[i] = { ...entry, ...this.changes.get(loreKey(entry)) };
    }
  }

  scanDone(): void {
    if (!this.running) this.forced.clear();
  }

  /** A send waits for this, so that its own scan and macros do not run in the middle of a trial. */
  async ended(): Promise<void> {
    if (!this.running) return;
    const over = new AbortController();
    await Promise.race([this.running, sleep(LONGEST_WAIT_MS, over.signal)]);
    over.abort();
    this.changes = new Map();
  }

  async run(entries: readonly Entry[], offered: number, coming?: ChatMessage): Promise<string[] | undefined> {
    while (this.running) await this.running;
    if (script.isGenerating()) return undefined;
    const sent = entries.filter(isInHistory).map(({ message, text }) => scannedText(message.name, text));
    const blanks = new Array<string>(Math.max(0, offered - sent.length)).fill('');
    const newestFirst = blanks.concat(sent, coming ? scannedText(coming.name, coming.mes) : []).reverse();
    scanLeftOut(entries, newestFirst.length - blanks.length);
    const scanning = this.scanAndUndo(newestFirst, coming !== undefined);
    this.running = Promise.allSettled([scanning]).then(() => (this.running = undefined));
    return scanning;
  }

  private async scanAndUndo(newestFirst: string[], coming: boolean): Promise<string[]> {
    const { chatMetadata, eventSource, extensionPrompts } = context();
    const restoreSpeaker = draftNextSpeaker();
    const restoreVariables = rememberVariables();
    // The scan writes entries into the author's note.
    const note = extensionPrompts[NOTE_KEY];
    try {
      const timers = chatMetadata.timedWorldInfo ?? {};
      this.changes = timedChanges(await worldInfo.getSortedEntries(), timers, newestFirst.length);
      const found = await worldInfo.getWorldInfoPrompt(newestFirst, script.getMaxContextSize(), true, scannedFields());
      return [
        found.worldInfoBefore,
        found.worldInfoAfter,
        ...(sendsNote(coming) ? [...found.anBefore, ...found.anAfter] : []),
        ...found.worldInfoDepth.flatMap(({ entries }) => entries),
        ...found.worldInfoExamples.map(({ content }) => content),
        ...Object.values(found.outletEntries).flat(),
      ].filter(Boolean);
    } finally {
      this.changes = new Map();
      restoreSpeaker();
      // A send that has begun meanwhile has made changes of its own, which must stay.
      if (!script.isGenerating()) {
        restoreVariables();
        if (note) extensionPrompts[NOTE_KEY] = note;
      }
      if (this.forced.size > 0) await eventSource.emit('worldinfo_force_activate', [...this.forced.values()]);
    }
  }
}

/** There is one, as there is one World Info. */
export const loreTrial = new LoreTrial();
