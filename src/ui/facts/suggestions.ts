import { answerSuggestion } from '../../app/memory/edit';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { isChapter, type Placed } from '../../core/memory/validity';
import { button, h, iconButton, type Child } from '../dom';
import type { Lists } from '../window/lists';

interface Suggestion {
  /** The id of the chapter that makes it. */
  id: string;
  fact: string;
}

export const suggestionsOf = (placed: Placed): Suggestion[] =>
  (isChapter(placed) ? (placed.recap.suggestions ?? []) : []).map((fact) => ({ id: placed.recap.id, fact }));

export function suggestionRow(app: Winnow, { id, fact }: Suggestion): HTMLElement {
  const answer = (keep: boolean) => () => app.attempt(() => answerSuggestion(app.requireSession(), id, fact, keep));
  return h(
    'div',
    { class: 'winnow-row winnow-suggestion' },
    h('span', {}, t`Suggested fact: ${fact}`),
    h(
      'span',
      { class: 'winnow-actions' },
      button(t`Keep`, answer(true), { class: 'winnow-suggestion-keep', title: t`Send this with every request` }),
      iconButton('xmark', t`Dismiss`, answer(false)),
    ),
  );
}

/** Every chapter's suggestions in one folded list, since their chapters may be many pages apart. */
export function suggestionList(app: Winnow, lists: Lists, recaps: readonly Placed[]): Child {
  const all = recaps.flatMap(suggestionsOf);
  if (all.length === 0) return undefined;
  return lists.folded('suggestions', [t`Suggested facts: ${all.length}`], () => [
    lists.paged('suggestions', all, (each) => h('li', { class: 'winnow-card' }, suggestionRow(app, each))),
  ]);
}
