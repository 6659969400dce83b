import type { VNode } from 'preact';
import { canRemake, redoRecap } from '../../app/memory/compact';
import { acceptRecap, deleteRecap, releaseRecap } from '../../app/memory/edit';
import type { Query } from '../../core/chat/textSearch';
import { t } from '../../core/i18n';
import { spanOf } from '../../core/memory/injection';
import { isShown, recapTitle, describeRange } from '../../core/memory/listing';
import {
  isCurrent,
  hasMessages,
  isPrologue,
  ancestorsOf,
  isChapter,
  isWithheld,
  standsForStory,
  type Placed,
} from '../../core/memory/tree';
import { namesIn } from '../../core/story/unseen';
import { confirm } from '../../host/dialogs';
import { Button, IconButton } from '../kit/Button';
import { Fold, Paged } from '../kit/Lists';
import { useApp } from '../kit/mount';
import { Actions, Hint, LongText, Row, Tag, Warning } from '../kit/Text';
import { MessageRow, TextSnippet } from '../window/MessageRow';
import { useWindow } from '../window/Tab';
import { editByHand } from './RecapEditor';
import type { PlannedStory } from './story';

interface RecapProps {
  story: PlannedStory;
  placed: Placed;
}

export const recapFoldId = ({ recap }: Placed): string => `recap:${recap.id}`;

export const needsAttention = (placed: Placed): boolean => !isCurrent(placed) || placed.recap.doubt !== undefined;

const isInChat = (placed: Placed): boolean => hasMessages(placed) && !isPrologue(placed);

/** Whether and how the next request sends a recap. */
function describeSending({ sent, memoryOn, speaker }: PlannedStory, placed: Placed): string {
  const isSent = ({ recap }: Placed): boolean => sent.has(recap.id);
  const hasSentPart = ({ sources }: Placed): boolean => sources.some((source) => isSent(source) || hasSentPart(source));
  if (!memoryOn) return t`Not sent: the memory is off`;
  if (isSent(placed)) return t`Sent`;
  if (ancestorsOf(placed).some(isSent)) return t`Sent in a merged recap`;
  if (hasSentPart(placed)) return t`Sent as its parts`;
  if (!isCurrent(placed)) return t`Not sent`;
  if (isChapter(placed) && !placed.recap.live) return t`Waits for the next compaction`;
  return placed.absent.includes(speaker ?? '') ? t`For those who were there` : t`Not sent: no room`;
}

function whyOutOfDate({ sent }: PlannedStory, placed: Placed): string {
  if (placed.withheldFor === 'deleted') return t`It tells of an ending that was deleted, so it is not sent.`;
  if (isWithheld(placed)) return t`It tells of a message that is now kept from the model, so it is not sent.`;
  if (placed.mixed) return t`Some members did not see all that it tells of. They do not get it until it is repaired.`;
  const stays = [placed, ...ancestorsOf(placed)].some(({ recap }) => sent.has(recap.id));
  return stays
    ? t`What it was made from has changed, and does not fit in its place. It stays in the memory, marked out of date.`
    : t`What it was made from has changed, so it is not sent.`;
}

/** What the recap was made from: a chapter's messages, or the recaps that were merged. */
function MadeFrom({ story, placed }: RecapProps): VNode | null {
  const id = `sources:${placed.recap.id}`;
  const sources = placed.sources.filter(isShown);
  if (sources.length > 0) {
    return (
      <Fold id={id} summary={t`Recaps that it was made from: ${sources.length}`}>
        <Paged id={id} items={sources}>
          {(source) => <RecapCard key={source.recap.id} story={story} placed={source} />}
        </Paged>
      </Fold>
    );
  }
  if (!isChapter(placed) || !isInChat(placed)) return null;
  return (
    <Fold id={id} summary={t`Read its messages`}>
      <Paged id={id} items={story.entries.slice(placed.from, placed.to + 1)}>
        {(entry) => <MessageRow key={entry.index} entry={entry} />}
      </Paged>
    </Fold>
  );
}

