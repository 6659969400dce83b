import { canRemake, redoRecap } from '../../app/memory/compact';
import { acceptRecap, deleteRecap, releaseRecap } from '../../app/memory/edit';
import type { Winnow } from '../../app/winnow';
import type { Query } from '../../core/chat/textSearch';
import type { Entry } from '../../core/context/entry';
import { t } from '../../core/i18n';
import { describeRange, isShown, recapTitle } from '../../core/memory/export';
import { spanOf } from '../../core/memory/injection';
import { ancestorsOf, hasMessages, isChapter, isPrologue, type Placed } from '../../core/memory/validity';
import { confirm } from '../../host/dialogs';
import { button, h, hint, iconButton, row, warning, type Child } from '../dom';
import { suggestionRow, suggestionsOf } from '../facts/suggestions';
import type { Lists } from '../window/lists';
import { messageRow, snippet, wholeText } from '../window/messageRow';
import type { Frame } from '../window/tab';
import { editByHand } from './editor';

/** The story as one plan of the next request has it. */
export interface View extends Pick<Frame, 'app' | 'goTo'> {
  lists: Lists;
  entries: readonly Entry[];
  /** All that the user sees, in story order. */
  recaps: readonly Placed[];
  memoryOn: boolean;
  /** The ids of the recaps that are sent. */
  sent: ReadonlySet<string>;
  /** The ids of the chapters that the next compaction cuts anew. */
  recut: ReadonlySet<string>;
}

export const recapKey = ({ recap }: Placed): string => `recap:${recap.id}`;

const isInChat = (placed: Placed): boolean => hasMessages(placed) && !isPrologue(placed);

export const needsAttention = ({ valid, recap }: Placed): boolean => !valid || recap.doubt !== undefined;

function placeOf({ sent, memoryOn }: View, placed: Placed): string {
  const isSent = ({ recap }: Placed): boolean => sent.has(recap.id);
  const hasSentPart = ({ sources }: Placed): boolean => sources.some((source) => isSent(source) || hasSentPart(source));
  if (!memoryOn) return t`Not sent: the memory is off`;
  if (isSent(placed)) return t`Sent`;
  if (ancestorsOf(placed).some(isSent)) return t`Sent in a merged recap`;
  if (hasSentPart(placed)) return t`Sent as its parts`;
  if (!placed.valid) return t`Not sent`;
  return isChapter(placed) && !placed.recap.live ? t`Waits for the next compaction` : t`Not sent: no room`;
}

function whyOutOfDate({ sent }: View, placed: Placed): string {
  const stays = [placed, ...ancestorsOf(placed)].some(({ recap }) => sent.has(recap.id));
  return stays
    ? t`What it was made from has changed, and does not fit in its place. It stays in the memory, marked out of date.`
    : t`What it was made from has changed, so it is not sent.`;
}

async function redo(app: Winnow, { recap }: Placed): Promise<void> {
  if (!recap.edited || (await confirm(t`You edited this recap. Replace your text with a new recap?`)))
    await redoRecap(app.recapper, recap.id);
}

async function remove(app: Winnow, { recap }: Placed): Promise<void> {
  if (await confirm(t`Delete this recap? What it was made from is sent again, as far as there is room.`, t`Delete`))
    await deleteRecap(app.requireSession(), recap.id);
}

async function release(app: Winnow, { recap }: Placed): Promise<void> {
  if (await confirm(t`Treat this recap like any other? Your words may then be merged away or replaced.`))
    await releaseRecap(app.requireSession(), recap.id);
}

/** What the recap was made from: a chapter's messages, or the recaps that were merged. */
function sourcesOf(view: View, placed: Placed): Child {
  const { lists, goTo } = view;
  const key = `sources:${placed.recap.id}`;
  const sources = placed.sources.filter(isShown);
  if (sources.length > 0) {
    return lists.folded(key, [t`Recaps that it was made from: ${sources.length}`], () => [
      lists.paged(key, sources, (source) => card(view, source)),
    ]);
  }
  if (!isChapter(placed) || !isInChat(placed)) return undefined;
  return lists.folded(key, [t`Read its messages`], () => [
    lists.paged(key, view.entries.slice(placed.from, placed.to + 1), (entry) => messageRow({ lists, goTo }, entry)),
  ]);
}

function actionsOf(view: View, placed: Placed): HTMLElement {
  const { app } = view;
  const action = (name: string, glyph: string, label: string, work: () => unknown, disabled = false): HTMLElement =>
    iconButton(glyph, label, () => app.attempt(work), {
      class: `winnow-recap-${name}`,
      'data-key': `${name}:${placed.recap.id}`,
      disabled,
    });
  return h(
    'span',
    { class: 'winnow-actions' },
    action(
      'jump',
      'location-arrow',
      t`Jump to its messages`,
      () => view.goTo(Math.max(0, placed.from)),
      !isInChat(placed),
    ),
    action('edit', 'pencil', t`Edit`, () => editByHand(app, placed)),
    placed.recap.edited && action('release', 'lock-open', t`Stop keeping my words`, () => release(app, placed)),
    action('redo', 'rotate', t`Redo`, () => redo(app, placed), !canRemake(placed)),
    action('delete', 'trash-can', t`Delete`, () => remove(app, placed)),
  );
}

function bodyOf(view: View, placed: Placed): Child[] {
  const { app } = view;
  const { recap, valid } = placed;
  const about = [t`Tokens: ${recap.tokens}`, recap.edited && t`Edited by you: your words are always sent`];
  const canAccept = valid ? recap.doubt !== undefined : hasMessages(placed) && !placed.detached;
  return [
    view.recut.has(recap.id) && hint(t`A scene break has moved. The next compaction cuts this chapter anew.`),
    !valid && warning(whyOutOfDate(view, placed)),
    recap.doubt && warning(recap.doubt),
    canAccept &&
      button(
        valid ? t`It is fine` : t`It is still right`,
        () => app.attempt(() => acceptRecap(app.requireSession(), recap.id)),
        {
          class: 'winnow-recap-accept',
        },
      ),
    recap.text ? wholeText(recap.text) : hint(t`None of these messages counts for memory.`),
    ...suggestionsOf(placed).map((suggestion) => suggestionRow(app, suggestion)),
    row(hint(about.filter(Boolean).join(' · ')), actionsOf(view, placed)),
    sourcesOf(view, placed),
  ];
}

/** One recap, folded to its title or opening words, story date and place. With a `query`, it also shows what matched. */
export function card(view: View, placed: Placed, { open, query }: { open?: boolean; query?: Query } = {}): HTMLElement {
  const { recap, valid } = placed;
  const { title, place, suggestions: suggested = [] } = isChapter(placed) ? placed.recap : {};
  const tag = (text: string, fate?: string): HTMLElement => h('span', { class: 'winnow-tag', 'data-fate': fate }, text);
  const summary = [
    h('b', {}, recapTitle(placed)),
    tag(placeOf(view, placed), view.memoryOn && view.sent.has(recap.id) ? 'sent' : undefined),
    !valid && tag(t`Out of date`, 'forgotten'),
    suggested.length > 0 && tag(t`Suggested facts: ${suggested.length}`),
    h('span', { class: 'winnow-about' }, [spanOf(placed), place, describeRange(placed)].filter(Boolean).join(' · ')),
    (query !== undefined || !title) && snippet(recap.text, query),
  ];
  return h(
    'li',
    { class: 'winnow-card winnow-recap', 'data-level': recap.level, 'data-valid': String(valid) },
    view.lists.folded(recapKey(placed), summary, () => bodyOf(view, placed), open === true || needsAttention(placed)),
  );
}
