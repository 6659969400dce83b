import { totalLength } from '../../spans';
import { atEdge, isTaken, storyAround, type Candidate, type Chat } from './chat';
import { readDelimited } from './delimited';
import { changes, isSpeech, nameOf, recordsState, recurringFields } from './evidence';
import { withFrame } from './frame';
import { ICON, isHtmlTag, readCells, wordsOf, type Shape } from './lines';
import { isLoneState } from './singleLines';
import { anyOf, escape, loosely, members, STOPS } from './source';
import { countReplies, groupBy, largestFirst, sample, share } from './stats';
import { namesMusing, namesPanel, namesReasoning, namesState, namesStory, opensCode } from './vocabulary';
import { wrapperPattern, type Identity } from './wrapperPattern';
import { closerOf, readWrappers, type Wrapper } from './wrappers';

const MOST_COPIES = 40;
const MOST_KINDS = 8;
const MOST_GROUPS = 60;
const ADDED_CELL = String.raw`(?:[\p{L}\d :：]{1,40}[|｜])?`;
const WORD_END = String.raw`(?! ?\p{L})`;

const attributeOf = ({ attributes }: Wrapper): string => /\b(?:class|id)=["']?[\w-]+/.exec(attributes)?.[0] ?? '';

/** Whether the opener alone tells what is inside. Story uses brackets, fences and formatting tags too. */
function isDistinct(wrapper: Wrapper): boolean {
  const { kind, name } = wrapper;
  if (kind === 'fence') return namesPanel(name);
  return kind !== 'bracket' && kind !== 'comment' && (!isHtmlTag(name) || attributeOf(wrapper) !== '');
}

/** The content as cells. An inner tag of the card's own is a label, and any other only ends a cell. */
function cellsOf({ body, kind }: Wrapper): Shape[] {
  if (kind === 'empty') return readCells(body.replace(/=["']([^"']*)["']/g, ': $1\n'));
  const text = (/^[\s{[]*"[^"\n]+":/.test(body) ? body.replace(/["{}[\]]|,$/gm, '') : body)
    .slice(0, 8000)
    .replace(/<style[^<>]*>[^<]*/g, '')
    .replace(/<(\/?)(\p{L}[\p{L}\d_-]*)(?:\s[^<>]*)?\/?>/gu, (_, slash: string, name: string) => {
      if (slash || isHtmlTag(name)) return /^(?:b|i|em|strong)$/.test(name) && slash ? ': ' : '\n';
      return `\n${name}: `;
    })
    .replace(/([:：]): /g, '$1');
  return readCells(text);
}

