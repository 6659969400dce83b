import { STOPS } from './source';
import { namesState, namesStory, opensCode } from './vocabulary';

/** One line, or one cell of a line, taken apart. A field reads `lead label separator value`. */
export interface Shape {
  /** A `rule` has no words, a `row` is an unlabelled list item, and a `title` is any other short non-sentence. */
  kind: 'field' | 'row' | 'title' | 'rule' | 'prose';
  text: string;
  /** Equal for lines that play the same part in two copies of a block. */
  key: string;
  lead: string;
  /** Empty in a field that only an icon names. */
  label: string;
  separator: string;
  value: string;
  /** The bullet, number, quote mark or frame side that opens the line. */
  marker: string;
  sentence: boolean;
}

export interface Line extends Shape {
  reply: number;
  /** Its position among the reply's lines. Blank ones are not listed. */
  index: number;
  from: number;
  to: number;
  blankBefore: boolean;
}

const LONGEST_LINE = 1500;
const LEAD = /^(?:\d{1,2}[.)] )?(?:<\/?[a-z][^<>]{0,200}>|[^\p{L}\p{N}])*/u;
const MARKER = /^(?:[-*+](?= )|[•·▪▸►‣・◦>|│┃║├└]|\d{1,2}[.)](?= ))/u;
const WORDS = String.raw`\p{L}[\p{L}\p{M}\p{N}_'’/&.()（） -]{0,39}?`;
const CLOSING = String.raw`(?:[*_\x60"\]】」〕]|<\/[a-z]+>)`;
const LABELLED = new RegExp(
  String.raw`^(${WORDS})((?:${CLOSING}| ?\p{So}\uFE0F?){0,4} *(?:：|(?<!\d):|:(?!\d)|=))`,
  'u',
);
const SET_OFF = new RegExp(
  String.raw`^(${WORDS})(${CLOSING}{1,3}(?= *[^\s*_|║│])| +[-–—→»›▸]+(?= )| ?\.{3,}(?= ?\d))`,
  'u',
);
const TABLE_CELL = new RegExp(String.raw`^(${WORDS})(${CLOSING}{0,2} *[|│](?=.))`, 'u');
const MEASURED = /^(\p{L}[\p{L}\p{M} ]{0,19}?)( +)(?=[+-]?\d|\[?[█▓▒░■□▰▱●○★☆♥❤#])/u;
const ELEMENT = /^<([\p{L}_]{2,30})>([^<>]*)<\/\1>$/u;
const HTML =
  /^(?:div|span|p|b|i|u|s|em|strong|small|big|sub|sup|font|center|details|summary|table|thead|tbody|tr|td|th|ul|ol|li|dl|dt|dd|h\d|pre|code|blockquote|quote|section|aside|header|footer|fieldset|legend|a|br|hr|img|q|label|color|size|spoiler)$/i;
const SENTENCE_END = new RegExp(`[${STOPS}"”»」』~～—][ *_)）\\]】|║│]*$`, 'u');
export const ICON = /(?![\u2500-\u259F°])\p{So}/u;

/** Whether the tag is formatting that story may use too. */
export const isHtmlTag = (name: string): boolean => HTML.test(name);
export const withoutTags = (text: string): string => text.replace(/<\/?\p{L}[^<>]*>/gu, '');
export const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);
/** The words of a title or label, without its ornaments. */
export const wordsOf = (text: string): string => (withoutTags(text).match(/[\p{L}\p{M}'’]+/gu) ?? []).join(' ');

const opensStory = (text: string): boolean => namesStory(text.trimStart().split(' ', 1).join(''));

function isSentence(text: string): boolean {
  const plain = withoutTags(text).trimEnd();
  return SENTENCE_END.test(plain.slice(-12)) && !/\d ?[ap]\.m\.\W*$/i.test(plain.slice(-12));
}

function splitField(text: string, lead: string): Pick<Shape, 'lead' | 'label' | 'separator' | 'value'> | undefined {
  const [, tag, content = ''] = ELEMENT.exec(text) ?? [];
  if (tag && !isHtmlTag(tag)) return { lead: '<', label: tag, separator: '>', value: content };
  const rest = text.slice(lead.length);
  const icon = ICON.test(lead);
  const match =
    LABELLED.exec(rest) ??
    (/^[|│]|^[^|]+ \| [^|]+$/.test(text) ? TABLE_CELL.exec(rest) : null) ??
    SET_OFF.exec(rest) ??
    MEASURED.exec(rest);
  const [whole = '', label = '', separator = ''] = match ?? [];
  // After an icon, words that no colon or arrow follows are a value: `📍 Room 4`.
  if (match && !/\[x$/i.test(lead + label) && label.split(' ').length <= 4 && (!icon || /[:：=*→»›]/.test(separator))) {
    return { lead, label, separator, value: rest.slice(whole.length).replace(/^(?:[*_]{1,2}(?= |$)|\s)+/, '') };
  }
  const named = /^.*?\p{So}(?<![\u2500-\u259F])/u.exec(lead)?.[0];
  return icon && named ? { lead: named, label: '', separator: '', value: text.slice(named.length).trim() } : undefined;
}

function proseShape(text: string): Shape {
  return { kind: 'prose', text, key: '', lead: '', label: '', separator: '', value: text, marker: '', sentence: true };
}

/** Settles most lines of a chat quickly: a sentence that opens with a word and has no label. */
function isPlainlyProse(text: string): boolean {
  return /^[*_]?["“]?\p{L}/u.test(text) && !/[:：=]/.test(text.slice(0, 50)) && SENTENCE_END.test(text.slice(-4));
}

function readShape(raw: string): Shape {
  const text = raw.trim();
  const prose = proseShape(text);
  if (text === '' || text.length > LONGEST_LINE || isPlainlyProse(text)) return prose;
  const lead = LEAD.exec(text)?.[0] ?? '';
  const marker = MARKER.exec(text)?.[0].replace(/\d+/, '1') ?? '';
  if (lead === text && !/^\p{Emoji_Presentation}\uFE0F? \S|^❤\uFE0F? \S/u.test(text)) {
    const key = `~${[...new Set(text.replace(/\s/g, ''))].join('')}`;
    return /^[.…"“”!? ]+$/.test(text) ? prose : { ...prose, kind: 'rule', key, lead, marker, sentence: false };
  }
  const field = splitField(text, lead);
  if (field) {
    if (!field.label && opensStory(field.value)) return prose;
    const quoted = field.separator.startsWith('"');
    const acted = /^[*_(（][^*_\d]+[*_)）]$/.test(field.value);
    const sentence = acted || isSentence(quoted ? field.value.replace(/",?$/, '') : field.value);
    const style = marker.replace('└', '├');
    const key = field.label ? `:${style}${field.label.replace(/\d+/g, '0')}` : `@${field.lead}`;
    return { ...prose, ...field, kind: 'field', key, marker, sentence };
  }
  const sentence = isSentence(text);
  if (!marker && (sentence || text.length > 120 || /[,，;、]$/.test(text) || opensStory(text.slice(lead.length))))
    return prose;
  const key = sentence ? '' : `=${text.replace(/\d+/g, '0').replace(/(\P{L})\1+/gu, '$1')}`;
  return { ...prose, kind: marker ? 'row' : 'title', key, lead, marker, sentence };
}

/** Whether the shape is the value of the line above, which has only a label. */
function hangsFrom(above: Line, shape: Shape): boolean {
  const labelOnly = above.kind === 'field' && above.value === '' && above.label !== '' && !above.marker;
  const bare = (shape.kind === 'title' || shape.kind === 'prose') && !/^(?:[`<#]|\*\*)/.test(shape.text);
  return labelOnly && bare && (above.lead !== '' || namesState(above.label));
}

/** The reply's lines that are not blank. A label and the value on the line below it make one line. */
export function readLines(text: string, reply: number): Line[] {
  const lines: Line[] = [];
  let from = 0;
  let blankBefore = false;
  let inCode = false;
  for (const raw of text.split('\n')) {
    const to = from + raw.length;
    const own = raw.trim();
    const wasInCode: boolean = inCode;
    inCode = wasInCode ? !/^(?:```|~~~)/.test(own) : opensCode(own);
    const shape = inCode || wasInCode ? proseShape(own) : readShape(own);
    const above = lines.at(-1);
    if (own && above && !blankBefore && hangsFrom(above, shape)) {
      Object.assign(above, { text: `${above.text}\n${own}`, value: own, sentence: isSentence(own), to });
    } else if (own) {
      // Spelled out because this runs for every line of the chat, and a spread takes twice as long.
      const { kind, key, lead, label, separator, value, marker, sentence } = shape;
      const index = lines.length;
      lines.push({
        kind,
        text: own,
        key,
        lead,
        label,
        separator,
        value,
        marker,
        sentence,
        reply,
        index,
        from,
        to,
        blankBefore,
      });
    }
    blankBefore = !own;
    from = to + 1;
  }
  return lines;
}

const CELL_BREAK =
  /[\n|｜¦│;；•·◆◇✦⟡❖‖／]| \/\/? | [-–—] (?=\p{L}+:)|[,，、]\s?(?="?[\p{L}_ ]{1,20}"?[:：=])|(?<=[\]】])(?= ?[[【])|(?<=[\p{L}\d%)]) +(?=\p{Extended_Pictographic}\uFE0F? ?[\p{L}\d])|(?<=\S)(?: {2,}|\u3000)(?=\p{L}+[:：])|(?<=[\d%]) (?=\p{L}+[:=])/u;

/** The cells of a delimited line or of a wrapper's content. */
export function readCells(text: string): Shape[] {
  return text
    .split(CELL_BREAK, 400)
    .filter(hasWords)
    .map((cell) => readShape(cell));
}
