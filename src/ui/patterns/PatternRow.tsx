import type { VNode } from 'preact';
import { addPatterns } from '../../app/patterns/lists';
import { keepLatest, LIMITS, ruleError, type Pattern } from '../../core/contentStripping/pattern';
import { scopeName, SCOPES, type Scope } from '../../core/contentStripping/scopes';
import { describeShape } from '../../core/contentStripping/shape/describe';
import { t } from '../../core/i18n';
import { shortened } from '../../core/shortened';
import { Button, IconButton } from '../kit/Button';
import { Checkbox, Select, type MenuItem } from '../kit/Inputs';
import { useLiveApp } from '../kit/live';
import { Actions, Hint, Row, Warning } from '../kit/Text';
import type { WithEditor } from './editorState';
import { modeNames, roleNames } from './PatternForm';

interface PatternProps extends WithEditor {
  pattern: Pattern;
}

function CopyMenu({ editor, pattern }: PatternProps): VNode {
  const label = t`Copy to…`;
  const others = SCOPES.filter((scope) => scope !== editor.scope.value);
  const items: MenuItem<Scope | ''>[] = [['', label], ...others.map((scope) => [scope, scopeName(scope)] as const)];
  const copy = (target: Scope): VNode => {
    const added = editor.change(target, () => addPatterns(editor.app, target, [pattern]));
    return <Hint>{added > 0 ? t`Copied to ${scopeName(target)}.` : t`It is already in that list.`}</Hint>;
  };
  return (
    <Select
      class="pattern-copy"
      aria-label={label}
      items={items}
      value=""
      onChange={(target) => target && editor.act(() => copy(target))}
    />
  );
}

/** A pattern's regex. One that Winnow made from a block is described in words, with the regex folded away. */
function PatternRegex({ pattern }: { pattern: Pattern }): VNode {
  const regex = (
    <div class="pattern-source">
      <code class="pattern-regex" title={pattern.pattern}>
        {pattern.pattern}
      </code>
      <code class="pattern-flags">{pattern.flags}</code>
    </div>
  );
  const words = describeShape(pattern.shape);
  if (words === undefined) return regex;
  return (
    <details class="pattern-shape">
      <summary title={t`Show the regular expression`}>{shortened(words, LIMITS.nameLength)}</summary>
      {regex}
    </details>
  );
}

function describeOptions(pattern: Pattern): string {
  const { mode = 'match', applies_to = 'all', per_speaker, min_depth } = pattern;
  const keep = keepLatest(pattern);
  const kept = per_speaker ? t`Newest copies kept for each speaker: ${keep}` : t`Newest copies kept: ${keep}`;
  const spared = min_depth ? [t`Newest messages left alone: ${min_depth}`] : [];
  return [modeNames()[mode], roleNames()[applies_to], kept, ...spared].join(' · ');
}

/** `index` is the pattern's position among the `count` of its list. */
export function PatternRow({ editor, pattern, index, count }: PatternProps & { index: number; count: number }): VNode {
  const app = useLiveApp();
  const error = ruleError(pattern);
  const move = async (step: number): Promise<void> => {
    const pressed = document.activeElement;
    await editor.rearrange(pattern, (list, at) => list.toSpliced(at, 1).toSpliced(at + step, 0, pattern));
    // In browsers without `moveBefore`, an element that is moved loses the focus.
    if (pressed instanceof HTMLElement) pressed.focus();
  };
  const enable = (enabled: boolean): Promise<void> =>
    editor.rearrange(pattern, (list, at) => list.with(at, { ...pattern, enabled }));
  const test = (): void => {
    editor.tested.value = pattern;
    editor.tester.current?.scrollIntoView({ block: 'start', behavior: 'smooth' });
  };
  const edit = (): void => void (editor.editing.value = { pattern, scope: editor.scope.value });
  return (
    <li class="winnow-card pattern-row" data-id={pattern.id}>
      <Row>
        <Checkbox class="pattern-enabled" checked={pattern.enabled} onChange={enable}>
          <strong class="pattern-name">{pattern.name || pattern.pattern}</strong>
        </Checkbox>
        {app.chat && <CopyMenu editor={editor} pattern={pattern} />}
        <Actions>
          <IconButton class="pattern-edit" icon="pencil" label={t`Edit`} onPress={edit} />
          <IconButton class="pattern-test" icon="vial" label={t`Test`} onPress={test} />
          <IconButton
            class="pattern-up"
            icon="arrow-up"
            label={t`Move up`}
            inactive={index === 0}
            onPress={() => move(-1)}
          />
          <IconButton
            class="pattern-down"
            icon="arrow-down"
            label={t`Move down`}
            inactive={index === count - 1}
            onPress={() => move(1)}
          />
          <IconButton
            class="pattern-delete"
            icon="trash-can"
            label={t`Delete`}
            onPress={() => editor.delete(pattern)}
          />
        </Actions>
      </Row>
      <PatternRegex pattern={pattern} />
      <Hint>{describeOptions(pattern)}</Hint>
      {error !== undefined && <Warning>{t`Invalid, and skipped: ${error}`}</Warning>}
      {app.scanner.isSuspended(pattern) && (
        <Row>
          <Warning>{t`Suspended: it could not be run in time.`}</Warning>
          <Button onPress={() => app.scanner.resume(pattern)}>{t`Try again`}</Button>
        </Row>
      )}
    </li>
  );
}
