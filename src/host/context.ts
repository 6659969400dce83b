import type { ChatMessage } from '../core/chat/message';

type Payload = Record<string, unknown>;
type Prompt = { role: 'user'; content: string }[];

export interface Completion {
  content?: unknown;
  reasoning?: unknown;
}

export interface ConnectionProfile {
  id: string;
  name: string;
  api?: string;
  preset?: string;
}

export interface PopupOptions {
  okButton?: string | false;
  cancelButton?: string | false;
  wider?: boolean;
  leftAlign?: boolean;
  allowVerticalScrolling?: boolean;
}

export interface HostPopup {
  dlg: HTMLDialogElement;
  show(): Promise<unknown>;
  completeCancelled(): Promise<unknown>;
}

interface FromProps {
  fromProps(props: Payload): unknown;
}

type Card = Partial<Record<'avatar' | 'description' | 'personality' | 'scenario' | 'mes_example', string>>;

/** The part of `SillyTavern.getContext()` that Winnow uses. */
export interface Context {
  chat: ChatMessage[];
  chatId?: string;
  chatMetadata: { auto_recap?: unknown; integrity?: string; main_chat?: string };
  characters: Card[];
  characterId?: string | number;
  groupId?: string | null;
  groups: { id: string; members: string[] }[];
  extensionSettings: {
    auto_recap?: unknown;
    disabledExtensions?: string[];
    connectionManager?: { profiles?: ConnectionProfile[] };
  };
  extensionPrompts: Record<string, { value?: string; position?: number } | undefined>;
  mainApi: string;
  maxContext: number;
  streamingProcessor?: { isFinished: boolean; messageId: number } | null;
  chatCompletionSettings: { openai_max_context: number };
  textCompletionSettings: { type: string };
  powerUserSettings: { instruct: { enabled: boolean; preset: string } };
  CONNECT_API_MAP: Record<string, { selected: string } | undefined>;
  symbols: { ignore: symbol };
  eventTypes: Record<string, string | undefined>;
  eventSource: { on(event: string, listener: (...values: never[]) => unknown): void };

  getRequestHeaders(): Record<string, string>;
  saveSettingsDebounced(): void;
  setExtensionPrompt(key: string, text: string, position: number, depth: number, scan: boolean, role: number): void;
  getTokenCountAsync(text: string): Promise<number>;
  isToolCallingSupported(): boolean;
  timestampToMoment(date: unknown): { valueOf(): number };
  updateMessageBlock(index: number, message: ChatMessage): void;
  messageFormatting(text: string, name: string, isSystem: boolean, isUser: boolean, index: number): string;
  parseReasoningFromString(text: string): { reasoning: string; content: string } | null;
  renderExtensionTemplateAsync(folder: string, name: string): Promise<string>;
  executeSlashCommandsWithOptions(text: string): Promise<unknown>;
  translate: (text: string) => string;
  getCurrentLocale(): string;
  getChatCompletionModel(): string;
  getPresetManager(api: string): { getCompletionPresetByName(name: string): Payload | undefined } | null;

  ChatCompletionService: {
    presetToGeneratePayload(preset: Payload, overrides: Payload, payload: Payload): Promise<Payload>;
    sendRequest(payload: Payload, extract: true, signal: AbortSignal): Promise<Completion>;
  };
  TextCompletionService: {
    presetToGeneratePayload(preset: Payload, overrides: Payload, payload: Payload): Payload;
    processRequest(payload: Payload, options: Payload, extract: true, signal: AbortSignal): Promise<Completion>;
  };
  ConnectionManagerRequestService: {
    sendRequest(id: string, prompt: Prompt, maxTokens: number, options: Payload, payload: Payload): Promise<Completion>;
  };

  Popup: new (content: HTMLElement, type: number, input: string, options: PopupOptions) => HostPopup;
  POPUP_TYPE: Record<'TEXT' | 'CONFIRM' | 'INPUT', number>;
  SlashCommandParser: { addCommandObject(command: unknown): void };
  SlashCommand: FromProps;
  SlashCommandArgument: FromProps;
  SlashCommandNamedArgument: FromProps;
}

interface Handlebars {
  create(): Handlebars;
  compile(template: string, options: { noEscape: boolean }): (data: object) => string;
}

declare global {
  const SillyTavern: { getContext(): Context; libs: { Handlebars: Handlebars } };
}

/** Call it anew each time: the host replaces parts of it when the chat changes. */
export const context = (): Context => SillyTavern.getContext();

/** Listens to one of the host's events, if this version has it. */
export function onEvent(name: string, listener: (...values: never[]) => unknown): void {
  const { eventSource, eventTypes } = context();
  const event = eventTypes[name];
  if (event) eventSource.on(event, listener);
}

/** The bundle is in `dist/`, inside a folder that the user may have named anything. */
export const EXTENSION_URL = new URL('../', import.meta.url);
