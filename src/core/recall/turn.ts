import type { Corpus } from './corpus';
import { ASKS_WHEN, FIRST_PERSON, PAST_FORMS } from './english';
import { sentencesOf } from './passages';
import { termsOf, wordsOf } from './words';

export interface Word {
  term: string;
  /**
   * `speaker` is the name of someone who writes in the chat, `name` any other name, `everyday` a word of gestures or
   * small talk, and `plain` the rest.
   */
  kind: 'speaker' | 'name' | 'everyday' | 'plain';
}

/** A sentence of the message being answered. */
export interface Sentence {
  words: Word[];
  /** It is a question, or asks to be told or to remember. */
  asks: boolean;
  /** It asks what, who, where or the like, and not for a yes or no. */
  isOpen: boolean;
  asksWhen: boolean;
  /** It speaks of remembering. */
  remembers: boolean;
  isPast: boolean;
  /** It has "you", "I" or "we", as small talk does. */
  isPersonal: boolean;
  /** It has "it", "she" or the like, which stand for something said before. */
  refersBack: boolean;
  /** The numbers of the speakers whom it is about. "Mira, what did I say?" is not about Mira. */
  subjects: number[];
}

/** Of a longer message, the start and the end are read: that is where people ask. */
const LONGEST_TURN = 4000;

const anyOf = (words: string, unspaced: string): RegExp =>
  new RegExp(String.raw`(?<!\p{L})(?:${words.trim().split(/,\s+/).join('|')})(?!\p{L})|${unspaced}`, 'giu');

