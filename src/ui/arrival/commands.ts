import { continueStory } from '../../app/arrival/continueStory';
import { importMemory } from '../../app/arrival/importMemory';
import { adoptByHand } from '../../app/arrival/offers';
import type { Winnow } from '../../app/winnow';
import { TOOLS } from '../../core/arrival/summary';
import { t } from '../../core/i18n';
import type { Command } from '../commands/define';

export const describeImport = (imported: number): string =>
  imported > 0
    ? t`Recaps imported as the story before this chat: ${imported}.`
    : t`This export has no recaps that the chat lacks.`;

export const describeSequel = (name: string): string => t`The story goes on in "${name}". The old chat is as it was.`;

export function arrivalCommands(app: Winnow): Command[] {
  return [
    {
      name: 'recap-adopt',
      help: t`Turns another tool's summaries of this chat into its memory, with no model call.`,
      named: {
        source: { description: t`The tool; by default the one with the most to tell`, type: 'string', choices: TOOLS },
      },
      async run({ choice, quiet }) {
        const { source, adopted } = await adoptByHand(app.arrival, choice('source', TOOLS), quiet);
        return { source, adopted };
      },
    },
    {
      name: 'recap-continue',
      help: t`Opens a new chat that starts with this one's memory, facts, pins, current blocks and last exchange.`,
      named: { name: { description: t`The new chat's name`, type: 'string' } },
      async run({ text, quiet, tell }) {
        const chat = await continueStory(app, text('name'), quiet);
        tell(describeSequel(chat), 'success');
        return { chat };
      },
    },
    {
      name: 'recap-import',
      help: t`Takes a memory export as the story before this chat.`,
      unnamed: { description: t`What /recap-export returned`, type: 'json', required: true },
      async run({ value, tell }) {
        const imported = await importMemory(app, value);
        tell(describeImport(imported));
        return { imported };
      },
    },
  ];
}
