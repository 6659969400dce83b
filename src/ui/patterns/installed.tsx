import type { VNode } from 'preact';
import { importScripts, listPatterns, scopeForCard } from '../../app/patterns/lists';
import { takeOver, whyStillNeeded } from '../../app/patterns/takeOver';
import type { Scope } from '../../core/contentStripping/scopes';
import type { Handover } from '../../core/contentStripping/takeOver';
import { importEntries } from '../../core/contentStripping/transfer';
import { LIMITS } from '../../core/contentStripping/pattern';
import { t } from '../../core/i18n';
import { shortened } from '../../core/shortened';
import { installedScripts, isRunning, switchOffScripts, type InstalledScript } from '../../host/regexScripts';
import { Button } from '../kit/Button';
import { Hint, Row, Warning } from '../kit/Text';
import type { PatternEditorState } from './editorState';
import { ImportReport } from './importResult';

/** A Regex script that has been imported as patterns, and still runs. */
interface OriginalScript extends InstalledScript, Handover {
  name: string;
  /** Why it has to stay on. */
  needed: string | undefined;
}

/** The running scripts that have become patterns, as things stand now. */
function originals({ app }: PatternEditorState, scope: Scope): OriginalScript[] {
  const running = installedScripts().filter(isRunning);
  const { held } = importEntries(
    running.map(({ script }) => script),
    [],
  );
  return running.flatMap((installed, index) => {
    const draft = held.get(index);
    if (!draft) return [];
    const [name, drafts] = [shortened(draft.name || draft.pattern, LIMITS.nameLength), [draft]];
    return [{ ...installed, drafts, name, needed: whyStillNeeded(app, scope, { ...installed, drafts }) }];
  });
}

/** One warning for each reason to leave scripts on, with the names of those scripts. */
function StayingOn({ scripts }: { scripts: readonly OriginalScript[] }): VNode[] {
  return [...new Set(scripts.flatMap(({ needed }) => needed ?? []))].map((reason) => (
    <Warning key={reason}>
      <strong>{scripts.flatMap(({ name, needed }) => (needed === reason ? name : [])).join(', ')}</strong>
      {` – ${t`The script stays on.`} ${reason}`}
    </Warning>
  ));
}

async function switchOff(editor: PatternEditorState, scope: Scope): Promise<VNode> {
  // Looked up again, since the lists and the scripts may have changed while the offer was showing.
  const all = originals(editor, scope);
  const replaced = all.filter(({ needed }) => needed === undefined);
  const lists = takeOver(editor.app, replaced);
  const partly = await switchOffScripts(replaced);
  return (
    <>
      <Hint>{t`Regex scripts switched off: ${replaced.length}`}</Hint>
      {partly.length > 0 && (
        <Hint>
          {t`Of these, ${partly.length} stay ticked in the Regex panel, but now work only on the screen, lore or reasoning.`}
        </Hint>
      )}
      {lists > 0 && (
        <Hint>{t`The scripts also ran in chats that have other lists. Lists that were given their patterns: ${lists}`}</Hint>
      )}
      <StayingOn scripts={all} />
    </>
  );
}

/** Imports the Regex extension's own scripts, and offers to switch off those whose work Winnow can take over. */
export function importInstalled(editor: PatternEditorState): VNode {
  const installed = installedScripts();
  if (installed.length === 0) return <Hint>{t`SillyTavern's Regex extension has no scripts here.`}</Hint>;
  const scope = editor.scope.value;
  const entriesOf = (ofCard: boolean): unknown[] =>
    installed
      .filter(({ reach }) => (reach !== 'everywhere') === ofCard)
      .map(({ script, allowed }) => (allowed ? script : { ...script, disabled: true }));
  const [others, card] = [entriesOf(false), entriesOf(true)];
  // The effect is told of the card's list, unless that list is there already and hides what goes to Global.
  const isHidden = others.length > 0 && listPatterns(editor.app, 'character').length > 0;
  const narrowest = card.length > 0 ? scopeForCard(scope) : scope;
  const result = editor.change(isHidden ? scope : narrowest, () => importScripts(editor.app, scope, others, card));
  const all = originals(editor, scope);
  return (
    <>
      <ImportReport editor={editor} scope={narrowest} result={result} />
      {installed.some(({ allowed }) => !allowed) && (
        <Hint>{t`Scripts of a card or preset that you have not allowed to run arrive unticked.`}</Hint>
      )}
      <StayingOn scripts={all} />
      {all.some(({ needed }) => needed === undefined) && (
        <Row>
          <Warning>{t`The original scripts run before Winnow, and would still remove the newest block.`}</Warning>
          <Button
            id="winnow_switch_off_scripts"
            class="winnow-primary"
            onPress={() => editor.act(() => switchOff(editor, scope))}
          >
            {t`Switch them off`}
          </Button>
        </Row>
      )}
    </>
  );
}
