import { addPatterns, changePatterns, importPatterns, listPatterns } from '../../app/patterns/lists';
import { presetDraft, removePattern, withEffect } from '../../app/patterns/lists';
import type { Winnow } from '../../app/winnow';
import { APPLIES_TO, createPattern, editPattern, MODES, regexKey } from '../../core/contentStripping/pattern';
import { ruleKey, typedRule, type PatternDraft } from '../../core/contentStripping/pattern';
import { findPreset } from '../../core/contentStripping/presets';
import { SCOPES, type Scope } from '../../core/contentStripping/scopes';
import { readEntries } from '../../core/contentStripping/transfer';
import { t } from '../../core/i18n';
import type { Argument } from '../../host/slashCommands';
import { quoted } from '../commands/arguments';
import { wholeNumber, type CommandCall, type Command } from '../commands/define';

/** A toast has room for no more. The editor lists them all. */
const MOST_NOTES = 3;

const ACTIONS = ['list', 'add', 'remove', 'preset', 'import', 'export'];

/** The arguments that describe a new pattern. */
const draftArguments = (): Record<string, Argument> => ({
  name: { description: t`The new pattern's name`, type: 'string' },
  flags: { description: t`The new pattern's regex flags (gi unless given)`, type: 'string' },
  mode: { description: t`What the new pattern removes`, type: 'string', choices: MODES },
  keep: { description: t`Newest copies to keep`, type: 'number' },
  min_depth: { description: t`Newest messages to leave alone`, type: 'number' },
  applies_to: { description: t`Whose messages the new pattern runs on`, type: 'string', choices: APPLIES_TO },
  per_speaker: { description: t`In a group, keep the newest copies of each speaker`, type: 'bool' },
});

/** The fields that the named arguments set, and no others. */
function givenFields({ text, choice, flag }: CommandCall): Partial<PatternDraft> {
  const fields: Partial<PatternDraft> = {
    name: text('name'),
    flags: text('flags'),
    mode: choice('mode', MODES),
    keep_latest: wholeNumber(text('keep'), 'keep'),
    min_depth: wholeNumber(text('min_depth'), 'min_depth'),
    applies_to: choice('applies_to', APPLIES_TO),
    per_speaker: text('per_speaker') ? flag('per_speaker') : undefined,
  };
  return Object.fromEntries(Object.entries<unknown>(fields).filter(([, value]) => value !== undefined));
}

function typedDraft(regex: string, flags: string | undefined): PatternDraft {
  const rule = typedRule(regex, flags ?? 'gi');
  if (flags !== undefined && regexKey(rule) !== regexKey({ ...rule, flags })) {
    throw new Error(t`The regex has flags of its own, so flags= would clash with them.`);
  }
  return { name: '', ...rule };
}

/** Adds the pattern. When the list already holds its rule, that one takes what the arguments set. */
function addOrAmend(app: Winnow, scope: Scope, base: PatternDraft, fields: Partial<PatternDraft>): void {
  const pattern = createPattern(editPattern(base, fields));
  addPatterns(app, scope, [pattern]);
  const amended = fields.name === undefined ? fields : { ...fields, name: pattern.name };
  changePatterns(app, scope, (list) =>
    list.map((each) => (ruleKey(each) === ruleKey(pattern) ? editPattern(each, amended) : each)),
  );
}

function importList(app: Winnow, scope: Scope, json: string, { tell }: CommandCall): unknown {
  const { result, effect } = withEffect(app, scope, () => importPatterns(app, scope, readEntries(json)));
  const { added, skipped, notes } = result;
  const counts = t`Imported: ${added.length} · Skipped: ${skipped.length}`;
  const remarks = notes.slice(0, MOST_NOTES).map(({ name, reason }) => `${name} – ${reason}`);
  tell([counts, ...remarks, effect.text].join('\n'), effect.level);
  return { imported: added.length, skipped };
}

function managePatterns(app: Winnow, call: CommandCall): unknown {
  const [, action = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(call.value || 'list') ?? [];
  const given = call.choice('scope', SCOPES);
  const scope = given ?? 'global';
  if (!ACTIONS.includes(action)) throw new Error(t`The action must be one of: ${ACTIONS.join(', ')}`);
  if (action !== 'add' && action !== 'preset') call.refuse(Object.keys(draftArguments()), 'add, preset');
  if (scope !== 'global') app.requireChat();
  if (action === 'import') return importList(app, scope, rest, call);

  if (action === 'list' || action === 'export') {
    if (rest !== '') {
      throw new Error(t`The action ${action} takes no text, so "${quoted(rest)}" would be ignored.`);
    }
    const patterns = action === 'list' && !given ? app.store.patterns(app.chat) : listPatterns(app, scope);
    const names = patterns.map(({ name }) => name).join(', ');
    call.tell(patterns.length > 0 ? t`Patterns: ${names}` : t`There are no patterns.`);
    return patterns;
  }

  const fields = givenFields(call);
  const { effect } = withEffect(app, scope, () => {
    if (action === 'remove') removePattern(app, scope, rest);
    else addOrAmend(app, scope, action === 'add' ? typedDraft(rest, fields.flags) : presetDraft(rest), fields);
  });
  const caution = action === 'preset' ? findPreset(rest)?.caution?.() : undefined;
  call.tell(caution ? `${effect.text} ${caution}` : effect.text, effect.level);
  return listPatterns(app, scope);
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
      named: { scope: scopeArgument(), ...draftArguments() },
      unnamed: { description: t`The action, and what it works on`, type: 'string', choices: ACTIONS },
      run: (call) => managePatterns(app, call),
    },
  ];
}
