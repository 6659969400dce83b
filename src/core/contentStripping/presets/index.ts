export interface Preset {
  id: string;
  aliases?: string[];
  name: () => string;
  pattern: string;
  flags: string;
  keep_latest: number;
  removes: { before: string; after: string }[];
  keeps: string[];
}

export const PRESETS: readonly Preset[] = [];

export function findPreset(id: string): Preset | undefined {
  return PRESETS.find((preset) => preset.id === id || preset.aliases?.includes(id));
}
