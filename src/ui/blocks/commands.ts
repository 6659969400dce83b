import { acceptFindings, findBlocks } from '../../app/handlers/findBlocks';
import type { Winnow } from '../../app/winnow';
import { SCOPES } from '../../core/contentStripping/scopes';
import { t } from '../../core/i18n';
import { showFindBlocks } from './dialog';
import type { Command } from '../commands/define';
import { scopeArgument } from '../patterns/commands';

export function detectCommands(app: Winnow): Command[] {
  return [
    {
      name: 'strip-detect',
      help: t`Finds the status blocks that recur in this chat, and proposes a pattern for each. No model is called.`,
      named: {
        add: {
          description: t`Add the proposed patterns (to the character's list unless a scope is given)`,
          type: 'bool',
        },
        scope: scopeArgument(),
      },
      async run({ flag, choice, quiet, tell }) {
        const target = choice('scope', SCOPES) ?? 'character';
        const findings = await findBlocks(app);
        if (flag('add')) tell(t`Patterns added: ${acceptFindings(app, target, findings)}`);
        else if (!quiet) showFindBlocks(app, { findings });
        return findings.map(({ name, pattern, flags, matches, tokens }) => ({ name, pattern, flags, matches, tokens }));
      },
    },
  ];
}
