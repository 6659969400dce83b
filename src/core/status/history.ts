import { leadingEmoji } from '../lines/labels';
import { pathOf, type FoundField } from './field';
import { nameApart } from './fields';
import { fieldsOf, type StatusBlock } from './reading';
import { Subjects } from './subjects';
import { Timeline, type FieldHistory } from './timeline';
import { Variables } from './variables';

/** A message whose blocks belong to the history. */
export interface StatusMessage {
  index: number;
  speaker: string;
  blocks: readonly StatusBlock[];
}

/** A field's history, and where its value stands now. */
export interface StatusField extends FieldHistory {
  /** The newest block of its kind, and the field's position in `fieldsOf` it. Absent if that block leaves it out. */
  current?: { index: number; block: StatusBlock; position: number };
}

/** The ids of the patterns whose blocks describe their speaker, and which more than one speaker has printed. */
function personalPatterns(messages: readonly StatusMessage[]): Set<string> {
  const firstSpeakers = new Map<string, string>();
  const personal = new Set<string>();
  for (const { speaker, blocks } of messages) {
    for (const { pattern } of blocks) {
      if (!firstSpeakers.has(pattern.id)) firstSpeakers.set(pattern.id, speaker);
      else if (pattern.per_speaker && firstSpeakers.get(pattern.id) !== speaker) personal.add(pattern.id);
    }
  }
  return personal;
}

const isIcon = (name: string | undefined): name is string => name !== undefined && leadingEmoji(name) === name;

/** The copies of one pattern's block, or of one speaker's where each has their own. */
class BlockSeries {
  readonly subjects = new Subjects();
  newest: StatusBlock | undefined;
  /** The names that the last copy's fields were given. */
  private lastNames: string[] = [];

  /** @param owner The speaker whom the fields are named after, as in `Mira.Mood`. */
  constructor(private readonly owner: string | undefined) {}

  /**
   * The block's fields under their names in the history. An icon may show the value and not name the field, as the
   * weather's does. So a new icon takes the name of the one that stood in its place and is now gone.
   */
  name(block: StatusBlock): FoundField[] {
    const fields = fieldsOf(block);
    const names = fields.map((field) => (field.step ? field.name : this.subjects.nameOf(field)));
    names.forEach((name, i) => {
      if (!isIcon(name) || this.lastNames.includes(name)) return;
      const before = this.lastNames[i === 0 ? 0 : this.lastNames.indexOf(names[i - 1] ?? '') + 1];
      if (isIcon(before) && !names.includes(before)) names[i] = before;
    });
    this.lastNames = names;
    this.newest = block;
    return fields.map(({ value, step, items }, i) => ({ name: pathOf(this.owner, names[i]), value, step, items }));
  }
}

/** Works out every field's history. It yields after each message, so that a caller can let the page breathe. */
export function* buildHistory(messages: readonly StatusMessage[]): Generator<void, StatusField[]> {
  const personal = personalPatterns(messages);
  const all = new Map<string, BlockSeries>();
  const seriesOf = ({ pattern }: StatusBlock, speaker: string): BlockSeries => {
    const owner = personal.has(pattern.id) ? speaker : undefined;
    const key = `${pattern.id}/${owner ?? ''}`;
    const series = all.get(key) ?? new BlockSeries(owner);
    all.set(key, series);
    return series;
  };
  for (const { speaker, blocks } of messages) {
    for (const block of blocks) seriesOf(block, speaker).subjects.study(fieldsOf(block));
    yield;
  }

  const timeline = new Timeline();
  const variables = new Variables(timeline);
  const sources = new Map<FieldHistory, StatusField['current']>();
  for (const { index, speaker, blocks } of messages) {
    const named = blocks.map((block) => seriesOf(block, speaker).name(block));
    const places = blocks.flatMap((block, i) => (named[i] ?? []).map((_, position) => ({ index, block, position })));
    nameApart(named.flat()).forEach((field, i) => {
      const history = variables.apply(index, field);
      if (history) sources.set(history, places[i]);
    });
    yield;
  }
  const newest = new Set(Array.from(all.values(), (series) => series.newest));
  return timeline.histories().map((history) => {
    const source = sources.get(history);
    return newest.has(source?.block) ? { ...history, current: source } : history;
  });
}
