import { acceptFindings, scopeForFindings } from '../../app/blocks/accept';
import { findBlocks } from '../../app/blocks/find';
import type { Finding } from '../../app/blocks/finding';
import { Cancelled } from '../../app/kernel/ports';
import type { Winnow } from '../../app/winnow';
import { SCOPES } from '../../core/contentStripping/scopes';
import { t } from '../../core/i18n';
import { showFindBlocks } from './FindBlocks';
import type { Command } from '../commands/define';
import { scopeArgument } from '../patterns/commands';

function resultOf({ name, pattern, flags, matches, tokens, kind, selected }: Finding): object {
  return { name, pattern, flags, matches, tokens, kind, selected };
}

export function detectCommands(app: Winnow): Command[] {
  return [
    {
      name: 'strip-detect',
      help: t`Finds the status blocks that recur in this chat, and proposes a pattern for each. No model is called.`,
      named: {
        add: {
          description: t`Add the proposals that are safe to strip (to the character's list unless a scope is given)`,
          type: 'bool',
        },
        scope: scopeArgument(),
      },
      async run({ flag, choice, quiet, refuse, tell }) {
        const scope = choice('scope', SCOPES);
        const add = flag('add');
        if (quiet && !add) refuse(['scope'], 'add=true');
        const chat = app.requireChat();
        const findings = await findBlocks(app);
        if (!chat.isOpen()) throw new Cancelled(t`The chat was closed.`);
        const selected = findings.filter((finding) => finding.selected);
        if (!add && !quiet) showFindBlocks(app, { findings, scope });
        else if (add && selected.length === 0)
          tell(t`Nothing was added: no block here is plainly safe to strip.`, 'info');
        else if (add) {
          const { text, level } = acceptFindings(app, scope ?? scopeForFindings(app), selected);
          tell(text, level);
        }
        return findings.map(resultOf);
      },
    },
  ];
}
