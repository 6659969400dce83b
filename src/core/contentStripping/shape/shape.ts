import * as v from 'valibot';

const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const words = v.array(v.string());

export const WRAPPERS = ['tag', 'emptyTag', 'marker', 'pair', 'comment', 'fence', 'bracket'] as const;

const COMMON = {
  /** The words and icons that name the block's parts, in their usual order: `Time`, `📍`, `Party status`. */
  labels: words,
  /** How many of the labels a text must show to be a copy. Zero when the wrapper says enough. */
  quorum: count,
  /** The most characters of unbroken text that a copy may hold. A longer stretch is story. Absent: no limit. */
  longest: v.optional(count),
  /** Titles that stand above the block. */
  titles: words,
  /** The characters of the lines drawn above the block, and of those below it. */
  ruleAbove: v.string(),
  ruleBelow: v.string(),
};

/** Values with no labels, told from story by their separator and a number: `the mill | 7:10 | rain`. */
const ListSchema = v.object({ separator: v.string(), separators: count, clock: v.boolean() });

const WrappedSchema = v.object({
  form: v.literal('wrapped'),
  ...COMMON,
  /** A `marker` is a tag in square brackets, and a `pair` is any two texts that say where a block starts and ends. */
  wrapper: v.picklist(WRAPPERS),
  /** A tag's or marker's name, or else the opening text itself. */
  open: v.string(),
  close: v.string(),
  /** How one of an HTML tag's attributes begins: `class="hud`. */
  attribute: v.string(),
  /** How many levels of the same wrapper it may hold. */
  depth: count,
  /** It opens and closes on one line. */
  inline: v.boolean(),
  /** Marks around the wrapper itself, as the `**` of `**[HP: 3]**`. */
  emphasis: v.string(),
  /** How many characters may stand before a label. */
  reach: count,
  /** The labels whose values are sentences. They may stand in a copy that was cut off. */
  spoken: words,
  list: v.optional(ListSchema),
});

const LinesSchema = v.object({
  form: v.literal('lines'),
  ...COMMON,
  /** Marks that make a line a row of the block, whatever it says: `-`, `|`, `║`. */
  bullets: words,
  /** Marks that open a heading whose words change, such as a name. The empty mark stands for a bare one. */
  headings: words,
  /** The most lines between two labels. */
  gap: count,
  /** Blank lines stand inside it. */
  spaced: v.boolean(),
  /** Values stand on the line below their label. */
  hanging: v.boolean(),
  /** HTML tags stand before its labels. */
  markup: v.boolean(),
  /** The end of the reply that it keeps to. A copy there needs fewer labels. */
  edge: v.optional(v.picklist(['start', 'end'])),
});

const LineSchema = v.object({
  form: v.literal('line'),
  ...COMMON,
  markup: v.boolean(),
  /** The marks that open a line with no labels. */
  lead: v.string(),
  /** Its one value holds a number. */
  numeric: v.boolean(),
  list: v.optional(ListSchema),
});

/** Tags side by side, each with one value: `<time>7:10</time><place>the mill</place>`. Their names are the labels. */
const ElementsSchema = v.object({ form: v.literal('elements'), ...COMMON });

const ShapeSchema = v.variant('form', [WrappedSchema, LinesSchema, LineSchema, ElementsSchema]);

/** How a recurring block is built. Finders make one, `compileShape` turns it into a regex, and patterns store it. */
export type BlockShape = v.InferOutput<typeof ShapeSchema>;
export type WrappedShape = v.InferOutput<typeof WrappedSchema>;
export type LinesShape = v.InferOutput<typeof LinesSchema>;
export type LineShape = v.InferOutput<typeof LineSchema>;
export type ValueList = v.InferOutput<typeof ListSchema>;

/** A pattern's stored shape, or undefined when it has none that this version can read. */
export function readShape(stored: unknown): BlockShape | undefined {
  return v.is(ShapeSchema, stored) ? stored : undefined;
}
