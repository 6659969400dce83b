import { removeSpans } from '../../core/contentStripping/spans';
import { t } from '../../core/i18n';
import type { SceneObject } from '../../core/memory/collectSceneObjects';
import { BadReply, readRecap } from '../../core/memory/replies';
import type { Level } from '../../core/stored/chatState';
import { estimateTokens, sum } from '../../core/tokens';
import { Model } from './model';
import type { OpenChat } from '../ports';
import type { Winnow } from '../winnow';

/** A message or a recap to be summarised. */
export type Passage = Partial<SceneObject> & {
  text: string;
  /** A recap's span of story time. */
  when?: string;
};

export interface RecapContext {
  /** The recap of what came just before. */
  previous?: string;
  /** The longest that the recap may be, in tokens. */
  tokens?: number;
  /** Told why, before a call waits to be tried again. */
  onWait?: (why: string) => void;
}

export interface Written {
  text: string;
  title?: string;
  /** Suggestions only: none is sent until the user keeps it. */
  facts?: string[];
  /** Why the user should look at this recap. */
  doubt?: string;
}

const LONGEST_RECAP_TOKENS = 600;
const SHORTEST_RECAP_TOKENS = 64;
const WORDS_PER_TOKEN = 0.55;
const LEAST_ROOM = 100;
/** A scrap this small is its own recap: a model could only lengthen it, and that would fail every compaction. */
const SCRAP = { messages: 3, characters: 240 };
const MOST_ROUNDS = 6;

const lengthOf = (passages: readonly Passage[]): number =>
  sum(passages.map(({ name, text }) => text.length + (name ? name.length + 2 : 0)));

function slices(text: string, count: number): string[] {
  const size = Math.ceil(text.length / count);
  const parts: string[] = [];
  for (let from = 0; from < text.length;) {
    const part = text.slice(from, from + size);
    const space = from + size < text.length ? Math.max(part.lastIndexOf(' '), part.lastIndexOf('\n')) : -1;
    const whole = space > size * 0.9 ? part.slice(0, space + 1) : part.replace(/(?<=.)[\ud800-\udbff]$/s, '');
    parts.push(whole);
    from += whole.length;
  }
  return parts;
}

/** Turns passages into one recap, in as many requests as the model's context needs. */
export class RecapWriter {
  /** The tokens of passages that one request holds. */
  readonly room: number;
  private readonly model: Model;
  /** The longest recap to ask for, in tokens. */
  private readonly length: number;

  constructor(
    private readonly app: Winnow,
    private readonly chat: OpenChat,
    memoryBudget: number,
  ) {
    // A third of the budget, so that a recap of each level fits.
    const length = Math.max(SHORTEST_RECAP_TOKENS, Math.min(LONGEST_RECAP_TOKENS, Math.floor(memoryBudget / 3)));
    this.model = new Model(app, app.store.options(chat), length);
    this.length = Math.min(length, this.model.maxTokens);
    this.room = this.model.room - estimateTokens(this.prompt('chapter', []));
    if (this.room < LEAST_ROOM) throw new Error(t`The model's context is too small for the recap prompt.`);
  }

  async write(
    level: Level,
    passages: readonly Passage[],
    signal: AbortSignal,
    context: RecapContext = {},
  ): Promise<Written> {
    void context;
    const recap = await this.condense(level, passages, signal, 1);
    // A model tuned for role-play adds a status block even to a summary, and that would be a stale copy for good.
    const { store, scanner } = this.app;
    const patterns = store.settings().content_stripping.apply_to_summarization ? store.patterns(this.chat) : [];
    const [scan] = (await scanner.scan(patterns, [recap])).scans;
    const clean = removeSpans(recap, scan?.spans ?? []);
    if (clean === '') throw new BadReply(t`The model's reply was only a status block.`);
    return { text: clean };
  }

  private async condense(
    level: Level,
    passages: readonly Passage[],
    signal: AbortSignal,
    round: number,
  ): Promise<string> {
    const lots = await this.divide(level, passages);
    const recaps: string[] = [];
    for (const lot of lots) recaps.push(await this.ask(level, lot, signal));
    const joined = recaps.join('\n\n');
    if (lots.length === 1 || estimateTokens(joined) <= this.model.maxTokens * 1.5) return joined;
    if (round === MOST_ROUNDS) throw new BadReply(t`The model's reply was no shorter than its input.`);
    const parts = recaps.map((text) => ({ text }));
    return this.condense(level === 'chapter' ? 'section' : level, parts, signal, round + 1);
  }

  /** Asks for well under the input's length, since a reply that is no shorter is refused. */
  private wordsFor(passages: readonly Passage[]): number {
    const tokens = sum(passages.map(({ text }) => estimateTokens(text)));
    return Math.ceil(Math.min(this.length, tokens / 2) * WORDS_PER_TOKEN);
  }

  private prompt(level: Level, passages: readonly Passage[], words = this.wordsFor(passages)): string {
    const content = level === 'chapter' ? { messages: passages } : { summaries: passages.map(({ text }) => text) };
    return this.model.render(level, { ...content, words });
  }

  private async divide(level: Level, passages: readonly Passage[]): Promise<(readonly Passage[])[]> {
    const tokens = await this.model.measure(this.prompt(level, passages));
    if (tokens <= this.model.room) return [passages];
    const [first, second] = passages;
    if (!first || (!second && first.text.length < LEAST_ROOM)) {
      throw new Error(t`The model's context is too small for the recap prompt.`);
    }
    const half = Math.ceil(passages.length / 2);
    const parts = second
      ? [passages.slice(0, half), passages.slice(half)]
      : slices(first.text, Math.max(2, Math.ceil((tokens / this.room) * 1.15))).map((text) => [{ ...first, text }]);
    const lots: (readonly Passage[])[] = [];
    for (const part of parts) lots.push(...(await this.divide(level, part)));
    return lots;
  }

  private async ask(level: Level, passages: readonly Passage[], signal: AbortSignal): Promise<string> {
    const length = lengthOf(passages);
    if (level === 'chapter' && passages.length <= SCRAP.messages && length < SCRAP.characters) {
      return passages.map(({ name = '', text }) => `${name}: ${text}`).join('\n');
    }
    const prompt = this.prompt(level, passages);
    // A recap of a prompt that left the story out would be invented.
    if (prompt === this.prompt(level, [], this.wordsFor(passages))) {
      throw new Error(t`The prompt "${level}" does not include the text to summarise.`);
    }
    return this.model.ask(prompt, (reply) => readRecap(reply, length), signal);
  }
}
