// A lore trial asks World Info which entries the next send would bring in. Its dry scan ignores timers, runs macros
// that set variables, and uses up forced entries. The trial makes up for each. Other scripts run while it waits for the
// tokenizer, so it cannot simply put all variables back at its end.
import * as script from '/script.js';
import * as worldInfo from '/scripts/world-info.js';
import { isOffered, type ChatMessage } from '../../core/chat/message';
import { isInHistory, type Entry } from '../../core/context/entry';
import { timedChanges } from '../../core/cost/timedLore';
import { loreKey, type LoreEntry } from '../../core/cost/steadyLore';
import { defuseMacros } from '../../core/macros';
import { context } from '../context';
import { sleep } from '../timing';
import { scanLeftOut, scannedText } from './lore';
import { NOTE_KEY, sendsNote } from './restParts';
import { draftNextSpeaker, nextSpeaker } from './speaker';
import { rememberVariables } from './variables';

/** A trial waits for the tokenizer and for other extensions' listeners. A send waits this long for a trial. */
const LONGEST_WAIT_MS = 5000;

/** A macro such as `{{incvar::turns}}`, or its short form `{{.turns++}}`. */
const USES_VARIABLES = /\{\{[^{}]*(?:var|[.$])/i;

function rememberVariablesAndNote(): () => void {
  const { extensionPrompts } = context();
  const note = extensionPrompts[NOTE_KEY];
  const restoreVariables = rememberVariables();
  return () => {
    restoreVariables();
    if (note) extensionPrompts[NOTE_KEY] = note;
  };
}

/** The fields of the cards that an entry may be set to scan, besides the messages. */
function scannedFields(member: string | undefined): Record<string, string | undefined> {
  const { chatMetadata, powerUserSettings } = context();
  const card = nextSpeaker(member);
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
  /** While a trial scans: the fields that timers change in the entries, by `loreKey`. */
  private timed: Map<string, object> | undefined;
  /** Takes back what the scan's present step changes. It is set only across steps in which nothing else can run. */
  private undo: (() => void) | undefined;
  /** The entries that other extensions have forced on for the next scan. World Info forgets them after any scan. */
  private readonly forced = new Map<string, LoreEntry>();

  entriesForced(entries: readonly LoreEntry[]): void {
    for (const entry of entries) this.forced.set(loreKey(entry), entry);
  }

  /** `books` holds World Info's lists for this one scan, whose entries may be replaced. */
  entriesLoaded(books: Record<string, LoreEntry[]>): void {
    if (!this.timed) return;
    this.takeBack();
    for (const book of Object.values(books)) for (const [i, entry] of book.entries()) book[i] = this.standIn(entry);
  }

  roundDone(): void {
    // After its last round the scan runs Regex scripts, and writes entries into the author's note.
    if (this.timed) this.undo = rememberVariablesAndNote();
    else this.forced.clear();
  }

  /** A send waits for this, so that its own scan does not run in the middle of a trial. */
  async ended(): Promise<void> {
    if (!this.running) return;
    const over = new AbortController();
    await Promise.race([this.running, sleep(LONGEST_WAIT_MS, over.signal)]);
    over.abort();
    this.timed = this.undo = undefined;
  }

  async run(
    entries: readonly Entry[],
    coming: ChatMessage | undefined,
    member?: string,
  ): Promise<string[] | undefined> {
    while (this.running) await this.running;
    if (script.isGenerating()) return undefined;
    const tools = context().isToolCallingSupported();
    const blanks = entries.filter((entry) => !isInHistory(entry) && isOffered(entry.message, tools)).map(() => '');
    const sent = entries.filter(isInHistory).map(({ message, text }) => scannedText(message.name, text));
    if (coming) sent.push(scannedText(coming.name, coming.mes));
    scanLeftOut(entries, sent.length);
    const scanning = this.scan(blanks.concat(sent).reverse(), coming !== undefined, member);
    this.running = Promise.allSettled([scanning]).then(() => (this.running = undefined));
    return scanning;
  }

  /** An entry that the dry scan treats as a real scan would treat this one, and that changes no variable. */
  private standIn(entry: LoreEntry): LoreEntry {
    const forced = this.forced.get(loreKey(entry));
    let { content } = forced ?? entry;
    if (!entry.disable && USES_VARIABLES.test(content)) {
      const restoreVariables = rememberVariables();
      content = defuseMacros(context().substituteParams(content));
      restoreVariables();
    }
    // With this decorator the scan does not touch the forced entry itself, whose macros it would run in place.
    return { ...entry, ...this.timed?.get(loreKey(entry)), content: forced ? `@@activate\n${content}` : content };
  }

  private takeBack(): void {
    this.undo?.();
    this.undo = undefined;
  }

  private async scan(newestFirst: string[], coming: boolean, member: string | undefined): Promise<string[]> {
    const { chatMetadata, eventSource } = context();
    const restoreSpeaker = draftNextSpeaker(member);
    try {
      const entries = await worldInfo.getSortedEntries();
      if (entries.length === 0) return [];
      this.timed = timedChanges(entries, chatMetadata.timedWorldInfo ?? {}, newestFirst.length);
      // Before it loads the entries, the scan runs the macros of the injected texts that it reads.
      this.undo = rememberVariablesAndNote();
      const found = await worldInfo.getWorldInfoPrompt(
        newestFirst,
        script.getMaxContextSize(),
        true,
        scannedFields(member),
      );
      return [
        found.worldInfoBefore,
        found.worldInfoAfter,
        ...(sendsNote(coming) ? [...found.anBefore, ...found.anAfter] : []),
        ...found.worldInfoDepth.flatMap(({ entries }) => entries),
        ...found.worldInfoExamples.map(({ content }) => content),
        ...Object.values(found.outletEntries).flat(),
      ].filter(Boolean);
    } finally {
      this.takeBack();
      this.timed = undefined;
      restoreSpeaker();
      if (this.forced.size > 0) await eventSource.emit('worldinfo_force_activate', [...this.forced.values()]);
    }
  }
}

/** There is one, as there is one World Info. */
export const loreTrial = new LoreTrial();
