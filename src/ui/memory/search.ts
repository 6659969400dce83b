import type { Winnow } from '../../app/winnow';
import { textOf } from '../../core/chat/message';
import { parseQuery, search } from '../../core/chat/textSearch';
import type { Entry } from '../../core/context/entry';
import { t } from '../../core/i18n';
import { isChapter, type Placed } from '../../core/memory/validity';
import { fill, h } from '../dom';
import { Lists } from '../window/lists';
import { messageRow } from '../window/messageRow';
import { card, type View } from './card';

export interface StorySearch {
  element: HTMLElement;
  /** Gives it the story as it is now, and repeats the search in that. */
  searchIn(view: View): void;
}

/** The recap's own text comes first, because the snippet is taken from there. */
function wordsOf(placed: Placed): string {
  const { title, place, since, until } = isChapter(placed) ? placed.recap : {};
  return [placed.recap.text, title, place, since, until].join('\n');
}

/** One box for recaps and messages. `#120` finds the message of that number, and the recaps that stand for it. */
export function storySearch(app: Pick<Winnow, 'host' | 'attempt'>, onSearching: (on: boolean) => unknown): StorySearch {
  const label = t`Search recaps and messages`;
  const title = t`Finds all the words, a "phrase in quotes", or a message's number such as #120`;
  const box = h('input', { type: 'search', class: 'text_pole', placeholder: label, 'aria-label': label, title });
  const count = h('p', { class: 'winnow-hint', role: 'status' });
  const results = h('div', { class: 'winnow-results' });
  let view: View | undefined;
  let lists = new Lists();
  let searches = 0;

  const find = async ({ recaps, entries }: View, input: string): Promise<[Placed[], Entry[]]> => {
    const index = Number(/^#(\d+)$/.exec(input)?.[1]);
    if (index >= 0)
      return [recaps.filter(({ from, to }) => from <= index && index <= to), entries.slice(index, index + 1)];
    const [query, pace] = [parseQuery(input), app.host.pacer()];
    return [
      await search(recaps, wordsOf, query, pace),
      await search(entries, ({ message }) => textOf(message), query, pace),
    ];
  };
  const run = async (): Promise<void> => {
    const mine = ++searches;
    const input = box.value.trim();
    if (!view) return;
    const found = { ...view, lists, query: parseQuery(input) };
    const [recaps, entries] = await find(view, input);
    if (mine !== searches) return;
    onSearching(input !== '');
    count.textContent = input === '' ? '' : t`Recaps found: ${recaps.length}. Messages found: ${entries.length}.`;
    fill(
      results,
      recaps.length > 0 && h('h4', {}, t`Recaps`),
      lists.paged('recaps', recaps, (placed) => card(found, placed, { query: found.query })),
      entries.length > 0 && h('h4', {}, t`Messages`),
      lists.paged('messages', entries, (entry) => messageRow(found, entry)),
    );
  };
  box.addEventListener('input', () => {
    lists = new Lists();
    void app.attempt(run);
  });
  return {
    element: h('div', {}, h('div', { class: 'winnow-search' }, box), count, results),
    searchIn(latest) {
      view = latest;
      void app.attempt(run);
    },
  };
}
