import { useSignal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { t } from '../../core/i18n';
import { fieldKey, UNKNOWN } from '../../core/status/field';
import type { Point } from '../../core/status/numbers';
import { valueNow, type FieldHistory } from '../../core/status/timeline';
import { BareButton, IconButton } from '../kit/Button';
import { SearchInput } from '../kit/Inputs';
import { Fold, Paged } from '../kit/Lists';
import { useProvided } from '../kit/mount';
import { Hint, type WithChildren } from '../kit/Text';
import { ViewContext } from '../kit/viewState';
import { Chart } from './Chart';
import { ValueEditor } from './ValueEditor';

/** No more are drawn, however many the chat has. The search box reaches the rest. */
const MOST_FIELDS = 40;
/** With no more fields than this, a search box is only clutter. */
const FEW_FIELDS = 10;

/** A field's history, and the points of its chart. With fewer than two points it has no chart. */
export interface ChartedField extends FieldHistory {
  points: readonly Point[];
  /** Gives the field another value, or rejects with the reason. A field without it cannot be edited. */
  edit?: (value: string) => Promise<unknown>;
}

interface FieldListProps {
  fields: readonly ChartedField[];
  /** Called with a message's index, when the user clicks a change or a chart. */
  goTo: (index: number) => unknown;
}

interface FieldProps extends Pick<FieldListProps, 'goTo'> {
  field: ChartedField;
}

/** A value for the eye, where an empty one would look like a fault. */
function shown(value: string): string {
  if (value === UNKNOWN) return t`(unknown)`;
  return value === '' ? t`(none)` : value;
}

/** A field's changes, newest first. */
const Changes = ({ field, goTo }: FieldProps): VNode => (
  <Paged
    id={`changes:${field.name}`}
    items={field.values.toReversed()}
    labels={[t`Newest`, t`Newer`, t`Older`, t`Oldest`]}
  >
    {({ index, value, isOwn }) => (
      <li key={`${index} ${value}`}>
        <BareButton
          class="winnow-status-change"
          title={index < 0 ? t`Before this chat` : t`Go to message ${index}`}
          inactive={index < 0}
          onPress={() => goTo(index)}
        >
          <span class="winnow-hint">{index < 0 ? t`Earlier` : `#${index}`}</span>
          <span>{isOwn ? t`${shown(value)} (yours)` : shown(value)}</span>
        </BareButton>
      </li>
    )}
  </Paged>
);

interface FieldCardProps extends FieldProps, WithChildren {
  /** The index of the last message that gave any field a value. An older field says how old it is. */
  newest?: number;
  /** Shown in place of the field's name. */
  label?: string;
  /** Shown after the value. */
  tags?: ComponentChildren;
  /** Shown under the changes. */
  actions?: ComponentChildren;
}

/** One value, which unfolds to its changes. */
export function FieldCard({
  field,
  newest = field.lastSeen,
  label,
  tags,
  actions,
  children,
  goTo,
}: FieldCardProps): VNode {
  const { name, lastSeen, points, edit } = field;
  const pencil = useRef<HTMLButtonElement>(null);
  const state = useSignal<'shown' | 'editing' | 'edited'>('shown');
  const draft = useSignal('');
  useLayoutEffect(() => {
    if (state.value === 'edited') pencil.current?.focus();
  }, [state.value]);
  const startEditing = (): void => {
    if (state.value !== 'editing') draft.value = valueNow(field);
    state.value = 'editing';
  };
  const summary = (
    <>
      <b>{`${label ?? name}:`}</b> <span class="winnow-status-value">{shown(valueNow(field))}</span>
      {lastSeen < newest && <span class="winnow-hint"> {t`(as of message ${lastSeen})`}</span>}
      {tags}
    </>
  );
  return (
    <li class="winnow-card" data-field={name}>
      <div class="winnow-status-head">
        <Fold id={`field:${name}`} summary={summary}>
          <Changes field={field} goTo={goTo} />
          {actions}
        </Fold>
        {edit && <IconButton ref={pencil} icon="pencil" label={t`Edit ${name}`} onPress={startEditing} />}
      </div>
      {edit && state.value === 'editing' && (
        <ValueEditor
          label={t`New value of ${name}`}
          draft={draft}
          save={edit}
          onDone={() => (state.value = 'edited')}
        />
      )}
      {points.length > 1 && <Chart points={points} end={newest} goTo={goTo} />}
      {children}
    </li>
  );
}

/** Named values, each with its history and its chart, and a search by name. It reads nothing but its props. */
export function FieldList({ fields, goTo }: FieldListProps): VNode {
  const search = useProvided(ViewContext).get('field search', '');
  const newest = fields.reduce((last, { lastSeen }) => Math.max(last, lastSeen), 0);
  const wanted = fieldKey(search.value);
  const found = fields.filter(({ name }) => fieldKey(name).includes(wanted));
  const drawn = found.toSorted((a, b) => b.lastSeen - a.lastSeen).slice(0, MOST_FIELDS);
  return (
    <div class="winnow-fields">
      {(fields.length > FEW_FIELDS || search.value !== '') && <SearchInput label={t`Find a field`} text={search} />}
      <Hint>
        {found.length === 0
          ? t`No field has that in its name.`
          : t`Open a field to see its changes. A click on a change or a chart goes to the message.`}
      </Hint>
      <ul class="winnow-list">
        {drawn.map((field) => (
          <FieldCard key={field.name} field={field} newest={newest} goTo={goTo} />
        ))}
      </ul>
      {found.length > drawn.length && (
        <Hint>{t`Fields not shown: ${found.length - drawn.length}. Search to find them.`}</Hint>
      )}
    </div>
  );
}
