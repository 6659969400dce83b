// A link ties a chat to an earlier one of the same story, whose messages recall and the search then read.
import * as v from 'valibot';
import { lastExchange } from '../arrival/sequel';
import { fingerprint } from '../chat/fingerprint';
import type { Carried } from '../arrival/prologue';
import { hashText } from '../hash';
import type { ParsedCopy } from '../saving/chatCopy';
import type { ChatState } from '../stored/chatState';
import type { Recaps } from '../stored/recaps';

const LinkSchema = v.looseObject({
  name: v.string(),
  /** What the chat is known by after a rename. See `marksOf`. */
  integrity: v.optional(v.string()),
  opening: v.fallback(v.optional(v.string()), undefined),
  /** The names that it had before, the latest first. */
  formerly: v.fallback(v.optional(v.array(v.string())), undefined),
  /** For a chat that was continued, the fingerprints of the last exchange, which the next chat went on from. */
  handed_on: v.fallback(v.optional(v.array(v.string())), undefined),
  /** Its file was not found, and the user has been told. */
  gone: v.fallback(v.optional(v.boolean()), undefined),
});

export type ChatLink = v.InferOutput<typeof LinkSchema>;

/** A chat's links, oldest first. */
export const linksOf = ({ links }: ChatState): ChatLink[] => links.map((link) => v.parse(LinkSchema, link));

/** The first message is the card's greeting, which all its chats have. */
const OPENING_MESSAGES = 3;

/** What a chat's file is known by after a rename. Its opening serves for an old file that has no `integrity`. */
export function marksOf({ metadata, messages }: ParsedCopy): Pick<ChatLink, 'integrity' | 'opening'> {
  const opening = messages.slice(0, OPENING_MESSAGES).map((message) => [message.send_date, fingerprint(message)]);
  const { integrity } = metadata;
  return {
    integrity: typeof integrity === 'string' ? integrity : undefined,
    opening: hashText(JSON.stringify(opening)),
  };
}

/** Whether the file under the link's name is still that chat, and not another that has taken the name. */
export function isLinked(link: ChatLink, file: ParsedCopy): boolean {
  const { integrity, opening } = marksOf(file);
  // SillyTavern gives a chat an `integrity` as it opens, which an old file lacks until it is saved.
  return (
    link.integrity === undefined || integrity === undefined || integrity === link.integrity || opening === link.opening
  );
}

/** Whether a file under another name is the linked chat. A branch has the same marks, and names that chat as its parent. */
export function isRenamed(link: ChatLink, file: ParsedCopy): boolean {
  if (namesOfLink(link).includes(String(file.metadata.main_chat))) return false;
  const { integrity, opening } = marksOf(file);
  return link.integrity === undefined ? opening === link.opening : integrity === link.integrity;
}

/** Its name, and those that it had before. A prologue's chapters know their chat by the name that it had then. */
export const namesOfLink = ({ name, formerly = [] }: ChatLink): string[] => [name, ...formerly];

/** The link, brought up to date with the file that it led to. */
export function foundAs(link: ChatLink, name: string, file: ParsedCopy): ChatLink {
  // "Continue in a new chat" stores a link without an opening, and the new chat reads it at once.
  const exchange = link.opening === undefined ? file.messages.slice(lastExchange(file.messages)) : undefined;
  return {
    ...link,
    ...marksOf(file),
    ...(name !== link.name && { name, formerly: namesOfLink(link) }),
    ...(exchange && { handed_on: exchange.map(fingerprint) }),
    gone: undefined,
  };
}

/** The recaps of another chat that this memory does not tell yet. A merged one goes only with all of its chapters. */
export function untoldRecaps(recaps: readonly Carried[], { chapters }: Recaps): Carried[] {
  const known = new Set(chapters.flatMap(({ text, original }) => [text, original]));
  const told = recaps.filter(
    ({ level, text, original }) =>
      level === 'chapter' && (known.has(text) || (original !== undefined && known.has(original))),
  );
  const isTold = (recap: Carried): boolean => told.some(({ from, to }) => from <= recap.to && recap.from <= to);
  return recaps.filter((recap) => recap.text !== '' && !isTold(recap));
}

/**
 * Adds a prologue before the one that a memory has or, with `isLater`, after it. It goes first after all where a merged
 * recap joins that prologue to the chat's own chapters, since a chapter in between would undo the merge.
 */
export function withEarlierChat(memory: Recaps, added: Recaps, isLater: boolean): Recaps {
  const own = memory.chapters.filter(({ prologue }) => !prologue);
  const ofPrologue = new Set(memory.chapters.flatMap(({ id, prologue }) => (prologue ? id : [])));
  let isJoined = false;
  for (const { id, sources } of memory.merged) {
    if (sources.every((source) => ofPrologue.has(source))) ofPrologue.add(id);
    else isJoined ||= sources.some((source) => ofPrologue.has(source));
  }
  const chapters =
    isLater && !isJoined
      ? [...memory.chapters.filter(({ prologue }) => prologue), ...added.chapters, ...own]
      : [...added.chapters, ...memory.chapters];
  return { chapters, merged: [...added.merged, ...memory.merged] };
}
