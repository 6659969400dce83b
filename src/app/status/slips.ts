import { originalText } from '../../core/chat/cuts';
import { correctionsOf } from '../../core/chat/rewrite';
import { removeSpans } from '../../core/spans';
import { fieldKey } from '../../core/status/field';
import type { StatusField } from '../../core/status/history';
import { fieldsOf } from '../../core/status/reading';
import { slipsOf, thingsHeld, type Slip, type SlipEvidence } from '../../core/status/slips';
import type { Session } from '../kernel/session';
import { scanForStatus } from './readings';

/** A change that has stood for this many messages is taken to be accepted. */
const LONGEST_IN_DOUBT = 200;
const MOST_SLIPS = 5;

/** Whether the current block states the value, so that it can be corrected. A variable command is no slip of the pen. */
const isStated = ({ current }: StatusField): boolean =>
  current !== undefined && (fieldsOf(current.block)[current.position]?.step ?? 'set') === 'set';

/** The likely slips that still show in the current state, newest first. */
export async function likelySlips(session: Session, fields: readonly StatusField[]): Promise<Slip[]> {
  const { messages, scans } = await scanForStatus(session);
  const storyOf = (index: number): string =>
    messages[index] ? removeSpans(originalText(messages[index]), scans[index]?.spans ?? []) : '';
  const evidence: SlipEvidence = {
    since: messages.length - LONGEST_IN_DOUBT,
    storyAt: (index) => `${messages[index - 1]?.is_user ? storyOf(index - 1) : ''}\n${storyOf(index)}`,
    isCorrected: (index, name) =>
      messages[index] !== undefined &&
      correctionsOf(messages[index]).some(({ field }) => fieldKey(field) === fieldKey(name)),
    isHeld: thingsHeld(fields.filter(({ current }) => current)),
  };
  const pace = session.host.pacer();
  const slips: Slip[] = [];
  for (const field of fields.filter(isStated)) {
    slips.push(...slipsOf(field, evidence));
    await pace();
  }
  return slips.sort((a, b) => b.index - a.index).slice(0, MOST_SLIPS);
}
