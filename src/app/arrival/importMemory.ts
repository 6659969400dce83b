import { v4 as uuid } from 'uuid';
import { readMemoryFile } from '../../core/arrival/memoryFile';
import { asPrologue, withPrologue } from '../../core/arrival/prologue';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { withFacts } from '../facts';
import type { Kernel } from '../kernel/kernel';
import { withEarlierEdits } from '../../core/ledger/carry';

/**
 * Takes a memory export as the story before the open chat, with its facts. Resolves to the number of recaps that it
 * added. If the chat cannot be saved, it rejects and takes back what it added.
 */
export async function importMemory(app: Pick<Kernel, 'store' | 'requireChat'>, text: string): Promise<number> {
  const { store } = app;
  const chat = app.requireChat();
  const file = readMemoryFile(text);
  const prologue = asPrologue(file.recaps, uuid);
  await store.restored(chat);
  const before = store.state(chat);
  const recaps = withPrologue(before, prologue);
  const facts = withFacts(before.facts, file.facts);
  const edits = withEarlierEdits(
    before,
    file.ledger,
    before.chapters.filter((chapter) => chapter.prologue),
  );
  const { own_lines, pinned_lines, joined_names } = before;
  const added = [...prologue.chapters, ...prologue.merged];
  const addedIds = new Set([...added, ...facts.filter((fact) => !before.facts.includes(fact))].map(({ id }) => id));
  try {
    await store.saveState(chat, { ...recaps, facts, ...edits });
  } catch (error) {
    // Removed by id, since a compaction may have added chapters during the save.
    const kept = <T extends { id: string }>(items: T[]): T[] => items.filter(({ id }) => !addedIds.has(id));
    const now = store.state(chat);
    await store.keepState(chat, {
      chapters: kept(now.chapters),
      merged: kept(now.merged),
      facts: kept(now.facts),
      own_lines,
      pinned_lines,
      joined_names,
    });
    throw new Error(t`Nothing was imported. ${describeError(error)}`, { cause: error });
  }
  return recaps ? added.length : 0;
}
