import type { ChatMessage } from '../core/chat/message';
import type { LoreTimers } from '../core/cost/timedLore';

export type Payload = Record<string, unknown>;
type Prompt = { role: 'user'; content: string }[];

export interface ConnectionProfile {
  id: string;
  name: string;
  api?: string;
  preset?: string;
  model?: string;
  instruct?: string;
  proxy?: string;
  'api-url'?: string;
  'secret-id'?: string;
  'prompt-post-processing'?: string;
  'reasoning-template'?: string;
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

export interface Card extends Partial<
  Record<'name' | 'avatar' | 'description' | 'personality' | 'scenario' | 'mes_example', string>
> {
  talkativeness?: number | string;
  data?: {
    creator_notes?: string;
    system_prompt?: string;
    post_history_instructions?: string;
    extensions?: { depth_prompt?: { prompt?: string }; world?: string };
  };
}

/** The part of `SillyTavern.getContext()` that Winnow uses. */
export interface Context {
  chat: ChatMessage[];
  chatId?: string;
  chatMetadata: {
    auto_recap?: unknown;
    integrity?: string;
    main_chat?: string;
    world_info?: string;
    scenario?: string;
    note_prompt?: string;
    note_interval?: number;
    note_depth?: number;
    timedWorldInfo?: LoreTimers;
    variables?: unknown;
  };
  characters: Card[];
  characterId?: string | number;
  groupId?: string | null;
  name1: string;
  name2: string;
  groups: {
    id: string;
    members: string[];
    chats: string[];
    disabled_members?: string[];
    generation_mode?: number;
    activation_strategy?: number;
  }[];
  extensionSettings: {
    auto_recap?: unknown;
    disabledExtensions?: string[];
    variables?: unknown;
    note?: { chara?: { name: string; prompt: string; useChara: boolean }[] };
    vectors?: { template?: string };
    connectionManager?: { profiles?: ConnectionProfile[] };
  };
  extensionPrompts: Record<string, { value?: string; position?: number; depth?: number } | undefined>;
  mainApi: string;
  onlineStatus: string;
  maxContext: number;
  streamingProcessor?: { isFinished: boolean; messageId: number } | null;
  chatCompletionSettings: {
    openai_max_context: number;
    names_behavior: number;
    inline_image_quality: string;
    continue_prefill: boolean;
  } & Record<
    | 'chat_completion_source'
    | 'custom_url'
    | 'custom_prompt_post_processing'
    | 'impersonation_prompt'
    | 'continue_nudge_prompt'
    | 'new_chat_prompt'
    | 'new_group_chat_prompt'
    | 'group_nudge_prompt',
    string
  >;
  textCompletionSettings: { type: string };
  powerUserSettings: {
    instruct: { enabled: boolean; preset: string };
    context: { story_string: string; chat_start: string };
    sysprompt: { enabled: boolean; content: string; post_history?: string };
    reasoning: { prefix: string; suffix: string; separator: string; add_to_prompts: boolean; max_additions: number };
    tokenizer: number;
    token_padding: number;
    pin_examples: boolean;
    strip_examples: boolean;
    prefer_character_prompt: boolean;
    prefer_character_jailbreak: boolean;
    persona_description?: string;
    experimental_macro_engine?: boolean;
  };
  CONNECT_API_MAP: Record<string, { selected: string; source?: string; type?: string } | undefined>;
  symbols: { ignore: symbol };
  eventTypes: Record<string, string | undefined>;
  eventSource: {
    on(event: string, listener: (...values: never[]) => unknown): void;
    emit(event: string, value: unknown): Promise<void>;
  };

  macros: { register(name: string, definition: { description: string; handler: () => string }): void };

  registerMacro(name: string, handler: () => string, description: string): void;
  loadWorldInfo(name: string): Promise<unknown>;
  openCharacterChat(name: string): Promise<void>;
  openGroupChat(groupId: string, name: string): Promise<void>;
  getRequestHeaders(): Record<string, string>;
  saveSettingsDebounced(): void;
  setExtensionPrompt(key: string, text: string, position: number, depth: number, scan: boolean, role: number): void;
  getTokenCountAsync(text: string): Promise<number>;
  isToolCallingSupported: () => boolean;
  ToolManager: { tools: { toFunctionOpenAI(): object }[] };
  substituteParams(text: string): string;
  getMediaDisplay(message: ChatMessage): string;
  getMediaIndex(message: ChatMessage): number;
  timestampToMoment(date: unknown): { valueOf(): number };
  updateMessageBlock(index: number, message: ChatMessage): void;
  messageFormatting(text: string, name: string, isSystem: boolean, isUser: boolean, index: number): string;
  extractMessageFromData(body: unknown, api: string): unknown;
  renderExtensionTemplateAsync(folder: string, name: string): Promise<string>;
  executeSlashCommandsWithOptions(text: string): Promise<unknown>;
  translate: (text: string) => string;
  getCurrentLocale(): string;
  getChatCompletionModel(): string;
  getPresetManager(api: string): { getCompletionPresetByName(name: string): Payload | undefined } | null;

  ChatCompletionService: {
    presetToGeneratePayload(preset: Payload, overrides: Payload, payload: Payload): Promise<Payload>;
  };
  TextCompletionService: {
    presetToGeneratePayload(preset: Payload, overrides: Payload, payload: Payload): Payload;
    constructPrompt(prompt: Prompt, instruct: Payload): string;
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
  parse(template: string): unknown;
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

/** Listeners by the name of the host's event. */
export type Listeners = Record<string, (...values: never[]) => unknown>;
