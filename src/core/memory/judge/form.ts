import type { LedgerLine } from '../../stored/recaps';
import { isRecord } from '../../stored/repair';
import { isUnfinished, readLedger } from '../ledgerLines';

/** What a chapter prompt asks for beside the recap. Both forms start with a title. */
export interface Form {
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

/** A ledger line is known by its bars or its fields' names, even where the label above it is missing. */
const isLedgerLine = (line: string): boolean =>
  line.split(BAR).length > (BULLET.test(line) ? 1 : 2) || /^\W*(?:subject|cues)\**:/i.test(line);

/** Sorts a reply's lines by the label that they stand under. `loose` has those under none. */
function sectionsOf(answer: string, form: Form): Partial<Record<Label | 'loose', string[]>> {
  const sections: ReturnType<typeof sectionsOf> = {};
  const unfolded = (line: string): string[] =>
    /^\W*title:|Ledger:\W*(?:none\W*)?$/i.test(line) || BAR.test(line) ? line.split(RUN_ON) : [line];
  let under: Label | 'loose' = 'loose';
  for (const [i, raw] of fromJson(answer).split('\n').flatMap(unfolded).entries()) {
    const found = LABELLED.find(({ label, start }) => (form.ledger || label !== 'ledger') && start.test(raw));
    const line = (found ? raw.replace(found.start, '') : raw).trim();
    if (found) under = found.label;
    else if (i === 0 && HEADING.test(line)) under = 'title';
    else if (form.ledger && isLedgerLine(line)) under = 'ledger';
    if (under === 'title' && line.length > LONGEST.title) under = 'loose';
    (sections[under] ??= []).push(line);
    // A title is one line. A list that comes before the prose ends at a blank line.
    const isListFirst = !sections.record && !sections.loose?.join('') && line === '' && sections[under]?.join('');
    if (under === 'title' ? line !== '' : isListFirst) under = 'loose';
  }
  return sections;
}

/** A reply in parts, and how much of the form it has: a title or label before the recap, and a list after it. */
export interface Layout extends Parts {
  headed?: boolean;
  listed?: boolean;
  /** The reply stops within a ledger line, before its cues. */
  midLine?: boolean;
}

/** Takes the title, the facts and the ledger lines out of a chapter's reply. Plain prose comes back as it is. */
export function readForm(answer: string, form: Form): Layout {
  const { title, record, loose = [], facts, ledger } = sectionsOf(answer, form);
  const items = (lines: string[] = []): string[] =>
    lines.map((line) => line.replace(BULLET, '')).filter((line) => !NOTHING.test(line));
  const prose = (record ?? loose).join('\n').replace(/\n-{3,}\s*$/, '');
  // A reply that is nothing but a list of facts is a recap in that shape.
  if (prose.trim() === '' && items(facts).length > 0) return { text: facts?.join('\n').trim() ?? '' };
  const name = title?.join('').replace(/^[#*_"“《\s]+|[*_"”》\s]+$/g, '');
  const kept = items(facts).filter(({ length }) => length <= LONGEST.fact);
  const lines = readLedger(items(ledger));
  return {
    text: prose.trim(),
    ...(name && { title: name }),
    ...(kept.length > 0 && { facts: kept.slice(0, MOST_FACTS) }),
    ...(lines.length > 0 && { lines }),
    headed: record !== undefined,
    listed: (facts ?? ledger) !== undefined,
    midLine: ledger !== undefined && isUnfinished(items(ledger)),
  };
}
