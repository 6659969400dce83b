import { atEdge, isTaken, type Candidate, type Chat } from './chat';
import { delimiterOf, readDelimited } from './delimited';
import { changes, isMeasure, isSpeech, nameOf, recordsState, recurringFields } from './evidence';
import { withFrame } from './frame';
import { ICON, readCells, type Line, type Shape } from './lines';
import { fieldSource } from './runPattern';
import { anyOf, END, escape, INDENT, loosely, UNSPOKEN } from './source';
import { countReplies, groupBy, largestFirst, sample, share } from './stats';
import { namesPanel, namesState } from './vocabulary';

const MOST_GROUPS = 40;

/** Whether one label with nothing beside it records state: `Affection: 45%`. */
export function isLoneState(chat: Chat, fields: readonly Shape[]): boolean {
  const [field] = fields;
  if (!field || isSpeech(chat, fields) || share(fields, (own) => own.sentence || !own.value) > 0.2) return false;
  if (!field.label) return chat.chosen || share(fields, isMeasure) >= 0.8;
  if (!/[:：=>]/.test(field.separator)) return share(fields, (own) => isMeasure(own) && /[/%█]/.test(own.value)) >= 0.8;
  return chat.chosen || namesState(field.label) || share(fields, isMeasure) >= 0.8;
}

function labelledLine(chat: Chat, lines: readonly Line[]): Candidate | undefined {
  const cells = lines.map((line) => readCells(line.text));
  const fields = recurringFields(cells).flat();
  const keys = new Set(fields.map((field) => field.key));
  const rest = `.*$${share(lines, (line) => line.sentence) > 0.2 ? '' : UNSPOKEN}`;
  if (!changes(chat, lines, cells)) return undefined;
  if (
    keys.size >= 2 &&
    recordsState(
      chat,
      cells,
      lines.every(({ text }) => /[|｜]/.test(text)),
    )
  ) {
    // Story on the block's own line cannot be told from its last value.
    const last = cells.flatMap((row) => row.slice(-1));
    if (share(last, (cell) => cell.sentence && !/thought|内心|想法|💭/iu.test(cell.lead + cell.label)) > 0.2)
      return undefined;
    const second = cells.flatMap((row) => row.slice(1, 2)).filter((cell) => keys.has(cell.key));
    const first = fieldSource([...lines, ...second]);
    const later = cells.flatMap((row) => row.slice(1)).filter((cell) => keys.has(cell.key));
    const another = anyOf(later.map((cell) => loosely(cell.label || cell.lead)));
    const cut = String.raw`.*$\s*(?:${END}|${first})`;
    return { name: nameOf(fields), pattern: `^${INDENT}${first}(?=.*${another}|${cut})${rest}`, copies: lines };
  }
  if (/[[【(<]/.test(lines[0]?.lead ?? '')) return undefined;
  const announced = lines.every((line) => namesPanel(line.label) && /\d/.test(line.value));
  const apart = chat.chosen || announced || share(lines, (line) => atEdge(chat, line)) >= 0.8;
  if (!apart || !isLoneState(chat, lines)) return undefined;
  const number = lines.every((line) => /\d/.test(line.value)) ? String.raw`(?=.*\d)` : '';
  return { name: nameOf(lines), pattern: `^${INDENT}${fieldSource(lines)}${number}${rest}`, copies: lines };
}

function bareLine(chat: Chat, lines: readonly Line[]): Candidate | undefined {
  const list = readDelimited(
    lines.map((line) => line.text),
    '',
  );
  const [line] = lines;
  if (!list || !line || !changes(chat, lines, [])) return undefined;
  if (!chat.chosen && share(lines, (own) => atEdge(chat, own)) < 0.8) return undefined;
  const lead = ICON.test(line.lead) ? String.raw`\p{So}` : escape(line.lead);
  const name = Array.from(line.text.replace(/[*_`#>]/g, '').trim()).slice(0, 30);
  return { name: name.join(''), pattern: `^${INDENT}(?! )${lead}${list.ahead}.*$${UNSPOKEN}`, copies: lines };
}

/** Finds blocks of one line with no wrapper: labelled cells, one labelled value, or a list of bare values. */
export function* findSingleLines(chat: Chat): Generator<Candidate> {
  const finders = [
    {
      build: labelledLine,
      keyOf: (line: Line) => (line.kind === 'field' && !line.text.includes('\n') ? line.key : ''),
    },
    {
      build: bareLine,
      keyOf: (line: Line) => {
        const delimiter = line.sentence || /^[|[【(<]/.test(line.lead) ? '' : delimiterOf(line.text);
        return delimiter && delimiter + (ICON.test(line.lead) ? '@' : line.lead);
      },
    },
  ];
  for (const { build, keyOf } of finders) {
    const open = chat.structured.filter((line) => !isTaken(chat, line));
    for (const group of largestFirst(groupBy(open, keyOf)).slice(0, MOST_GROUPS)) {
      const lines = sample(group, 60).filter((line) => !isTaken(chat, line));
      const candidate = countReplies(lines) >= chat.needed ? build(chat, lines) : undefined;
      if (candidate) yield withFrame(chat, candidate);
    }
  }
}
