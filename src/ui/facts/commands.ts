import { memberNamed } from '../../app/chat/members';
import { addFact, listFacts, removeFact } from '../../app/facts';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import type { Fact } from '../../core/stored/chatState';
import type { CommandCall, Command } from '../commands/define';

function report(facts: readonly Fact[], tell: CommandCall['tell']): Pick<Fact, 'id' | 'text'>[] {
  tell(t`Facts in this chat: ${facts.length}.`);
  return facts.map(({ id, text }) => ({ id, text }));
}

export function factCommands(app: Winnow): Command[] {
  return [
    {
      name: 'fact-add',
      help: t`Adds a fact, which is sent with every request. Returns all facts.`,
      unnamed: { description: t`The fact, in one line`, type: 'string', required: true },
      named: {
        members: { description: t`In a group, the members who alone may know it, with commas between`, type: 'string' },
      },
      async run({ value, text, tell }) {
        const session = app.requireSession();
        const members = text('members')
          ?.split(',')
          .map((name) => memberNamed(session, name).avatar);
        return report(await addFact(session, value, undefined, members), tell);
      },
    },
    {
      name: 'fact-list',
      help: t`Returns this chat's facts.`,
      run: ({ tell }) => report(listFacts(app.requireSession()), tell),
    },
    {
      name: 'fact-remove',
      help: t`Removes a fact. Returns those that are left.`,
      unnamed: { description: t`The fact's id, from /fact-list`, type: 'string', required: true },
      run: async ({ value, tell }) => report(await removeFact(app.requireSession(), value.trim()), tell),
    },
  ];
}
