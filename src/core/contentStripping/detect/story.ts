import { sum } from '../../tokens';
import type { Evidence } from './evidence';
import { labelOver, type Part } from './parts';
import { HALF, share, SOME } from './stats';
import { isQuoted, sentenceCount, wordCount } from './text';
import {
  namesCondition,
  namesPanel,
  namesSetting,
  namesState,
  namesStory,
  namesTelling,
  namesTrait,
  namesVoice,
} from './vocabulary';

/** Two sentences of this many words between them tell something. A field's "Tired. Wants tea." does not. */
const PASSAGE_WORDS = 16;
/** So does one sentence of this length. */
const LONG_SENTENCE_WORDS = 35;
/** Cards describe an outfit or a thought at length, but not at the length of a scene. */
const LONG_DESCRIPTION_WORDS = 70;

export function isPassage({ value, sentence }: Part): boolean {
  const words = wordCount(value);
  return (words >= PASSAGE_WORDS && sentenceCount(value) >= 2) || (words >= LONG_SENTENCE_WORDS && sentence);
}

/** Whether the part is a sentence that no label, bullet or cell accounts for. */
function isLoose(part: Part): boolean {
  const label = labelOver(part);
  return part.kind === 'prose' && (label === '' || namesPanel(label) || namesStory(label));
}

/** The story outside a typical copy, in words. */
const wordsOutside = ({ around }: Evidence): number =>
  sum(around.map(({ before, after }) => before + after)) / around.length;

/** Whether the replies have no story but what is in the block. */
export function standsAlone({ chat, around }: Evidence): boolean {
  return !chat.chosen && share(around, ({ before, after }) => before + after === 0) > HALF;
}

function tells(evidence: Evidence, part: Part): boolean {
  const label = labelOver(part);
  const words = wordCount(part.value);
  const speaks = part.sentence || isQuoted(part.value);
  if (speaks && namesStory(label) && !namesVoice(label)) return true;
  if (
    speaks &&
    part.kind === 'field' &&
    evidence.chat.speakers.has(part.key) &&
    !part.bullet &&
    !namesState(part.under ?? '')
  ) {
    return !evidence.titled(namesPanel) || isPassage(part);
  }
  if (namesTelling(label)) {
    const rivalsStory =
      !evidence.chat.chosen && words >= PASSAGE_WORDS * HALF && words >= wordsOutside(evidence) * HALF;
    return isPassage(part) || (part.sentence && rivalsStory);
  }
  const describes =
    part.kind === 'field' ? namesCondition(label) || namesSetting(label) : namesTrait(label) || namesVoice(label);
  return describes ? words >= LONG_DESCRIPTION_WORDS && part.sentence : isPassage(part);
}

const changing = ({ isFixed }: Evidence, parts: readonly Part[]): Part[] => parts.filter((part) => !isFixed(part));

/** Whether any copy holds what may be story, in a field or outside one. One copy is enough: it would be lost. */
export function holdsStory(evidence: Evidence): boolean {
  const copies = evidence.pieces.map(({ parts }) => changing(evidence, parts));
  const parts = copies.flat();
  if (standsAlone(evidence) && parts.some(({ sentence }) => sentence)) return true;
  if (parts.some((part) => tells(evidence, part))) return true;
  // A panel may close with a remark, but not with speech or with as much as a passage.
  const loose = copies.map((own) => own.filter(isLoose));
  if (!evidence.titled(namesPanel))
    return (
      share(loose, (own) => own.length > 0) > SOME ||
      loose.flat().some((part) => wordCount(part.value) >= PASSAGE_WORDS * HALF)
    );
  return loose.some(
    (own) =>
      own.some(({ value }) => isQuoted(value)) || wordCount(own.map(({ value }) => value).join(' ')) >= PASSAGE_WORDS,
  );
}

/** Whether the wrapper holds most of the reply's story, so that any block is something inside it. */
export function wrapsStory(evidence: Evidence): boolean {
  const parts = changing(
    evidence,
    evidence.pieces.flatMap((piece) => piece.parts),
  );
  if (standsAlone(evidence)) return parts.some(({ sentence }) => sentence);
  const inside =
    sum(parts.filter(({ kind }) => kind === 'prose').map(({ value }) => wordCount(value))) / evidence.pieces.length;
  return !evidence.chat.chosen && inside > wordsOutside(evidence) && holdsStory(evidence);
}
