import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { activeScope, addPatterns, listPatterns, presetDraft } from '../../app/patterns/lists';
import type { Winnow } from '../../app/winnow';
import { PRESETS } from '../../core/contentStripping/presets';
import { scopeName, SCOPES } from '../../core/contentStripping/scopes';
import { exportPatterns, readEntries } from '../../core/contentStripping/transfer';
import { t } from '../../core/i18n';
import { download } from '../../host/files';
import { showFindBlocks } from '../blocks/FindBlocks';
import { Button, FileButton } from '../kit/Button';
import { openDialog } from '../kit/dialog';
import { useLiveApp } from '../kit/live';
import { Hint, Row, Warning } from '../kit/Text';
import { AlreadyListed, PatternEditorState, type WithEditor } from './editorState';
import { importInto } from './importResult';
import { importInstalled } from './installed';
import { PatternForm } from './PatternForm';
import { PatternRow } from './PatternRow';
import { PatternTester } from './PatternTester';

/** A button for each of the three lists, and a note on whether the one in view is in force. */
function ScopeTabs({ editor }: WithEditor): VNode {
  const app = useLiveApp();
  const inForce = activeScope(app);
  const name = scopeName(inForce);
  const rank = SCOPES.indexOf(editor.scope.value) - SCOPES.indexOf(inForce);
  return (
    <>
      <div class="winnow-row" role="group" aria-label={t`Scope`}>
        {SCOPES.map((scope) => (
          <Button
            key={scope}
            class="scope-tab"
            data-scope={scope}
            aria-pressed={scope === editor.scope.value}
            disabled={scope !== 'global' && !app.chat}
            onPress={() => editor.open(scope)}
          >
            {`${scopeName(scope)} (${listPatterns(app, scope).length})`}
          </Button>
        ))}
      </div>
      <div class="scope-note">
        {rank < 0 && <Warning>{t`The ${name} list is in force, and hides this one in this chat.`}</Warning>}
        {rank > 0 && <Hint>{t`The ${name} list is in force. A pattern added here replaces that whole list.`}</Hint>}
        {rank === 0 && <Hint>{t`The ${name} list is in force.`}</Hint>}
      </div>
    </>
  );
}

function PatternList({ editor }: WithEditor): VNode {
  const patterns = listPatterns(useLiveApp(), editor.scope.value);
  if (patterns.length === 0)
    return <Hint>{t`No patterns here yet. Press "Find status blocks", or choose a preset.`}</Hint>;
  return (
    <ol key={editor.scope.value} class="winnow-list">
      {patterns.map((pattern, i) => (
        <PatternRow key={pattern.id} editor={editor} pattern={pattern} index={i} count={patterns.length} />
      ))}
    </ol>
  );
}

/** What the last change did to the patterns in force. A warning is scrolled into view. */
function EffectNote({ editor }: WithEditor): VNode {
  const area = useRef<HTMLDivElement>(null);
  const effect = editor.effect.value;
  useLayoutEffect(() => {
    if (effect?.level === 'warning') area.current?.scrollIntoView({ block: 'nearest' });
  }, [effect]);
  const keepStopped = (): Promise<void> =>
    editor.act(() => {
      if (effect) editor.change(effect.scope, () => addPatterns(editor.app, effect.scope, effect.stopped));
      return undefined;
    });
  return (
    <div ref={area} class="pattern-effect" role="status">
      {effect && (
        <Row>
          {effect.level === 'warning' ? <Warning>{effect.text}</Warning> : <Hint>{effect.text}</Hint>}
          {effect.stopped.length > 0 && (
            <Button id="winnow_keep_stopped" onPress={keepStopped}>{t`Keep those too`}</Button>
          )}
        </Row>
      )}
    </div>
  );
}

function Outcome({ editor }: WithEditor): VNode {
  const deleted = editor.deleted.value.at(-1)?.pattern;
  return (
    <div class="pattern-outcome" role="status">
      {deleted && (
        <Row>
          <Hint>{t`The pattern "${deleted.name || deleted.pattern}" was deleted.`}</Hint>
          <Button onPress={() => editor.undoDelete()}>{t`Undo`}</Button>
        </Row>
      )}
      {editor.outcome.value}
    </div>
  );
}

/** The ways to get patterns into the list in view, and out of it. */
function Sources({ editor }: WithEditor): VNode {
  const { app } = editor;
  const scope = editor.scope.value;
  const save = (): void => download(`winnow-patterns-${scope}.json`, exportPatterns(listPatterns(app, scope)));
  const addPreset = (id: string): Promise<void> =>
    editor.act(() => editor.change(scope, () => addPatterns(app, scope, [presetDraft(id)])) === 0 && <AlreadyListed />);
  return (
    <>
      <Row>
        <Button
          id="detect_strip_patterns"
          class="winnow-primary"
          onPress={() => showFindBlocks(app, { onAdded: (added) => editor.open(added) })}
        >
          {t`Find status blocks`}
        </Button>
        <FileButton
          inputId="import_strip_patterns"
          onFile={(read) => editor.act(async () => importInto(editor, scope, readEntries(await read())))}
        >
          {t`Import file`}
        </FileButton>
        <Button id="import_installed_regex" onPress={() => editor.act(() => importInstalled(editor))}>
          {t`Import installed Regex scripts`}
        </Button>
        <Button id="export_strip_patterns" onPress={save}>{t`Export`}</Button>
      </Row>
      <h4>{t`Presets`}</h4>
      <Row>
        {PRESETS.map(({ id, name, removes }) => (
          <Button key={id} class="preset-btn" data-preset={id} title={removes[0]?.before} onPress={() => addPreset(id)}>
            {name()}
          </Button>
        ))}
      </Row>
      {PRESETS.map(
        ({ id, name, caution }) =>
          caution && (
            <Hint key={id}>
              <strong>{name()}</strong> · {caution()}
            </Hint>
          ),
      )}
    </>
  );
}

export function showPatternEditor(app: Winnow): void {
  const editor = new PatternEditorState(app);
  openDialog(
    app,
    { title: t`Patterns`, class: 'pattern-editor-dialog' },
    <>
      <ScopeTabs editor={editor} />
      <PatternList editor={editor} />
      <EffectNote editor={editor} />
      <Outcome editor={editor} />
      <Sources editor={editor} />
      <PatternForm editor={editor} />
      <PatternTester editor={editor} />
    </>,
  );
}
