import Handlebars from 'handlebars';
import { chatChanged } from '../../../src/app/lifecycle';
import { prepareSend } from '../../../src/app/send/send';
import { isHiddenPin } from '../../../src/app/request/planner';
import type { Host, Matcher, ModelRequest, OpenChat } from '../../../src/app/kernel/ports';
import { GuardedFile } from '../../../src/app/saving/guardedFile';
import { Winnow } from '../../../src/app/winnow';
import { isToolCall, textOf, type ChatMessage } from '../../../src/core/chat/message';
import { detectBlocks, patternFromExample } from '../../../src/core/contentStripping/detect';
import { scanTexts } from '../../../src/core/contentStripping/match';
import { isSent } from '../../../src/core/context/entry';
import type { Injected } from '../../../src/core/context/injections';
import type { Plan, RequestKind } from '../../../src/core/context/plan';
import type { LoreEntry } from '../../../src/core/cost/steadyLore';
import type { Cast } from '../../../src/core/memory/cast';
import type { OutgoingScript } from '../../../src/core/memory/outgoingText';
import type { ModelReply } from '../../../src/core/memory/replies';
import type { Company } from '../../../src/core/story/audience';
import { estimateTokens } from '../../../src/core/tokens';
import { hasStory, recapOf } from '../../support/recaps';
import { fakeArrivalHost } from './arrivalHost';
import { inProcessEngine } from './recallEngine';
import { FakeBrowser, FakeServer } from './fakeServer';

export interface ChatFile {
  messages: ChatMessage[];
  metadata: { auto_recap?: unknown; main_chat?: string; integrity?: unknown };
}

const copyText = ({ metadata, messages }: ChatFile): string =>
  JSON.stringify([{ chat_metadata: metadata, user_name: 'unused', character_name: 'unused' }, ...messages]);

export const BLOCK = /\[HP: \d+\]/g;
export const PATTERN = { id: 'hp', name: 'HP', pattern: BLOCK.source, flags: 'g', enabled: true };

export const user = (mes: string, fields: object = {}): ChatMessage => ({
  name: 'You',
  is_user: true,
  mes,
  extra: {},
  ...fields,
});
export const reply = (mes: string, fields: object = {}): ChatMessage => ({
  name: 'Mira',
  is_user: false,
  mes,
  extra: {},
  ...fields,
});

export const line = (n: number): string => `Line <${n}> of the story, in which a good deal happens at the mill.`;

/** A greeting, then user and reply in turn. Each reply ends with a block that holds its index. */
export const chatOf = (length: number): ChatMessage[] =>
  Array.from({ length }, (_, i) => (i % 2 === 1 ? user(line(i)) : reply(`${line(i)}\n\n[HP: ${i}]`)));

export const sentIndexes = (plan: Plan): number[] => plan.entries.filter(isSent).map(({ index }) => index);
export const blocksSent = (plan: Plan): string[] =>
  plan.entries.filter(isSent).flatMap(({ text }) => text.match(BLOCK) ?? []);

/** Winnow on a host made of plain objects: files are JSON strings, and the model is a function. */
export class FakeTavern {
  server = new FakeServer();
  browser = new FakeBrowser();
  /** Attached files, by address. */
  files = new Map<string, string>();
  private chatFiles = new Map<string, GuardedFile>();
  root: { auto_recap?: unknown };
  chat!: OpenChat;
  app!: Winnow;
  notices: string[] = [];
  questions: string[] = [];
  requests: ModelRequest[] = [];
  injections: readonly Injected[] = [];
  card = '';
  typed = '';
  connection = { source: 'custom', model: 'local', url: '', postProcessing: false };
  noteDepth?: number;
  lorebook: LoreEntry[] = [];
  offers: { text: string; accept: () => void }[] = [];
  context = 4000;
  agrees = true;
  cast: Cast = { user: 'You', persona: '', characters: [{ name: 'Mira', description: '' }] };
  company?: Company;
  muted: string[] = [];
  /** The avatar of the member who answers next. */
  speaker?: string;
  scripts: OutgoingScript[] = [];
  /** The story of `chatOf` has too few words to judge a recap by. Any other needs a recap in its own words. */
  model: (request: ModelRequest) => string | ModelReply | Promise<string | ModelReply> = ({ prompt }) => {
    const text = `Recap ${this.requests.length}.`;
    return hasStory(prompt) ? recapOf(prompt, text) : text;
  };

  matcher: Matcher = {
    match: async (texts, rules) => ({ scans: scanTexts(texts, rules), ms: 0 }),
    detect: async (replies, speakers) => detectBlocks(replies, speakers),
    learn: async (example, replies) => patternFromExample(example, replies),
  };

