import { addPatterns, importPatterns, listPatterns, presetDraft, removePattern } from '../../app/handlers/patterns';
import type { Winnow } from '../../app/winnow';
import { MODES, typedRule, type PatternDraft } from '../../core/contentStripping/pattern';
import { SCOPES } from '../../core/contentStripping/scopes';
import { readEntries } from '../../core/contentStripping/transfer';
import { t } from '../../core/i18n';
import type { Argument } from '../../host/slashCommands';
import { wholeNumber, type Call, type Command } from './define';

const ACTIONS = ['list', 'add', 'remove', 'preset', 'import', 'export'];

/** The draft with whatever the named arguments set. */
function withArguments(draft: PatternDraft, { text, choice }: Call): PatternDraft {
  return {
    ...draft,
    name: text('name') ?? draft.name,
    flags: text('flags') ?? draft.flags,
    mode: choice('mode', MODES),
    keep_latest: wholeNumber(text('keep'), 'keep') ?? draft.keep_latest,
  };
}

function managePatterns(app: Winnow, call: Call): unknown {
  const [, action = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(call.value || 'list') ?? [];
  const given = call.choice('scope', SCOPES);
  const scope = given ?? 'global';
  if (!ACTIONS.includes(action)) throw new Error(t`The action must be one of: ${ACTIONS.join(', ')}`);
  if (scope !== 'global') app.requireChat();
  if (action === 'import') {
    const { added, skipped } = importPatterns(app, scope, readEntries(rest));
    call.tell(t`Imported: ${added.length} · Skipped: ${skipped.length}`);
    return { imported: added.length, skipped };
  }
  if (action === 'add') addPatterns(app, scope, [withArguments({ name: '', ...typedRule(rest, 'gi') }, call)]);
  if (action === 'preset') addPatterns(app, scope, [withArguments(presetDraft(rest), call)]);
  if (action === 'remove') removePattern(app, scope, rest);
  const patterns = action === 'list' && !given ? app.store.patterns(app.chat) : listPatterns(app, scope);
  call.tell(
    patterns.length > 0 ? t`Patterns: ${patterns.map(({ name }) => name).join(', ')}` : t`There are no patterns.`,
  );
  return patterns;
}

export const scopeArgument = (): Argument => ({
  description: t`Which list of patterns`,
  type: 'string',
  choices: SCOPES,
});

export function patternCommands(app: Winnow): Command[] {
  return [
    {
      name: 'strip-patterns',
      help: t`Lists or changes patterns: list, add <regex>, remove <name or id>, preset <id>, import <json>, export. Changes go to the global list unless a scope is given.`,
      named: {
        scope: scopeArgument(),
        name: { description: t`The new pattern's name`, type: 'string' },
        flags: { description: t`The new pattern's regex flags (gi unless given)`, type: 'string' },
        mode: { description: t`What the new pattern removes`, type: 'string', choices: MODES },
        keep: { description: t`Newest copies to keep`, type: 'number' },
      },
      unnamed: { description: t`The action, and what it works on`, type: 'string', choices: ACTIONS },
      run: (call) => managePatterns(app, call),
    },
  ];
}
