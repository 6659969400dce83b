import { removeSpans } from '../../core/spans';
import { t } from '../../core/i18n';
import { clip } from '../../core/memory/clip';
import { withoutReasoning } from '../../core/memory/judge/reasoning';
import { ModelError } from '../../core/memory/modelError';
import { slices, transcriptOf, withMoments, withSpan, type RecapInput } from '../../core/memory/passages';
import { DEFAULT_PROMPTS, formOf, promptTemplate } from '../../core/memory/prompts';
import { BadReply, readRecap, type ModelReply, type WrittenRecap } from '../../core/memory/replies';
import type { LedgerLine, Level } from '../../core/stored/recaps';
import type { Options } from '../../core/stored/settings';
import { estimateTokens, sum } from '../../core/tokens';
import { chapterMoments } from '../status/moments';
import type { Caller } from './caller';
import { Model, type Call } from './model';

export type { RecapInput, WrittenRecap };

export interface RecapContext {
  /** The recap of what came just before. */
  previous?: string;
  /** The ledger's standing lines for those whom the scene names. */
  ledger?: readonly LedgerLine[];
  /** The longest that the recap may be, in tokens. */
  tokens?: number;
  /** Told why, before a call waits to be tried again. */
  onWait?: (why: string) => void;
}

/** One recap in the making. */
interface RecapTask extends Call {
  level: Level;
  previous: string;
  ledger: Omit<LedgerLine, 'cues'>[];
  tokens: number;
}

/** A recap's length unless the caller gives one: a third of the budget, so that one of each level fits. */
const DEFAULT_LENGTH = { share: 1 / 3, least: 64, most: 600 };
/** The part of the reply's room that the recap may take. The rest is for its title, its facts and running over. */
const SHARE_OF_REPLY = 0.8;
/**
 * The most words to ask for, for each token of input; the input itself has about 0.7. Recaps are dense already, and the
 * long-term summary must not dwindle each time that it takes in a little more.
 */
const WORDS_PER_INPUT_TOKEN: Record<Level, number> = { chapter: 0.28, section: 0.42, long_term: 0.58 };
/** The part of a prompt that the recap before may take. */
const PREVIOUS_SHARE = 1 / 10;
/** English has about 0.75, but names and dates have fewer and models run over. */
const WORDS_PER_TOKEN = 0.55;
/** One sentence. A scene of a few short lines would otherwise be allowed two or three words. */
const LEAST_WORDS = 12;
const LEAST_ROOM = 100;
/** A scrap this small is its own recap: a model could only lengthen it, and that would fail every compaction. */
const SCRAP = { messages: 3, characters: 240 };
/** The recaps of a long scene's parts are only joined, unless that is this much longer than one recap. */
const JOINED_LENGTH = 1.5;
const MOST_ROUNDS = 6;
/** A message is cut into a few more parts than it seems to need, since its tokens are not spread evenly. */
const SLICE_MARGIN = 1.15;

/** A scene that no filter stops. It shows whether a provider that turns a text down takes others. */
const CONTROL_SCENE: RecapInput[] = [
  { index: 0, name: 'Narrator', text: 'The baker opened her shop and sold two loaves.' },
];

const tooSmall = (): ModelError => new ModelError('setup', t`The model's context is too small for the recap prompt.`);

/** Turns passages into one recap, in as many requests as the model's context needs. */
export class RecapWriter {
  /** The tokens of passages that one request holds. */
  readonly room: number;
  /** The model is called even for a recap that this browser has kept from the same prompt. */
  writesAnew = false;
  private readonly model: Model;
  private readonly length: number;
  private readonly previousRoom: number;

  /** @param options Settings to use in place of those in force, as when a prompt is tried. */
  constructor(
    private readonly caller: Caller,
    memoryBudget: number,
    private readonly options: Options = caller.session.options(),
  ) {
    const { share, least, most } = DEFAULT_LENGTH;
    this.model = new Model(caller, options);
    this.length = Math.max(least, Math.min(most, Math.floor(memoryBudget * share)));
    this.previousRoom = Math.floor(Math.min(most, this.model.room * PREVIOUS_SHARE));
    const frame = this.model.render('chapter', { messages: [], dated: true, words: most, previous: '…' });
    this.room = this.model.room - estimateTokens(frame) - this.previousRoom;
    if (this.room < LEAST_ROOM) throw tooSmall();
  }

  /** Rejects with a `ModelError`, unless it is cancelled. */
  async write(
    level: Level,
    passages: readonly RecapInput[],
    signal: AbortSignal,
    context: RecapContext = {},
  ): Promise<WrittenRecap> {
    const { store, chat } = this.caller.session;
    const [task, dated] = [this.taskFor(level, signal, context), await this.dated(passages)];
    const input = JSON.stringify([this.options.connection_profile, this.prompt(task, dated)]);
    return store.paidOnce(chat, input, this.writesAnew, () => this.condense(task, dated, 1));
  }

  /** The prompt of the first request that `write` would make. */
  async preview(level: Level, passages: readonly RecapInput[], context: RecapContext = {}): Promise<string> {
    const task = this.taskFor(level, new AbortController().signal, context);
    const [first = []] = await this.divide(task, await this.dated(passages));
    return this.prompt(task, first);
  }

