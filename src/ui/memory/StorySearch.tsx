import type { Signal } from '@preact/signals';
import { useLiveSignal } from '@preact/signals/utils';
import type { VNode } from 'preact';
import type { Recall } from '../../app/recall';
import { textOf, type ChatMessage } from '../../core/chat/message';
import { parseQuery, search, type Query } from '../../core/chat/textSearch';
import type { Entry } from '../../core/context/entry';
import { t } from '../../core/i18n';
import { namesOf, speakerOf } from '../../core/memory/cast';
import { isChapter, type Placed } from '../../core/memory/tree';
import { SearchInput } from '../kit/Inputs';
import { Paged } from '../kit/Lists';
import { useAsync } from '../kit/live';
import { useApp } from '../kit/mount';
import { draftOf, ViewContext, ViewState } from '../kit/viewState';
import { EarlierMessageRow, type EarlierMessage } from '../recall/EarlierMessageRow';
import { MessageRow } from '../window/MessageRow';
import { useWindow } from '../window/Tab';
import { RecapCard } from './RecapCard';
import type { PlannedStory } from './story';

interface SearchResults {
  query: Query;
  recaps: readonly Placed[];
  messages: readonly (Entry | EarlierMessage)[];
}

/** All of a recap that is searched. Its own text comes first, because the snippet is taken from there. */
function wordsOf(placed: Placed): string {
  const { title, place, since, until } = isChapter(placed) ? placed.recap : {};
  return [placed.recap.text, title, place, since, until].join('\n');
}

/** `#120` finds the message with that index, and the recaps that stand for it. Anything else is searched as text. */
async function find(
  { recaps, entries }: PlannedStory,
  input: string,
  { session: { host }, earlier }: Recall,
): Promise<SearchResults> {
  const query = parseQuery(input);
  const index = Number(/^#(\d+)$/.exec(input)?.[1]);
  if (index >= 0) {
    const around = recaps.filter(({ from, to }) => from <= index && index <= to);
    return { query, recaps: around, messages: entries.slice(index, index + 1) };
  }
  const [pace, names] = [host.pacer(), namesOf(host.cast())];
  const before: EarlierMessage[] = [];
  for (const each of await earlier.all()) {
    const { id, messages } = each.chat;
    for (const index of await each.recallable())
      if (messages[index]) before.push({ chat: id, index, message: messages[index] });
  }
  const withSpeaker = ({ message }: { message: ChatMessage }): string =>
    `${speakerOf(message, names)}\n${textOf(message)}`;
  return {
    query,
    recaps: await search(recaps, wordsOf, query, pace),
    messages: await search([...before, ...entries], withSpeaker, query, pace),
  };
}

/** One box that searches recaps and messages, those of earlier chats too, and its results. */
export function StorySearch({ story, text }: { story: PlannedStory; text: Signal<string> }): VNode {
  const app = useApp();
  const { chat } = useWindow().session;
  const searched = useLiveSignal(story);
  // A search keeps its page and its folds, so the user can go to one result and come back for the next.
  const last = draftOf(chat, 'search results', { input: '', view: new ViewState() });
  const found = useAsync(async () => {
    const input = text.value.trim();
    if (input !== last.peek().input) last.value = { input, view: new ViewState() };
    const { view } = last.peek();
    return input === '' ? undefined : { view, ...(await find(searched.value, input, app.recall)) };
  }).value;
  return (
    <>
      <div class="winnow-search">
        <SearchInput
          label={t`Search recaps and messages`}
          title={t`Finds all the words, a "phrase in quotes", or a message's number such as #120`}
          text={text}
        />
      </div>
      <p class="winnow-hint" role="status">
        {found && t`Recaps found: ${found.recaps.length}. Messages found: ${found.messages.length}.`}
      </p>
      <div class="winnow-results">
        {found && (
          <ViewContext.Provider value={found.view}>
            {found.recaps.length > 0 && <h4>{t`Recaps`}</h4>}
            <Paged id="recaps" items={found.recaps}>
              {(placed) => <RecapCard key={placed.recap.id} story={story} placed={placed} query={found.query} />}
            </Paged>
            {found.messages.length > 0 && <h4>{t`Messages`}</h4>}
            <Paged id="messages" items={found.messages}>
              {(each) =>
                'chat' in each ? (
                  <EarlierMessageRow key={`${each.index} ${each.chat}`} found={each} query={found.query} />
                ) : (
                  <MessageRow key={each.index} entry={each} query={found.query} />
                )
              }
            </Paged>
          </ViewContext.Provider>
        )}
      </div>
    </>
  );
}
