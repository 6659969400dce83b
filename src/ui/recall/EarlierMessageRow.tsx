import type { VNode } from 'preact';
import { textOf, type ChatMessage } from '../../core/chat/message';
import type { Query } from '../../core/chat/textSearch';
import type { MessageRef } from '../../core/story/reference';
import { Fold } from '../kit/Lists';
import { LongText, Tag } from '../kit/Text';
import { TextSnippet, useSpeakerOf } from '../window/MessageRow';

export interface EarlierMessage extends MessageRef {
  message: ChatMessage;
}

/** A search result from an earlier chat. It has no button to go there, since that would close the open chat. */
export function EarlierMessageRow({
  found: { chat, index, message },
  query,
}: {
  found: EarlierMessage;
  query: Query;
}): VNode {
  const summary = (
    <>
      <b>{`#${index} ${useSpeakerOf()(message)}`}</b>
      <Tag>{chat}</Tag>
      <TextSnippet text={textOf(message)} query={query} />
    </>
  );
  return (
    <li class="winnow-message" data-chat={chat}>
      <Fold id={`earlier:${index}:${chat}`} summary={summary}>
        <LongText text={textOf(message)} />
      </Fold>
    </li>
  );
}
