import { isReply } from '../../core/chat/message';
import { originalText } from '../../core/chat/cuts';
import { blocksInReply, type Proposal } from '../../core/contentStripping/detect';
import { roleOf } from '../../core/contentStripping/pattern';
import type { Kernel } from '../kernel/kernel';
import type { OpenChat } from '../kernel/ports';
import { examine, type Finding, type Texts } from './finding';

export type Finder = Pick<Kernel, 'chat' | 'count' | 'host' | 'matcher' | 'requireChat' | 'scanner' | 'store'>;

/** The newest replies show the card's present block, and this many are plenty to learn it from. */
const MOST_REPLIES = 2000;
/** So few that a new form in the last two of them counts as recurring. */
const DRIFT_REPLIES = 4;

export const speakersOf = (chat: OpenChat): string[] =>
  [...new Set(chat.messages.map(({ name }) => name))].filter(Boolean);

/** The chat's newest replies as they were written, with whatever has been stripped from them put back. */
export async function readReplies(app: Finder, chat: OpenChat, most = Infinity): Promise<Texts> {
  const { messages } = chat;
  const pace = app.host.pacer();
  const texts = messages.map(() => '');
  const replies: number[] = [];
  for (let index = texts.length - 1; index >= 0 && replies.length < most; index--) {
    const message = messages[index];
    if (!message || roleOf(message) === 'user') continue;
    texts[index] = originalText(message);
    if (isReply(message)) replies.push(index);
    await pace();
  }
  return { chat, texts, replies: replies.reverse() };
}

export const newest = ({ texts, replies }: Texts, count: number): string[] =>
  replies.slice(-count).map((index) => texts[index] ?? '');

async function examineAll(app: Finder, read: Texts, proposals: readonly Proposal[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const proposal of proposals) findings.push(await examine(app, read, proposal));
  return findings;
}

/** The blocks of the last few replies. */
export const detectDrift = (app: Finder, read: Texts, chat: OpenChat): Promise<Proposal[]> =>
  app.matcher.detect(newest(read, DRIFT_REPLIES), speakersOf(chat));

/** Finds the blocks that recur in the open chat's replies. One that mends a pattern in force comes first. */
export async function findBlocks(app: Finder): Promise<Finding[]> {
  const chat = app.requireChat();
  const read = await readReplies(app, chat);
  const findings = await examineAll(app, read, await app.matcher.detect(newest(read, MOST_REPLIES), speakersOf(chat)));
  if (!app.store.patterns(chat).some(({ shape }) => shape)) return findings;
  const mends = (await examineAll(app, read, await detectDrift(app, read, chat))).filter((found) => found.mends);
  const isMended = ({ mends: old, coveredBy }: Finding): boolean =>
    mends.some((mend) => mend.mends === old || mend.mends === coveredBy);
  return [...mends, ...findings.filter((found) => !isMended(found))];
}

/** The blocks of one message: those that recur in the chat, or else any that it has by itself. */
export async function findBlocksIn(app: Finder, index: number): Promise<Finding[]> {
  const recurring = (await findBlocks(app)).filter(({ samples }) => samples.some((sample) => sample.index === index));
  if (recurring.length > 0) return recurring;
  const read = await readReplies(app, app.requireChat());
  return examineAll(app, read, blocksInReply(read.texts[index] ?? ''));
}

/** Makes a pattern from one block that the user selected or pasted. */
export async function learnBlock(app: Finder, example: string): Promise<Finding> {
  const { chat } = app;
  const read = chat ? await readReplies(app, chat) : { texts: [], replies: [] };
  const proposal = await app.matcher.learn(example, newest(read, MOST_REPLIES));
  const finding = await examine(app, read, proposal);
  // A block that only the user writes is to be stripped from the user's messages.
  const usersTexts = chat?.messages.map((message) => (roleOf(message) === 'user' ? originalText(message) : '')) ?? [];
  if (finding.matches > 0 || !chat) return finding;
  const usersOwn = await examine(app, { ...read, texts: usersTexts }, { ...proposal, applies_to: 'user' });
  return usersOwn.matches > 0 ? usersOwn : finding;
}
