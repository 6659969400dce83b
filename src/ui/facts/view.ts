import { addFact, editFact, listFacts, removeFact } from '../../app/facts';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import type { Fact } from '../../core/stored/chatState';
import { confirm } from '../../host/dialogs';
import { button, fill, h, hint, iconButton, row } from '../dom';
import { keepCurrent } from '../live';
import { factEditor } from './editor';

/** A button that turns into the box for a new fact, and back. */
function newFact(app: Winnow): HTMLElement {
  const open = (): void => {
    const close = (): void => {
      fill(area, row(opener));
      opener.focus();
    };
    fill(
      area,
      factEditor({ text: '', accept: t`Add the fact`, save: (text) => addFact(app.requireSession(), text), close }),
    );
    area.querySelector('textarea')?.focus();
  };
  const opener = button(t`New fact`, open);
  const area = h('div', {}, row(opener));
  return area;
}

/** The open chat's facts, and a way to add one. It keeps itself current, so build it once for each dialog. */
export function factsView(app: Winnow): HTMLElement {
  const list = h('ul', { class: 'winnow-list' });
  const heading = h('summary');
  /** The open editors by their fact's id, so that a redraw keeps what is being typed. */
  const editors = new Map<string, HTMLElement>();
  let drawn = '';

  const edit = ({ id, text }: Fact): void => {
    const close = (): void => {
      editors.delete(id);
      draw();
      list.querySelector<HTMLElement>(`[data-key="edit:${CSS.escape(id)}"]`)?.focus();
    };
    const editor = factEditor({
      text,
      accept: t`Save`,
      save: (edited) => editFact(app.requireSession(), id, edited),
      close,
    });
    editors.set(id, editor);
    draw();
    editor.querySelector('textarea')?.focus();
  };
  const remove = async ({ id, text }: Fact): Promise<void> => {
    if (!(await confirm(t`Remove the fact "${text}"?`, t`Remove`))) return;
    await removeFact(app.requireSession(), id);
    heading.focus();
  };
  const item = (fact: Fact): HTMLElement =>
    h(
      'li',
      { class: 'winnow-card', 'data-fact': fact.id },
      editors.get(fact.id) ??
        h(
          'div',
          { class: 'winnow-fact' },
          h('span', {}, fact.text),
          iconButton('pencil', t`Edit the fact`, () => edit(fact), { 'data-key': `edit:${fact.id}` }),
          iconButton('trash-can', t`Remove the fact`, () => app.attempt(() => remove(fact))),
        ),
    );
  const draw = (): void => {
    const facts = listFacts(app.requireSession());
    const state = JSON.stringify([facts, [...editors.keys()]]);
    if (state === drawn) return;
    drawn = state;
    heading.textContent = t`Facts (${facts.length})`;
    fill(list, ...facts.map(item));
  };

  const view = h(
    'details',
    { class: 'winnow-facts', open: true },
    heading,
    hint(t`A fact is one line that is always sent, word for word.`),
    list,
    newFact(app),
  );
  keepCurrent(app, view, draw);
  draw();
  return view;
}
