import { isTaken, type Candidate, type Chat, type Copy } from './chat';
import { hasWords, wordsOf, type Line, type Shape } from './lines';
import { anyOf, BREAK, END, INDENT, loosely, members, NEWLINE, UNSPOKEN } from './source';
import { groupBy, largestFirst, share } from './stats';
import { namesPanel, namesStory } from './vocabulary';

const DEEPEST_FRAME = 4;

/** Matches a rule drawn with the same characters, at any length. */
export function ruleSource(rules: readonly Shape[]): string {
  const drawn = rules.filter((rule) => !rule.text.includes('<'));
  const characters = members(drawn.map((rule) => rule.text.replace(/\s/g, '')).join(''));
  const tags = rules.filter((rule) => rule.text.includes('<')).map((rule) => loosely(rule.text) + INDENT);
  return anyOf([...(characters ? [`[${characters}][${characters} ]*`] : []), ...tags]);
}

function commonStart(lists: readonly (readonly string[])[]): string[] {
  const [first = []] = lists;
  const end = first.findIndex((token, i) => lists.some((list) => list[i] !== token));
  return end < 0 ? [...first] : first.slice(0, end);
}

/** Matches the lines that stand at one place around the copies, when they are one rule or one form of title. */
function frameSource(lines: readonly Line[], apart: boolean, step: number): string | undefined {
  if (lines.every((line) => line.kind === 'rule')) return ruleSource(lines);
  const tokens = lines.map((line) => loosely(line.text).match(/\\.\+?|\[ \\t\]\+|[\p{L}\p{M}]+|.\+?/gu) ?? []);
  const start = commonStart(tokens);
  const constant = tokens.every((list) => list.length === start.length);
  const end = constant ? [] : commonStart(tokens.map((list) => list.slice(start.length).reverse())).reverse();
  const fixed = [...start, ...end].join('').replace(/\\d\+|\[ \\t\]\+|\\/g, '');
  if (namesStory(fixed) && !namesPanel(fixed)) return undefined;
  const drawn = /[-=─━═]\+|[╔┌╭┏]/u.test(fixed);
  // A heading that stands apart from the block, or after it, heads the story.
  const titled =
    step < 0 && !apart && (hasWords(fixed) ? constant || /^\P{L}/u.test(fixed) : /#|\*\*|[[【\p{So}]/u.test(fixed));
  if (!(drawn && !apart) && !titled && !(namesPanel(fixed) && (step < 0 || !apart))) return undefined;
  return constant ? start.join('') + INDENT : `${start.join('')}.{1,80}${end.join('')}$${UNSPOKEN}`;
}

/** The line just outside a copy that fills its own lines. */
function neighbour(chat: Chat, copy: Copy, step: number): { line: Line; apart: boolean } | undefined {
  const lines = chat.lines[copy.reply] ?? [];
  const text = chat.replies[copy.reply] ?? '';
  const edge = step < 0 ? lines.find((line) => line.to > copy.from) : lines.find((line) => line.to >= copy.to);
  const line = edge && lines[edge.index + step];
  if (!edge || !line || line.sentence || line.text.includes('\n') || isTaken(chat, line)) return undefined;
  if (/<\/?(?!hr|br)\p{L}[^<>]*>$/u.test(line.text) && line.kind === 'rule') return undefined;
  // The edge of a neighbouring wrapper is that wrapper's.
  if ((step < 0 ? /^(?:<\/|\[\/|```|-->|[\]}]$)/ : /^(?:<[^/]|```|[[{]$)/).test(line.text)) return undefined;
  if ((step < 0 ? text.slice(edge.from, copy.from) : text.slice(copy.to, edge.to)).trim()) return undefined;
  return { line, apart: (step < 0 ? edge : line).blankBefore };
}

function grow(chat: Chat, candidate: Candidate, step: number): Candidate {
  let { copies, name } = candidate;
  let frame = '';
  const sources: string[] = [];
  for (let depth = 0; depth < DEEPEST_FRAME; depth++) {
    const found = copies.map((copy) => neighbour(chat, copy, step));
    const present = found.filter((entry) => entry !== undefined);
    const [group = []] = largestFirst(groupBy(present, ({ line }) => (line.kind === 'rule' ? line.key : 'title')));
    if (group.length < Math.max(chat.needed, copies.length * (step < 0 ? 0.7 : 0.6))) break;
    const apart = share(group, (entry) => entry.apart) > 0.5;
    const lines = group.map((entry) => entry.line);
    const source = frameSource(lines, apart, step);
    if (!source) break;
    sources.push(source);
    const gap = apart ? BREAK : NEWLINE;
    frame = step < 0 ? `(?:^${INDENT}${source}$${gap})?${frame}` : `${frame}(?:${gap}${INDENT}${source}$)?`;
    if (step < 0 && lines[0] && namesPanel(lines[0].text)) name = wordsOf(lines[0].text).slice(0, 40);
    copies = copies.map((copy, i) => {
      const line = found[i]?.line;
      if (!line || !lines.includes(line)) return copy;
      return { reply: copy.reply, from: Math.min(copy.from, line.from), to: Math.max(copy.to, line.to) };
    });
  }
  if (step > 0) return { ...candidate, copies, pattern: candidate.pattern + frame };
  // A cut-off copy also ends where the next copy's frame begins; otherwise a second strip would find more.
  const pattern = candidate.pattern.replaceAll(END, () => anyOf([END, ...sources.slice(-1)]));
  return { ...candidate, name, copies, pattern: frame + pattern };
}

/** Adds the rules and titles that nearly always stand around a block. The pattern must have no top-level `|`. */
export function withFrame(chat: Chat, candidate: Candidate): Candidate {
  return grow(chat, grow(chat, candidate, -1), 1);
}
