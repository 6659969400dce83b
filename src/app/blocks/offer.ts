import type { Pattern } from '../../core/contentStripping/pattern';
import type { Kernel } from '../kernel/kernel';
import type { OpenChat } from '../kernel/ports';
import { tryRule } from '../kernel/matching/tryRule';
import { detectDrift, newest, readReplies, speakersOf, type Finder } from './find';
import { coverOf, examine, HABIT } from './finding';

type Offerer = Finder & Pick<Kernel, 'attempt' | 'session'>;

/** An offer is considered after every reply, so it reads only the newest. */
const OFFER_REPLIES = 30;
/** An interruption needs more evidence than a search that the user asked for. */
const FEWEST_FOR_OFFER = 4;

/** Whether the newest replies plainly repeat a block that is safe to strip, and that no pattern in force removes. */
export async function hasUnstrippedBlock(app: Finder, chat: OpenChat): Promise<boolean> {
  const read = await readReplies(app, chat, OFFER_REPLIES);
  const replies = newest(read, OFFER_REPLIES);
  if (replies.length < FEWEST_FOR_OFFER) return false;
  for (const proposal of await app.matcher.detect(replies, speakersOf(chat))) {
    if (!proposal.selected || proposal.matches < Math.max(FEWEST_FOR_OFFER, replies.length / 2)) continue;
    const { samples } = await tryRule(app, proposal, replies);
    const latest = samples.slice(-HABIT).map((sample) => ({ ...sample, index: read.replies[sample.index] ?? -1 }));
    if (!(await coverOf(app, chat, latest)).some(Boolean)) return true;
  }
  return false;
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
