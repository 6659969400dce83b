import type { ChatMessage } from '../../core/chat/message';
import { hasMark } from '../../core/chat/notes';
import type { Range } from '../../core/chat/range';
import { realDate, toMoment, type Moment } from '../../core/status/storyTime';
import { mainAbsence } from '../../core/story/stretches';
import { absentAt, isSameAbsence, NOBODY } from '../../core/story/audience';
import { visibility } from '../../core/story/visibility';
import type { Session } from '../kernel/session';
import { scanForStatus, type ScannedChat } from './readings';

/** After this many messages with no word of it, a time or place is unknown: an old date is worse than none. */
const LONGEST_IN_FORCE = 60;

/** A chat that continues another opens with its pins, excluded from memory. They are of any earlier time. */
const isKeepsake = (message: ChatMessage): boolean => hasMark(message, 'pin') && hasMark(message, 'exclude');

/**
 * For each message of the range, the time and place in force: those of its own blocks, or of the last that gave
 * them and is not kept from the model. With `real_dates` the time is the day on which the message was sent.
 */
export async function momentsIn(
  session: Session,
  chat: ScannedChat,
  range: Range,
  isBarred?: (index: number) => boolean,
): Promise<(Moment | undefined)[]> {
  const start = Math.max(0, range.from - LONGEST_IN_FORCE);
  const messages = chat.messages.slice(start, range.to + 1);
  const readings = await chat.readings(start, range.to + 1);
  const useRealDates = session.state().real_dates;
  const [rules, pace] = [session.rules(), session.host.pacer()];
  const lastGiven = { time: -Infinity, place: -Infinity };
  const moments: (Moment | undefined)[] = [];
  for (const [i, message] of messages.entries()) {
    if (isKeepsake(message)) {
      if (start + i >= range.from) moments.push(undefined);
      continue;
    }
    const inForce = (part: keyof Moment): string | undefined => {
      if (readings[i]?.moment?.[part] && !visibility(message, rules).derived && !isBarred?.(start + i))
        lastGiven[part] = i;
      return i - lastGiven[part] <= LONGEST_IN_FORCE ? readings[lastGiven[part]]?.moment?.[part] : undefined;
    };
    const [time, place] = [inForce('time'), inForce('place')];
    if (start + i < range.from) continue;
    moments.push(toMoment(useRealDates ? realDate(session.host.sentAt(message)) : time, place));
    if (useRealDates) await pace();
  }
  return moments;
}

export const momentsOf = async (session: Session, range: Range): Promise<(Moment | undefined)[]> =>
  momentsIn(session, await scanForStatus(session), range);

/**
 * For each of these chapters, the moments that its own messages give. A time or place that an earlier message or an
 * aside gave would carry that message's words into a chapter that does not follow it.
 */
export async function chapterMoments(session: Session, ranges: readonly Range[]): Promise<(Moment | undefined)[][]> {
  const chat = await scanForStatus(session);
  const { company } = session.rules();
  const moments: (Moment | undefined)[][] = [];
  for (const range of ranges) {
    const absences = chat.messages.slice(range.from, range.to + 1).map((message) => absentAt(message, company));
    const main = mainAbsence(absences);
    const isForeign = (index: number): boolean =>
      index < range.from || !isSameAbsence(absences[index - range.from] ?? NOBODY, main);
    moments.push(await momentsIn(session, chat, range, isForeign));
  }
  return moments;
}

/**
 * Returns a function that gives the story's time at a message. However often it is called, the chat is scanned once.
 * @param isBarred Whether a message is kept from the speaker of this request, and so dates nothing.
 */
export function storyClock(
  session: Session,
  isBarred: (index: number) => boolean,
): (index: number) => Promise<string | undefined> {
  let scanning: Promise<ScannedChat> | undefined;
  const times = new Map<number, string | undefined>();
  return async (index) => {
    if (index >= 0 && !times.has(index)) {
      const chat = await (scanning ??= scanForStatus(session));
      times.set(index, (await momentsIn(session, chat, { from: index, to: index }, isBarred))[0]?.time);
    }
    return times.get(index);
  };
}
