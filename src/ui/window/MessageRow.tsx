import type { VNode } from 'preact';
import { textOf, type ChatMessage } from '../../core/chat/message';
import { hasMark } from '../../core/chat/notes';
import { snippetOf, type Query } from '../../core/chat/textSearch';
import { isSent, type Entry } from '../../core/context/entry';
import { describeReason, type Reason } from '../../core/context/reasons';
import { fateOf, type Fate } from '../../core/context/runs';
import { t } from '../../core/i18n';
import { namesOf, speakerOf } from '../../core/memory/cast';
import { IconButton } from '../kit/Button';
import { Fold } from '../kit/Lists';
import { Hint, Icon, LongText, Tag } from '../kit/Text';
import { useWindow } from './Tab';

export function FateTag({ fate }: { fate: Fate }): VNode {
  const words = { sent: t`Sent`, recapped: t`Recapped`, forgotten: t`Forgotten`, left_out: t`Left out` };
  return <Tag fate={fate}>{words[fate]}</Tag>;
}

export const PinTag = (): VNode => (
  <Tag>
    <Icon name="thumbtack" /> {t`Pinned`}
  </Tag>
);

/** A reason that stands beside a `FateTag`, where "Sent as it is" would only repeat "Sent". */
export const besideTag = (reason: Reason): string => (reason === 'sent' ? t`Word for word.` : describeReason(reason));

/** A text's opening words, or the words around what was searched for. */
export function TextSnippet({ text, query }: { text: string; query?: Query }): VNode {
  const { before, match, after } = snippetOf(text, query);
  return (
    <span class="winnow-snippet">
      {before}
      {match !== '' && <mark>{match}</mark>}
      {after}
    </span>
  );
}

/** What the model gets of a message that is sent, and the chat's text of any other. */
export const shownText = (entry: Entry): string => (isSent(entry) ? entry.text : textOf(entry.message));

export function GoToButton({ index }: { index: number }): VNode {
  const { goTo } = useWindow();
  return (
    <IconButton icon="location-arrow" label={t`Go to message ${index}`} class="winnow-go" onPress={() => goTo(index)} />
  );
}

export function useSpeakerOf(): (message: ChatMessage) => string {
  const names = namesOf(useWindow().session.host.cast());
  return (message) => speakerOf(message, names);
}

export const messageFoldId = (index: number): string => `message:${index}`;

interface MessageRowProps {
  entry: Entry;
  tokens?: number;
  /** Makes it a search result, which shows the chat's own text and says whether it is sent. */
  query?: Query;
}

/** One message: its opening words, the whole text when unfolded, and a way to it in the chat. */
export function MessageRow({ entry, tokens = 0, query }: MessageRowProps): VNode {
  const { index, message, reason } = entry;
  const text = query ? textOf(message) : shownText(entry);
  const summary = (
    <>
      <b>{`#${index} ${useSpeakerOf()(message)}`}</b>
      {query && <FateTag fate={fateOf(entry)} />}
      {hasMark(message, 'pin') && <PinTag />}
      {tokens > 0 && <span class="winnow-hint">{t`Tokens: ${tokens}`}</span>}
      <TextSnippet text={text} query={query} />
    </>
  );
  return (
    <li class="winnow-message" data-index={index}>
      <Fold id={messageFoldId(index)} summary={summary}>
        <LongText text={text} />
        <Hint>{describeReason(reason)}</Hint>
      </Fold>
      <GoToButton index={index} />
    </li>
  );
}
