// Reads a field's values as numbers. A value that could mean two numbers means none.

/** A value's number, and the word after it, if any: `95 silver` is 95 in the unit "silver". */
interface Quantity {
  number: number;
  unit: string;
}

const ARROW = /[-=]{1,2}>|[→⇒⇨⟶➔➜➝➞➡=]\uFE0F?/u;
const STRUCK_OUT = /~~[^~]*~~/g;
/** A remark in brackets, as in `17 (+4)` or `[███░] 60%`. */
const REMARK = /[([【]([^()[\]【】]*)[)\]】]/g;
/** An arrow that shows the trend, with or without the size of the step: `45 ↑5`. */
const TREND = /(?<=\d.{0,3})[↑↓▲▼⬆⬇]\uFE0F? ?[-+]?\d*%?/gu;
const GAUGE = /^\s*\d[\d.,]* ?(?:%|\/ ?\d[\d.,]*)\s*$/;

const MULTIPLIERS = new Map(
  Object.entries({
    'k K thousand 千 천 тыс к': 1e3,
    '万 萬 만': 1e4,
    'M mil million млн': 1e6,
    '亿 億 억': 1e8,
    'B bn billion млрд': 1e9,
  }).flatMap(([words, factor]) => words.split(' ').map((word) => [word, factor] as const)),
);
const MULTIPLIER = String.raw`(?: ?(${[...MULTIPLIERS.keys()].join('|')})(?![\p{sc=Latin}\p{sc=Cyrillic}]|[克米]))?`;
const DIGITS = String.raw`\d+(?:[.,']\d+| \d{3}(?!\d))*`;
/** A bar, icon or short name such as "HP" or "Lv.", a sign, the number, a gauge's maximum, and words with no figure. */
const QUANTITY = new RegExp(
  String.raw`^(?:\p{Lu}{2,3} |L[Vv]l?\.? ?)?(?:[^\p{L}\d<>+−–-]|-{2,}){0,40}?([-+−–]?)\p{Sc}?(${DIGITS})${MULTIPLIER}` +
    String.raw`( ?(?:%|(?:/|of|out of|из) ?${DIGITS}[kKM万]?))?(\D*)$`,
  'u',
);

/** The part of a value that holds now: `95` of `135 → 95`, of `~~135~~ 95` and of `135 - 40 = 95`. */
function outcomeOf(value: string): string {
  const text = value.replace(STRUCK_OUT, ' ').replace(/\((?:now|→|->) ?(\d[^()]*)\)/, '→ $1');
  // An arrow in a remark explains the value before it: `95 (135 → 95)`.
  const masked = text.replace(REMARK, (remark) => '#'.repeat(remark.length));
  const sides = masked.split(ARROW);
  const last = sides.at(-1) ?? '';
  return (
    last.trim() === '' ? (sides.length === 2 ? text.slice(0, sides[0]?.length) : '') : text.slice(-last.length)
  ).trim();
}

/** @param decimalMark The mark that this field is known to use before a fraction, if any. */
function parseDigits(digits: string, decimalMark: string | undefined): number {
  const marks = digits.match(/\D/g) ?? [];
  const [mark, before] = marks.toReversed();
  const cut = mark === undefined ? digits.length : digits.lastIndexOf(mark);
  const isAmbiguous = /^[1-9]\d{0,2}\D\d{3}$/.test(digits);
  const isFraction = /[.,]/.test(mark ?? '') && (isAmbiguous ? mark === decimalMark : mark !== before);
  const whole = isFraction ? digits.slice(0, cut) : digits;
  // Groups of three, or in India of two before the last. Anything else is a date or a version.
  if (!/^\d+$|^\d{1,3}(?:\D\d{2,3})*\D\d{3}$/.test(whole)) return NaN;
  return Number(`${whole.replace(/\D/g, '')}.${isFraction ? digits.slice(cut + 1) : '0'}`);
}

/** No quantity is written at such length. */
const LONGEST_QUANTITY = 200;

function quantityOf(value: string, decimalMark?: string): Quantity | undefined {
  if (value.length > LONGEST_QUANTITY || !/\p{Nd}/u.test(value)) return undefined;
  const outcome = outcomeOf(value.normalize('NFKC'));
  const remarks = Array.from(outcome.matchAll(REMARK), ([, inside = '']) => inside);
  const plain = outcome.replace(REMARK, ' ').replace(TREND, '').trim();
  // In `Friendly (45/100)` the remark has the only figure.
  const text = /\d/.test(plain) ? plain : (remarks.find((remark) => GAUGE.test(remark)) ?? '');
  const [, sign = '', digits, multiplier, gauge, words = ''] = QUANTITY.exec(text) ?? [];
  // In `+5 (45)` either may be the value.
  if (digits === undefined || (sign !== '' && remarks.some((remark) => /^[\d.,/% ]+$/.test(remark)))) return undefined;
  const factor = MULTIPLIERS.get(multiplier ?? '') ?? 1;
  const size = parseDigits(digits, multiplier ? '.' : decimalMark) * factor;
  const unit = gauge ? '' : (/^ ?(°?\p{L}+)/u.exec(words)?.[1] ?? '').toLowerCase().replace(/(?<=..)s$/, '');
  // 1.35 × 1000 is not exactly 1350 in binary.
  const number = Number(size.toPrecision(15)) * (sign === '' || sign === '+' ? 1 : -1);
  return Number.isFinite(number) ? { number, unit } : undefined;
}

/** The number that one value gives: 88 for `88/100`, 1200 for `1.2k`. None for `8:16`, `Room 4` or `1 gold, 35 silver`. */
export const numberIn = (value: string): number | undefined => quantityOf(value)?.number;

/** A number that shows its change, such as `135 → 95`, without the change. Any other value stays as it is. */
export function settled(value: string): string {
  return /^[^\p{L}\d]*\d/u.test(value) && numberIn(value) !== undefined ? outcomeOf(value) : value;
}

/**
 * The numbers of one field's values, read together. `1.250` is a fraction beside `1.5`, and else 1,250. A value in
 * another unit than the field's usual one has no number, since `95 silver` is not more than `2 gold`.
 */
export function numbersOf(name: string, values: readonly string[]): (number | undefined)[] {
  const fraction = /\d([.,])\d\d?(?![\d.,]| ?[kKM万萬](?![a-z]))/;
  const decimalMark = fraction.exec(values.find((value) => fraction.test(value)) ?? '')?.[1];
  const own = name.toLowerCase();
  const counts = new Map<string, number>();
  const quantities = values.map((value) => {
    const quantity = quantityOf(value, decimalMark);
    if (!quantity) return undefined;
    // `Gold: 12 gold` and `Gold: 12g` say no more than `Gold: 12`.
    const unit = own.startsWith(quantity.unit) && quantity.unit !== 'm' ? '' : quantity.unit;
    counts.set(unit, (counts.get(unit) ?? 0) + 1);
    return { ...quantity, unit };
  });
  const [usual] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  return quantities.map((quantity) => (quantity?.unit === usual ? quantity?.number : undefined));
}
