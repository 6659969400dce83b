import { isRecord } from '../../stored/repair';

/** A recap with what the chapter prompt asks for beside it. */
export interface Layout {
  text: string;
  title?: string;
  facts?: string[];
}

/** A longer line is prose that happens to follow the label. */
const LONGEST_TITLE = 80;
const LONGEST_FACT = 240;
const MOST_FACTS = 5;

/** A label at the start of a line, bold or as a heading, with a colon or alone on its line. Models translate labels. */
const label = (names: string): RegExp => new RegExp(String.raw`^[#*_ ]*(?:${names})[*_ ]*(?:[:：][*_]*|$) *`, 'im');
const TITLE = label('title|titel|titre|t[ií]tulo|titolo|tytuł|название|заголовок|标题|標題|タイトル|제목');
const FACTS = label(
  '(?:key |lasting |suggested )?facts?|fakten|faits|hechos|fatos|fatti|fakty|факты|事实|事實|事実|사실',
);
const RECORD = label('(?:the |scene )?(?:record|recap|summary)|aufzeichnung|récit|registro|запись|记录|記録|기록');
const NO_FACT =
  /^\P{L}*(?:none(?: \p{L}+)?|n\/a|nothing|no (?:new |lasting )?facts?\b.*|keine|aucun|ninguno|нет|无|なし|없음)?\P{L}*$/iu;

export const BULLET = /^\s*(?:[-*•–・]|\d+[.)])\s+/;

function takeTitle(text: string): Layout {
  const [first = '', ...others] = text.split('\n');
  const rest = others.join('\n').trim();
  const isTitle = TITLE.test(first) || /^#+ |^\*\*[^*.]+\*\*\s*$/.test(first);
  const title = first.replace(TITLE, '').replace(/^[#*_"“《\s]+|[*_"”》\s]+$/g, '');
  if (!isTitle || RECORD.test(first) || title.length > LONGEST_TITLE) return { text: text.replace(TITLE, '') };
  return title === '' ? { text: rest } : { text: rest, title };
}

function takeFacts(text: string): Layout {
  const heading = FACTS.exec(text);
  if (!heading) return { text };
  const before = text
    .slice(0, heading.index)
    .replace(/\n-{3,}\s*$/, '')
    .trim();
  const after = text.slice(heading.index + heading[0].length).trim();
  // The list ends at a blank line that prose follows: some models put the facts first.
  const [list = '', ...prose] = after.split(/\n\n+(?!\s*(?:[-*•–・]|\d+[.)])\s)/);
  const lines = list.split('\n').map((line) => line.replace(BULLET, '').trim());
  const facts = lines.filter((line) => !NO_FACT.test(line));
  const story = [before, ...prose].join('\n\n').trim();
  if (story === '') return { text: facts.length > 0 ? list : '' };
  const kept = facts.filter((fact) => fact.length <= LONGEST_FACT).slice(0, MOST_FACTS);
  return kept.length > 0 ? { text: story, facts: kept } : { text: story };
}

/** A model that is used to tools answers the form as a JSON object. This writes that out as the form has it. */
function fromJson(answer: string): string {
  let value: unknown;
  try {
    value = JSON.parse(answer);
  } catch {
    return answer;
  }
  const fields = Object.entries(isRecord(value) ? value : {});
  const linesOf = (name: RegExp): string[] =>
    fields.flatMap(([key, field]) => (name.test(key) ? field : [])).filter((line) => typeof line === 'string');
  const [[title = ''], record, facts] = [linesOf(TITLE), linesOf(RECORD), linesOf(FACTS)];
  return record.length > 0 ? [`Title: ${title}`, ...record, 'Facts:', ...facts].join('\n') : answer;
}

/** The form from its title on, each label on a line of its own. What a model writes before the form is not the record. */
function formIn(answer: string): string {
  const lined = /^Title:[^\n]* Record:/.test(answer) ? answer.replace(/ (?=(?:Record|Facts):)/g, '\n') : answer;
  const start = lined.search(TITLE);
  return start > 0 && lined.search(RECORD) > start ? lined.slice(start) : lined;
}

/** Takes the title and the suggested facts out of a chapter's reply. Plain prose comes back as it is. */
export function readLayout(answer: string): Layout {
  const titled = takeTitle(formIn(fromJson(answer)));
  const layout = { ...titled, ...takeFacts(titled.text) };
  return { ...layout, text: layout.text.search(RECORD) === 0 ? layout.text.replace(RECORD, '').trim() : layout.text };
}
