// How often recall quotes what a turn needs, in conversations that the caller supplies.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import * as v from 'valibot';
import { findPassages } from '../src/app/recall';
import { previewPlan } from '../src/app/request/planner';
import type { ChatMessage } from '../src/core/chat/message';
import { describeError } from '../src/core/errors';
import { sum } from '../src/core/tokens';
import { installSillyTavern } from '../tests/support/install';
import { figure, printTable } from './markdown';
import { loadEmbedder } from './recallEmbedder';
import { BUDGET, meaningMethods, tavernOf, WORD_METHODS, type Recaller, type RecallMethod } from './recallMethods';
import { asStatement, inPassing, ORDINARY_TURNS } from './recallTurns';
import { loadTokenizer, type Tokenizer } from './tokenizer';
import { history } from './workload';

const KINDS = ['mention', 'paraphrase', 'returning', 'raised', 'changed'] as const;

const Quotes = v.array(v.object({ text: v.string() }));
const RolePlayTurn = v.object({
  kind: v.picklist([...KINDS, 'ordinary']),
  previous: v.nullish(v.string()),
  text: v.string(),
  evidence: v.nullish(Quotes, []),
  outdated: v.nullish(Quotes, []),
});
const Conversation = v.object({
  messages: v.pipe(
    v.array(v.object({ name: v.string(), mes: v.string(), is_user: v.boolean(), send_date: v.string() })),
    v.nonEmpty(),
  ),
  questions: v.optional(v.array(v.object({ text: v.string(), evidence: Quotes })), []),
  turns: v.optional(v.array(RolePlayTurn), []),
});
type Conversation = v.InferOutput<typeof Conversation>;

/** The messages that the request holds beside a question, and beside a turn of role-play. */
const IN_HISTORY = { questions: 4, turns: 12 };
/** How many of a conversation's last messages are replayed as turns. */
const REPLAYED = 100;
const WORKLOAD_LENGTH = 400;

const bare = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
const mean = (values: number[]): number => sum(values) / values.length;

function readSets(path: string): [string, Conversation[]][] {
  const files = statSync(path).isDirectory()
    ? readdirSync(path).flatMap((file) => (file.endsWith('.json') ? join(path, file) : []))
    : [path];
  if (files.length === 0) throw new Error(`There is no .json file in ${path}.`);
  return files.map((file) => {
    try {
      return [basename(file, '.json'), v.parse(v.array(Conversation), JSON.parse(readFileSync(file, 'utf8')))];
    } catch (error) {
      throw new Error(`${file} is not a list of conversations: ${describeError(error)}`, { cause: error });
    }
  });
}

const withinBudget =
  (ask: Recaller): Recaller =>
  async (text, previous) => {
    const recalled = await ask(text, previous);
    if (recalled.tokens > BUDGET) throw new Error(`"${text}" went over the budget.`);
    return recalled;
  };

/** A row of the table of role-play turns. A turn is served if any one of its evidence texts is quoted. */
async function scoreTurns(set: Conversation[], method: RecallMethod, encode: Tokenizer): Promise<string[]> {
  const results: { kind: string; isServed: boolean; isOld: boolean; tokens: number }[] = [];
  for (const { messages, turns } of set) {
    const ask = withinBudget(await method({ messages, inHistory: IN_HISTORY.turns, isDated: false, encode }));
    for (const { kind, previous, text, evidence, outdated } of turns) {
      const recalled = await ask(text, previous ?? undefined);
      const isQuoted = (each: { text: string }): boolean => bare(recalled.text).includes(bare(each.text));
      results.push({
        kind,
        isServed: evidence.some(isQuoted),
        isOld: outdated.some(isQuoted),
        tokens: recalled.tokens,
      });
    }
  }
  const served = results.filter(({ isServed }) => isServed);
  const ordinary = results.filter(({ kind }) => kind === 'ordinary');
  return [
    ...KINDS.map((wanted) => figure(served.filter(({ kind }) => kind === wanted).length)),
    `${served.length} of ${results.length - ordinary.length}`,
    figure(results.filter(({ isServed, isOld }) => isOld && !isServed).length),
    figure(mean(ordinary.map(({ tokens }) => tokens))),
  ];
}

const FORMS = [(question: string) => question, inPassing, asStatement];

