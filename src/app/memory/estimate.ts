import type { Range } from '../../core/chat/range';
import { t } from '../../core/i18n';
import { likelyExclusion } from '../../core/memory/messageFilter';
import { sum } from '../../core/tokens';
import type { Caller } from '../recapCalls/caller';
import { RecapWriter } from '../recapCalls/recapWriter';
import { outgoingOf } from '../recapCalls/scene';
import type { Running } from '../kernel/queue';
import { assertOpen } from '../kernel/store';
import { planChapters } from './work';

/** A catch-up of more calls than this asks first. */
const MANY_CALLS = 8;
/** So does one that would pass over a chapter's worth of hidden messages: another tool may have put the story away.
 * Messages that a Regex script empties count the same. */
const MANY_HIDDEN = 40;

/** The user's yes to some recaps. `connection` is set if they chose another for these than the settings name. */
export type Consent = Pick<Running, 'connection'>;

/** What recapping some stretches of the chat takes, in sentences for the user. */
export interface RecapEstimate {
  /** The calls and the tokens. */
  cost: string;
  /** One sentence for each kind of message that the recaps will not read. */
  unread: string[];
  calls: number;
  /** How many of the messages are hidden, or emptied by a Regex script. */
  putAway: number;
}

export async function estimateRecaps(caller: Caller, stretches: readonly Range[]): Promise<RecapEstimate> {
  const { session } = caller;
  const { chat } = session;
  // The usual budget will do for an estimate. The exact one needs a plan, which may count tokens for seconds.
  const { room } = new RecapWriter(caller, session.host.contextSize() / 4);
  const plans = await planChapters(session, stretches, room);
  const calls = sum(plans.map((plan) => plan.calls));
  const rules = session.rules();
  const [outgoing, pace] = [outgoingOf(session.host), session.host.pacer()];
  const reasons: ReturnType<typeof likelyExclusion>[] = [];
  for (const { from, to } of plans) {
    for (const message of chat.messages.slice(from, to + 1)) reasons.push(likelyExclusion(message, rules, outgoing));
    await pace();
  }
  const emptied = reasons.filter((reason) => reason === 'script').length;
  const hidden = reasons.filter((reason) => reason === 'system').length;
  const others = reasons.filter(Boolean).length - hidden - emptied;
  const unread = [
    hidden > 0 && t`${hidden} of the ${reasons.length} messages are hidden, and the recaps will not read them.`,
    emptied > 0 &&
      t`Your Regex scripts empty ${emptied} of the ${reasons.length} messages, and the recaps will not read them.`,
    others > 0 &&
      t`${others} of the ${reasons.length} messages do not count for memory, and the recaps will not read them.`,
  ].filter((sentence) => sentence !== false);
  const cost =
    calls > 1
      ? t`Recapping ${reasons.length} messages needs about ${calls} model calls, and up to ${Math.ceil(calls / 2)} more to merge the recaps.`
      : t`Recapping ${reasons.length} messages needs one model call at most.`;
  const tokens = Number(sum(plans.map((plan) => plan.tokens)).toPrecision(2));
  const price = t`The model will read about ${tokens.toLocaleString()} tokens of the chat.`;
  return { cost: `${cost} ${price}`, unread, calls, putAway: hidden + emptied };
}

/** Says what recapping these stretches takes and leaves out, and asks if that is much. Undefined if the user says no. */
export async function announce(
  caller: Caller,
  stretches: readonly Range[],
  byUser: boolean,
): Promise<Consent | undefined> {
  const { session } = caller;
  const { chat } = session;
  if (stretches.length === 0) return {};
  const { cost, unread, calls, putAway } = await estimateRecaps(caller, stretches);
  if (calls <= MANY_CALLS && putAway < MANY_HIDDEN) {
    if (unread.length > 0 && (byUser || putAway > 0)) session.host.notify('info', unread.join(' '));
    return {};
  }
  const question = [cost, ...unread, t`You can cancel at any time and keep what is finished. Start?`].join(' ');
  const usual = session.options().connection_profile;
  const choice = await session.host.askCatchUp(question, usual);
  assertOpen(chat);
  if (!choice) return undefined;
  const { connection, keep } = choice;
  if (keep) session.store.changeOptions(chat, (options) => (options.connection_profile = connection));
  return connection === usual ? {} : { connection };
}
