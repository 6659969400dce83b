import { decorativeSeparators, details, htmlComments, imgTags, ooc, thinking } from './markup';
import type { Preset } from './preset';
import { statusBlock, statusLine } from './status';

export type { Preset };

export const PRESETS: readonly Preset[] = [
  statusLine,
  statusBlock,
  imgTags,
  decorativeSeparators,
  thinking,
  details,
  htmlComments,
  ooc,
];

export function findPreset(id: string): Preset | undefined {
  return PRESETS.find((preset) => preset.id === id || preset.aliases?.includes(id));
}