/** A row of the table of questions. The last conversation is also reported apart, to be kept out of any tuning. */
async function scoreQuestions(set: Conversation[], method: RecallMethod, encode: Tokenizer): Promise<string[]> {
  /** By conversation and by form, the percentage of each question's evidence that the request holds. */
  const scores: number[][][] = [];
  const ordinary: number[] = [];
  for (const { messages, questions } of set) {
    const ask = withinBudget(await method({ messages, inHistory: IN_HISTORY.questions, isDated: true, encode }));
    const recent = messages.slice(-IN_HISTORY.questions).map(({ mes }) => mes);
    const byForm = FORMS.map((): number[] => []);
    for (const [turn, { text, evidence }] of questions.filter((each) => each.evidence.length > 0).entries()) {
      for (const [i, form] of FORMS.entries()) {
        const request = bare([...recent, (await ask(form(text, turn))).text].join('\n'));
        byForm[i].push(100 * mean(evidence.map((each) => Number(request.includes(bare(each.text))))));
      }
    }
    scores.push(byForm);
    for (const text of ORDINARY_TURNS) ordinary.push((await ask(text)).tokens);
  }
  const shares = (some: number[][][]): string[] =>
    FORMS.map((_, i) => `${figure(mean(some.flatMap((byForm) => byForm[i])), 1)}%`);
  return [...shares(scores), shares(scores.slice(-1)).join(', '), figure(mean(ordinary))];
}

/** The tokens that recall adds to each of the user's own last turns, as the conversation was played. */
async function replay(messages: ChatMessage[], encode: Tokenizer): Promise<number[]> {
  const tavern = tavernOf({
    messages: messages.slice(0, -REPLAYED),
    inHistory: IN_HISTORY.turns,
    isDated: false,
    encode,
  });
  const { recall, planner } = tavern.app;
  const tokens: number[] = [];
  for (const message of messages.slice(-REPLAYED)) {
    if (message.is_user) tokens.push((await findPassages(recall, await previewPlan(planner, message.mes))).tokens);
    tavern.messages.push(message);
  }
  return tokens;
}

/** @param args Files and folders of conversations and, for the rows that need a model, `embed=<folder>`. */
export async function benchRecall(args: string[]): Promise<void> {
  const pathOf = (arg: string): string => resolve(process.env.INIT_CWD ?? '', arg.replace(/^embed=/, ''));
  const embedding = args.find((arg) => arg.startsWith('embed='));
  const sets = args.filter((arg) => arg !== embedding).flatMap((arg) => readSets(pathOf(arg)));
  const encode = loadTokenizer(installSillyTavern());
  const forTurns = { ...WORD_METHODS, ...(embedding && meaningMethods(await loadEmbedder(pathOf(embedding)))) };
  const [ofTurns, ofQuestions, replayed]: string[][][] = [[], [], []];
  for (const [name, set] of sets) {
    const hasTurns = set.some(({ turns }) => turns.length > 0);
    for (const [label, method] of Object.entries(hasTurns ? forTurns : WORD_METHODS)) {
      console.error(`Measuring: ${label} on ${name}`);
      if (hasTurns) ofTurns.push([name, label, ...(await scoreTurns(set, method, encode))]);
      else ofQuestions.push([name, label, ...(await scoreQuestions(set, method, encode))]);
    }
    const tokens: number[] = [];
    for (const { messages } of set) tokens.push(...(await replay(messages, encode)));
    replayed.push([name, figure(mean(tokens))]);
  }
  replayed.push(["The cost benchmark's chat", figure(mean(await replay(history(WORKLOAD_LENGTH, encode), encode)))]);

  console.log(`\n## Recall\n\nWith ${BUDGET} tokens of recall and no recaps.`);
  if (ofTurns.length > 0) {
    console.log(`\nTurns of role-play that are served, with ${IN_HISTORY.turns} messages of history:`);
    printTable(['Set', 'Method', ...KINDS, 'All', 'Only the old state', 'Ordinary turn, tokens'], ofTurns);
  }
  if (ofQuestions.length > 0) {
    console.log(
      `\nThe share of a question's evidence that the request holds, with ${IN_HISTORY.questions} messages of history:`,
    );
    printTable(
      ['Set', 'Method', 'Asked', 'Passing', 'Stated', 'The last conversation alone', 'Ordinary turn, tokens'],
      ofQuestions,
    );
  }
  printTable([`The user's turns in the last ${REPLAYED} messages of`, 'Tokens a turn'], replayed);
}