/** The content's first label, icon or words, with numbers levelled. */
function headOf({ body }: Wrapper): string {
  const text = body.slice(0, 2000).replace(/<[^<>]*>/g, '\n');
  const [head = ''] = /(?![\u2500-\u259F])\p{So}|[\p{L}\p{N}][\p{L}\p{M}_']{0,23}/u.exec(text) ?? [];
  return /^\d/.test(head) ? '0' : head;
}

/** Matches a cell's start: enough of it that story is unlikely to open the same way. */
function cellSource(cell: Shape): string {
  const icon = ICON.exec(cell.lead)?.[0];
  if (cell.kind !== 'field')
    return loosely(cell.text.slice(cell.lead.length).replace(/(?<=[\p{L}\p{N}])[^\p{L}\p{N}]+$/u, ''));
  if (!cell.label) return icon ?? '';
  return loosely(cell.label) + (cell.separator.trim() ? '' : String.raw`(?= +[^\p{L} ])`);
}

/** Looks ahead, past marks and tags, for a cell that opens the copies or that may do so when a field is missing. */
function aheadOf(first: Wrapper, cells: readonly (readonly Shape[])[]): string | undefined {
  const groups = groupBy(
    cells.flatMap((row) => row.slice(0, 3)),
    (cell) => cell.key,
  );
  const constant = (cell?: Shape): cell is Shape => (groups.get(cell?.key ?? '')?.length ?? 0) >= cells.length * 0.6;
  const heads = cells.map(([cell]) => cell).filter(constant);
  if (heads.length < cells.length * 0.6) return undefined;
  const titled = heads.every((cell) => cell.kind !== 'field');
  // One example cannot show whether its first line is a title or a value.
  const unsure = titled && cells.length === 1 && first.kind === 'fence' && !namesPanel(heads[0]?.text ?? '');
  if (unsure && recurringFields(cells).length > 1) return undefined;
  const others = titled ? [] : cells.flatMap((row) => row.slice(1, 3)).filter((cell) => cell.kind === 'field');
  const starts = [...heads, ...others.filter(constant)].map(cellSource).filter(Boolean);
  const marks = String.raw`[^\p{L}\p{N}<${first.kind === 'bracket' ? members(closerOf(first.name)) : ''}]`;
  // A later copy of a list may gain a field in front.
  const added = first.kind === 'bracket' && !titled && /[|｜]/.test(first.body) ? ADDED_CELL : '';
  const skip = first.body.includes('<') ? `(?:<[^<>]*>|${marks}){0,200}` : `${marks}{0,80}`;
  return starts.length > 0
    ? String.raw`(?=${added}${skip}${anyOf(starts)}${heads.some((cell) => cell.kind === 'field' && !cell.label) ? '' : WORD_END})`
    : undefined;
}

function identify(copies: readonly Wrapper[], first: Wrapper, cells: readonly Shape[][]): Identity | undefined {
  if (isDistinct(first)) {
    const attribute = isHtmlTag(first.name) ? `${escape(attributeOf(first))}(?![\\w-])` : '';
    return { attribute, ahead: '' };
  }
  const ahead = aheadOf(first, cells);
  if (ahead !== undefined) {
    // `[Location: unknown]` in the story is not a copy of a block that always has several fields.
    const listed = first.kind === 'bracket' && copies.every(({ body }) => /^[^\n[\]]{1,200}[|｜]/.test(body));
    const several = String.raw`(?![^|｜${members(first.name + closerOf(first.name))}\n]{0,200}${escape(closerOf(first.name))})`;
    return { attribute: '', ahead: ahead + (listed ? several : '') };
  }
  if (first.kind === 'comment') return { attribute: '', ahead: '' };
  const attributes = first.attributes.trim();
  if (attributes && copies.every((copy) => copy.attributes === first.attributes)) {
    return { attribute: escape(Array.from(attributes).slice(0, 80).join('')), ahead: '' };
  }
  const bodies = copies.map(({ body }) => body.trim());
  const list = readDelimited(bodies, first.kind === 'bracket' ? members(closerOf(first.name)) : '<');
  if (list) return { attribute: '', ahead: list.ahead };
  // The content opens with a value, so look for a label shortly after it.
  const labels = recurringFields(cells).flatMap((group) => group.slice(0, 1).map(cellSource));
  const near = `[^${STOPS}${members(first.kind === 'bracket' ? closerOf(first.name) : '<`~')}]{0,120}`;
  return labels.length > 1 ? { attribute: '', ahead: `(?=${near}${anyOf(labels)}${WORD_END})` } : undefined;
}

function isReasoning(chat: Chat, copies: readonly Wrapper[], title: string): boolean {
  if (namesReasoning(title)) return true;
  const opensReply = (copy: Wrapper): boolean => /^\r?\n/.test(copy.body) && !storyAround(chat, copy).before;
  return namesMusing(title) && share(copies, opensReply) >= 0.8;
}

/** Whether the content is state and nothing else. */
function holdsState(chat: Chat, copies: readonly Wrapper[], cells: readonly Shape[][], title: string): boolean {
  const narrates = (row: readonly Shape[]): boolean =>
    row.some((cell, i) => {
      const above = row[i - 1];
      const unlabelled =
        cell.kind === 'prose' || (cell.sentence && cell.kind === 'field' && !cell.separator.trim() && cell.label);
      return unlabelled && !(above?.kind === 'field' && (namesState(above.label) || !above.label));
    });
  const fields = recurringFields(cells);
  if (namesPanel(title)) return true;
  if (share(cells, narrates) > 0.25) return false;
  if (
    recordsState(
      chat,
      cells,
      copies.every(({ body }) => /[|｜]/.test(body)),
    )
  )
    return true;
  const apart = chat.chosen || share(copies, (copy) => atEdge(chat, copy)) >= 0.8;
  if (fields.some((group) => isSpeech(chat, group))) return false;
  const bodies = copies.map(({ body }) => body.trim());
  if (readDelimited(bodies, '') && (apart || bodies.every((body) => /[|｜]/.test(body)))) return true;
  // Markup alone can set labels off from values: `<td>HP</td><td>97</td>`.
  const labels = largestFirst(groupBy(cells.flat(), (cell) => (/\p{L}/u.test(cell.text) ? cell.key : '')));
  const constant = labels.filter((group) => group.length >= cells.length * 0.7);
  const counted = share(cells, (row) => row.some((cell) => /^\d/.test(cell.text))) >= 0.7;
  if (bodies.every((body) => body.includes('<')) && constant.length >= 2 && counted) return true;
  if (!apart) return false;
  const [lone] = fields;
  return lone ? isLoneState(chat, lone) : namesState(title) && share(cells.flat(), (cell) => cell.sentence) < 0.2;
}

function build(chat: Chat, copies: readonly Wrapper[]): Candidate | undefined {
  const [first] = copies;
  if (!first || opensCode(first.name) || countReplies(copies) < chat.needed) return undefined;
  const cells = copies.map(cellsOf);
  const summary = /^\s*<summary[^<>]*>(.{1,200}?)<\/summary>/.exec(first.body)?.[1] ?? '';
  const ownName = isHtmlTag(first.name) ? attributeOf(first).replace(/^\w+=\W?/, '') : first.name.replace(/^[`~]+/, '');
  const title = wordsOf(summary) || (isDistinct(first) ? ownName : '');
  const alone = (copy: Wrapper): boolean => !Object.values(storyAround(chat, copy)).includes(true);
  if (!chat.chosen && share(copies, alone) > 0.5) return undefined;
  const reasoning = isReasoning(chat, copies, title);
  if (namesStory(title) && !namesPanel(title) && !reasoning) return undefined;
  const unseen = first.kind === 'comment' || first.name === 'style';
  const vouched = reasoning || unseen || (chat.chosen && title !== '');
  if (!vouched && !(holdsState(chat, copies, cells, title) && changes(chat, copies, cells))) return undefined;
  const identity = identify(copies, first, cells);
  if (!identity) return undefined;
  const name = nameOf(cells.at(-1) ?? [], title) || `${first.name} …`;
  const candidate = { name, pattern: wrapperPattern(copies, first, identity), copies, reasoning };
  return withFrame(chat, emphasised(chat, candidate));
}

/** Adds the emphasis, quote or heading marks that every copy stands in: `**[HP: 3]**`. */
function emphasised(chat: Chat, candidate: Candidate): Candidate {
  const marks = candidate.copies.map(({ reply, from }) => {
    const before = chat.replies[reply]?.slice(Math.max(0, from - 8), from) ?? '';
    return /(?:(?<=^|\n)(?:>|#+) )?[*_`<]*$/.exec(before)?.[0] ?? '';
  });
  const [mark = ''] = marks;
  if (!mark || marks.some((other) => other !== mark)) return candidate;
  const closing = Array.from(mark.replace(/^.* /, '')).reverse().join('').replaceAll('<', '>');
  const pattern = `(?:${escape(mark)})?${candidate.pattern.replace('(?<=^[ \\t]*', () => `(?<=^(?:${escape(mark)})?`)}`;
  return { ...candidate, pattern: closing ? `${pattern}(?:${escape(closing)})?` : pattern };
}

/** The chat's wrappers by opener, outer ones first. */
export function groupWrappers(chat: Chat): Wrapper[][] {
  const groups = groupBy(chat.replies.flatMap(readWrappers), (one) => `${one.kind} ${one.name} ${attributeOf(one)}`);
  return [...groups.values()]
    .filter((group) => countReplies(group) >= chat.needed)
    .sort((a, b) => totalLength(b) - totalLength(a))
    .slice(0, MOST_GROUPS);
}

/** Finds blocks in wrappers. With `several`, only those of several cells: the others may be lines of a larger block. */
export function* findWrapped(chat: Chat, groups: readonly Wrapper[][], several: boolean): Generator<Candidate> {
  const size = (kind: readonly Wrapper[]): number => kind.reduce((sum, { body }) => sum + body.length, 0);
  for (const group of groups) {
    const open = group.filter((wrapper) => !isTaken(chat, wrapper));
    const byHead = [...groupBy(open, headOf).values()].filter((kind) => kind.length >= chat.needed);
    const kinds = open[0] && isDistinct(open[0]) ? [] : byHead.sort((a, b) => size(b) - size(a)).slice(0, MOST_KINDS);
    for (const kind of [...kinds, open.filter((wrapper) => kinds.length === 0 || /[|｜•·\n]/.test(wrapper.body))]) {
      const free = kind.filter((wrapper) => !isTaken(chat, wrapper));
      const copies = sample(free, MOST_COPIES);
      if (several && share(copies, (copy) => copy.body.includes('\n') || cellsOf(copy).length > 1) < 0.5) continue;
      const candidate = build(chat, copies);
      if (candidate) yield candidate;
    }
  }
}
