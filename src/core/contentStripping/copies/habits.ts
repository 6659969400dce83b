// What a chat's replies show about one block: where it stands, and what stays the same from copy to copy.
import { HALF, MOST, NEARLY_ALL, share, SOME } from '../detect/stats';
import { FEWEST_REPLIES } from '../detect/chat';
import { namesSetting } from '../detect/vocabulary';
import { haveSameLabels, haveSameNames, type Sheet } from './sheet';

export interface Habits {
  /** The ends of the reply at which the block stands. Neither, if it stands amid the story. */
  opens: boolean;
  ends: boolean;
  isInPlace: (sheet: Sheet) => boolean;
  /** Whether two sheets agree in all that is steady in this chat, of names, title and labels. */
  areKin: (a: Sheet, b: Sheet) => boolean;
  /** Whether the sheet is about one of those whom the block often describes, as when it follows whoever is present. */
  isOfCast: (sheet: Sheet) => boolean;
  /** The block has one author and gives no time or place, so neither a new speaker nor a new scene changes all of it. */
  hasOneSubject: boolean;
  /** A reply usually has several sheets that nothing tells apart, such as a heading for each scene. */
  comesInTwins: boolean;
  /** The sheets of the first reply whose block is as usual. Earlier replies are compared with these. */
  first: Sheet[];
}

export const areTwins = (a: Sheet, b: Sheet): boolean =>
  a.title === b.title && haveSameNames(a, b) && (haveSameLabels(a, b) || haveSameLabels(b, a));

/** The words that at least that share of the replies have in some sheet. */
function usualWords(
  replies: readonly Sheet[][],
  wordsOf: (sheet: Sheet) => readonly string[],
  least: number,
): Set<string> {
  const counts = new Map<string, number>();
  for (const sheets of replies) {
    const words = sheets.length === 1 && sheets[0] ? wordsOf(sheets[0]) : new Set(sheets.flatMap(wordsOf));
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return new Set([...counts].filter(([, count]) => count >= replies.length * least).map(([word]) => word));
}

const namesIn = ({ names }: Sheet): readonly string[] => (names.length > 0 ? names : ['']);
const keyOf = ({ names, title, labels }: Sheet): string => `${names[0] ?? ''}/${title}/${labels[0] ?? ''}`;

/**
 * @param replies The sheets of each reply that has any.
 * @param speakers How many characters wrote them.
 */
export function learnHabits(replies: readonly Sheet[][], speakers: number): Habits {
  const opens = share(replies, (sheets) => sheets.some((sheet) => sheet.opens)) > HALF;
  const ends = share(replies, (sheets) => sheets.some((sheet) => sheet.ends)) > HALF;
  const isAtEdge = (sheet: Sheet): boolean => (opens && sheet.opens) || (ends && sheet.ends) || (!opens && !ends);
  // What nearly every reply has amid its story has its place there, as each person's block has after their lines.
  const amid = usualWords(replies, (sheet) => (isAtEdge(sheet) ? [] : [keyOf(sheet)]), NEARLY_ALL);
  if (replies.length <= FEWEST_REPLIES) amid.clear();
  const isInPlace = (sheet: Sheet): boolean => isAtEdge(sheet) || (amid.size > 0 && amid.has(keyOf(sheet)));

  const placed = replies.map((sheets) => sheets.filter(isInPlace)).filter((sheets) => sheets.length > 0);
  const names = usualWords(placed, namesIn, HALF);
  const cast = usualWords(placed, namesIn, Math.max(SOME, FEWEST_REPLIES / placed.length));
  const titles = usualWords(placed, ({ title }) => [title], MOST);
  const labels = usualWords(placed, (sheet) => sheet.labels, HALF);
  const hasUsualLabels = (sheet: Sheet): boolean => share(sheet.labels, (label) => labels.has(label)) > HALF;
  const byLabels = share(placed, (sheets) => sheets.some(hasUsualLabels)) > HALF;
  const isUsual = (sheet: Sheet): boolean =>
    (names.size === 0 || namesIn(sheet).some((name) => names.has(name))) &&
    (titles.size === 0 || titles.has(sheet.title)) &&
    (!byLabels || hasUsualLabels(sheet));
  const areKin = (a: Sheet, b: Sheet): boolean =>
    (names.size === 0 || haveSameNames(a, b)) &&
    (titles.size === 0 || a.title === b.title) &&
    (!byLabels || haveSameLabels(a, b));
  const hasTwins = (sheets: Sheet[]): boolean => sheets.some((a, i) => sheets.slice(0, i).some((b) => areKin(a, b)));
  return {
    opens,
    ends,
    isInPlace,
    areKin,
    hasOneSubject: speakers === 1 && ![...labels].some(namesSetting),
    isOfCast: (sheet) => sheet.names.some((name) => cast.has(name)),
    comesInTwins: placed.length > 1 && share(placed, hasTwins) > HALF,
    first: placed.find((sheets) => sheets.some(isUsual))?.filter(isUsual) ?? placed[0] ?? [],
  };
}
