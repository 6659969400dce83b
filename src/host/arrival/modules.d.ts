declare module '*/scripts/utils.js' {
  export function getStringHash(text: string): number;
}

declare module '*/scripts/world-info.js' {
  /** The lorebooks that are on in every chat. */
  export const selected_world_info: string[];
}
