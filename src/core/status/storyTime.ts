import { cleanValue, leadingEmoji, splitAtColon } from '../lines/labels';
import { fieldKey, type Field, type FoundField } from './field';

/** When and where the story stands, in the card's own words. */
export interface Moment {
  time?: string;
  place?: string;
}

const wordsOf = (...lists: string[]): ReadonlySet<string> => new Set(lists.join(' ').split(' ').map(fieldKey));

// English; German, French, Spanish, Portuguese and Italian; Russian, Ukrainian and Polish; Chinese and Japanese;
// Korean; Vietnamese, Indonesian and Turkish; emoji.
const DATE_WORDS = wordsOf(
  'date day weekday dayofweek week month year season era calendar',
  'datum tag wochentag monat jahr jahreszeit jour mois année saison fecha día dia mes mês año ano estación data giorno anno',
  'дата день месяц год сезон рік dzień',
  '日期 日付 年月日 天数 天數 日数 星期 曜日 季节 季節 年份 月份 纪年 날짜 요일 계절 일자',
  'ngày tanggal hari tarih gün 📅 📆 🗓',
);
const CLOCK_WORDS = wordsOf(
  'time clock hour timeofday datetime timestamp when',
  'zeit uhrzeit tageszeit heure hora horário ora orario время час czas godzina',
  '时间 時間 时刻 時刻 时辰 時辰 时段 日時 時間帯 시간 시각 일시',
  'thờigian giờ waktu jam saat zaman ⏰ ⌚ 🕰 ⏱ ⏳ ⌛ 🕐 🕑 🕒 🕓 🕔 🕕 🕖 🕗 🕘 🕙 🕚 🕛',
);
const PLACE_WORDS = wordsOf(
  'location place loc where whereabouts region area city town room venue',
  'ort standort schauplatz lieu endroit emplacement lugar ubicación localización local localização luogo',
  'место локация местоположение місце локація miejsce lokalizacja',
  '地点 地點 位置 场所 場所 所在地 所在 现在地 現在地 区域 장소 위치',
  'địađiểm lokasi tempat konum yer 📍 🗺 📌 🧭',
);
/** These name a place on some cards, and a pose or a summary on others, so they count only when nothing else does. */
const WEAK_PLACE_WORDS = wordsOf('scene setting 场景 場景 场面 シーン szene escena scène сцена');

/** Words that may stand beside one of the above without changing its sense: "Current time", but not "Time left". */
const FILLERS =
  /(?<!\p{L})(?:current|present|story|world|game|in|and|the|now|aktueller?|und|actuel(?:le)?|et|actual|atual|y|e|текущ\p{L}{2}|и|현재)(?!\p{L})|当前|當前|目前|现在的?|現在の?|故事|剧情|世界|[与和及]/gu;
/** The last steps of a path that say nothing themselves, as in `scene.location.value`. */
const PLAIN_STEP = /^(?:value|current|name|text|start|now)$/i;

/** A longer value is a description, and would cost tokens at every change. */
const LONGEST_VALUE = 80;
/** A date in an invented calendar, with its time of day, fits in this. */
export const LONGEST_TIME = 120;
const MOST_PARTS = 4;

/**
 * A time or place in at most `most` characters, made only of whole parts: "Time 11:11 PM" is never cut to "Time 1".
 * Remarks in brackets go first, then the parts that have no figure, last first. A single part is cut after a word.
 */
export function briefly(text: string, most: number): string {
  if (text.length <= most) return text;
  const parts = text.replace(/ ?[(（][^()（）\d]*[)）]/g, '').split(/(?<=[,，;|·]) | (?=[-–—] )|(?<=，)/);
  const length = (): number => parts.join(' ').length;
  for (let i = parts.length - 1; i > 0 && length() > most; i--)
    if (!TELLS_TIME.test(parts[i] ?? '') && !/\d/.test(parts[i] ?? '')) parts.splice(i, 1);
  const kept = parts.join(' ').replace(/[ ,，;|·]$/, '');
  if (kept.length <= most) return kept;
  return `${kept
    .slice(0, most + 1)
    .replace(/[\s,，]+\S{0,20}$|[\d:]+$/, '')
    .replace(/ [\d:]+$/, '')}…`;
}

type MomentRole = 'date' | 'clock' | 'place' | 'weakPlace';

function roleOfWord(word: string): MomentRole | undefined {
  const key = fieldKey(word);
  if (DATE_WORDS.has(key)) return 'date';
  if (CLOCK_WORDS.has(key)) return 'clock';
  if (PLACE_WORDS.has(key)) return 'place';
  return WEAK_PLACE_WORDS.has(key) ? 'weakPlace' : undefined;
}

/** What a field tells, by its name. "Date & Time" tells the date, since both of its words tell of time. */
function roleOf(label: string): MomentRole | undefined {
  const spaced = label.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').replaceAll('_', ' ');
  const words = spaced
    .toLowerCase()
    .replace(FILLERS, ' ')
    .split(/[\s&/+,、-]+|(?<=日期)/)
    .filter(Boolean);
  const roles = words.map(roleOfWord);
  return roleOfWord(label) ?? roleOfWord(words.join('')) ?? (roles.includes(undefined) ? undefined : roles[0]);
}

