import * as v from 'valibot';

const count = v.pipe(v.number(), v.integer(), v.minValue(0));
/** Deeper than any that is found. A stored shape is compiled by recursion, and comes from a file. */
const DEEPEST_WRAPPER = 20;
const words = v.array(v.string());

/** A `symbol` is an icon, a shape or the side of a box, and `bold` is a label in bold. */
const BULLETS = ['dash', 'number', 'letter', 'quote', 'table', 'symbol', 'bold'] as const;
const WRAPPERS = ['tag', 'emptyTag', 'marker', 'pair', 'comment', 'fence', 'bracket'] as const;

const COMMON = {
  /** The words and icons that name the block's parts, in their usual order: `Time`, `📍`, `Party status`. */
  labels: words,
  /** How many of the labels a text must show to be a copy. Zero when the wrapper says enough. */
  quorum: count,
  /** A sentence that ends more than this many characters into a line or value is story. Absent: no limit. */
  longest: v.optional(count),
  /** Titles that stand above the block. */
  titles: words,
  /** The characters of the lines drawn above the block, and of those below it. */
  ruleAbove: v.string(),
  ruleBelow: v.string(),
};

/** Values with no labels, told from story by their separator and what they hold: `the mill | 7:10 | rain`. */
const ListSchema = v.object({
  separator: v.string(),
  /** The fewest separators in a copy. */
  fewest: count,
  holds: v.picklist(['clock', 'number', 'words']),
});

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
  depth: v.pipe(count, v.maxValue(DEEPEST_WRAPPER)),
  /** It opens and closes on one line. */
  inline: v.boolean(),
  /** It may hold a paragraph with no label. Otherwise one shows that story has got into the wrapper. */
  paragraphs: v.boolean(),
  /** How many characters may stand before a label. */
  reach: count,
  /** The labels whose values are sentences. They may stand in a copy that was cut off. */
  spoken: words,
  list: v.optional(ListSchema),
});

const LinesSchema = v.object({
  form: v.literal('lines'),
  ...COMMON,
  /** Marks that make a line a row of the block, whatever its label. */
  bullets: v.array(v.picklist(BULLETS)),
  /** Marks that open a first line whose words change, as the `###` of `### North Gate`. */
  headings: words,
  /** The labels whose values may be sentences. Any other may also be a speaker's name, so its line must be none. */
  spoken: words,
  /** The most lines between two labels. */
  gap: count,
  /** Blank lines stand inside it. */
  spaced: v.boolean(),
  /** Values stand on the line below their label. */
  hanging: v.boolean(),
  /** HTML tags stand before its labels. */
  markup: v.boolean(),
  /** It opens or ends the reply, with nothing at all beyond it. A copy there needs fewer labels. */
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
  /** Its last value is a sentence. */
  spoken: v.boolean(),
  list: v.optional(ListSchema),
});

/** Tags side by side, each with one value: `<time>7:10</time><place>the mill</place>`. Their names are the labels. */
const ElementsSchema = v.object({ form: v.literal('elements'), ...COMMON });

const FormSchema = v.variant('form', [WrappedSchema, LinesSchema, LineSchema, ElementsSchema]);

/** `earlier` holds the forms that the same block had before the model drifted, newest first. */
const ShapeSchema = v.intersect([FormSchema, v.object({ earlier: v.optional(v.array(FormSchema)) })]);

/** How a recurring block is built. Finders make one, `compileShape` turns it into a regex, and patterns store it. */
export type BlockShape = v.InferOutput<typeof ShapeSchema>;
export type Form = v.InferOutput<typeof FormSchema>;
export type WrappedShape = v.InferOutput<typeof WrappedSchema>;
export type LinesShape = v.InferOutput<typeof LinesSchema>;
export type LineShape = v.InferOutput<typeof LineSchema>;
export type ElementsShape = v.InferOutput<typeof ElementsSchema>;
export type Bullet = (typeof BULLETS)[number];
export type ValueList = v.InferOutput<typeof ListSchema>;

/** A pattern's stored shape, or undefined when it has none that this version can read. */
export function readShape(stored: unknown): BlockShape | undefined {
  return v.is(ShapeSchema, stored) ? stored : undefined;
}

/** Each form makes the regex longer, and a model seldom goes back further. */
const MOST_EARLIER_FORMS = 3;

/** The shape that takes both a block's present form and its former ones, so that they count as copies of one block. */
export function mendShape(
  { earlier: between = [], ...present }: BlockShape,
  { earlier = [], ...former }: BlockShape,
): BlockShape {
  return { ...present, earlier: [...between, former, ...earlier].slice(0, MOST_EARLIER_FORMS) };
}
