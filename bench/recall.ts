// How often recall finds the evidence for a question, in conversations that the caller supplies.
import MiniSearch from 'minisearch';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { previewPlan } from '../src/app/request/planner';
import { findPassages } from '../src/app/recall';
import type { ChatMessage } from '../src/core/chat/message';
import { describeError } from '../src/core/errors';
import { detectLanguages } from '../src/core/recall/languages';
import { passagesOf } from '../src/core/recall/passages';
import { quote, type Candidate, type Recalled } from '../src/core/recall/quote';
import { wordsOf } from '../src/core/recall/words';
import { realDate } from '../src/core/status/storyTime';
import { sum } from '../src/core/tokens';
import { installSillyTavern } from '../tests/support/install';
import { FakeTavern, PATTERN } from '../tests/unit/support/fakeHost';
import { newCorpus } from '../tests/unit/support/recallEngine';
import { figure, printTable } from './markdown';
import { inPassing, ORDINARY_TURNS } from './recallTurns';
import { loadTokenizer, type Tokenizer } from './tokenizer';
import { CONTEXT_TOKENS, history } from './workload';

const Conversation = v.object({
  messages: v.pipe(
    v.array(v.object({ name: v.string(), mes: v.string(), is_user: v.boolean(), send_date: v.string() })),
    v.nonEmpty(),
  ),
  questions: v.array(v.object({ text: v.string(), evidence: v.array(v.object({ text: v.string() })) })),
});
type Conversation = v.InferOutput<typeof Conversation>;
type Recaller = (text: string) => Promise<Recalled>;

const BUDGET = 600;
const IN_HISTORY = 4;
/** How many of a conversation's last messages are replayed as turns. */
const REPLAYED = 100;
const WORKLOAD_LENGTH = 400;
const MOST_RESULTS = 120;

const sentAt = ({ send_date }: ChatMessage): number => Date.parse(String(send_date));
const bare = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
const mean = (values: number[]): number => sum(values) / values.length;

function readSets(folder: string): [string, Conversation[]][] {
  const files = readdirSync(folder).filter((file) => file.endsWith('.json'));
  if (files.length === 0) throw new Error(`There is no .json file in ${folder}.`);
  return files.map((file) => {
    try {
      const set = v.parse(v.array(Conversation), JSON.parse(readFileSync(join(folder, file), 'utf8')));
      return [file.replace(/\.json$/, ''), set];
    } catch (error) {
      throw new Error(`${file} is not a list of conversations: ${describeError(error)}`, { cause: error });
    }
  });
}

/** The code that a send runs, from the plan to the counted text, on a host made of plain objects. */
function winnow(messages: ChatMessage[], encode: Tokenizer): { tavern: FakeTavern; ask: Recaller } {
  const global_patterns = [{ ...PATTERN, pattern: String.raw`\[Season: [^\]\n]*\]` }];
  const tavern = new FakeTavern(
    messages,
    { context_budget: { keep_last_messages: IN_HISTORY + 1 } },
    { global_patterns },
  );
  tavern.context = CONTEXT_TOKENS;
  tavern.host.sentAt = sentAt;
  tavern.host.countTokens = async (text) => encode(text).length;
  tavern.app.store.changeState(tavern.chat, { real_dates: true });
  const { app } = tavern;
  return { tavern, ask: async (text) => findPassages(app.recall, await previewPlan(app.planner, text)) };
}

/** MiniSearch's ranking, quoted as Winnow quotes. It gets whole messages, or else Winnow's passages and terms. */
async function miniSearch(messages: ChatMessage[], encode: Tokenizer, helped: boolean): Promise<Recaller> {
  const candidates = messages.slice(0, -IN_HISTORY).flatMap(({ name, mes }, index): Candidate[] => {
    const origin = { index, label: name, text: mes };
    return (helped ? passagesOf(mes) : [{ from: 0, to: mes.length }]).map((span) => ({ origin, ...span }));
  });
  const { lexicon } = await newCorpus(detectLanguages(messages.map(({ mes }) => mes).join('\n')));
  const index = new MiniSearch({ fields: ['text'], ...(helped && { tokenize: wordsOf, processTerm: lexicon.termOf }) });
  index.addAll(candidates.map(({ origin, from, to }, id) => ({ id, text: origin.text.slice(from, to) })));
  const count = async (text: string) => encode(text).length;
  const dates = messages.map((message) => realDate(sentAt(message)));
  const timeAt = async (at: number) => dates[at];
  return (text) => {
    const best = index.search(text).slice(0, MOST_RESULTS);
    const quoting = { most: BUDGET, share: 1, count, now: messages.length, timeAt };
    return quote(
      best.flatMap(({ id }) => candidates[id] ?? []),
      quoting,
    );
  };
}