interface MomentPart {
  role: MomentRole;
  /** The path of what the field belongs to: empty for the block itself, "Mira" for `Mira.location`. */
  owner: string;
  text: string;
}

function partOf({ name, value }: Field): MomentPart | undefined {
  const steps = name.split('.');
  if (steps.length > 1 && PLAIN_STEP.test(steps.at(-1) ?? '')) steps.pop();
  const label = steps.pop() ?? '';
  const role = roleOf(label);
  if (!role || !/[\p{L}\p{N}]/u.test(value) || /^(?:n\/a|unknown|none|未知|不明)$/i.test(value)) return undefined;
  if (role === 'weakPlace' && value.length > LONGEST_VALUE) return undefined;
  // "Day: 5" must not become a bare "5".
  const text = /^\d+$/.test(value) ? `${label} ${value}` : value;
  return {
    role,
    owner: steps.join('.'),
    text: briefly(text, role === 'date' || role === 'clock' ? LONGEST_TIME : LONGEST_VALUE),
  };
}

/** Joins the parts of one owner, the outermost: the scene's place, and not also that of each character. */
function join(parts: readonly MomentPart[]): string | undefined {
  const depth = ({ owner }: MomentPart): number => (owner === '' ? 0 : owner.split('.').length);
  const owner = parts.toSorted((a, b) => depth(a) - depth(b))[0]?.owner;
  const texts = new Set(parts.filter((part) => part.owner === owner).map(({ text }) => text));
  return [...texts].slice(0, MOST_PARTS).join(', ') || undefined;
}

/** Whether the field gives the story's time, which is no quantity even when it is a number. */
export const tellsTime = (field: Field): boolean => ['date', 'clock'].includes(partOf(field)?.role ?? '');

export const tellsPlace = (field: Field): boolean => partOf(field)?.role === 'place';

/** The time and place that a reply's fields give. The date comes before the time of day. */
export function momentOf(fields: readonly FoundField[]): Moment | undefined {
  // `_.add('day', 1)` does not say that it is day 1.
  const parts = fields.flatMap((field) => ((field.step ?? 'set') === 'set' ? (partOf(field) ?? []) : []));
  const having = (role: MomentRole): MomentPart[] => parts.filter((part) => part.role === role);
  const time = [...new Set([join(having('date')), join(having('clock'))])].filter(Boolean).join(', ');
  return toMoment(time, join(having('place')) ?? join(having('weakPlace')));
}

const MONTH =
  '(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)';
/** A clock time, a date in figures, or words that date a scene in English, Chinese or Russian. */
const TELLS_TIME = new RegExp(
  [
    String.raw`\d:\d\d|\d ?[ap]m\b|\d[-/.]\d\d?[-/.]\d|\d[年月日년월일]`,
    String.raw`\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|day \d+|dawn|morning|noon|afternoon|evening|dusk|midnight|night)\b`,
    String.raw`\b${MONTH}\.? \d|\d(?:st|nd|rd|th)? (?:of )?${MONTH}\b`,
    '[一二三四五六七八九十元正冬腊][年月]|[子丑寅卯辰巳午未申酉戌亥][时時]|星期.|^(?:清晨|上午|中午|下午|傍晚|深夜)$',
    String.raw`\d (?:январ|феврал|март|апрел|ма|июн|июл|август|сентябр|октябр|ноябр|декабр)[ая](?![а-я])|день \d|^(?:утро|полдень|вечер|ночь)$`,
  ].join('|'),
  'i',
);
/** Chinese and Japanese set no spaces around a separator. */
const DATELINE_SEPARATOR = /[|｜／]| [·•—–✦✧◆◇❖⟡] |(?<=\p{Script=Han})[·・](?=[\p{Script=Han}\d])/u;
const LONGEST_DATELINE = 200;

/**
 * The moment of a dateline, a single line whose parts have no labels: `[Monday, 9:00 | The mill | Rain]`. By custom
 * the time comes first and the place next, so a line that does not open with a time is taken to be something else.
 */
export function momentOfDateline(block: string): Moment | undefined {
  const line =
    block.length > LONGEST_DATELINE ? '' : cleanValue(block.replace(/<[^<>]*>/g, '').replace(/^[\s#>-]+/, ''));
  const parts = line.split(DATELINE_SEPARATOR).map(cleanValue);
  const untimed = parts.findIndex((part) => !TELLS_TIME.test(part));
  if (block.trim().includes('\n') || parts.length < 2 || untimed === 0) return undefined;
  if (parts.some((part) => leadingEmoji(part) !== '' || splitAtColon(part))) return undefined;
  return toMoment(parts.slice(0, untimed < 0 ? undefined : untimed).join(', '), parts[untimed]);
}

/** A moment with only the keys that are known, or none when neither is. */
export function toMoment(time: string | undefined, place: string | undefined): Moment | undefined {
  return time || place ? { ...(time && { time }), ...(place && { place }) } : undefined;
}

/** Prompts are in English. The weekday lets a model work out "last Friday". */
const REAL_DATE = new Intl.DateTimeFormat('en-GB', { weekday: 'long', day: 'numeric', month: 'long', year: 'numeric' });

/** The day of a timestamp in the user's time zone, such as "Tuesday 5 March 2024". */
export const realDate = (timestamp: number): string | undefined =>
  timestamp > 0 ? REAL_DATE.format(timestamp).replace(',', '') : undefined;
