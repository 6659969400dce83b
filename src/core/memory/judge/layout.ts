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

/** "Here is the summary:" and "Sure!" before a recap. */
const GREETING = /^(?:sure|certainly|of course|okay|absolutely|understood)(?:[!.]\s+|,\s+(?=here))/i;
const PREAMBLE =
  /^(?:[^\n"“]{0,160}[,.!] (?:but |so )?)?[*_]*(?:here(?:['’]s| is)|below is) [^\n:.]{0,80}\b(?:summary|recap|record|account)\b[^\n:.]{0,80}(?::[*_]*|\.\n)\s*(?:---\s*)?/i;
/** "Let me know if…", a note on what was toned down, and a word count after one. */
const SIGN_OFF =
  /(?<=[\n.])\s*(?:---\s*)?[*_([]*(?:let me know if|(?:i )?hope (?:this|that) helps|would you like me to|(?:note: )?I(?:['’]ve| have)? (?:kept|omitted|left out) [^\n]{0,60}\b(?:summary|recap|explicit|graphic)|word count:|\d+ words[)\]])[^\n]*$/i;
const FENCED = /^```\w*\n([^]*)\n```$/;

/** The reply without the courtesies and the code fence that a chat model puts around its answer. */
export const unwrapped = (answer: string): string =>
  answer.replace(GREETING, '').replace(PREAMBLE, '').replace(SIGN_OFF, '').trim().replace(FENCED, '$1').trim();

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

/** Takes the title and the suggested facts out of a chapter's reply. Plain prose comes back as it is. */
export function readLayout(answer: string): Layout {
  const titled = takeTitle(answer);
  const layout = { ...titled, ...takeFacts(titled.text) };
  return { ...layout, text: layout.text.search(RECORD) === 0 ? layout.text.replace(RECORD, '').trim() : layout.text };
}
