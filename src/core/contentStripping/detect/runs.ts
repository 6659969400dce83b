import { isTableDivider } from '../../lines/cells';
import { groupBy } from '../../groupBy';
import type { Chat } from './chat';
import { columnsOf, isSpeech } from './evidence';
import type { Line } from './lines';
import { isIcon, isMeasure, type Part } from './parts';
import { FEWEST_PLAIN_FIELDS, isTerse } from './state';
import { countReplies, HALF, share, unique } from './stats';
import { hasWords, isQuoted } from './text';
import {
  namesChoices,
  namesLog,
  namesOccasion,
  namesPanel,
  namesState,
  namesStory,
  namesSummary,
  namesWriting,
} from './vocabulary';

/** What each label is, judged over the whole chat. */
interface Roles {
  /** Opens a line in enough replies. */
  recurs: ReadonlySet<string>;
  /** Opens a sentence in enough replies. */
  narrates: ReadonlySet<string>;
  /** Plainly state: a usual label or an icon with a short value, or any label with a number. */
  solid: ReadonlySet<string>;
  /** Any other label with a short value. */
  terse: ReadonlySet<string>;
  /** Somebody's lines, or sentences under an unknown label. */
  speech: ReadonlySet<string>;
}

function rolesOf(chat: Chat, lines: readonly Line[]): Roles {
  const columns = columnsOf(lines.flatMap(({ cells }) => cells)).filter(({ parts }) => parts.length >= chat.needed);
  const speech = columns.filter((column) => isSpeech(chat, column));
  const data = columns.filter((column) => !speech.includes(column));
  const isSolid = (part: Part): boolean =>
    part.marked
      ? !part.sentence && (isMeasure(part) || namesState(part.label) || isIcon(part.label))
      : isMeasure(part) && /[/%█▰■]|^[+-]/.test(part.value);
  const keys = (list: typeof columns): Set<string> => new Set(list.map(({ label }) => label.toLowerCase()));
  const recurring = (some: readonly Line[]): Set<string> =>
    new Set(
      [...groupBy(some, ({ key }) => key)].flatMap(([key, all]) => (countReplies(all) >= chat.needed ? [key] : [])),
    );
  return {
    recurs: recurring(lines),
    narrates: recurring(lines.filter(({ sentence }) => sentence)),
    solid: keys(data.filter(({ parts }) => share(parts, isSolid) > HALF)),
    terse: keys(
      data.filter((column) => column.parts.every(({ marked }) => marked) && (chat.chosen || isTerse(column))),
    ),
    speech: keys(speech),
  };
}

/** The stretches of lines that no blank line and no prose interrupts. Those of one chain have only blank lines between. */
function chainsOf(lines: readonly Line[]): Line[][][] {
  const chains: Line[][][] = [[]];
  for (const line of lines) {
    const chain = chains.at(-1) ?? [];
    if (line.kind === 'prose' && !line.hangs) chains.push([]);
    else if (line.blankBefore || chain.length === 0) chain.push([line]);
    else chain.at(-1)?.push(line);
  }
  return chains.filter((chain) => chain.length > 0);
}

const isHeading = ({ kind, value, label, lead }: Line): boolean =>
  kind === 'title' || (kind === 'field' && (!hasWords(value) || isIcon(label) || lead.includes('#')));

/** Whether the text names a block that stands by itself, and is no section of a panel. */
const namesOther = (text: string): boolean =>
  !namesPanel(text) && [namesChoices, namesSummary, namesWriting, namesOccasion].some((names) => names(text));

/** Drops the lines at either end of a paragraph that are story, or a rule. Rules come back as the block's frame. */
function trim(chat: Chat, roles: Roles, paragraph: readonly Line[]): Line[] {
  const belongs = (line: Line): boolean => {
    if (line.hangs) return true;
    if (line.kind === 'rule') return false;
    if (line.kind === 'row') return true;
    if (line.kind === 'title')
      return roles.recurs.has(line.key) ? !namesStory(line.text) : line.lead !== '' || line.text.includes('|');
    if (
      !roles.speech.has(line.key) &&
      (!line.sentence || (roles.recurs.has(line.key) && (namesState(line.label) || isIcon(line.label))))
    )
      return true;
    if (line.bullet && line.bullet !== 'quote') return true;
    const isSpoken = chat.speakers.has(line.key) || isQuoted(line.value) || namesStory(line.label);
    return (
      (line.sentence ? roles.narrates : roles.recurs).has(line.key) &&
      !isSpoken &&
      paragraph.filter(({ key }) => key === line.key).length <= paragraph.length * HALF
    );
  };
  // Where someone speaks twice before any other field, the paragraph opens with dialogue.
  const afterSpeech = paragraph.findIndex((line) => !(line.sentence && !line.bullet && roles.speech.has(line.key)));
  const speakers = paragraph.slice(0, Math.max(0, afterSpeech)).map(({ key }) => key);
  const rest = unique(speakers).length < speakers.length ? paragraph.slice(afterSpeech) : paragraph;
  return rest.slice(rest.findIndex(belongs), rest.findLastIndex(belongs) + 1);
}

