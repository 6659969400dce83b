import * as openai from '/scripts/openai.js';
import * as worldInfo from '/scripts/world-info.js';
import type { CostHost } from '../../app/kernel/ports/cost';
import type { Unsteady } from '../../core/cost/unsteady';
import { context } from '../context';
import { notify } from '../dialogs';
import { isOwnInjection } from '../request/injections';
import { NOTE_KEY } from '../request/restParts';
import { isChatCompletion } from '../request/tokens';

const IN_CHAT = 1;
const OFFER_MS = 30_000;

function injectedInChat(): Unsteady[] {
  const { extensionPrompts, chatMetadata } = context();
  const injected = Object.entries(extensionPrompts).flatMap(([key, prompt]): Unsteady[] => {
    if (!prompt?.value || prompt.position !== IN_CHAT || isOwnInjection(key) || key.startsWith('customDepthWI'))
      return [];
    // The note's depth may have been changed since it was last injected.
    return [
      key === NOTE_KEY
        ? { depth: chatMetadata.note_depth ?? 0, source: 'note' }
        : { depth: prompt.depth ?? 0, source: 'other' },
    ];
  });
  const manager = isChatCompletion() ? openai.promptManager : null;
  const prompts = manager?.getPromptsForCharacter(manager.activeCharacter, true) ?? [];
  const inChat = prompts.filter(({ injection_position, content }) => injection_position === IN_CHAT && content !== '');
  return [
    ...injected,
    ...inChat.map(({ injection_depth = 0 }): Unsteady => ({ depth: injection_depth, source: 'other' })),
  ];
}

export const costHost: CostHost = {
  connection() {
    const host = context();
    const { chat_completion_source: source, custom_url, custom_prompt_post_processing } = host.chatCompletionSettings;
    if (!isChatCompletion()) return { source: 'text', model: '', url: '', postProcessing: false };
    const url = source === 'custom' ? custom_url : '';
    return {
      source,
      model: host.getChatCompletionModel() || '',
      url,
      postProcessing: Boolean(custom_prompt_post_processing),
    };
  },
  injectedInChat,
  loreScanDepth: () => worldInfo.world_info_depth,
  lorebookEntries: () => worldInfo.getSortedEntries(),
  // Through the host's own controls, which store the value and show it.
  setNoteDepth: (depth) => void $('#extension_floating_depth').val(depth).trigger('input'),
  endPostProcessing() {
    const menu = $('#custom_prompt_post_processing');
    const chosen = menu.find(':selected').text().trim();
    menu.val('').trigger('change');
    return chosen;
  },
  offer(text, label, accept) {
    const toast = notify('info', text, { timeOut: OFFER_MS, extendedTimeOut: OFFER_MS });
    $('<button type="button" class="menu_button winnow-offer">').text(label).on('click', accept).appendTo(toast);
  },
};
