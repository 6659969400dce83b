import type { ChatMessage } from '../../core/chat/message';
import { applyEdits, revertEdits, type Edit } from '../../core/chat/slots';
import type { Kernel } from '../kernel/kernel';
import type { Running } from '../kernel/queue';
import type { OpenChat } from '../kernel/ports';
import type { SaveOptions } from '../kernel/ports/saving';
import { assertOpen } from '../kernel/store';

export const changesText = ({ before, text }: Edit): boolean => before.text !== text;

export const messagesOf = (edits: readonly Edit[]): Set<ChatMessage> => new Set(edits.map(({ slot }) => slot.message));

const STEP = 100;
const EDITS_PER_SLICE = 250;

/** Visits the messages in small steps, with progress, stopping when the operation is cancelled or the chat closes. */
export async function inSteps(
  app: Pick<Kernel, 'host'>,
  chat: OpenChat,
  messages: readonly ChatMessage[],
  running: Running | undefined,
  visit: (step: ChatMessage[]) => unknown,
): Promise<void> {
  const pace = app.host.pacer();
  for (let done = 0; done < messages.length; done += STEP) {
    await visit(messages.slice(done, done + STEP));
    await pace();
    running?.signal.throwIfAborted();
    assertOpen(chat);
    running?.update({ done, total: messages.length });
  }
}

/**
 * Applies edits and saves, and returns those that applied. If the save fails or is cancelled they are taken
 * back, so that the screen, the chat in memory and the file agree. A message's text and its undo record always change
 * together.
 */
export async function commitEdits(
  app: Pick<Kernel, 'host' | 'emit'>,
  chat: OpenChat,
  edits: readonly Edit[],
  options: SaveOptions = {},
): Promise<Edit[]> {
  const pace = app.host.pacer();
  const applied: Edit[] = [];
  for (let from = 0; from < edits.length;) {
    assertOpen(chat);
    let to = Math.min(from + EDITS_PER_SLICE, edits.length);
    while (to < edits.length && edits[to]?.slot.message === edits[to - 1]?.slot.message) to++;
    applied.push(...applyEdits(edits.slice(from, to)));
    from = to;
    await pace();
  }
  if (applied.length === 0) return applied;
  try {
    // Flags alone only save later work, which is not worth an upload that nobody asked for.
    if (!options.unasked || applied.some(changesText)) await chat.save(options);
  } catch (error) {
    if (chat.isOpen()) revertEdits(applied);
    throw error;
  } finally {
    if (chat.isOpen()) await app.host.redraw(messagesOf(applied.filter(changesText)));
    app.emit('data');
  }
  return applied;
}
