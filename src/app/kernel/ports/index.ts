import type { ChatMessage } from '../../../core/chat/message';
import type { Proposal } from '../../../core/contentStripping/detect';
import type { Scan } from '../../../core/contentStripping/match';
import type { Rule } from '../../../core/contentStripping/pattern';
import type { Place } from '../../../core/contentStripping/scopes';
import type { Cast } from '../../../core/memory/cast';
import type { Names, OutgoingScript } from '../../../core/memory/outgoingText';
import type { ModelReply } from '../../../core/memory/replies';
import type { Company } from '../../../core/story/audience';
import type { ArrivalHost } from './arrival';
import type { LorebookHost } from './lorebooks';
import type { RecallHost } from './recall';
import type { CostHost } from './cost';
import type { RequestHost } from './request';
import type { BrowserStorage, SaveOptions } from './saving';
import type { Pace } from '../../../core/pace';

/** One opening of one chat. It is of no further use once another chat starts to load. */
export interface OpenChat extends Place {
  /** The chat that this one branched from. */
  parent: string | undefined;
  /** The same at each opening of this file. A branch, a renamed chat and a later chat of this name have another. */
  identity: string;
  /** The same after a rename. A copy of the chat, and before SillyTavern 1.19 a sibling branch, has it too. */
  lineage: string;
  /** The host's own array, which it refills when another chat opens. */
  messages: ChatMessage[];
  metadata(): { auto_recap?: unknown; integrity?: unknown };
  isOpen(): boolean;
  /** Rejects when the file was not written. It never writes over a newer file, nor once the chat has closed. */
  save(options?: SaveOptions): Promise<void>;
  /** Whether another tab or device has changed the file since this one last saw it. */
  isStale(): Promise<boolean>;
}

export type NoticeLevel = 'success' | 'info' | 'warning' | 'error';

export interface ModelRequest {
  prompt: string;
  maxTokens: number;
  /** A connection profile's id or name; empty for the current connection. */
  profile: string;
  signal: AbortSignal;
}

/** The Connection Profile that is to write a catch-up's recaps, and whether it is to write all later ones too. */
export interface CatchUpChoice {
  connection: string;
  keep: boolean;
}

export interface Host extends RequestHost, CostHost, RecallHost, ArrivalHost, LorebookHost {
  /** The object that holds the extension's settings under `auto_recap`. */
  settingsRoot(): { auto_recap?: unknown };
  saveSettings(): void;
  browser: BrowserStorage;

  /** The message that a reply is being streamed into. */
  streamingMessage(): ChatMessage | undefined;
  redraw(messages: ReadonlySet<ChatMessage>): Promise<void>;

  /** The whole context of the model that writes recaps. Throws when that connection cannot be used. */
  modelContext(profile: string): number;
  complete(request: ModelRequest): Promise<ModelReply>;
  render(template: string, data: object): string;
  /** A template's Handlebars syntax tree. Throws when it is not valid. */
  parseTemplate(template: string): unknown;
  cast(): Cast;
  /** Undefined in a solo chat. */
  company(): Company | undefined;
  /** The avatars of the open group's muted members. */
  mutedMembers(): string[];
  outgoingScripts(names: Names): OutgoingScript[];
  /** An attached file's text; undefined when it is gone. */
  readFile(url: string): Promise<string | undefined>;

  notify(level: NoticeLevel, text: string): void;
  confirm(text: string): Promise<boolean>;
  /** Asks before a long catch-up, and offers other connections than the `usual` one. Resolves to undefined for no. */
  askCatchUp(question: string, usual: string): Promise<CatchUpChoice | undefined>;
  /** Shows why a send is held, until `work` ends or the user skips the wait. */
  waitOrSkip(text: string, work: Promise<unknown>): Promise<void>;

  now(): number;
  sleep(ms: number, signal: AbortSignal): Promise<void>;
  /** Returns a function to await inside long loops; it lets the page breathe whenever a time slice is used up. */
  pacer(sliceMs?: number): Pace;
}

/** A rule ran past the time limit. */
export class SlowRule extends Error {
  constructor(readonly index: number) {
    super('A pattern took too long.');
  }
}

export class WorkerUnavailable extends Error {}

/** Runs regexes off the main thread. Any call may reject with `WorkerUnavailable`. */
export interface Matcher {
  /** Rejects with `SlowRule`. `ms` is the time spent matching. */
  match(texts: string[], rules: Rule[]): Promise<{ scans: Scan[]; ms: number }>;
  detect(replies: string[], speakers: string[]): Promise<Proposal[]>;
  learn(example: string, replies: string[]): Promise<Proposal>;
}

/** The user cancelled, or the chat closed. It is not a failure. */
export class Cancelled extends Error {}
