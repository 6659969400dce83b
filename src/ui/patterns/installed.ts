import { takeOver, whyStillNeeded } from '../../app/patterns/takeOver';
import type { Scope } from '../../core/contentStripping/scopes';
import type { Handover } from '../../core/contentStripping/takeOver';
import { importEntries } from '../../core/contentStripping/transfer';
import { LIMITS } from '../../core/contentStripping/pattern';
import { t } from '../../core/i18n';
import { shortened } from '../../core/shortened';
import { installedScripts, isRunning, switchOffScripts, type InstalledScript } from '../../host/regexScripts';
import { button, h, hint, row, warning, type Child } from '../dom';
import { importInto } from './importResult';
import type { Editor } from './rows';

interface Original extends InstalledScript, Handover {
  name: string;
  /** Why it has to stay on. */
  needed: string | undefined;
}

/** The running scripts that have become patterns, as things stand now. */
function originals({ app }: Editor, scope: Scope): Original[] {
  const running = installedScripts().filter(isRunning);
  const { held } = importEntries(
    running.map(({ script }) => script),
    [],
  );
  return running.flatMap((installed, index) => {
    const drafts = held.get(index);
    if (!drafts?.[0]) return [];
    const name = shortened(drafts[0].name || drafts[0].pattern, LIMITS.nameLength);
    return [{ ...installed, drafts, name, needed: whyStillNeeded(app, scope, { ...installed, drafts }) }];
  });
}

/** One warning for each reason, with the scripts that it holds for. */
function stayingOn(all: readonly Original[]): Child[] {
  return [...new Set(all.map(({ needed }) => needed))].map((reason) => {
    const names = all.filter(({ needed }) => needed === reason).map(({ name }) => name);
    return (
      reason !== undefined && warning(h('strong', {}, names.join(', ')), ` – ${t`The script stays on.`} ${reason}`)
    );
  });
}

async function switchOff(editor: Editor, scope: Scope): Promise<Child[]> {
  // Looked at again, since the lists and the scripts may have changed while the offer was showing.
  const all = originals(editor, scope);
  const replaced = all.filter(({ needed }) => needed === undefined);
  const lists = takeOver(editor.app, replaced);
  const partly = await switchOffScripts(replaced);
  return [
    hint(t`Regex scripts switched off: ${replaced.length}`),
    partly.length > 0 &&
      hint(
        t`Of these, ${partly.length} stay ticked in the Regex panel, but now work only on the screen, lore or reasoning.`,
      ),
    lists > 0 &&
      hint(t`The scripts also ran in chats that have other lists. Lists that were given their patterns: ${lists}`),
    ...stayingOn(all),
  ];
}

/** Imports the Regex extension's own scripts, and offers to switch off those whose work Winnow can take over. */
export function importInstalled(editor: Editor): Child[] {
  const installed = installedScripts();
  if (installed.length === 0) return [hint(t`SillyTavern's Regex extension has no scripts here.`)];
  const scope = editor.scope();
  const entries = installed.map(({ script, allowed }) => (allowed ? script : { ...script, disabled: true }));
  const report = importInto(editor, scope, entries);
  const all = originals(editor, scope);
  const offer = row(
    warning(t`The original scripts run before Winnow, and would still remove the newest block.`),
    button(t`Switch them off`, () => editor.act(() => switchOff(editor, scope)), {
      id: 'winnow_switch_off_scripts',
      class: 'winnow-primary',
    }),
  );
  return [
    ...report,
    installed.some(({ allowed }) => !allowed) &&
      hint(t`Scripts of a card or preset that you have not allowed to run arrive unticked.`),
    ...stayingOn(all),
    all.some(({ needed }) => needed === undefined) && offer,
  ];
}
