import { continueStory } from '../../app/arrival/continueStory';
import { importMemory } from '../../app/arrival/importMemory';
import { adoptByHand, toolToAdopt } from '../../app/arrival/offers';
import { Cancelled } from '../../app/kernel/ports';
import type { Winnow } from '../../app/winnow';
import { TOOLS } from '../../core/arrival/summary';
import { t } from '../../core/i18n';
import { confirm } from '../../host/dialogs';
import type { Command } from '../commands/define';

/** Asks before a chat is continued without another tool's summaries. True when there are none to leave behind. */
export async function agreesToLeaveSummaries(app: Winnow): Promise<boolean> {
  const tool = toolToAdopt(app.arrival);
  return !tool || confirm(t`The summaries by ${tool} go along only if you adopt them first.`, t`Continue without them`);
}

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
        if (!quiet && !(await agreesToLeaveSummaries(app))) throw new Cancelled(t`Cancelled.`);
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
