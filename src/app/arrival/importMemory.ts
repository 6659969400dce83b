import { v4 as uuid } from 'uuid';
import { readMemoryFile } from '../../core/arrival/memoryFile';
import { asPrologue, withPrologue } from '../../core/arrival/prologue';
import type { Kernel } from '../kernel/kernel';

/** Takes a memory export as the story before the open chat. Resolves to the number of recaps that it added. */
export async function importMemory(app: Pick<Kernel, 'store' | 'requireChat'>, text: string): Promise<number> {
  const chat = app.requireChat();
  const prologue = asPrologue(readMemoryFile(text), uuid);
  await app.store.restored(chat);
  const recaps = withPrologue(app.store.state(chat), prologue);
  // It is saved even if nothing is new: this may be the second try after a save that failed.
  await app.store.saveState(chat, recaps ?? {});
  return recaps ? prologue.chapters.length + prologue.merged.length : 0;
}
