import type { ReadonlySignal } from '@preact/signals';
import type { VNode } from 'preact';
import { exportOf } from '../../app/memory/export';
import { adopting } from '../../core/context/verdict';
import { t } from '../../core/i18n';
import type { ExportFormat } from '../../core/memory/export';
import { isShown } from '../../core/memory/listing';
import type { Placed } from '../../core/memory/tree';
import { download } from '../../host/files';
import { OtherChats } from '../arrival/OtherChats';
import { Facts } from '../facts/Facts';
import { Button } from '../kit/Button';
import { Paged } from '../kit/Lists';
import { useApp } from '../kit/mount';
import { Hint, Row, type WithChildren } from '../kit/Text';
import { draftOf } from '../kit/viewState';
import { Tab, useTarget, useWindow } from '../window/Tab';
import { RemedyButton } from '../window/Verdict';
import { Queue } from './Queue';
import { needsAttention, RecapCard, recapFoldId } from './RecapCard';
import { readStory, type PlannedStory } from './story';
import { StorySearch } from './StorySearch';

/** So few recaps are quicker to read than to unfold. */
const FEW_RECAPS = 2;

interface StoryProps {
  story: PlannedStory;
}

const chaptersOf = ({ recaps }: PlannedStory): Placed[] => recaps.filter(({ recap }) => recap.level === 'chapter');

function NoRecaps({ story: { toolToAdopt, entries } }: StoryProps): VNode {
  const isLongEnough = entries.length > useWindow().session.options().keep_recent_messages;
  return (
    <>
      <h4>{t`Chapters`}</h4>
      <Hint>
        {toolToAdopt
          ? adopting(toolToAdopt).advice
          : t`There are no recaps yet. Compacting has the model recap all but the newest messages.`}
      </Hint>
      {(toolToAdopt !== undefined || isLongEnough) && (
        <Row>
          <RemedyButton remedy={toolToAdopt ? 'adopt' : 'compact'} />
        </Row>
      )}
    </>
  );
}

function Recaps({ story }: StoryProps): VNode {
  const { session } = useWindow();
  const { recaps } = story;
  const chapters = chaptersOf(story);
  // A recap that was merged again is reached by unfolding the larger one.
  const merged = recaps.filter(({ recap, parent }) => recap.level !== 'chapter' && !(parent && isShown(parent)));
  const troubled = chapters.findIndex(needsAttention);
  const save = async (format: ExportFormat, ending: string): Promise<void> => {
    const { text, lacks } = await exportOf(session, format);
    download(`${session.chat.id} memory.${ending}`, text);
    if (lacks !== '') session.host.notify('info', lacks);
  };
  return (
    <>
      <h4>{t`Chapters`}</h4>
      <Hint>{story.summary}</Hint>
      <Paged id="chapters" items={chapters} startAt={troubled < 0 ? chapters.length : troubled}>
        {(placed) => (
          <RecapCard key={placed.recap.id} story={story} placed={placed} openAtFirst={recaps.length <= FEW_RECAPS} />
        )}
      </Paged>
      {merged.length > 0 && (
        <>
          <h4>{t`Merged recaps`}</h4>
          <Hint>{t`When the chapters outgrow the memory's budget, these are sent for the oldest.`}</Hint>
          <Paged id="merged" items={merged}>
            {(placed) => <RecapCard key={placed.recap.id} story={story} placed={placed} />}
          </Paged>
        </>
      )}
      <Row>
        <Button title={t`Save the recaps to read`} onPress={() => save('markdown', 'md')}>{t`Export Markdown`}</Button>
        <Button title={t`Save the recaps as data`} onPress={() => save('json', 'json')}>{t`Export JSON`}</Button>
      </Row>
    </>
  );
}

/** Hides its children during a search. Only this is drawn again at a keystroke, and not the lists inside it. */
const UnlessSearching = ({ search, children }: WithChildren & { search: ReadonlySignal<string> }): VNode => (
  <div hidden={search.value.trim() !== ''}>{children}</div>
);

function Story({ story }: StoryProps): VNode {
  const search = draftOf(useWindow().session.chat, 'search', '');
  useTarget((index, view) => {
    const chapters = chaptersOf(story);
    const chapter = chapters.find(({ from, to }) => from <= index && index <= to);
    if (!chapter) return;
    search.value = '';
    view.pageStart('chapters').value = chapters.indexOf(chapter);
    view.reveal(recapFoldId(chapter));
  });
  return (
    <>
      <Queue />
      <StorySearch story={story} text={search} />
      <UnlessSearching search={search}>
        <Facts />
        {story.recaps.length === 0 ? <NoRecaps story={story} /> : <Recaps story={story} />}
        <h4>{t`Other chats and tools`}</h4>
        <OtherChats />
      </UnlessSearching>
    </>
  );
}

/** The chat's facts and recaps in the order of the story, and a search of those recaps and the messages. */
export function StoryTab(): VNode {
  const app = useApp();
  const { session } = useWindow();
  return (
    <Tab name="story" read={() => readStory(app, session)}>
      {(story) => <Story story={story} />}
    </Tab>
  );
}
