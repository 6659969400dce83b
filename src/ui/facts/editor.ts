import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { LONGEST_FACT, toOneLine } from '../../core/memory/facts';
import { button, fill, h, hint, row, warning } from '../dom';

export interface EditorSpec {
  text: string;
  /** The main button's label. */
  accept: string;
  /** When this rejects, the editor shows why and keeps the text. */
  save(text: string): Promise<unknown>;
  /** Called after a save, and on Cancel. */
  close(): void;
}

/** Past this share of the limit, the editor starts to count. */
const COUNTED_SHARE = 0.8;

/** A box for one fact. Enter saves, since a fact is one line. */
export function factEditor(spec: EditorSpec): HTMLElement {
  const box = h(
    'textarea',
    {
      class: 'text_pole',
      rows: spec.text === '' ? 2 : 4,
      'aria-label': t`Fact`,
      placeholder: t`For example: Mira owes the ferryman six coins.`,
      autofocus: spec.text !== '',
    },
    spec.text,
  );
  const note = h('div', { 'aria-live': 'polite' });
  const count = (): void => {
    const { length } = toOneLine(box.value);
    const show = length > LONGEST_FACT ? warning : hint;
    fill(note, length > LONGEST_FACT * COUNTED_SHARE && show(t`${length} of at most ${LONGEST_FACT} characters`));
  };
  const save = async (): Promise<void> => {
    try {
      await spec.save(box.value);
      spec.close();
    } catch (error) {
      fill(note, warning(describeError(error)));
    }
  };
  box.addEventListener('input', count);
  box.addEventListener('keydown', (event) => {
    // Escape would close the whole dialog, and take what was typed with it.
    const guardsDraft = event.key === 'Escape' && box.value !== spec.text;
    if (event.isComposing || (event.key !== 'Enter' && !guardsDraft)) return;
    event.preventDefault();
    event.stopPropagation();
    if (guardsDraft) fill(note, hint(t`This fact is not saved yet.`));
    else void save();
  });
  count();
  return h(
    'div',
    { class: 'winnow-fact-editor' },
    box,
    note,
    row(
      button(spec.accept, save, { class: 'winnow-fact-save' }),
      button(t`Cancel`, () => spec.close()),
    ),
  );
}
