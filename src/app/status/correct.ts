// The user's corrections of the current state, and their undo.
import { originalText } from '../../core/chat/cuts';
import type { ChatMessage } from '../../core/chat/message';
import { correctionEdits, correctionsOf, shiftSpans, undoCorrectionEdits } from '../../core/chat/rewrite';
import type { Replacement, StoredCorrection } from '../../core/chat/rewrite';
import { applyEdits, awaitsSwipe, type Edit } from '../../core/chat/slots';
import { disinheritEdits } from '../../core/contentStripping/savedStrip';
import { t } from '../../core/i18n';
import type { Span } from '../../core/spans';
import { candidatesFor, setsOnly, valueToWrite } from '../../core/status/correction';
import { fieldsOf, type StatusBlock } from '../../core/status/reading';
import { oneField, valueNow } from '../../core/status/timeline';
import { commitEdits } from '../chat/edits';
import { scanChat } from '../kernel/matching/chatScan';
import type { Session } from '../kernel/session';
import { statusHistory } from './history';

/**
 * Whether the message's blocks would stand where they do now. `]` would end a block in brackets, and another name may
 * make it a stranger's sheet.
 */
async function keepsBlocks(session: Session, index: number, change: Replacement): Promise<boolean> {
  const messages = [...session.chat.messages];
  const trial = JSON.parse(JSON.stringify(messages[index])) as ChatMessage;
  applyEdits(correctionEdits(trial, '', change));
  const hitsIn = async (chat: ChatMessage[]): Promise<readonly Span[]> =>
    (await scanChat(session.scanner, session.patterns(), chat, { strict: true })).scans[index]?.hits ?? [];
  const [before, after] = [await hitsIn(messages), await hitsIn(messages.with(index, trial))];
  return JSON.stringify(shiftSpans(before, change)) === JSON.stringify(after, ['from', 'to']);
}

/** The change that gives a block's field the value and disturbs nothing else, if there is one. */
async function findChange(
  session: Session,
  block: StatusBlock,
  position: number,
  value: string,
): Promise<Replacement | undefined> {
  const pace = session.host.pacer();
  for (const change of candidatesFor(block, position, value)) {
    if (setsOnly(block, position, value, change)) return change;
    await pace();
  }
  return undefined;
}

async function commit(session: Session, message: ChatMessage, editsOf: () => Edit[]): Promise<void> {
  if (session.host.streamingMessage() === message || awaitsSwipe(message)) {
    throw new Error(t`That reply is still being written. Try again when it is finished.`);
  }
  // A swipe that copied this one's record of cuts can be told as a copy only while the two records are equal.
  applyEdits(disinheritEdits(message));
  await commitEdits(session, session.chat, editsOf());
}

/** Changes one value in the reply that holds the current block. Throws, and changes nothing, if it cannot. */
export async function setValue(
  session: Session,
  name: string,
  typed: string,
): Promise<{ index: number; field: string; value: string }> {
  const value = typed.trim();
  if (value === '') throw new Error(t`Give the new value, as in /status-set field=Gold 52.`);
  if (/[\r\n]/.test(value)) throw new Error(t`A value cannot hold a line break, which would break the block.`);
  const history = oneField(await statusHistory(session), name, ({ current }) => (current ? 1 : 0));
  const { name: field, current, lastSeen } = history;
  if (!current)
    throw new Error(t`The current block does not give "${field}". It was last given in message ${lastSeen}.`);
  const { index, block, position } = current;
  const result = { index, field, value };
  if (value === valueNow(history)) return result;

  const message = session.chat.messages[index];
  const change = await findChange(
    session,
    block,
    position,
    valueToWrite(fieldsOf(block)[position], field, valueNow(history), value),
  );
  if (!message || !change || !(await keepsBlocks(session, index, change))) {
    // A harmless value shows whether the fault lies with the value or with the block's layout.
    throw new Error(
      (await findChange(session, block, position, '7'))
        ? t`That value would break the block, or change more than "${field}". Leave out marks that the block itself uses, such as | or ].`
        : t`Winnow cannot tell where "${field}" stands in message ${index}. Edit the message instead.`,
    );
  }
  await commit(session, message, () => {
    if (session.chat.messages[index] !== message || originalText(message) !== block.text) {
      throw new Error(t`Message ${index} changed meanwhile. Try again.`);
    }
    return correctionEdits(message, field, change);
  });
  return result;
}

/** The last correction in the newest message that has one. */
export function lastCorrection({ chat }: Session): (StoredCorrection & { index: number }) | undefined {
  const index = chat.messages.findLastIndex((message) => correctionsOf(message).length > 0);
  const message = chat.messages[index];
  const correction = message && correctionsOf(message).at(-1);
  return correction && { ...correction, index };
}

/** Takes back `lastCorrection`, which restores the message exactly. */
export async function undoCorrection(session: Session): Promise<{ index: number; field: string }> {
  const last = lastCorrection(session);
  const message = last && session.chat.messages[last.index];
  if (!last || !message)
    throw new Error(t`There is no correction to undo. Editing or continuing a message makes its corrections final.`);
  await commit(session, message, () => undoCorrectionEdits(message));
  return { index: last.index, field: last.field };
}