  private taskFor(level: Level, signal: AbortSignal, context: RecapContext): RecapTask {
    const { previous = '', tokens, onWait } = context;
    const ledger = (context.ledger ?? []).map(({ subject, topic, value }) => ({ subject, topic, value }));
    const longest = Math.min(tokens ?? this.length, this.model.replyRoom * SHARE_OF_REPLY);
    return { level, signal, onWait, ledger, tokens: longest, previous: clip(previous, this.previousRoom, 'end') };
  }

  /** Messages get the time and place in force at each. */
  private async dated(passages: readonly RecapInput[]): Promise<readonly RecapInput[]> {
    const [from, to] = [passages[0]?.index, passages.at(-1)?.index];
    if (from === undefined || to === undefined) return passages;
    const moments = (await chapterMoments(this.caller.session, [{ from, to }])).flat();
    return passages.map((passage) => ({ ...passage, inForce: moments[(passage.index ?? from) - from] }));
  }

  private async condense(task: RecapTask, passages: readonly RecapInput[], round: number): Promise<WrittenRecap> {
    const parts: WrittenRecap[] = [];
    for (const lot of await this.divide(task, passages)) parts.push(await this.ask(task, lot));
    const [only] = parts;
    if (only && parts.length === 1) return only;
    const joined = {
      text: parts.map(({ text }) => text).join('\n\n'),
      title: parts.find(({ title }) => title)?.title,
      facts: parts.flatMap(({ facts }) => facts ?? []),
      lines: parts.flatMap(({ lines }) => lines ?? []),
      doubt: parts.find(({ doubt }) => doubt)?.doubt,
    };
    if (estimateTokens(joined.text) <= task.tokens * JOINED_LENGTH) return joined;
    if (round === MOST_ROUNDS) throw new BadReply(t`The model's reply was no shorter than its input.`);
    const merging: RecapTask = { ...task, level: task.level === 'chapter' ? 'section' : task.level };
    const { text, doubt = joined.doubt } = await this.condense(merging, parts, round + 1);
    return { ...joined, text, doubt };
  }

  private prompt(
    { level, previous, ledger, tokens }: RecapTask,
    passages: readonly RecapInput[],
    shown = passages,
  ): string {
    const input = sum(passages.map(({ text }) => estimateTokens(text)));
    const needed = Math.max(input * WORDS_PER_INPUT_TOKEN[level], level === 'chapter' ? LEAST_WORDS : 0);
    const words = Math.ceil(Math.min(tokens * WORDS_PER_TOKEN, needed));
    const content =
      level === 'chapter'
        ? { messages: withMoments(shown), ledger, dated: passages.some(({ inForce }) => inForce?.time) }
        : { summaries: shown.map(withSpan) };
    return this.model.render(level, { ...content, words, previous });
  }

  private async divide(task: RecapTask, passages: readonly RecapInput[]): Promise<(readonly RecapInput[])[]> {
    const tokens = await this.model.measure(this.prompt(task, passages));
    if (tokens <= this.model.room) return [passages];
    const [first, second] = passages;
    if (!first || (!second && first.text.length < LEAST_ROOM)) throw tooSmall();
    const half = Math.ceil(passages.length / 2);
    const count = Math.max(2, Math.ceil((tokens / this.room) * SLICE_MARGIN));
    const parts = second
      ? [passages.slice(0, half), passages.slice(half)]
      : slices(first.text, count).map((text) => [{ ...first, text }]);
    const lots: (readonly RecapInput[])[] = [];
    for (const part of parts) lots.push(...(await this.divide(task, part)));
    return lots;
  }

  private async ask(task: RecapTask, passages: readonly RecapInput[]): Promise<WrittenRecap> {
    const { level } = task;
    if (level === 'chapter' && passages.length <= SCRAP.messages) {
      const scrap = passages.map(({ name = '', text }) => `${name}: ${text}`).join('\n');
      if (scrap.length < SCRAP.characters) return { text: scrap };
    }
    const prompt = this.prompt(task, passages);
    // A recap of a prompt that left the story out would be invented.
    if (prompt === this.prompt(task, passages, [])) {
      throw new ModelError('setup', t`The prompt "${level}" does not include the text to recap.`);
    }
    const template = promptTemplate(this.options, level);
    const asked = {
      text: transcriptOf(passages),
      speakers: [...new Set(passages.flatMap(({ name }) => name ?? []))],
      custom: template !== DEFAULT_PROMPTS[level],
      form: level === 'chapter' ? formOf(template) : undefined,
    };
    const control = (): string => this.prompt({ ...task, previous: '', ledger: [] }, CONTROL_SCENE);
    const read = async (reply: ModelReply): Promise<WrittenRecap> => readRecap(await this.withoutBlocks(reply), asked);
    return this.model.call(prompt, read, { ...task, control });
  }

  /** A model tuned for role-play adds a status block even to a summary, and that would be a stale copy for good. */
  private async withoutBlocks(reply: ModelReply): Promise<ModelReply> {
    const { store, scanner } = this.caller.session;
    const answer = withoutReasoning(reply.text);
    if (answer === '' || !store.settings().content_stripping.apply_to_summarization) return reply;
    const [scan] = (await scanner.scanStrictly(store.patterns(this.caller.session.chat), [answer])).scans;
    const text = removeSpans(answer, scan?.spans ?? []);
    if (text.trim() === '') throw new BadReply(t`The model's reply was only a status block.`);
    return { ...reply, text };
  }
}
