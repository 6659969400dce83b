import { canRemake, redoRecap } from '../../app/memory/compact';
import { acceptRecap, answerSuggestion, deleteRecap, releaseRecap } from '../../app/memory/edit';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { describeRange, isShown, recapTitle } from '../../core/memory/export';
import { spanOf } from '../../core/memory/injection';
import { ancestorsOf, hasMessages, isChapter, type Placed } from '../../core/memory/validity';
import { confirm } from '../../host/dialogs';
import { button, h, hint, iconButton, row, warning } from '../dom';
import { editByHand } from './editor';

export interface View {
  app: Winnow;
  injecting: boolean;
  /** The ids of the recaps that the plan of the next request sends. */
  sent: ReadonlySet<string>;
  /** The ids of the chapters that the next compaction cuts anew. */
  recut: ReadonlySet<string>;
  /** The recaps whose sources are unfolded. */
  unfolded: Set<string>;
  jump(index: number): Promise<void>;
}

function placeOf({ sent, injecting }: View, placed: Placed): string {
  const isSent = ({ recap }: Placed): boolean => sent.has(recap.id);
  const hasSentPart = ({ sources }: Placed): boolean => sources.some((source) => isSent(source) || hasSentPart(source));
  if (!injecting) return t`Injection is off`;
  if (isSent(placed)) return t`In the prompt`;
  if (ancestorsOf(placed).some(isSent)) return t`Merged`;
  if (hasSentPart(placed)) return t`Sent as its parts`;
  if (!placed.valid) return t`Not sent`;
  return isChapter(placed) && !placed.recap.live ? t`Waits for the next compaction` : t`Not sent: no room`;
}

function whyOutOfDate({ sent }: View, placed: Placed): string {
  const stays = [placed, ...ancestorsOf(placed)].some(({ recap }) => sent.has(recap.id));
  return stays
    ? t`What it was made from has changed, and does not fit in its place. It stays in the memory, marked out of date.`
    : t`What it was made from has changed, so it is not in the prompt.`;
}

async function redo(app: Winnow, { recap }: Placed): Promise<void> {
  if (!recap.edited || (await confirm(t`You edited this recap. Replace your text with a new recap?`)))
    await redoRecap(app, recap.id);
}

async function remove(app: Winnow, { recap }: Placed): Promise<void> {
  if (await confirm(t`Delete this recap? What it was made from returns to the prompt.`, t`Delete`))
    await deleteRecap(app, recap.id);
}

async function release(app: Winnow, { recap }: Placed): Promise<void> {
  if (await confirm(t`Treat this recap like any other? Your words may then be merged away or replaced.`))
    await releaseRecap(app, recap.id);
}

function suggestions({ app }: View, id: string, facts: readonly string[]): HTMLElement[] {
  const answer = (fact: string, keep: boolean) => () => app.attempt(() => answerSuggestion(app, id, fact, keep));
  return facts.map((fact) =>
    h(
      'div',
      { class: 'winnow-row winnow-suggestion' },
      h('span', {}, t`Suggested fact: ${fact}`),
      h(
        'span',
        { class: 'winnow-actions' },
        button(t`Keep`, answer(fact, true), {
          class: 'winnow-suggestion-keep',
          title: t`Send this with every request`,
        }),
        iconButton('xmark', t`Dismiss`, answer(fact, false)),
      ),
    ),
  );
}

function sourcesOf(view: View, placed: Placed): HTMLElement {
  const { id } = placed.recap;
  const sources = placed.sources.filter(isShown);
  const details = h('details', { open: view.unfolded.has(id) }, h('summary', {}, t`Made from: ${sources.length}`));
  const draw = (): void => {
    view.unfolded[details.open ? 'add' : 'delete'](id);
    if (details.open && details.childElementCount === 1) details.append(timeline(view, sources));
  };
  details.addEventListener('toggle', draw);
  draw();
  return details;
}

function actionsOf(view: View, placed: Placed): HTMLElement {
  const { app } = view;
  const action = (
    name: string,
    glyph: string,
    label: string,
    work: () => Promise<void>,
    disabled = false,
  ): HTMLElement =>
    iconButton(glyph, label, () => app.attempt(work), {
      class: `winnow-recap-${name}`,
      'data-key': `${name}:${placed.recap.id}`,
      disabled,
    });
  return h(
    'span',
    { class: 'winnow-actions' },
    action('jump', 'location-arrow', t`Jump to its messages`, () => view.jump(placed.from), !hasMessages(placed)),
    action('edit', 'pencil', t`Edit`, () => editByHand(app, placed)),
    placed.recap.edited && action('release', 'lock-open', t`Stop keeping my words`, () => release(app, placed)),
    action('redo', 'rotate', t`Redo`, () => redo(app, placed), !canRemake(placed)),
    action('delete', 'trash-can', t`Delete`, () => remove(app, placed)),
  );
}

function card(view: View, placed: Placed): HTMLElement {
  const { app } = view;
  const { recap, valid } = placed;
  const chapter = isChapter(placed) ? placed.recap : undefined;
  const about = [
    describeRange(placed),
    spanOf(placed),
    chapter?.place,
    t`Tokens: ${recap.tokens}`,
    recap.edited && t`Edited by you: your words are always sent`,
  ];
  const canAccept = valid ? recap.doubt !== undefined : hasMessages(placed) && !placed.detached;
  return h(
    'li',
    { class: 'winnow-card winnow-recap', 'data-level': recap.level, 'data-valid': String(valid) },
    row(
      h('strong', {}, recapTitle(placed)),
      !valid && h('span', { class: 'winnow-tag' }, t`Out of date`),
      h('span', { class: 'winnow-tag winnow-recap-place' }, placeOf(view, placed)),
      actionsOf(view, placed),
    ),
    hint(about.filter(Boolean).join(' · ')),
    view.recut.has(recap.id) && hint(t`A scene break has moved. The next compaction cuts this chapter anew.`),
    !valid && warning(whyOutOfDate(view, placed)),
    recap.doubt && warning(recap.doubt),
    canAccept &&
      button(valid ? t`It is fine` : t`It is still right`, () => app.attempt(() => acceptRecap(app, recap.id)), {
        class: 'winnow-recap-accept',
      }),
    recap.text ? h('p', { class: 'winnow-text' }, recap.text) : hint(t`None of these messages counts for memory.`),
    ...suggestions(view, recap.id, chapter?.suggestions ?? []),
    placed.sources.length > 0 && sourcesOf(view, placed),
  );
}

export const timeline = (view: View, recaps: readonly Placed[]): HTMLElement =>
  h('ol', { class: 'winnow-timeline' }, ...recaps.map((placed) => card(view, placed)));
