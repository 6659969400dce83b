import * as script from '/script.js';
import * as worldInfo from '/scripts/world-info.js';
import type { ChatMessage } from '../../core/chat/message';
import { context } from '../context';

/** Asks World Info itself, in a dry run, and takes back what such a run still changes. */
export async function likelyLore(
  messages: readonly Pick<ChatMessage, 'name' | 'mes'>[],
): Promise<string[] | undefined> {
  if (script.isGenerating()) return undefined;
  const { chatMetadata, extensionSettings, extensionPrompts } = context();
  // It runs the entries' macros, and writes entries into the author's note.
  const before = structuredClone([chatMetadata.variables, extensionSettings.variables]);
  const note = extensionPrompts['2_floating_prompt'];
  const scanned = messages.map(({ name, mes }) => (worldInfo.world_info_include_names ? `${name}: ${mes}` : mes));
  const found = await worldInfo.getWorldInfoPrompt(scanned.reverse(), script.getMaxContextSize(), true);
  if (script.isGenerating()) return undefined;
  if (JSON.stringify([chatMetadata.variables, extensionSettings.variables]) !== JSON.stringify(before)) {
    [chatMetadata.variables, extensionSettings.variables] = before;
  }
  if (note) extensionPrompts['2_floating_prompt'] = note;
  return [
    found.worldInfoBefore,
    found.worldInfoAfter,
    ...found.anBefore,
    ...found.anAfter,
    ...found.worldInfoDepth.flatMap(({ entries }) => entries),
    ...found.worldInfoExamples.map(({ content }) => content),
    ...Object.values(found.outletEntries).flat(),
  ].filter(Boolean);
}
