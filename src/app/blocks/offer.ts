import type { Pattern } from '../../core/contentStripping/pattern';
import type { Kernel } from '../kernel/kernel';
import { activeScope, listPatterns } from '../patterns/lists';
import { tryRule } from '../kernel/matching/tryRule';
import { detectDrift, newest, readReplies, speakersOf, type Finder } from './find';
import { coverOf, examine, HABIT } from './finding';

type Offerer = Finder & Pick<Kernel, 'attempt' | 'session'>;

/** An offer is considered after every reply, so it reads only the newest. */
const OFFER_REPLIES = 30;
/** An interruption needs more evidence than a search that the user asked for. */
const FEWEST_FOR_OFFER = 4;

/** True once for each character: when a chat with no patterns plainly has a block that is safe to strip. */
export async function shouldOfferBlocks(app: Offerer): Promise<boolean> {
  const { chat } = app;
  const topic = `offer:${chat?.owner ?? ''}`;
  if (!chat || listPatterns(app, activeScope(app)).length > 0 || app.store.settings().told.includes(topic))
    return false;
  const replies = newest(await readReplies(app, chat, OFFER_REPLIES), OFFER_REPLIES);
  if (replies.length < FEWEST_FOR_OFFER) return false;
  const proposals = await app.matcher.detect(replies, speakersOf(chat));
  const plain = proposals.some(
    ({ selected, matches }) => selected && matches >= Math.max(FEWEST_FOR_OFFER, replies.length / 2),
  );
  return plain && chat.isOpen() && app.store.isFirstTime(topic);
}

/** A pattern in force that the newest replies have stopped matching and that can be mended, once while a chat is open. */
export async function patternToMend(app: Offerer): Promise<Pattern | undefined> {
  const { session } = app;
  if (!session || !app.store.patterns(session.chat).some(({ shape }) => shape)) return undefined;
  const { chat } = session;
  const read = await readReplies(app, chat, OFFER_REPLIES);
  for (const proposal of (await detectDrift(app, read, chat)).filter(({ selected }) => selected)) {
    const samples = (await tryRule(app, proposal, read.texts)).samples.slice(-HABIT);
    if (samples.at(-1)?.index !== read.replies.at(-1) || (await coverOf(app, chat, samples)).some(Boolean)) continue;
    const { mends } = await examine(app, read, proposal);
    const topic = `mend:${mends?.pattern ?? ''}`;
    if (mends && chat.isOpen() && session.isFirstTime(topic)) return mends;
  }
  return undefined;
}
