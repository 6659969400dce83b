import { sum } from '../tokens';

/**
 * The languages whose words are stemmed, by their file names in `@orama/stemmers`, each with its function words.
 * Those words say which language a chat is in, and are never searched for.
 */
const FUNCTION_WORDS = {
  en: `a about after again all also am an and any are as at be because been before being both but by can could did do
    does doing done down during each for from had has have having he her here hers herself him himself his how i if in
    into is it its itself just may me might more most much must my myself no nor not now of off oh on once only onto or
    other our ours out over own shall she should so some such than that the their theirs them themselves then there
    these they this those through to too up upon us very was we were what when where which while who whom whose why
    will with would yes yet you your yours yourself`,
  de: `aber als am an auch auf aus bei bin bis bist da damals dann das dass dein deine dem den denn der des dich die
    diese dieser dir doch du ein eine einem einen einer eines er es für habe haben hast hat hatte ich ihm ihn ihr ihre
    im in ist ja kann mal man mein meine meinen mich mir mit nach nicht noch nur ob oder schon sein seine sich sie sind
    so um und uns vom von vor wann war waren warum was welche welchen welcher wem wen wenn wer wie wieder wir wird wo
    wohin wurde zu zum zur über`,
  fr: `a ai as au aux avait avec avez ce ces cette comment dans de des du elle elles en est et il ils je la le les leur
    lui ma mais me mes moi mon ne nous on ont ou où par pas plus pour pourquoi quand que quel quelle qui quoi sa se ses
    son sont sur ta te tes toi ton tu un une vous y à était été`,
  es: `a al como con cuando cuál cuándo cómo de del dónde el ella ellos en era es esa ese eso esta este está fue ha has
    había la las le lo los me mi muy más no nos para pero por que quién qué se si sin su sus te tu tú un una y ya yo él`,
  pt: `a ao as com como da das de do dos e ela ele eles em era essa esse está eu foi isso já mais mas me meu minha muito
    na no nos não o onde os para por qual quando que quem se sem seu sua te tem um uma você à é`,
  it: `a al alla anche che chi ci come con cosa da dal del della di dove e era gli ha hai ho i il in io la le lei lo lui
    ma mi mia mio nel nella non per perché più quale quando questo se si sono su sua suo ti tu un una è`,
  nl: `aan al als bij dan dat de die dit een en er haar had heb heeft het hij hoe ik in is je jij maar me met mijn naar
    niet nog of om ook op te toen uit van voor waar waarom wanneer was wat we wie ze zij zijn`,
  ru: `а без бы был была были было в вас во вот все вы где да для до его ее ей ему если есть еще же за зачем и из или им
    их к как какая какие какой когда кого кому кто куда ли меня мне мой моя мы на нас не него нет ни но ну о об он она
    они от по под почему про с со так там тебе тебя то тогда только ты у уже чем что чтобы эта это этот я`,
  uk: `а але без був була були було в вже ви вона вони від він де для до же з за й його коли куди мене мені ми на не ні
    по про та так там тебе ти тобі у хто це цей чи чому ще що щоб я як яка який є і із її їх`,
};

/** Articles and possessives. The words that follow one name a thing, as "amber locket" does in "his amber locket". */
const DETERMINERS: Partial<Record<Language, string>> = {
  en: 'a an the this that these those my your his her its our their some',
  de: 'der die das dem den des ein eine einem einen einer eines diese dieser mein meine meinen dein deine sein seine ihre im am vom zum zur',
  fr: 'le la les un une des du au aux ce ces cette mon ma mes ton ta tes son sa ses leur',
  es: 'el la los las un una al del ese esa este esta mi tu su sus',
  pt: 'o a os as um uma ao do da dos das no na esse essa meu minha seu sua',
  it: 'il lo la i gli le un una al alla dal del della nel nella questo mio mia suo sua',
  nl: 'de het een die dat dit mijn je zijn haar',
};

export type Language = keyof typeof FUNCTION_WORDS;
export type Stemmer = (word: string) => string;

export const wordSet = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

export const LANGUAGES = Object.keys(FUNCTION_WORDS) as Language[];

export const isCyrillic = (language: Language): boolean => language === 'ru' || language === 'uk';

export const functionWords = (language: Language): ReadonlySet<string> => wordSet(FUNCTION_WORDS[language]);

export const determiners = (language: Language): string => DETERMINERS[language] ?? '';

/** Prose is a third or more function words. Under this share, the matches are chance ones from another language. */
const LEAST_SHARE = 0.09;
/** Unrelated languages share their shortest words ("a", "do" and "na" are Polish and Portuguese), so those count less. */
const weightOf = (word: string): number => (word.length > 2 ? 1 : 0.25);

/**
 * The languages of a sample of a chat: at most one written in Latin letters and one in Cyrillic, since a card in one
 * script is often played in another. Text in any other language has no stemmer.
 */
export function detectLanguages(sample: string): Language[] {
  const lowered = sample.toLowerCase();
  return [false, true].flatMap((cyrillic) => {
    const words = lowered.match(cyrillic ? /\p{sc=Cyrillic}+/gu : /\p{sc=Latin}+/gu) ?? [];
    const shares = LANGUAGES.filter((language) => isCyrillic(language) === cyrillic).map((language) => {
      const known = functionWords(language);
      return { language, share: sum(words.filter((word) => known.has(word)).map(weightOf)) / words.length };
    });
    const [best] = shares.filter(({ share }) => share >= LEAST_SHARE).sort((a, b) => b.share - a.share);
    return best ? [best.language] : [];
  });
}
