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
import { button, fill, h, hint, labelled, row, select, setChoices, warning, type Choice } from '../dom';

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

export interface PatternForm {
  element: HTMLElement;
  /** Loads a pattern to edit, or clears the form for a new one. */
  edit(pattern?: Pattern): void;
}

export interface FormEvents {
  onInput(draft: PatternDraft): void;
  /** May throw the reason why the pattern was not stored. */
  onSubmit(draft: PatternDraft, editing: Pattern | undefined): void;
}

export function patternForm(events: FormEvents): PatternForm {
  let editing: Pattern | undefined;
  const heading = h('h4');
  const name = h('input', { id: 'new-pattern-name', class: 'text_pole', type: 'text', maxlength: LIMITS.nameLength });
  const source = h('input', {
    id: 'new-pattern-regex',
    class: 'text_pole monospace',
    type: 'text',
    spellcheck: 'false',
    autocapitalize: 'off',
  });
  const flags = select([], '', { id: 'new-pattern-flags' });
  const mode = select(Object.entries(modeNames()), 'match', { id: 'new-pattern-mode' });
  const keep = h('input', {
    id: 'new-pattern-keep',
    class: 'text_pole',
    type: 'number',
    min: 0,
    max: LIMITS.keepLatest,
  });
  const roles = select(Object.entries(roleNames()), 'all', { id: 'new-pattern-applies-to' });
  const perSpeaker = h('input', { id: 'new-pattern-per-speaker', type: 'checkbox' });
  const shapeNote = h('div');
  const problem = h('div', { class: 'pattern-error', role: 'alert' });

  const draft = (): PatternDraft => ({
    name: name.value,
    // A stored source is taken as it is: it may have slashes at both ends, or line breaks that the field drops.
    ...(editing?.pattern.replace(/[\r\n]/g, '') === source.value
      ? { pattern: editing.pattern, flags: flags.value }
      : typedRule(source.value, flags.value)),
    mode: mode.value as Mode,
    keep_latest: keep.valueAsNumber,
    // Left out when they say nothing, so that an older pattern stays as it was stored.
    applies_to: roles.value === 'all' ? undefined : (roles.value as AppliesTo),
    per_speaker: perSpeaker.checked || undefined,
  });
  const submit = (): void => {
    try {
      const error = draftError(draft());
      if (error) throw new Error(error);
      events.onSubmit(draft(), editing);
      edit();
    } catch (error) {
      fill(problem, warning(describeError(error)));
    }
  };
  const add = button('', submit, { id: 'add-pattern-btn', class: 'winnow-primary' });
  const cancel = button(t`Cancel`, () => edit());

  const edit = (pattern?: Pattern): void => {
    editing = pattern;
    heading.textContent = pattern ? t`Edit pattern` : t`New pattern`;
    add.textContent = pattern ? t`Save` : t`Add pattern`;
    cancel.hidden = !pattern;
    name.value = pattern?.name ?? '';
    source.value = pattern?.pattern ?? '';
    const choices = [...new Set([...FLAGS, pattern?.flags ?? 'gi'])].map((value): Choice => [value, value || '–']);
    setChoices(flags, choices, pattern?.flags ?? 'gi');
    mode.value = pattern?.mode ?? 'match';
    keep.value = String(pattern ? keepLatest(pattern) : 1);
    roles.value = pattern?.applies_to ?? 'all';
    perSpeaker.checked = pattern?.per_speaker ?? false;
    const shape = describeShape(pattern?.shape);
    fill(
      shapeNote,
      shape !== undefined && hint(t`${shape}. Changing the regular expression or its flags makes it a plain pattern.`),
    );
    fill(problem);
    events.onInput(draft());
    if (pattern) (shape === undefined ? source : name).focus();
  };

  const element = h(
    'section',
    {},
    heading,
    row(labelled(t`Name`, name), labelled(t`Regular expression`, source)),
    shapeNote,
    row(
      labelled(t`Flags`, flags),
      labelled(t`Remove`, mode),
      labelled(t`Look in`, roles),
      labelled(t`Newest copies to keep`, keep),
    ),
    row(
      h(
        'label',
        { class: 'checkbox_label' },
        perSpeaker,
        h('span', {}, t`In a group, keep that many for each speaker`),
      ),
      h('span', { class: 'winnow-actions' }, add, cancel),
    ),
    problem,
  );
  for (const control of [source, flags, mode, roles]) {
    control.addEventListener('input', () => {
      fill(problem);
      events.onInput(draft());
    });
  }
  for (const control of [name, source])
    control.addEventListener('keydown', (event) => event.key === 'Enter' && !event.isComposing && submit());
  edit();
  return { element, edit };
}
