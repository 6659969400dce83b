import { originalText } from '../../core/chat/cuts';
import { keepLatest } from '../../core/contentStripping/pattern';
import { isSent } from '../../core/context/entry';
import type { Plan } from '../../core/context/plan';
import { scriptedText } from '../../core/memory/outgoingText';
import { PAST_VALUE_LABEL, pastValueFor, type PastValue } from '../../core/recall/pastValues';
import type { QuoteCandidate } from '../../core/recall/quote';
import { scopeOf } from '../../core/recall/scope';
import type { StatusField } from '../../core/status/history';
import type { Session } from '../kernel/session';
import { outgoingOf } from '../recapCalls/scene';
import { historyOf } from '../status/history';

/** The status history as this request's speaker may know it: from what recall may quote, and the current blocks. */
export function historyFor(session: Session, plan: Plan): Promise<StatusField[]> {
  const { now, lost, held } = scopeOf(plan);
  // A message that held only a block is neither sent nor lost.
  const emptied = plan.entries.slice(0, now).filter(({ reason }) => reason === 'empty' || reason === 'message_pattern');
  const known = [...lost, ...held, ...emptied].filter(({ visibility, current }) => !visibility.recall || current);
  const indexes = new Set(known.map(({ index }) => index));
  return historyOf(session, (messages) =>
    messages
      .filter(({ index }) => indexes.has(index))
      .map((message) => ({ ...message, blocks: message.blocks.filter(({ pattern }) => keepLatest(pattern) > 0) })),
  );
}

/** The line of a field's history that the turn reaches back to, as a passage to quote. There is one at most. */
export async function pastValueOf(session: Session, plan: Plan, turn: string): Promise<QuoteCandidate[]> {
  const isWanted = ({ index, value, thing }: PastValue): boolean => {
    const entry = plan.entries[index];
    if (!entry || entry.visibility.recall || (isSent(entry) && entry.text.includes(value))) return false;
    // The user's Regex scripts may keep a field from the model.
    const written = { ...entry.message, mes: originalText(entry.message) };
    const mentions = (text: string): number => text.split(thing).length;
    return mentions(scriptedText(written, outgoingOf(session.host))) >= mentions(written.mes);
  };
  const line = pastValueFor(turn, await historyFor(session, plan), isWanted);
  if (!line) return [];
  const { index, text } = line;
  return [{ origin: { index, label: PAST_VALUE_LABEL, text }, from: 0, to: text.length }];
}
