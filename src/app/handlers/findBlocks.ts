import { isReply, textOf } from '../../core/chat/message';
import type { Proposal } from '../../core/contentStripping/detect';
import { NO_MATCH, type Scan } from '../../core/contentStripping/match';
import type { PatternDraft, Rule } from '../../core/contentStripping/pattern';
import { SCOPES, type Scope } from '../../core/contentStripping/scopes';
import type { Span } from '../../core/contentStripping/spans';
import { sum } from '../../core/tokens';
import type { OpenChat } from '../ports';
import { batches } from '../scanner';
import { countMany } from '../tokenCounter';
import type { Winnow } from '../winnow';
import { activeScope, addPatterns, listPatterns } from './patterns';

/** The newest replies show the card's present block, and this many are plenty to learn it from. */
const MOST_REPLIES = 2000;
const OFFER_REPLIES = 30;
const FEWEST_FOR_OFFER = 4;

export interface Sample {
  index: number;
  text: string;
  spans: readonly Span[];
}

export interface Trial {
  /** The texts that matched, in order. */
  samples: Sample[];
  /** How many of them would lose most of their text. */
  greedy: number;
  /** Whether matching took long enough to be felt on a send. */
  slow: boolean;
}

const SLOW_MS = 50;
const SLOW_MS_PER_CHARACTER = 0.001;

const spansOf = (scan: Scan, text: string): readonly Span[] =>
  scan.drops.length > 0 ? [{ from: 0, to: text.length }] : scan.hits;

/** Runs one rule over texts, without suspending it. Rejects with `SlowRule` when it passes the time limit. */
export async function tryRule(app: Winnow, rule: Rule, texts: readonly string[]): Promise<Trial> {
  const scans: Scan[] = [];
  let ms = 0;
  for (const batch of batches(texts)) {
    const result = await app.matcher.match(batch.texts, [rule]);
    scans.push(...result.scans);
    ms += result.ms;
  }
  const samples = texts
    .map((text, index) => ({ index, text, spans: spansOf(scans[index] ?? NO_MATCH, text) }))
    .filter(({ spans }) => spans.length > 0);
  const takesMost = ({ text, spans }: Sample): boolean =>
    sum(spans.map(({ from, to }) => to - from)) > text.length * 0.8;
  const slow = ms > SLOW_MS + sum(texts.map((text) => text.length)) * SLOW_MS_PER_CHARACTER;
  return { samples, greedy: rule.mode === 'message' ? 0 : samples.filter(takesMost).length, slow };
}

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
