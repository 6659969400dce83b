// The parts of SillyTavern's own modules that its context does not offer.

declare module '*/script.js' {
  export const isChatSaving: boolean;
  export function getRequestHeaders(): Record<string, string>;
  /** The context, less the reply length. */
  export function getMaxContextSize(): number;
}

declare module '*/scripts/openai.js' {
  export const proxies: { name: string; url: string; password: string }[];
  export const promptManager: {
    messages: { flatten(): { identifier?: string }[] } | null;
    tokenUsage: number;
    activeCharacter: unknown;
    getPromptsForCharacter(
      character: unknown,
      onlyEnabled: true,
    ): { identifier: string; content?: string; injection_position?: number; injection_depth?: number }[];
    tokenHandler: { getCounts(): Record<string, number> };
  } | null;
}

declare module '*/scripts/textgen-settings.js' {
  export function getTextGenModel(): string | undefined;
}

declare module '*/scripts/extensions/regex/engine.js' {
  export function getRegexScripts(options: { allowedOnly: boolean }): Record<string, unknown>[];
  export const SCRIPT_TYPES: Record<'GLOBAL' | 'PRESET' | 'SCOPED', number>;
  export function getScriptsByType(type: number, options?: { allowedOnly: boolean }): Record<string, unknown>[];
  export function saveScriptsByType(scripts: Record<string, unknown>[], type: number): Promise<void>;
}

declare module '*/scripts/utils.js' {
  export function debounce<A extends unknown[]>(action: (...values: A) => unknown, ms: number): (...values: A) => void;
  export function escapeRegex(text: string): string;
  export function regexFromString(text: string): RegExp | undefined;
  export function download(content: string, fileName: string, contentType: string): void;
  export function getFileText(file: File): Promise<string>;
  export function getSanitizedFilename(fileName: string): Promise<string>;
}

declare module '*/scripts/instruct-mode.js' {
  export function getInstructStoppingSequences(options: { customInstruct: object; useStopStrings: boolean }): string[];
}

declare module '*/scripts/chats.js' {
  export function getFileAttachment(url: string): Promise<string | undefined>;
}

declare module '*/scripts/util/AccountStorage.js' {
  /** Small values that are saved with the user's settings. */
  export const accountStorage: { getItem(key: string): string | null; setItem(key: string, value: string): void };
}
