// The lines that one chapter gives to the ledger.
import { hashText } from '../hash';
import { ancestorsOf, type PlacedChapter } from '../memory/tree';
import { struckFrom, wordsIn } from '../memory/userWords';
import type { Chapter, LedgerLine, Recap } from '../stored/recaps';

/** Models inflect, so "jailed" in a line must meet "jail" in a recap. Words are compared by this many letters. */
const STEM = 4;

/** The stems of a text's words, without short ones such as "the". Short numbers and words of other scripts count. */
const stemsOf = (text: string): Set<string> =>
  new Set(
    wordsIn(text).flatMap((word) => (/^\p{Script=Latin}{1,2}$|^(?:the|and)$/u.test(word) ? [] : word.slice(0, STEM))),
  );

const struckWords = new WeakMap<Recap, { sentence: Set<string>; gone: string[] }[]>();

/** For each sentence that the user struck out of a recap, its stems, and those of them that the recap no longer has. */
function strikesIn(recap: Recap): { sentence: Set<string>; gone: string[] }[] {
  const known = struckWords.get(recap);
  if (known) return known;
  const left = stemsOf(recap.text);
  const strikes = struckFrom(recap).map((text) => {
    const sentence = stemsOf(text);
    return { sentence, gone: [...sentence].filter((stem) => !left.has(stem)) };
  });
  struckWords.set(recap, strikes);
  return strikes;
}

/**
 * Whether a line tells what the user struck out: it shares two words with such a sentence, and one of them has left
 * the recap. Striking "Mira was jailed." takes "Mira | whereabouts | in jail" with it, and leaves "Mira | debt | 5 gold".
 */
function isStruck({ subject, topic, value }: LedgerLine, recaps: readonly Recap[]): boolean {
  const stems = stemsOf(`${subject} ${topic} ${value}`);
  return recaps
    .flatMap(strikesIn)
    .some(
      ({ sentence, gone }) =>
        gone.some((stem) => stems.has(stem)) && [...stems].filter((stem) => sentence.has(stem)).length > 1,
    );
}

const unstruck = new WeakMap<Chapter, { edited: Recap[]; lines: readonly LedgerLine[] }>();

/** A chapter's lines, without those that tell what the user struck out of it or of a recap that is built on it. */
export function linesOf(chapter: PlacedChapter): readonly LedgerLine[] {
  const { recap } = chapter;
  if (!recap.lines) return [];
  const edited = [chapter, ...ancestorsOf(chapter)].flatMap((each) =>
    struckFrom(each.recap).length ? each.recap : [],
  );
  if (edited.length === 0) return recap.lines;
  const known = unstruck.get(recap);
  if (known?.edited.length === edited.length && known.edited.every((each, i) => each === edited[i])) return known.lines;
  const lines = recap.lines.filter((line) => line.own === true || !isStruck(line, edited));
  unstruck.set(recap, { edited, lines });
  return lines;
}

const suggested = new WeakMap<Chapter, LedgerLine[]>();

/**
 * A suggestion is a bare sentence, from an earlier release or another tool. As a line, its subject is its first name,
 * which is a word that its chapter never spells in lower case, and its topic a label that stays the same.
 */
export function suggestionsOf(recap: Chapter): readonly LedgerLine[] {
  if (!recap.suggestions) return [];
  const lines =
    suggested.get(recap) ??
    recap.suggestions.map((value) => {
      const common = new Set(`${recap.text} ${value}`.match(/(?<!\p{L})\p{Ll}+/gu));
      const name = value.match(/\p{Lu}\p{L}+/gu)?.find((word) => !common.has(word.toLowerCase()));
      return { subject: name ?? 'Story', topic: `note ${hashText(value).slice(-4)}`, value, cues: '' };
    });
  suggested.set(recap, lines);
  return lines;
}
