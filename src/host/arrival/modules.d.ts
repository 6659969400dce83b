declare module '*/scripts/utils.js' {
  export function getStringHash(text: string): number;
}

declare module '*/scripts/world-info.js' {
  /** The lorebooks that are on in every chat. */
  export const selected_world_info: string[];
  export const world_names: string[];
  export const worldInfoCache: Map<string, unknown>;
  export const newWorldInfoEntryTemplate: object;
  export function loadWorldInfo(name: string): Promise<unknown>;
  export function saveWorldInfo(name: string, book: object, atOnce: boolean): Promise<void>;
  export function updateWorldInfoList(): Promise<void>;
  export function reloadEditor(name: string): void;
}