const REMEMBERING = anyOf(
  String.raw`(?<!(?:just|always|please|must|should) )remember\w*(?! to |[,:]), (?<=^\W*|(?:you|please|,) )remind (?:me|us), recall, i forg[eo]t, i['’]ve forgotten, back when, back then, that time,
  erinner\w+, weißt du noch, damals, souvien\w+, rappell\w+, recuerd\w+, acuerdas, lembr\w+, ricord\w+, herinner\w*,
  (?:на|вс)?помни\p{L}*, пам['’]ята\p{L}*, нагадай`,
  '记得|記得|想起|覚えて|思い出|기억',
);
const OPEN_WORD = anyOf(
  `what, who, whom, whose, where, when, why, which, how(?! (?:was|were|is|are|has|have|about) ), was(?= \\p{L}+ (?:du|ich|er|sie|wir)), wer, wen, wem, wo, woher,
  wohin, wann, warum, wie, welche[mnrs]?, qui, quoi, où, quand, pourquoi, comment, quel(?:le)?s?, qué, quién, dónde,
  cuándo, cómo, cuál, quem, onde, quando, qual, chi, cosa, dove, perché, wat, waar, wanneer, waarom, hoe, что, кто, кому,
  где, куда, откуда, когда, почему, зачем, как, как(?:ой|ая|ое|ие|ую|ого), сколько, що, хто, де, коли, чому`,
  '什么|什麼|哪|谁|誰|怎么|怎麼|多少|何|どこ|いつ|なぜ|どう|どんな|어디|언제|누구|무엇|뭐|왜',
);
/** People leave the question mark out, or ask with an order. */
const QUESTION =
  /[?？؟¿]|^\W*(?:what|who|whose|where|when|why|which|how)(?:['’]s| \w+)? (?:did|was|were|is|are|do|does|had|has|have)\b|[吗嗎]|(?:っけ|[すた]か)[。」]*$/iu;
/** The same in Russian and German. "Когда" and "wie" are left out, since they open many a statement. */
const UNMARKED_QUESTION =
  /^[^\p{L}]*(?:(?:[аи]|und) )?(?:что|кто|где|куда|откуда|почему|зачем|сколько|wer|wo|wohin|warum|wann) [^.!…,]*$/iu;
const REQUEST = anyOf(
  `tell (?:me|us) (?:again|about|more about|what|wh\\w+|how), i wonder (?:what|wh\\w+|how), erzähl mir, raconte-moi,
  cuéntame, расскажи`,
  '告诉我|告訴我|教えて',
);
const PAST = anyOf(
  String.raw`did(?:n['’]t)?, was(?:n['’]t)?, were(?:n['’]t)?, had, could(?! (?:you|i|we) ), ago, again, earlier, still, \w{2,}[^e]ed, war, waren, hatte\w*, ge\w{3,}(?:t|en), était,
  avait, fue, era, был[аио]?, \p{sc=Cyrillic}{2,}[аеия]л[аи]?`,
  '过|過|当时|當時|那天|以前|之前|上次|[っしいれ]た|あの時',
);
const PERSONAL = anyOf(
  String.raw`i, me, we, us, you\w*, ich, wir, du, dir, dich, je, nous, tu, vous, tú, te, você, я, мы, ты, теб[яе], вы`,
  '[你您我私僕俺君]|あなた',
);
const REFERS_BACK = anyOf(
  'it, its, that, this, he, him, his, she, her, they, them, their, there, es, er, ihn, ça, eso, это, он, она, они, его, её',
  '[它他她那]|それ|あれ|彼',
);
/**
 * These are sentences by themselves: an action between asterisks (one or two words are emphasis), and a spoken
 * question, which the "she asked" around it does not put in the past.
 */
const SET_APART = /(\*[^*\s]+(?: [^*\s]+){2,}\*|["“«„「][^"“”«»„「」\n]*[?？]!?["”»“」])/;
/** A name that opens or closes a sentence, set off by a comma. */
const ADDRESS = /^\W*(?:\p{L}+,? )?\p{Lu}\p{L}+,|, \p{Lu}\p{L}+\W*$/gu;

const has = (text: string, words: RegExp): boolean => text.search(words) >= 0;

function readSentence(text: string, { lexicon, names, vocabulary }: Corpus, speakers: readonly string[][]): Sentence {
  const topic = text.replace(REMEMBERING, ' ').replace(REQUEST, ' ');
  const words = wordsOf(topic).flatMap((word, position): Word[] => {
    const term = lexicon.termOf(word);
    if (term === '') return [];
    const isEveryday = lexicon.everyday.has(term);
    const isCapital = lexicon.capitalsMarkNames && /^\p{Lu}\p{Ll}/u.test(word);
    // "Mel" is Melanie.
    const isThis = (part: string): boolean => part === term || (isCapital && term.length > 2 && part.startsWith(term));
    if (speakers.some((name) => name.some(isThis))) return [{ term, kind: 'speaker' }];
    const isName = isCapital && !isEveryday && (position > 0 || names.has(vocabulary.get(term) ?? NaN));
    return [{ term, kind: isName ? 'name' : isEveryday ? 'everyday' : 'plain' }];
  });
  const about = FIRST_PERSON.test(text) ? [] : termsOf(text.replace(ADDRESS, ' '), lexicon);
  return {
    words,
    asks: topic !== text || QUESTION.test(text.trim()) || UNMARKED_QUESTION.test(text.trim()),
    isOpen: has(text, OPEN_WORD) || has(text, REQUEST),
    asksWhen: ASKS_WHEN.test(text),
    remembers: has(text, REMEMBERING),
    isPast: has(text, PAST) || wordsOf(text).some((word) => PAST_FORMS.has(word)),
    isPersonal: has(text, PERSONAL),
    refersBack: has(text, REFERS_BACK),
    subjects: speakers.flatMap((name, number) => (name.some((term) => about.includes(term)) ? [number] : [])),
  };
}

export function readTurn(whole: string, corpus: Corpus): Sentence[] {
  const half = LONGEST_TURN / 2;
  const text = whole.length > LONGEST_TURN ? `${whole.slice(0, half)}\n${whole.slice(-half)}` : whole;
  const speakers = Array.from(corpus.speakers.keys(), (name) => termsOf(name, corpus.lexicon));
  return text
    .split(SET_APART)
    .flatMap((part) => sentencesOf(part).map(({ from, to }) => readSentence(part.slice(from, to), corpus, speakers)));
}