interface Scores {
  /** For each question, the percentage of its evidence that the request holds. */
  asked: number[];
  passing: number[];
  /** For each turn, the tokens added. */
  ordinary: number[];
}

async function score({ messages, questions }: Conversation, ask: Recaller): Promise<Scores> {
  const recent = messages.slice(-IN_HISTORY).map(({ mes }) => mes);
  const scores: Scores = { asked: [], passing: [], ordinary: [] };
  for (const [turn, { text, evidence }] of questions.filter(({ evidence }) => evidence.length > 0).entries()) {
    const share = async (turnText: string): Promise<number> => {
      const recalled = await ask(turnText);
      if (recalled.tokens > BUDGET) throw new Error(`"${turnText}" went over the budget.`);
      const request = bare([...recent, recalled.text].join('\n'));
      return 100 * mean(evidence.map((each) => Number(request.includes(bare(each.text)))));
    };
    scores.asked.push(await share(text));
    scores.passing.push(await share(inPassing(text, turn)));
  }
  for (const text of ORDINARY_TURNS) scores.ordinary.push((await ask(text)).tokens);
  return scores;
}

/** The tokens that recall adds to each of the user's own last turns, as the conversation was played. */
async function replay(messages: ChatMessage[], encode: Tokenizer): Promise<number[]> {
  const { tavern, ask } = winnow(messages.slice(0, -REPLAYED), encode);
  const tokens: number[] = [];
  for (const message of messages.slice(-REPLAYED)) {
    if (message.is_user) tokens.push((await ask(message.mes)).tokens);
    tavern.messages.push(message);
  }
  return tokens;
}

/** Each file's last conversation is reported apart: it is the one to keep out of any tuning. */
export async function benchRecall(folder: string): Promise<void> {
  const sets = readSets(folder);
  const encode = loadTokenizer(installSillyTavern());
  const methods: Record<string, (messages: ChatMessage[]) => Recaller | Promise<Recaller>> = {
    Winnow: (messages) => winnow(messages, encode).ask,
    'MiniSearch, defaults on whole messages': (messages) => miniSearch(messages, encode, false),
    "MiniSearch, Winnow's passages and stems": (messages) => miniSearch(messages, encode, true),
  };
  const rows: string[][] = [];
  const replayed: string[][] = [];
  for (const [name, set] of sets) {
    for (const [method, make] of Object.entries(methods)) {
      console.error(`Measuring: ${method} on ${name}`);
      const all: Scores[] = [];
      for (const conversation of set) all.push(await score(conversation, await make(conversation.messages)));
      const of = (some: Scores[], key: keyof Scores): number => mean(some.flatMap((scores) => scores[key]));
      const shares = (some: Scores[]): string[] =>
        (['asked', 'passing'] as const).map((key) => `${figure(of(some, key), 1)}%`);
      rows.push([name, method, ...shares(all), ...shares(all.slice(-1)), figure(of(all, 'ordinary'))]);
    }
    const tokens: number[] = [];
    for (const { messages } of set) tokens.push(...(await replay(messages, encode)));
    replayed.push([name, figure(mean(tokens))]);
  }
  replayed.push(["The cost benchmark's chat", figure(mean(await replay(history(WORKLOAD_LENGTH, encode), encode)))]);

  const sizes = sets.map(([name, set]) => `${name}: ${sum(set.map(({ questions }) => questions.length))} questions`);
  console.log(`
## Recall

The share of the evidence that a request holds word for word, with ${BUDGET} tokens of recall and ${IN_HISTORY} messages of history (${sizes.join(', ')}).
"Set aside" is each set's last conversation alone. The last column is the average over ${ORDINARY_TURNS.length} turns that reach back to nothing.`);
  printTable(
    ['Set', 'Method', 'Asked', 'Passing', 'Set aside: asked', 'Set aside: passing', 'Ordinary turn, tokens'],
    rows,
  );
  printTable([`The user's turns in the last ${REPLAYED} messages of`, 'Tokens a turn'], replayed);
}
