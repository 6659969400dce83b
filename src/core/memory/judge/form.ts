import type { LedgerLine } from '../../stored/recaps';
import { isRecord } from '../../stored/repair';
import { isUnfinished, readLedger } from '../ledgerLines';

/** What a chapter prompt asks for beside the recap. It is a title, and either facts or a ledger. */
export interface ReplyForm {
  ledger: boolean;
}

/** A recap, with what stood beside it in the reply. */
export interface Parts {
  text: string;
  title?: string;
  facts?: string[];
  lines?: LedgerLine[];
}

/** The labels of the form. A model that writes in another language often translates them too. */
const LABELS = {
  title: 'title|titel|titre|t[ií]tulo|titolo|tytuł|название|заголовок|标题|標題|タイトル|제목',
  record: '(?:the |scene )?(?:record|recap|summary)|aufzeichnung|récit|registro|запись|记录|記録|기록',
  facts: '(?:key |lasting |suggested )?facts?|fakten|faits|hechos|fatos|fatti|fakty|факты|事实|事實|事実|사실',
  ledger: 'ledger(?: lines| entries)?|registre|реестр|账本|台账|台帳|장부',
};
type Label = keyof typeof LABELS;

/** A label opens a line, perhaps in bold or as a heading, and has a colon, a dash or nothing after it. */
const LABELLED = Object.entries(LABELS).map(([label, names]) => ({
  label: label as Label,
  start: new RegExp(String.raw`^[#*_ ]*(?:${names})[*_ ]*(?:[:：—–](?:[*_]+(?= |$))?|$) *`, 'i'),
}));
/** The spaces where a line break was due: before a label, or before a ledger line that follows a sentence. */
const RUN_ON = / (?=\**(?:Record|Facts|Ledger):)|(?<=[.!?。]) (?=[-*•] [^|]*\|)/gi;
const HEADING = /^#+ |^\*\*[^*.]+\*\*$/;
/** A rule, or a list's label in a language that is not known here. */
const ABOVE_LIST = /\n(?:-{3,}|[^\n]{1,30}[:：][*_]*)$/;
const BULLET = /^(?:[-*•–・]|\d+[.)])\s+/;
const BAR = /[|｜]/;
const NOTHING =
  /^\P{L}*(?:none(?: \p{L}+)?|n\/a|nothing|no (?:new |lasting )?(?:facts?|changes?)\b.*|keine|aucun|ninguno|нет|无|なし|없음)?\P{L}*$/iu;
/** A longer line is prose that happens to follow the label. */
const LONGEST = { title: 80, fact: 240 };
const MOST_FACTS = 5;

/** A model that is used to tools may answer in JSON. This writes such a reply out as labelled lines. */
function fromJson(answer: string): string {
  const item = (value: unknown): string =>
    typeof value === 'object' ? Object.values(value ?? {}).join(' | ') : JSON.stringify(value).replace(/^"|"$/g, '');
  const field = ([key, value]: [string, unknown]): string =>
    `${key}: ${typeof value === 'string' ? value : [value].flat().map(item).join('\n')}`;
  try {
    const value: unknown = JSON.parse(answer);
    return isRecord(value) ? Object.entries(value).map(field).join('\n') : answer;
  } catch {
    return answer;
  }
}

/** The same for a reply in tags, such as `<title>The Trial</title>`. */
const fromTags = (answer: string): string =>
  answer
    .replace(/\s*<(title|facts|ledger)>/gi, '\n$1: ')
    .replace(/<\/(?:title|facts|ledger)>/gi, '\n')
    .trim();

/** The ledger starts here even if its label is missing: at a bullet with a bar, or at the name of a field. */
const OPENS_LEDGER = /^(?:[-*•–・]|\d+[.)])\s[^|｜]*[|｜]|^\W*(?:subject|topic|value|cues)\**:/i;

/** A line of a reply, without its label, and the part of the form that it belongs to. */
interface FormLine {
  text: string;
  part: Label;
  labelled: boolean;
}

function linesOf(answer: string, form: ReplyForm): FormLine[] {
  const unfolded = (line: string): string[] =>
    /^\W*title:|Ledger:\W*(?:none\W*)?$/i.test(line) || BAR.test(line) ? line.split(RUN_ON) : [line];
  const lines: FormLine[] = [];
  let under: Label = 'record';
  for (const raw of fromTags(fromJson(answer)).split('\n').flatMap(unfolded)) {
    const found = LABELLED.find(({ label, start }) => (form.ledger || label !== 'ledger') && start.test(raw));
    const text = (found ? raw.replace(found.start, '') : raw).trim();
    const last = lines.at(-1);
    // Some models put the list first. The prose then starts after a blank line.
    const startsProse = (): boolean =>
      last?.text === '' &&
      !last.labelled &&
      /^\p{L}/u.test(text) &&
      !lines.some((line) => line.part === 'record' && line.text);
    if (found) under = found.label;
    else if (!last && HEADING.test(text)) under = 'title';
    else if (form.ledger && OPENS_LEDGER.test(text)) under = 'ledger';
    else if (under !== 'title' && startsProse()) under = 'record';
    if (under === 'title' && text.length > LONGEST.title) under = 'record';
    // Any other line with bars leaves the recap alone, and the prose goes on after it.
    const isStray = !found && form.ledger && text.split(BAR).length > 2;
    lines.push({ text, part: isStray ? 'ledger' : under, labelled: found !== undefined });
    if (under === 'title' && text !== '') under = 'record';
  }
  // What a model writes before the form is not the recap.
  const start = lines.findIndex(({ part }) => part === 'title');
  return start > 0 && lines.slice(start).some(({ part, labelled }) => part === 'record' && labelled)
    ? lines.slice(start)
    : lines;
}

/** A reply in parts, and how much of the form it has. */
export interface Layout extends Parts {
  /** The recap has its label. */
  headed?: boolean;
  /** The reply ends with a list, after the recap. */
  listed?: boolean;
  /** It stops within a ledger line, before the cues. */
  midLine?: boolean;
}

/** Takes the title, the facts and the ledger lines out of a chapter's reply. Plain prose comes back as it is. */
export function readForm(answer: string, form: ReplyForm): Layout {
  const all = linesOf(answer, form);
  const textsOf = (label: Label): string[] => all.filter(({ part }) => part === label).map(({ text }) => text);
  const itemsOf = (label: Label): string[] =>
    textsOf(label)
      .map((text) => text.replace(BULLET, ''))
      .filter((text) => !NOTHING.test(text));
  const listed = ['facts', 'ledger'].includes(all.at(-1)?.part ?? '');
  const prose = textsOf('record').join('\n').trim();
  // A reply that is nothing but a list of facts is a recap in that shape.
  if (prose === '' && itemsOf('facts').length > 0) return { text: textsOf('facts').join('\n').trim() };
  const title = textsOf('title')
    .find(Boolean)
    ?.replace(/^a few words$|^[#*_"“《\s]+|[*_"”》\s]+$/gi, '');
  const facts = itemsOf('facts').filter(({ length }) => length <= LONGEST.fact);
  const lines = readLedger(itemsOf('ledger'));
  return {
    text: listed ? prose.replace(ABOVE_LIST, '').trim() : prose,
    ...(title && { title }),
    ...(facts.length > 0 && { facts: facts.slice(0, MOST_FACTS) }),
    ...(lines.length > 0 && { lines }),
    headed: all.some(({ part, labelled }) => part === 'record' && labelled),
    listed,
    midLine: isUnfinished(itemsOf('ledger')),
  };
}
