import { redoRecap } from '../../app/handlers/compact';
import { acceptRecap, canRemake, deleteRecap, editRecap } from '../../app/handlers/recaps';
import type { Winnow } from '../../app/winnow';
import { formatRange } from '../../core/chat/range';
import { t } from '../../core/i18n';
import { exportMemory, recapTitle, type ExportFormat } from '../../core/memory/export';
import { allRecaps, cutoffOf, hasMessages, topRecaps, type Placed } from '../../core/memory/validity';
import { confirm } from '../../host/dialogs';
import { jumpToMessage } from '../../host/page';
import { button, fill, h, hint, iconButton, row, warning } from '../dom';
import { download } from '../files';
import { queueView } from '../panel/queue';
import { openDialog } from './dialog';

function statusOf({ valid, parent, recap }: Placed, injecting: boolean): string {
  if (!valid) return t`Out of date`;
  if (parent) return t`Merged`;
  if (recap.level === 'chapter' && !recap.live) return t`Waits for the next compaction`;
  return injecting ? t`In the prompt` : t`Injection is off`;
}

async function edit(app: Winnow, { recap, number, parent }: Placed): Promise<void> {
  const title = recapTitle(recap.level, number);
  const input = h('textarea', { class: 'text_pole', rows: 12, 'aria-label': title, autofocus: true }, recap.text);
  const note = parent && hint(t`The recap that is built on this one will be out of date until the next compaction.`);
  const saved = await openDialog(app, { title, class: 'winnow-recap-editor', accept: t`Save` }, input, note).result;
  if (saved && input.value !== recap.text) await editRecap(app, recap.id, input.value);
}

async function redo(app: Winnow, { recap }: Placed): Promise<void> {
  if (!recap.edited || (await confirm(t`You edited this recap. Replace your text with a new recap?`)))
    await redoRecap(app, recap.id);
}

async function remove(app: Winnow, { recap }: Placed): Promise<void> {
  if (await confirm(t`Delete this recap? What it was made from returns to the prompt.`, t`Delete`))
    await deleteRecap(app, recap.id);
}

interface View {
  app: Winnow;
  injecting: boolean;
  /** The recaps whose sources are unfolded. */
  unfolded: Set<string>;
  jump(index: number): Promise<void>;
}

function sourcesOf(view: View, { recap, sources }: Placed): HTMLElement {
  const details = h(
    'details',
    { open: view.unfolded.has(recap.id) },
    h('summary', {}, t`Made from: ${sources.length}`),
  );
  const draw = (): void => {
    view.unfolded[details.open ? 'add' : 'delete'](recap.id);
    if (details.open && details.childElementCount === 1) details.append(timeline(view, sources));
  };
  details.addEventListener('toggle', draw);
  draw();
  return details;
}

function card(view: View, placed: Placed): HTMLElement {
  const { app } = view;
  const { recap, valid, number } = placed;
  const action = (
    name: string,
    glyph: string,
    label: string,
    work: () => Promise<void>,
    disabled = false,
  ): HTMLElement =>
    iconButton(glyph, label, () => app.attempt(work), {
      class: `winnow-recap-${name}`,
      'data-key': `${name}:${recap.id}`,
      disabled,
    });
  const facts = [
    hasMessages(placed) && t`Messages ${formatRange(placed)}`,
    t`Tokens: ${recap.tokens}`,
    recap.edited && t`Edited by you`,
  ];
  return h(
    'li',
    { class: 'winnow-card winnow-recap', 'data-level': recap.level, 'data-valid': String(valid) },
    row(
      h('strong', {}, recapTitle(recap.level, number)),
      h('span', { class: 'winnow-tag' }, statusOf(placed, view.injecting)),
      h(
        'span',
        { class: 'winnow-actions' },
        action('jump', 'location-arrow', t`Jump to its messages`, () => view.jump(placed.from), !hasMessages(placed)),
        action('edit', 'pencil', t`Edit`, () => edit(app, placed)),
        action('redo', 'rotate', t`Redo`, () => redo(app, placed), !canRemake(placed)),
        action('delete', 'trash-can', t`Delete`, () => remove(app, placed)),
      ),
    ),
    hint(facts.filter(Boolean).join(' · ')),
    !valid && warning(t`What it was made from has changed, so it is not in the prompt.`),
    !valid &&
      canRemake(placed) &&
      button(t`It is still right: use it`, () => app.attempt(() => acceptRecap(app, recap.id)), {
        class: 'winnow-recap-accept',
      }),
    recap.text ? h('p', { class: 'winnow-text' }, recap.text) : hint(t`None of these messages counts for memory.`),
    valid && placed.sources.length > 0 && sourcesOf(view, placed),
  );
}

const timeline = (view: View, recaps: readonly Placed[]): HTMLElement =>
  h('ol', { class: 'winnow-timeline' }, ...recaps.map((placed) => card(view, placed)));

/** The chat's recaps in the order of the story. */
export function showMemory(app: Winnow): void {
  const chat = app.requireChat();
  const body = h('div');
  const unfolded = new Set<string>();
  const jump = (index: number): Promise<void> => {
    dialog.close();
    return jumpToMessage(index);
  };
  const save = (format: ExportFormat, ending: string): void =>
    download(`${chat.id} memory.${ending}`, exportMemory(app.memory(chat), format));
  const draw = (): void => {
    const memory = app.memory(chat);
    const recaps = allRecaps(memory)
      .filter((placed) => !placed.parent && (hasMessages(placed) || placed.recap.edited))
      .sort((a, b) => a.from - b.from);
    if (recaps.length === 0) {
      fill(body, hint(t`There are no recaps yet. "Compact Now" recaps all but the newest messages.`));
      return;
    }
    fill(
      body,
      row(
        hint(t`The first message that no recap covers is ${cutoffOf(topRecaps(memory))}.`),
        h(
          'span',
          { class: 'winnow-actions' },
          button(t`Export Markdown`, () => save('markdown', 'md')),
          button(t`Export JSON`, () => save('json', 'json')),
        ),
      ),
      timeline({ app, injecting: app.store.state(chat).injection.enabled, unfolded, jump }, recaps),
    );
  };
  const queue = h('div');
  const stop = queueView(app, queue);
  const dialog = openDialog(app, { title: t`Memory`, class: 'winnow-memory', onData: draw }, queue, body);
  void dialog.result.finally(stop);
  draw();
}
