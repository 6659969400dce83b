// Merges the browser's backup of a chat's state into the state that the chat's file holds. See `receipts.ts` for terms.
import type { ChatMessage } from '../chat/message';
import { withJoin } from '../ledger/names';
import { chaptersIn, keepingWithheld, withChapters, without } from '../memory/recapEdits';
import { hasMessages, type Memory } from '../memory/tree';
import { checkMemory } from '../memory/validity';
import type { ChatState } from '../stored/chatState';
import type { Chapter, Merged, Recap, Recaps } from '../stored/recaps';
import type { StoryRules } from '../story/visibility';
import { hasReceipt, hasReceiptForId, itemsOf, withReceipts, type ItemLists, type StateItem } from './receipts';

export interface BackedUp {
  state: ChatState;
  /** The receipts of what the user deleted in this browser. */
  deleted: string;
}

/** Whether an item of the backup may take the place of these items of the file. */
type MayReplace = (item: StateItem, rivals: readonly StateItem[]) => boolean;

/** Chapters go back where their messages still stand unchanged. One that the user edited needs only some of them. */
function putBackChapters(
  recaps: Recaps,
  lost: readonly Chapter[],
  mayReplace: MayReplace,
  messages: readonly ChatMessage[],
  rules: StoryRules,
): Recaps {
  if (lost.length === 0) return recaps;
  // A chapter of the story before this chat has no messages, so it can only replace its own earlier text.
  const newest = (old: Chapter): Chapter =>
    lost.find((recap) => recap.prologue && recap.id === old.id && mayReplace(recap, [old])) ?? old;
  const memory = checkMemory({ ...recaps, chapters: recaps.chapters.map(newest) }, messages, rules);
  const own = lost.filter(({ prologue }) => !prologue).sort((a, b) => a.from - b.from);
  const added: Chapter[] = [];
  const replaced: string[] = [];
  for (const placed of checkMemory({ chapters: own, merged: [] }, messages, rules).chapters) {
    const { recap, from, intact } = placed;
    const sameId = recaps.chapters.filter(({ id }) => id === recap.id);
    const rivals = [...chaptersIn(memory, placed).map((rival) => rival.recap), ...sameId];
    if (!(intact || (recap.edited && hasMessages(placed))) || !mayReplace(recap, rivals)) continue;
    added.push({ ...recap, from, to: from + recap.to - recap.from });
    replaced.push(...rivals.map(({ id }) => id));
  }
  return withChapters(memory, messages, added, replaced);
}

/** A merged recap goes back when its sources say what they say in the backup. */
function putBackMerged(recaps: Recaps, lost: readonly Merged[], mayReplace: MayReplace, backup: Recaps): Merged[] {
  const textsIn = ({ chapters, merged }: Recaps): Map<string, string> =>
    new Map([...chapters, ...merged].map(({ id, text }) => [id, text]));
  const [texts, backupTexts] = [textsIn(recaps), textsIn(backup)];
  let { merged } = recaps;
  for (const recap of sourcesFirst(lost)) {
    const { id, sources } = recap;
    const isSame = sources.every((source) => texts.get(source) === backupTexts.get(source));
    const rivals = merged.filter((other) => other.id === id || other.sources.some((each) => sources.includes(each)));
    if (!sources.some((source) => texts.has(source)) || !isSame || !mayReplace(recap, rivals)) continue;
    merged = [...merged.filter((other) => !rivals.includes(other)), recap];
    texts.set(id, recap.text);
  }
  return sourcesFirst(merged);
}

/** The order in which merged recaps are stored: each after those that it is built on. */
function sourcesFirst(merged: readonly Merged[]): Merged[] {
  const left = new Map(merged.map((recap) => [recap.id, recap]));
  const take = (id: string): Merged[] => {
    const recap = left.get(id);
    left.delete(id);
    return recap ? [...recap.sources.flatMap(take), recap] : [];
  };
  return merged.flatMap(({ id }) => take(id));
}

