import { previewPlan } from '../../app/request/planner';
import { findPassages } from '../../app/recall';
import { assertOpen } from '../../app/kernel/store';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import type { Command } from '../commands/define';
import { memberArgument, speakerNamed } from '../members/commands';

export const recallCommands = (app: Winnow): Command[] => [
  {
    name: 'recall',
    help: t`Returns the old passages that sending this text would add to the request, and their tokens.`,
    unnamed: { description: t`The message to try`, type: 'string', required: true },
    named: { member: memberArgument() },
    async run({ value, text, tell }) {
      if (value.trim() === '') throw new Error(t`Give the text of a message, such as a question about the story.`);
      const chat = app.requireChat();
      const { passages, tokens } = await findPassages(
        app.recall,
        await previewPlan(app.planner, value, speakerNamed(app, text('member'))),
      );
      assertOpen(chat);
      const indexes = [...new Set(passages.map(({ index, chat }) => (chat ? `${index} (${chat})` : index)))].join(', ');
      tell(tokens > 0 ? t`Recalled from messages ${indexes}, in ${tokens} tokens.` : t`Nothing would be recalled.`);
      return { passages, tokens };
    },
  },
];
