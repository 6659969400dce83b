// The ways of recalling that are compared. All quote by Winnow's own code, so only their choice of passages differs.
import MiniSearch from 'minisearch';
import { findPassages, rankPassages } from '../src/app/recall';
import { previewPlan } from '../src/app/request/planner';
import type { ChatMessage } from '../src/core/chat/message';
import { detectLanguages } from '../src/core/recall/languages';
import { passagesOf, sentencesOf } from '../src/core/recall/passages';
import { quote, type QuoteCandidate, type Recalled } from '../src/core/recall/quote';
import { wordsOf } from '../src/core/recall/words';
import { realDate } from '../src/core/status/storyTime';
import { FakeTavern, PATTERN } from '../tests/unit/support/fakeHost';
import { newCorpus } from '../tests/unit/support/recallEngine';
import type { Embedder } from './recallEmbedder';
import type { Tokenizer } from './tokenizer';
import { CONTEXT_TOKENS } from './workload';

export const BUDGET = 600;
const MOST_RESULTS = 100;

/** A conversation, and how its requests are made. */
export interface Trial {
  messages: ChatMessage[];
  /** How many of the last messages the request holds. */
  inHistory: number;
  /** Whether passages stand under the day on which they were sent. */
  isDated: boolean;
  encode: Tokenizer;
}

/** @param previous Takes the place of the last reply. */
export type Recaller = (text: string, previous?: string) => Promise<Recalled>;
export type RecallMethod = (trial: Trial) => Recaller | Promise<Recaller>;
type Ranker = (text: string, previous?: string) => Promise<QuoteCandidate[]>;

const sentAt = ({ send_date }: ChatMessage): number => Date.parse(String(send_date));
const textIn = ({ origin, from, to }: QuoteCandidate): string => origin.text.slice(from, to);

/** Winnow on a host made of plain objects. */
export function tavernOf({ messages, inHistory, isDated, encode }: Trial): FakeTavern {
  const global_patterns = [{ ...PATTERN, pattern: String.raw`\[Season: [^\]\n]*\]` }];
  const tavern = new FakeTavern(
    messages,
    { context_budget: { keep_last_messages: inHistory + 1 } },
    { global_patterns },
  );
  tavern.context = CONTEXT_TOKENS;
  tavern.host.sentAt = sentAt;
  tavern.host.countTokens = async (text) => encode(text).length;
  tavern.app.store.changeState(tavern.chat, { real_dates: isDated });
  return tavern;
}

function planner(trial: Trial) {
  const { app, messages } = tavernOf(trial);
  const last = messages[messages.length - 1];
  const planFor = (text: string, previous?: string) => {
    messages[messages.length - 1] = previous ? { ...last, mes: previous } : last;
    return previewPlan(app.planner, text);
  };
  return { recall: app.recall, planFor };
}

/** The code that a send runs, from the plan to the counted text. */
const winnow: RecallMethod = (trial) => {
  const { recall, planFor } = planner(trial);
  return async (text, previous) => findPassages(recall, await planFor(text, previous));
};

/** Fills the whole budget on every turn, as tools without a gate do. */
function quoting({ messages, isDated, encode }: Trial, rank: Ranker): Recaller {
  const dates = messages.map((message) => (isDated ? realDate(sentAt(message)) : undefined));
  const count = async (text: string) => encode(text).length;
  const rules = { most: BUDGET, share: 1, count, now: messages.length, timeAt: async (index: number) => dates[index] };
  return async (text, previous) => quote((await rank(text, previous)).slice(0, MOST_RESULTS), rules);
}

const passagesIn = ({ messages, inHistory }: Trial): QuoteCandidate[] =>
  messages.slice(0, -inHistory).flatMap(({ name, mes }, index) => {
    const origin = { index, label: name, text: mes };
    return passagesOf(mes).map((span) => ({ origin, ...span }));
  });

/** MiniSearch with Winnow's passages and stems, and with each passage's neighbours, speaker and month as fields. */
const miniSearch: RecallMethod = async (trial) => {
  const passages = passagesIn(trial);
  const { lexicon } = await newCorpus(detectLanguages(trial.messages.map(({ mes }) => mes).join('\n')));
  const boost = { text: 1, around: 0.5, speaker: 2, month: 1 };
  const index = new MiniSearch({ fields: Object.keys(boost), tokenize: wordsOf, processTerm: lexicon.termOf });
  index.addAll(
    passages.map((passage, id) => ({
      id,
      text: textIn(passage),
      around: [-2, -1, 1].map((step) => (passages[id + step] ? textIn(passages[id + step]) : '')).join('\n'),
      speaker: passage.origin.label,
      month: realDate(sentAt(trial.messages[passage.origin.index]))?.split(' ').slice(-2).join(' '),
    })),
  );
  const options = { boost, bm25: { k: 0.5, b: 0.5, d: 0 } };
  return quoting(trial, async (text) => index.search(text, options).map(({ id }) => passages[id]));
};

/** The last reply counts for less than the turn. */
const OF_LAST_REPLY = 0.7;

/** Ranks passages by their nearest cosine to the turn, to one of its sentences, or to the end of the last reply. */
async function byMeaning(trial: Trial, embed: Embedder): Promise<Ranker> {
  const passages = passagesIn(trial);
  const vectors = await embed(passages.map(textIn));
  const cosine = (a: number[], b: number[]): number => a.reduce((total, value, i) => total + value * b[i], 0);
  return async (text, previous = trial.messages.at(-1)?.mes ?? '') => {
    const sentences = sentencesOf(text).map(({ from, to }) => text.slice(from, to));
    const [reply, ...own] = await embed([previous.slice(-600), text, ...sentences]);
    const scores = vectors.map((vector) =>
      Math.max(OF_LAST_REPLY * cosine(reply, vector), ...own.map((each) => cosine(each, vector))),
    );
    return [...passages.keys()].sort((a, b) => scores[b] - scores[a]).map((id) => passages[id]);
  };
}

/** Reciprocal rank fusion, with a constant small enough that each ranking's first few passages are quoted. */
function fused(rankings: [weight: number, ranking: QuoteCandidate[]][]): QuoteCandidate[] {
  const merged = new Map<string, { candidate: QuoteCandidate; score: number }>();
  for (const [weight, ranking] of rankings) {
    ranking.slice(0, MOST_RESULTS).forEach((candidate, rank) => {
      const key = `${candidate.origin.index} ${candidate.from}`;
      const known = merged.get(key) ?? { candidate, score: 0 };
      merged.set(key, { ...known, score: known.score + weight / (10 + rank) });
    });
  }
  return [...merged.values()].sort((a, b) => b.score - a.score).map(({ candidate }) => candidate);
}

export const WORD_METHODS: Record<string, RecallMethod> = { Winnow: winnow, MiniSearch: miniSearch };

export const meaningMethods = (embed: Embedder): Record<string, RecallMethod> => ({
  Embeddings: async (trial) => quoting(trial, await byMeaning(trial, embed)),
  async 'Winnow and embeddings'(trial) {
    const [{ recall, planFor }, rank] = [planner(trial), await byMeaning(trial, embed)];
    return quoting(trial, async (text, previous) => {
      const found = await rankPassages(recall, await planFor(text, previous), text);
      return fused([
        [1, found?.candidates ?? []],
        [0.7, await rank(text, previous)],
      ]);
    });
  },
});