/**
 * The file's lists, with the items of the backup that the file has never held and without those that the user deleted
 * here. Whatever the file has held is as the file says: it may have been edited, redone or deleted on another device.
 * `unplaced` are the recaps that the user edited here, and for which there is no place any more.
 */
export function putBack(
  file: ChatState,
  { state: backup, deleted }: BackedUp,
  messages: readonly ChatMessage[],
  rules: StoryRules,
): { lists: ItemLists; unplaced: Recap[] } {
  const inFile = itemsOf(file);
  const ids = new Set(inFile.map(({ id }) => id));
  const held = withReceipts(file.receipts, inFile);
  const inBackup = withReceipts('', itemsOf(backup));
  const wasDeletedThere = ({ id }: StateItem): boolean => !ids.has(id) && hasReceiptForId(held, id);
  const isLost = (item: StateItem): boolean =>
    !hasReceipt(held, item) && (item.edited === true || !wasDeletedThere(item));
  const isGone = (item: StateItem): boolean => hasReceipt(deleted, item) && !hasReceipt(inBackup, item);
  // This browser has had the rival and moved on from it. Otherwise both were written at once, on two devices.
  const isOlder = (rival: StateItem): boolean => hasReceipt(backup.receipts, rival) && !hasReceipt(inBackup, rival);
  const mayReplace: MayReplace = (item, rivals) =>
    rivals.every((rival) => isOlder(rival) || (item.edited === true && !rival.edited));

  const gone = inFile.filter(isGone).map(({ id }) => id);
  const lost = { chapters: backup.chapters.filter(isLost), merged: backup.merged.filter(isLost) };
  const recaps = putBackChapters(without(file, gone), lost.chapters, mayReplace, messages, rules);
  let merged = putBackMerged(recaps, lost.merged, mayReplace, backup);
  // A merged recap that tells of a barred message still does so once the chapter under it has been replaced.
  const check = (some: Recaps): Memory => checkMemory(some, messages, rules);
  if (gone.length + lost.chapters.length + lost.merged.length > 0)
    merged = keepingWithheld(check(file), check({ ...recaps, merged }));
  // The cut-off may have passed a chapter, or it may have been given lines, after the chapter itself was saved.
  const backedUp = new Map(backup.chapters.map((chapter) => [chapter.id, chapter]));
  const chapters = recaps.chapters.map((each) => {
    const kept = backedUp.get(each.id);
    const live = each.live || kept?.live === true;
    const lines = each.lines ?? (kept?.text === each.text ? kept.lines : undefined);
    return live === each.live && lines === each.lines ? each : { ...each, live, lines };
  });

  let facts = file.facts.filter(({ id }) => !gone.includes(id));
  for (const fact of backup.facts.filter((each) => !hasReceipt(held, each))) {
    const rival = facts.find(({ id }) => id === fact.id);
    if (facts.some(({ text }) => text === fact.text)) continue;
    if (rival && isOlder(rival)) facts = facts.with(facts.indexOf(rival), fact);
    // A fact that was edited on two devices is kept in both wordings.
    else facts.push(rival ? { ...fact, id: `${fact.id}2` } : fact);
  }

  const restored = <T extends StateItem>(own: T[], kept: T[]): T[] => [
    ...own.filter(({ id }) => !gone.includes(id)),
    ...kept.filter(isLost),
  ];
  const lists = {
    chapters,
    merged,
    facts,
    found_breaks: [...file.found_breaks, ...backup.found_breaks.filter(isLost)],
    own_lines: restored(file.own_lines, backup.own_lines),
    pinned_lines: restored(file.pinned_lines, backup.pinned_lines),
    joined_names: restored(file.joined_names, backup.joined_names).reduce(withJoin, []),
  };
  const edits = [...lost.chapters, ...lost.merged].filter(({ edited }) => edited);
  const isPlaced = ({ text }: Recap): boolean => [...chapters, ...merged].some((recap) => recap.text === text);
  return { lists, unplaced: edits.filter((recap) => !isPlaced(recap)) };
}
