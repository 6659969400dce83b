import { v4 as uuid } from 'uuid';
import { readMemoryFile } from '../../core/arrival/memoryFile';
import { asPrologue, withPrologue } from '../../core/arrival/prologue';
import { withFacts } from '../facts';
import type { Kernel } from '../kernel/kernel';

/** Takes a memory export as the story before the open chat, with its facts. Resolves to the number of recaps that it added. */
export async function importMemory(app: Pick<Kernel, 'store' | 'requireChat'>, text: string): Promise<number> {
  const chat = app.requireChat();
  const file = readMemoryFile(text);
  const prologue = asPrologue(file.recaps, uuid);
  await app.store.restored(chat);
  const recaps = withPrologue(app.store.state(chat), prologue);
  const facts = withFacts(app.store.state(chat).facts, file.facts);
  // It is saved even if nothing is new: this may be the second try after a save that failed.
  await app.store.saveState(chat, { ...recaps, facts });
  return recaps ? prologue.chapters.length + prologue.merged.length : 0;
}
