import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { addPatterns, updatePattern } from '../../app/patterns/lists';
import {
  draftError,
  keepLatest,
  LIMITS,
  typedRule,
  type AppliesTo,
  type Mode,
  type Pattern,
  type PatternDraft,
} from '../../core/contentStripping/pattern';
import { describeShape } from '../../core/contentStripping/shape/describe';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { Button } from '../kit/Button';
import { Labelled, menuItems, useEdits, type MenuItem } from '../kit/Inputs';
import { Actions, Hint, Row, Warning } from '../kit/Text';
import type { WithEditor } from './editorState';

const FLAGS = ['gi', 'gim', 'g', 'gis'];

export const modeNames = (): Record<Mode, string> => ({
  match: t`The matched text`,
  line: t`The whole line`,
  message: t`The whole message`,
});

export const roleNames = (): Record<AppliesTo, string> => ({
  all: t`All messages`,
  replies: t`Replies only`,
  user: t`My messages only`,
});

/** The pattern that the form describes. `edited` is the stored one that it was filled from, if any. */
function draftIn(form: HTMLFormElement, edited: Pattern | undefined): PatternDraft {
  const fields = Object.fromEntries(new FormData(form)) as Partial<Record<string, string>>;
  const { name = '', regex = '', flags = '', mode, keep = '', depth, 'applies-to': roles } = fields;
  // An untouched regex is kept as stored: it may have slashes at both ends, or line breaks that the box drops.
  const isUntouched = edited?.pattern.replace(/[\r\n]/g, '') === regex;
  return {
    name,
    ...(isUntouched ? { pattern: edited.pattern, flags } : typedRule(regex, flags)),
    mode: mode as Mode,
    keep_latest: keep === '' ? NaN : Number(keep),
    // Left out at their defaults, so that an older pattern stays as it was stored.
    applies_to: roles === 'all' ? undefined : (roles as AppliesTo),
    per_speaker: 'per-speaker' in fields || undefined,
    min_depth: Number(depth) || undefined,
  };
}

const field = (name: string): { id: string; name: string } => ({ id: `new-pattern-${name}`, name });

const FormMenu = ({ name, items, initial }: { name: string; items: MenuItem[]; initial: string }): VNode => (
  <select {...field(name)} class="text_pole">
    {items.map(([value, label]) => (
      <option key={value} value={value} {...{ defaultSelected: value === initial }}>
        {label}
      </option>
    ))}
  </select>
);

/**
 * Makes a new pattern, or edits one. The form's own controls hold what is typed, and are read when it is submitted,
 * so a script may fill them without raising an event.
 */
export function PatternForm({ editor }: WithEditor): VNode {
  const { app } = editor;
  const form = useRef<HTMLFormElement>(null);
  const problem = useSignal<string>();
  const editing = editor.editing.value;
  const pattern = editing?.pattern;
  const shape = describeShape(pattern?.shape);
  const flags = pattern?.flags ?? 'gi';

  const tryDraft = (element: HTMLFormElement): void => {
    problem.value = undefined;
    editor.tested.value = draftIn(element, pattern);
  };
  const reset = (): void => {
    if (!form.current) return;
    form.current.reset();
    tryDraft(form.current);
  };
  // For jQuery's events. The form captures native ones itself, since those of a script may not bubble.
  useEdits(form, tryDraft);
  useLayoutEffect(() => {
    reset();
    if (pattern)
      form.current?.querySelector<HTMLElement>(shape === undefined ? '[name=regex]' : '[name=name]')?.focus();
  }, [editing]);

  const store = (draft: PatternDraft): void => {
    const error = draftError(draft);
    if (error) throw new Error(error);
    const scope = editing?.scope ?? editor.scope.value;
    if (pattern) editor.change(scope, () => updatePattern(app, scope, pattern, draft));
    else if (editor.change(scope, () => addPatterns(app, scope, [draft])) === 0)
      throw new Error(t`It is already in this list.`);
  };
  const submit = (): void => {
    try {
      if (form.current) store(draftIn(form.current, pattern));
      editor.editing.value = undefined;
      reset();
    } catch (error) {
      problem.value = describeError(error);
    }
  };
  const submitOnEnter = ({ key, isComposing }: KeyboardEvent): void => {
    if (key === 'Enter' && !isComposing) submit();
  };

  return (
    <form
      ref={form}
      onInputCapture={({ currentTarget }) => tryDraft(currentTarget)}
      autocomplete="off"
      onSubmit={(event) => event.preventDefault()}
    >
      <h4>{pattern ? t`Edit pattern` : t`New pattern`}</h4>
      <Row>
        <Labelled label={t`Name`}>
          <input
            {...field('name')}
            type="text"
            class="text_pole"
            maxLength={LIMITS.nameLength}
            defaultValue={pattern?.name ?? ''}
            onKeyDown={submitOnEnter}
          />
        </Labelled>
        <Labelled label={t`Regular expression`}>
          <input
            {...field('regex')}
            type="text"
            class="text_pole monospace"
            spellcheck={false}
            autocapitalize="off"
            defaultValue={pattern?.pattern ?? ''}
            onKeyDown={submitOnEnter}
          />
        </Labelled>
      </Row>
      {shape !== undefined && (
        <Hint>{t`${shape}. Changing the regular expression or its flags makes it a plain pattern.`}</Hint>
      )}
      <Row>
        <Labelled label={t`Flags`}>
          <FormMenu
            name="flags"
            items={[...new Set([...FLAGS, flags])].map((each) => [each, each || '–'])}
            initial={flags}
          />
        </Labelled>
        <Labelled label={t`Remove`}>
          <FormMenu name="mode" items={menuItems(modeNames())} initial={pattern?.mode ?? 'match'} />
        </Labelled>
        <Labelled label={t`Look in`}>
          <FormMenu name="applies-to" items={menuItems(roleNames())} initial={pattern?.applies_to ?? 'all'} />
        </Labelled>
        <Labelled label={t`Newest copies to keep`}>
          <input
            {...field('keep')}
            type="number"
            class="text_pole"
            min={0}
            max={LIMITS.keepLatest}
            defaultValue={String(pattern ? keepLatest(pattern) : 1)}
          />
        </Labelled>
        <Labelled label={t`Newest messages to leave alone`}>
          <input
            {...field('depth')}
            type="number"
            class="text_pole"
            min={0}
            max={LIMITS.minDepth}
            defaultValue={String(pattern?.min_depth ?? 0)}
          />
        </Labelled>
      </Row>
      <Row>
        <label class="checkbox_label">
          <input {...field('per-speaker')} type="checkbox" defaultChecked={pattern?.per_speaker ?? false} />
          <span>{t`In a group, keep that many for each speaker`}</span>
        </label>
        <Actions>
          <Button id="add-pattern-btn" class="winnow-primary" onPress={submit}>
            {pattern ? t`Save` : t`Add pattern`}
          </Button>
          {pattern && <Button onPress={() => (editor.editing.value = undefined)}>{t`Cancel`}</Button>}
        </Actions>
      </Row>
      <div class="pattern-error" role="alert">
        {problem.value && <Warning>{problem.value}</Warning>}
      </div>
    </form>
  );
}