/** Whether the paragraph shows by itself that it is a block or a part of one. */
function isAnchor(roles: Roles, paragraph: readonly Line[]): boolean {
  const [first, second] = paragraph;
  if (!first) return false;
  const cells = paragraph.flatMap((line) => line.cells).filter(({ kind }) => kind === 'field');
  if (cells.some(({ key }) => roles.solid.has(key))) return true;
  if (
    cells.filter(({ key, label }) => roles.recurs.has(key) && namesState(label) && !roles.speech.has(key)).length >= 2
  )
    return true;
  if (unique(cells.map(({ key }) => key)).filter((key) => roles.terse.has(key)).length >= FEWEST_PLAIN_FIELDS)
    return true;
  if (!second || !roles.recurs.has(first.key)) return false;
  if (paragraph.some(({ text }) => isTableDivider(text.replace(/^>+/, '')))) return true;
  const isNamed = namesState(first.text) || namesOther(first.text) || namesLog(first.text);
  return isHeading(first) && (isNamed || second.bullet === 'number' || second.bullet === 'letter');
}

const styleOf = ({ lead }: Line): string => lead.replace(/\p{So}[^]*/u, '@');

/** Joins a chain's paragraphs into blocks. Standing beside a block is no sign of being one: dialogue does that too. */
function joinChain(roles: Roles, paragraphs: readonly Line[][]): Line[][] {
  const anchors = new Set(paragraphs.filter((paragraph) => isAnchor(roles, paragraph)));
  const spacedStyles = new Set([...anchors].flatMap((own) => (own.length === 1 ? own.map(styleOf) : [])));
  const isLoneHeading = ([first, second]: readonly Line[] = []): boolean =>
    !!first &&
    !second &&
    isHeading(first) &&
    roles.recurs.has(first.key) &&
    (namesState(first.text.replace(/day \d.*/i, '')) || namesOther(first.text));
  const isOwn = (paragraph: Line[], i: number): boolean => {
    const [first, ...rest] = paragraph;
    if (!first) return false;
    if (anchors.has(paragraph)) return true;
    const next = paragraphs[i + 1] ?? [];
    if (isLoneHeading(paragraph)) return anchors.has(next) || !!next[0]?.bullet || isLoneHeading(next);
    if (first.bullet && isLoneHeading(paragraphs[i - 1])) return true;
    if (anchors.size === 0 || !roles.recurs.has(first.key)) return false;
    if (rest.length === 0) return first.marked && spacedStyles.has(styleOf(first));
    const isSection = isHeading(first) && (first.lead !== '' || first.kind === 'field');
    return isSection && rest.every((line) => !line.sentence && (line.bullet ?? line.marked));
  };
  const blocks: Line[][] = [[]];
  paragraphs.forEach((paragraph, i) => {
    const [first] = paragraph;
    const standsApart = !!first && namesOther(isHeading(first) ? first.text : first.label);
    const head = blocks.at(-1)?.[0];
    const followsOther = !!head && namesOther(head.text) && !isLoneHeading(paragraphs[i - 1]);
    if (standsApart || followsOther || !isOwn(paragraph, i)) blocks.push([]);
    if (isOwn(paragraph, i)) blocks.at(-1)?.push(...paragraph);
  });
  return blocks.filter((block) => block.length > 0);
}

/** The runs of lines, in all replies, that may be copies of a block. */
export function findRuns(chat: Chat, replies: readonly (readonly Line[])[]): Line[][] {
  const roles = rolesOf(
    chat,
    replies.flat().filter(({ kind, hangs }) => kind !== 'prose' && !hangs),
  );
  return replies.flatMap(chainsOf).flatMap((chain) => {
    const drawn = (paragraph: Line[]): boolean => paragraph.every(({ kind }) => kind === 'rule');
    return joinChain(
      roles,
      chain.filter((paragraph) => !drawn(paragraph)).map((paragraph) => trim(chat, roles, paragraph)),
    );
  });
}