function RecapActions({ placed }: { placed: Placed }): VNode {
  const app = useApp();
  const { session, goTo } = useWindow();
  const { id, edited } = placed.recap;
  const release = async (): Promise<void> => {
    if (await confirm(t`Treat this recap like any other? Your words may then be merged away or replaced.`))
      await releaseRecap(session, id);
  };
  const redo = async (): Promise<void> => {
    if (!edited || (await confirm(t`You edited this recap. Replace your text with a new recap?`)))
      await redoRecap(app.recapper, id);
  };
  const remove = async (): Promise<void> => {
    if (await confirm(t`Delete this recap? What it was made from is sent again, as far as there is room.`, t`Delete`))
      await deleteRecap(session, id);
  };
  return (
    <Actions>
      <IconButton
        class="winnow-recap-jump"
        icon="location-arrow"
        label={t`Jump to its messages`}
        disabled={!isInChat(placed)}
        onPress={() => goTo(Math.max(0, placed.from))}
      />
      <IconButton class="winnow-recap-edit" icon="pencil" label={t`Edit`} onPress={() => editByHand(app, placed)} />
      {edited && (
        <IconButton class="winnow-recap-release" icon="lock-open" label={t`Stop keeping my words`} onPress={release} />
      )}
      <IconButton
        class="winnow-recap-redo"
        icon="rotate"
        label={t`Redo`}
        disabled={!canRemake(placed)}
        onPress={redo}
      />
      <IconButton class="winnow-recap-delete" icon="trash-can" label={t`Delete`} onPress={remove} />
    </Actions>
  );
}

function RecapBody({ story, placed }: RecapProps): VNode {
  const { session } = useWindow();
  const { recap } = placed;
  const valid = isCurrent(placed);
  const about = [
    t`Tokens: ${recap.tokens}`,
    recap.edited && (isWithheld(placed) ? t`Edited by you` : t`Edited by you: your words are always sent`),
  ];
  const canAccept = valid ? recap.doubt !== undefined : standsForStory(placed);
  return (
    <>
      {story.recut.has(recap.id) && (
        <Hint>{t`A scene break has moved. The next compaction cuts this chapter anew.`}</Hint>
      )}
      {!valid && <Warning>{whyOutOfDate(story, placed)}</Warning>}
      {recap.doubt && <Warning>{recap.doubt}</Warning>}
      {canAccept && (
        <Button class="winnow-recap-accept" onPress={() => acceptRecap(session, recap.id)}>
          {valid ? t`It is fine` : t`It is still right`}
        </Button>
      )}
      {recap.text ? <LongText text={recap.text} /> : <Hint>{t`None of these messages counts for memory.`}</Hint>}
      <Row>
        <Hint>{about.filter(Boolean).join(' · ')}</Hint>
        <RecapActions placed={placed} />
      </Row>
      <MadeFrom story={story} placed={placed} />
    </>
  );
}

interface RecapCardProps extends RecapProps {
  openAtFirst?: boolean;
  /** Makes it a search result, which shows what matched. */
  query?: Query;
}

/** One recap, folded to its title or opening words, its story date and its place. */
export function RecapCard({ story, placed, openAtFirst = false, query }: RecapCardProps): VNode {
  const { session } = useWindow();
  const { recap } = placed;
  const valid = isCurrent(placed);
  const { title, place } = isChapter(placed) ? placed.recap : {};
  const summary = (
    <>
      <b>{recapTitle(placed)}</b>
      <Tag fate={story.memoryOn && story.sent.has(recap.id) ? 'sent' : undefined}>{describeSending(story, placed)}</Tag>
      {!valid && <Tag fate="forgotten">{isWithheld(placed) ? t`Withheld` : t`Out of date`}</Tag>}
      {placed.absent.length > 0 && <Tag>{t`Not for ${namesIn(placed.absent, session.rules().company)}`}</Tag>}
      <span class="winnow-about">{[spanOf(placed), place, describeRange(placed)].filter(Boolean).join(' · ')}</span>
      {(query !== undefined || !title) && <TextSnippet text={recap.text} query={query} />}
    </>
  );
  return (
    <li class="winnow-card winnow-recap" data-level={recap.level} data-valid={valid}>
      <Fold id={recapFoldId(placed)} summary={summary} openAtFirst={openAtFirst || needsAttention(placed)}>
        <RecapBody story={story} placed={placed} />
      </Fold>
    </li>
  );
}
