import * as utils from '/scripts/utils.js';
import * as worldInfo from '/scripts/world-info.js';
import type { ArrivalHost } from '../../app/kernel/ports/arrival';
import { AT_MACRO } from '../../core/stored/chatState';
import { own } from '../../core/stored/repair';
import { context } from '../context';
import { asChatName, chatNames, startChat } from './newChat';

function usesLorebook(name: string): boolean {
  const { chatMetadata, characters, characterId } = context();
  const ofCharacter = characters[Number(characterId)]?.data?.extensions?.world;
  return [chatMetadata.world_info, ofCharacter, ...worldInfo.selected_world_info].includes(name);
}

export const arrivalHost: ArrivalHost = {
  stringHash: (text) => utils.getStringHash(text),
  settingsOf: (extension) => own<unknown>(context().extensionSettings, extension),
  lorebook: async (name) => (await context().loadWorldInfo(name)) ?? undefined,
  usesLorebook,
  isInjected(key) {
    const prompt = context().extensionPrompts[key];
    return Boolean(prompt?.value) && prompt?.position !== AT_MACRO;
  },
  isGenerating: () => document.body.dataset.generating === 'true',
  chatNames,
  asChatName,
  startChat,
};
