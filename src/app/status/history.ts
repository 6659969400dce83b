import { isReply } from '../../core/chat/message';
import { buildHistory, type StatusField, type StatusMessage } from '../../core/status/history';
import { visibility } from '../../core/story/visibility';
import type { Session } from '../kernel/session';
import { scanForStatus } from './readings';

/** The last history of each chat, with what it was built from. A send then finds it ready. */
const lastBuilt = new WeakMap<Session, { from: readonly StatusMessage[]; fields: Promise<StatusField[]> }>();

const isSame = (a: StatusMessage, b: StatusMessage | undefined): boolean =>
  a.index === b?.index &&
  a.speaker === b.speaker &&
  a.blocks.length === b.blocks.length &&
  a.blocks.every((block, i) => block === b.blocks[i]);

async function build({ host }: Session, from: readonly StatusMessage[]): Promise<StatusField[]> {
  const [building, pace] = [buildHistory(from), host.pacer()];
  for (let step = building.next(); ; step = building.next()) {
    if (step.done) return step.value;
    await pace();
  }
}

/** The fields of the blocks that `choose` picks. It is given the messages that have any. */
export async function historyOf(
  session: Session,
  choose: (messages: StatusMessage[]) => StatusMessage[],
): Promise<StatusField[]> {
  const { messages, readings } = await scanForStatus(session);
  const from = choose(
    (await readings()).flatMap(({ blocks }, index) =>
      blocks.length > 0 ? { index, speaker: messages[index]?.name ?? '', blocks } : [],
    ),
  );
  const last = lastBuilt.get(session);
  if (last?.from.length === from.length && from.every((message, i) => isSame(message, last.from[i])))
    return last.fields;
  const fields = build(session, from);
  lastBuilt.set(session, { from, fields });
  return fields;
}

/** Every field of the chat's blocks, with its changes, as the user sees them. */
export function statusHistory(session: Session): Promise<StatusField[]> {
  return historyOf(session, (all) => {
    const [{ messages }, rules] = [session.chat, session.rules()];
    // Hidden and skipped messages are history too, but not those after the block that the model gets as current.
    const current = all.findLast(({ index }) => messages[index] && !visibility(messages[index], rules).history);
    const last = current?.index ?? messages.findLastIndex(isReply);
    return all.filter(({ index }) => last < 0 || index <= last);
  });
}
