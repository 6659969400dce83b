import { jsonrepair } from 'jsonrepair';
import type { ChatMessage } from '../chat/message';
import { hasMark } from '../chat/notes';
import type { Range } from '../chat/range';
import { t } from '../i18n';
import { isRecord } from '../stored/repair';
import { BadReply, readAnswer } from './replies';
import { isCurrent, type Memory } from './tree';

export const SHORTEST_SCENE = 10;
/** The newest messages are still being swiped and edited, and the scene after a break needs a few to show. */
const NEVER_ELIGIBLE = 4;
const BATCH = 10;
const LONGEST_ANSWER = 4000;
const MOST_OBJECTS = 20;

/** The first index after the last scene that has ended. */
const afterLastBreak = (chat: readonly ChatMessage[]): number =>
  chat.findLastIndex((message) => hasMark(message, 'scene_break')) + 1;

/** The same, but for a break in the newest messages, whose recap the next swipe would spoil. */
export const afterSettledScenes = (chat: readonly ChatMessage[]): number =>
  afterLastBreak(chat.slice(0, -NEVER_ELIGIBLE));

export interface Lookout {
  /** Where the open scene starts. */
  start: number;
  eligible: Range;
}

/** Where to look for a break, or undefined until a batch of new messages has come and a scene could have ended. */
export function detectionDue(chat: readonly ChatMessage[], memory: Memory, lookedUpTo: number): Lookout | undefined {
  if (Math.abs(chat.length - lookedUpTo) < BATCH) return undefined;
  const start = Math.max(afterLastBreak(chat), (memory.chapters.findLast(isCurrent)?.to ?? -1) + 1);
  const eligible = { from: start + SHORTEST_SCENE - 1, to: chat.length - 1 - NEVER_ELIGIBLE };
  return eligible.from <= eligible.to ? { start, eligible } : undefined;
}

/** A scene that the model ends on a user's message ends on the reply before it instead, or else on its answer. */
export function endOfExchange(chat: readonly ChatMessage[], index: number, eligible: Range): number {
  const isAnswer = (at: number): boolean => chat[at]?.is_user !== true;
  if (isAnswer(index)) return index;
  if (index > eligible.from && isAnswer(index - 1)) return index - 1;
  const answer = chat.findIndex((_, at) => at > index && isAnswer(at));
  return answer < 0 ? index : answer;
}

/** The complete `{…}` that opens here. Repairing a truncated one could turn 125 into 12. */
function objectAt(text: string, start: number): unknown {
  const rest = text.slice(start, start + LONGEST_ANSWER);
  let depth = 0;
  for (const token of rest.matchAll(/"(?:[^"\\]|\\.)*"|[{}]/g)) {
    if (token[0] === '{') depth++;
    else if (token[0] === '}' && --depth === 0) {
      try {
        return JSON.parse(jsonrepair(rest.slice(0, token.index + 1)));
      } catch {
        return undefined;
      }
    }
  }
  return undefined;
}

/** The index that the model named, or undefined for no break or one out of range. Throws when it gave no answer. */
export function readSceneBreak(reply: string, eligible: Range): number | undefined {
  const answer = readAnswer(reply);
  // A chatty model may restate the format before or after it answers, so the last usable object counts.
  for (const brace of Array.from(answer.matchAll(/\{/g)).slice(-MOST_OBJECTS).reverse()) {
    const object = objectAt(answer, brace.index);
    const value = isRecord(object) && 'sceneBreakAt' in object ? JSON.stringify(object.sceneBreakAt) : '';
    if (/^"?(?:false|null|none)"?$/i.test(value)) return undefined;
    const index = Number(/^"?(-?\d+)"?$/.exec(value)?.[1]);
    if (!Number.isNaN(index)) return index >= eligible.from && index <= eligible.to ? index : undefined;
  }
  throw new BadReply(t`The model's reply held no complete answer.`, true);
}
