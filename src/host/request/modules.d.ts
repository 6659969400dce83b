// The parts of SillyTavern's own modules that planning a request uses, and its context does not offer.

declare module '*/script.js' {
  export const menu_type: string;
  export function isGenerating(): boolean;
  export function setCharacterId(id: string | number | undefined): void;
  export function setCharacterName(name: string): void;
  export function parseMesExamples(examples: string, isInstruct: boolean): string[];
}

declare module '*/scripts/openai.js' {
  export function isImageInliningSupported(): boolean;
}

declare module '*/scripts/tokenizers.js' {
  export function countTokensOpenAIAsync(message: Record<string, string>): Promise<number>;
  export function getTokenizerModel(): string;
}

declare module '*/scripts/instruct-mode.js' {
  export function formatInstructModeChat(
    name: string,
    text: string,
    isUser: boolean,
    isNarrator: boolean,
    avatar: string | undefined,
    userName: string,
    characterName: string,
    outputSequence: false,
  ): string;
}

declare module '*/scripts/utils.js' {
  export function getImageSizeFromDataURL(url: string): Promise<{ width: number; height: number }>;
}

declare module '*/scripts/world-info.js' {
  export const world_info_depth: number;
  export const world_info_max_recursion_steps: number;
  export const world_info_include_names: boolean;
  export function getSortedEntries(): Promise<import('../../core/cost/timedLore').HashedLore[]>;
  export function getWorldInfoPrompt(
    newestFirst: string[],
    contextSize: number,
    dryRun: true,
    alsoScanned: Record<string, string | undefined>,
  ): Promise<{
    worldInfoBefore: string;
    worldInfoAfter: string;
    anBefore: string[];
    anAfter: string[];
    worldInfoDepth: { entries: string[] }[];
    worldInfoExamples: { content: string }[];
    outletEntries: Record<string, string[]>;
  }>;
}

declare module '*/scripts/chats.js' {
  export function appendFileContent(message: object, text: string): Promise<string>;
}

declare module '*/scripts/extensions/regex/engine.js' {
  export const regex_placement: Record<'USER_INPUT' | 'AI_OUTPUT' | 'REASONING', number>;
  export function getRegexedString(text: string, placement: number, options: { isPrompt: true; depth: number }): string;
}
