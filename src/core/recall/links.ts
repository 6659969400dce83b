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
  /** What the chat is known by after a rename. See `printOfFile`. */
  integrity: v.optional(v.string()),
  print: v.fallback(v.optional(v.string()), undefined),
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

const integrityOf = ({ metadata: { integrity } }: ParsedCopy): string | undefined =>
  typeof integrity === 'string' ? integrity : undefined;

/**
 * What an old file with no `integrity` is known by: how many messages it had when it was last read, and a hash of the
 * first two and the last of those. It still matches once more have been added.
 */
function printOfFile({ messages }: ParsedCopy, length = messages.length): string {
  const telling = [0, 1, length - 1].map(
    (index) => messages[index] && [messages[index].send_date, fingerprint(messages[index])],
  );
  return `${length} ${hashText(JSON.stringify(telling))}`;
}

const hasPrint = (file: ParsedCopy, { print = '' }: ChatLink): boolean => printOfFile(file, parseInt(print)) === print;

/** Whether the file under the link's name is still that chat, and not another that has taken the name. */
export function isLinked(link: ChatLink, file: ParsedCopy): boolean {
  // SillyTavern gives a chat an `integrity` as it opens, which an old file lacks until it is saved.
  const [wanted, found] = [link.integrity, integrityOf(file)];
  return wanted === undefined || found === undefined || wanted === found || hasPrint(file, link);
}

/** Whether a file under another name is the linked chat. A branch may look the same, but names that chat as its parent. */
export function isRenamed(link: ChatLink, file: ParsedCopy): boolean {
  if (namesOfLink(link).includes(String(file.metadata.main_chat))) return false;
  return link.integrity === undefined ? hasPrint(file, link) : integrityOf(file) === link.integrity;
}

/** Its name, and those that it had before. A prologue's chapters know their chat by the name that it had then. */
export const namesOfLink = ({ name, formerly = [] }: ChatLink): string[] => [name, ...formerly];

/** The link, brought up to date with the file that it led to. */
export function foundAs(link: ChatLink, name: string, file: ParsedCopy): ChatLink {
  // "Continue in a new chat" stores a link without a print, and the new chat reads it at once.
  const exchange = link.print === undefined ? file.messages.slice(lastExchange(file.messages)) : undefined;
  return {
    ...link,
    integrity: integrityOf(file),
    print: printOfFile(file),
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
