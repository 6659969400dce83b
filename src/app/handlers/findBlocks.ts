import { isReply, textOf } from '../../core/chat/message';
import type { Proposal } from '../../core/contentStripping/detect';
import type { PatternDraft } from '../../core/contentStripping/pattern';
import { SCOPES, type Scope } from '../../core/contentStripping/scopes';
import type { OpenChat } from '../ports';
import { countMany } from '../tokenCounter';
import type { Winnow } from '../winnow';
import { activeScope, addPatterns, listPatterns } from '../patterns/lists';
import { tryRule, type Sample } from '../matching/tryRule';

/** The newest replies show the card's present block, and this many are plenty to learn it from. */
const MOST_REPLIES = 2000;
const OFFER_REPLIES = 30;
const FEWEST_FOR_OFFER = 4;

export interface Finding extends Proposal {
  samples: Sample[];
  /** In all the stale copies. */
  tokens: number;
}

const repliesOf = (chat: OpenChat, most: number): string[] => chat.messages.filter(isReply).slice(-most).map(textOf);

const speakersOf = (chat: OpenChat): string[] => [...new Set(chat.messages.map(({ name }) => name))].filter(Boolean);

async function measure(app: Winnow, texts: readonly string[], proposal: Proposal): Promise<Finding> {
  const { samples } = await tryRule(app, proposal, texts);
  const stale = samples.slice(0, Math.max(0, samples.length - proposal.keep_latest));
  const removed = stale.flatMap(({ text, spans }) => spans.map(({ from, to }) => text.slice(from, to)));
  return { ...proposal, samples, matches: samples.length, tokens: await countMany(removed, app.count) };
}

/** Finds the blocks that recur in the open chat's replies. */
export async function findBlocks(app: Winnow): Promise<Finding[]> {
  const chat = app.requireChat();
  const texts = chat.messages.map(textOf);
  const findings: Finding[] = [];
  for (const proposal of await app.matcher.detect(repliesOf(chat, MOST_REPLIES), speakersOf(chat))) {
    findings.push(await measure(app, texts, proposal));
  }
  return findings;
}

/** Makes a pattern from one block that the user selected or pasted. */
export async function learnBlock(app: Winnow, example: string): Promise<Finding> {
  const { chat } = app;
  const texts = chat?.messages.map(textOf) ?? [];
  return measure(app, texts, await app.matcher.learn(example, chat ? repliesOf(chat, MOST_REPLIES) : []));
}

/** Where accepted findings go unless the user says otherwise: the character, or the chat if its list hides that. */
export function scopeForFindings(app: Winnow): Scope {
  return !app.chat ? 'global' : activeScope(app) === 'chat' ? 'chat' : 'character';
}

/** Adds findings to a scope. A first list there would hide the patterns now in force, so they are copied along. */
export function acceptFindings(app: Winnow, scope: Scope, findings: readonly Proposal[]): number {
  if (findings.length === 0) return 0;
  const inForce = activeScope(app);
  if (SCOPES.indexOf(scope) > SCOPES.indexOf(inForce)) addPatterns(app, scope, listPatterns(app, inForce));
  const drafts = findings.map(({ name, pattern, flags, keep_latest }): PatternDraft => ({
    name,
    pattern,
    flags,
    keep_latest,
  }));
  return addPatterns(app, scope, drafts);
}

/** True once for each character: when a chat with no patterns plainly has a recurring block. */
export async function shouldOfferBlocks(app: Winnow): Promise<boolean> {
  const { chat } = app;
  const topic = `offer:${chat?.owner ?? ''}`;
  if (!chat || listPatterns(app, activeScope(app)).length > 0 || app.store.settings().told.includes(topic))
    return false;
  const replies = repliesOf(chat, OFFER_REPLIES);
  if (replies.length < FEWEST_FOR_OFFER) return false;
  const proposals = await app.matcher.detect(replies, speakersOf(chat)).catch(() => []);
  const plain = proposals.some(({ matches }) => matches >= Math.max(FEWEST_FOR_OFFER, replies.length / 2));
  return plain && chat.isOpen() && app.store.isFirstTime(topic);
}