  host: Host = {
    settingsRoot: () => this.root,
    saveSettings: () => undefined,
    browser: this.browser.storageFor(this),
    countTokens: async (text) => estimateTokens(text),
    contextSize: () => this.context,
    tokenizer: () => 'estimate',
    mediaTokens: async () => 85,
    typedMessage: () => user(this.typed),
    offeredTexts: async (messages) => messages.map(textOf),
    restParts: () => ({ texts: [this.card], framing: 0, padding: 0, examples: [] }),
    likelyLore: async () => [],
    connection: () => this.connection,
    injectedInChat: () => (this.noteDepth === undefined ? [] : [{ depth: this.noteDepth, source: 'note' }]),
    loreScanDepth: () => 2,
    lorebookEntries: async () => this.lorebook,
    setNoteDepth: (depth) => void (this.noteDepth = depth),
    endPostProcessing: () => {
      this.connection.postProcessing = false;
      return 'Strict';
    },
    offer: (text, _, accept) => void this.offers.push({ text, accept }),
    sendsToolCalls: () => true,
    sentAt: (message) => Number(message.send_date),
    streamingMessage: () => undefined,
    inject: (injections) => void (this.injections = injections),
    summarizeInjects: () => false,
    redraw: async () => undefined,
    modelContext: () => this.context,
    complete: async (request) => {
      this.requests.push(request);
      const reply = await this.model(request);
      return typeof reply === 'string' ? { text: reply, finish: 'done' } : reply;
    },
    render: (template, data) => Handlebars.compile(template, { noEscape: true })(data),
    parseTemplate: (template) => Handlebars.parse(template),
    cast: () => this.cast,
    nextMember: () => this.speaker,
    company: () => this.company,
    mutedMembers: () => this.muted,
    outgoingScripts: () => this.scripts,
    readFile: async (url) => this.files.get(url),
    notify: (_, text) => void this.notices.push(text),
    confirm: async (text) => this.questions.push(text) > 0 && this.agrees,
    askCatchUp: async (text, connection) => ((await this.host.confirm(text)) ? { connection, keep: false } : undefined),
    waitOrSkip: async (_, work) => void (await work),
    now: () => 1e12,
    sleep: async () => undefined,
    changeLorebook: async (name) => name,
    startRecall: inProcessEngine,
    ...fakeArrivalHost(this),
    pacer: () => async () => undefined,
  };

  constructor(messages: ChatMessage[], options: object = {}, stripping: object = {}) {
    const content_stripping = { global_patterns: [{ ...PATTERN }], ...stripping };
    // With no percentage, a compaction leaves exactly `keep_recent_messages`.
    this.root = { auto_recap: { content_stripping, keep_recent_percent: 0, ...options } };
    this.write('main', { messages, metadata: {} });
    this.reload('main');
  }

  set savesFail(fails: boolean) {
    this.server.fails = fails;
  }

  get messages(): ChatMessage[] {
    return this.chat.messages;
  }

  /** The injected memory. */
  get injected(): string {
    return this.injections.find(({ key }) => key === 'memory')?.text ?? '';
  }

  write(id: string, file: ChatFile): void {
    this.server.copies.set(id, copyText(file));
  }

  read(id = this.chat.id): ChatFile {
    const [header, ...messages] = JSON.parse(this.server.copies.get(id)!) as [
      { chat_metadata: object },
      ...ChatMessage[],
    ];
    return { messages, metadata: header.chat_metadata };
  }

  open(id: string, owner = 'Mira.png'): void {
    const { messages, metadata } = this.read(id);
    const file = this.chatFiles.get(id) ?? new GuardedFile(this.server.file(id), this.host);
    this.chatFiles.set(id, file);
    file.loaded(Promise.resolve(this.server.copies.get(id)!));
    const chat: OpenChat = {
      id,
      owner,
      identity: id,
      lineage: JSON.stringify([metadata.integrity ?? id, metadata.main_chat]),
      parent: metadata.main_chat,
      messages,
      metadata: () => metadata,
      isOpen: () => this.chat === chat,
      save: (options) => file.save(chat, options),
      isStale: () => file.isNewerThan(chat),
    };
    this.chat = chat;
    chatChanged(this.app, chat);
  }

  /** SillyTavern's own save, which writes whatever the file holds. */
  async hostSave(): Promise<void> {
    const copy = copyText({ messages: this.messages, metadata: this.chat.metadata() });
    const landed = Promise.resolve(true);
    this.server.copies.set(this.chat.id, copy);
    this.chatFiles.get(this.chat.id)!.hostWrote(copy, landed);
    await landed;
  }

  reload(id = this.chat.id): void {
    this.root = JSON.parse(JSON.stringify(this.root)) as typeof this.root;
    this.chatFiles = new Map();
    this.app = new Winnow(this.host, this.matcher);
    this.open(id);
  }

  /** Opens this chat in a second tab, with the same settings. In another browser, that is another device. */
  secondTab(browser = new FakeBrowser()): FakeTavern {
    const tab = new FakeTavern([]);
    Object.assign(tab, { server: this.server, browser, root: this.root, context: this.context });
    tab.host.browser = browser.storageFor(tab);
    tab.reload(this.chat.id);
    return tab;
  }

  /** Plans a real request, leaving out what the host would. */
  async send(kind: RequestKind = 'reply', quiet = false): Promise<Plan> {
    const draft = () => {
      const texts = this.messages.map((message) =>
        !message.is_system || isToolCall(message) || isHiddenPin(message) ? message.mes : undefined,
      );
      if (kind === 'swipe') texts[texts.length - 1] = undefined;
      return { kind, messages: [...this.messages], texts, contextSize: this.context, speaker: this.speaker };
    };
    return prepareSend(this.app.sender, draft, quiet);
  }

  async settled(): Promise<void> {
    const scheduler = this.app.session && this.app.recapper.scheduler;
    await scheduler?.decided;
    await scheduler?.underWay?.catch(() => undefined);
    await this.app.queue.ending(() => true);
  }
}

export const range = (from: number, to: number): number[] => Array.from({ length: to - from + 1 }, (_, i) => from + i);

/** A promise to be settled by hand. */
export function deferred<T>(): { promise: Promise<T>; resolve: (value: T) => void } {
  let resolve!: (value: T) => void;
  return { promise: new Promise<T>((settle) => (resolve = settle)), resolve };
}
