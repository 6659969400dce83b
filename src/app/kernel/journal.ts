import { v4 as uuid } from 'uuid';
import type { Mark } from '../../core/chat/notes';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import type { StateChange } from '../../core/saving/stateChanges';
import type { Host, OpenChat } from './ports';

/** What is kept of one step: a change to the chat's state, or a mark on the message with this fingerprint. */
export type Step = { change: StateChange } | { mark: Mark; index: number; fingerprint: string };

/**
 * By writer, which is one load of one tab, the time of its last step that a state contains. It travels in the state,
 * so a step that once reached the file is never repeated, even if another device has since undone it.
 */
export type Progress = Record<string, number>;

export interface Entry {
  key: string;
  writer: string;
  time: number;
}

const PREFIX = 'step';
/** A journal is normally dropped at the next save, so only the last few writers can still have one. */
const WRITERS_REMEMBERED = 10;
/** The journal of a chat that was deleted, renamed or never opened again goes after this long. */
const KEPT_FOR_MS = 90 * 24 * 60 * 60 * 1000;

export function withProgress(progress: Progress, { writer, time }: Entry): Progress {
  const newestFirst = Object.entries({ ...progress, [writer]: time }).sort(([, a], [, b]) => b - a);
  return Object.fromEntries(newestFirst.slice(0, WRITERS_REMEMBERED));
}

const isIn = (progress: Progress, { writer, time }: Entry): boolean => time <= (progress[writer] ?? 0);

function parseKey(key: string): (Entry & { chat: string })[] {
  const [prefix, time, writer = '', ...chat] = key.split('/');
  return prefix === PREFIX ? [{ key, time: Number(time), writer, chat: chat.join('/') }] : [];
}

/** The steps that a chat's file does not hold yet, kept in the browser, each under a key of its own. */
export class Journal {
  private readonly writer = uuid().slice(0, 8);
  private lastTime = 0;
  private warned = false;
  /** By opening of a chat, the entries that this tab wrote or repeated, and has not seen saved. */
  private readonly unsaved = new WeakMap<OpenChat, Entry[]>();

  constructor(private readonly host: Pick<Host, 'browser' | 'now' | 'notify'>) {}

  /** A browser without storage loses unsaved results at a reload, and nothing else. So this warns, and goes on. */
  async attempt<T>(work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      const text = t`This browser cannot keep Winnow's results (${describeError(error)}). Send a message before you reload, and they are saved with it.`;
      if (!this.warned) this.host.notify('warning', text);
      this.warned = true;
      return undefined;
    }
  }

  /** `kept` resolves when the step would survive a reload. */
  add(chat: OpenChat, step: Step, progress: Progress): { entry: Entry; kept: Promise<void> } {
    const time = Math.max(this.host.now(), this.lastTime + 1, ...Object.values(progress).map((last) => last + 1));
    const entry = { key: [PREFIX, time, this.writer, chat.identity].join('/'), writer: this.writer, time };
    this.lastTime = time;
    this.expectSaved(chat, entry);
    return { entry, kept: this.attempt(() => this.host.browser.set(entry.key, JSON.stringify(step))) };
  }

  expectSaved(chat: OpenChat, entry: Entry): void {
    const entries = this.unsaved.get(chat) ?? [];
    entries.push(entry);
    this.unsaved.set(chat, entries);
  }

  /** Drops the entries that the file now holds. */
  saved(chat: OpenChat, inFile: () => Progress): void {
    const entries = this.unsaved.get(chat) ?? [];
    if (entries.length === 0) return;
    const progress = inFile();
    for (const entry of entries) if (isIn(progress, entry)) this.drop(entry);
    this.unsaved.set(
      chat,
      entries.filter((entry) => !isIn(progress, entry)),
    );
  }

  /** The chat's steps that a state lacks, oldest first. With `isFile` that state is the file's, and the rest can go. */
  async missingFrom(chat: OpenChat, progress: Progress, isFile: boolean): Promise<(Entry & { step: Step })[]> {
    const { browser } = this.host;
    const missing: Entry[] = [];
    for (const entry of ((await this.attempt(() => browser.keys())) ?? []).flatMap(parseKey)) {
      if (entry.chat !== chat.identity) {
        if (entry.time < this.host.now() - KEPT_FOR_MS) this.drop(entry);
      } else if (!isIn(progress, entry)) missing.push(entry);
      else if (isFile) this.drop(entry);
    }
    const read = async (entry: Entry): Promise<(Entry & { step: Step })[]> => {
      const text = await browser.get(entry.key);
      return text === undefined ? [] : [{ ...entry, step: JSON.parse(text) as Step }];
    };
    const steps = await this.attempt(() => Promise.all(missing.sort((a, b) => a.time - b.time).map(read)));
    return steps?.flat() ?? [];
  }

  drop({ key }: Entry): void {
    void this.attempt(() => this.host.browser.remove(key));
  }
}
