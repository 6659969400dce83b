import { textOf, type Chat } from './chat';
import { comesOnce, followsOn, gather, neverChanges, sheetsOf, type Evidence } from './evidence';
import type { Piece } from './labels';
import { edgeOf, inPlace } from './place';
import { newsReason, recordReason, type RecordReason } from './records';
import { FEWEST_PLAIN_FIELDS, holdsState } from './state';
import { countReplies, HALF, MOST, NEARLY_ALL, share } from './stats';
import { holdsStory, isPassage, standsAlone } from './story';
import {
  namesChoices,
  namesMachinery,
  namesMusing,
  namesPanel,
  namesReasoning,
  namesStory,
  namesVoice,
} from './vocabulary';

/** `state` is replaced by its next copy, an `extra` is no part of the story, and every copy of a `record` matters. */
export type Kind = 'state' | 'extra' | 'record';

/** Why a proposal is not selected. */
export type Doubt = RecordReason | 'story' | 'voice' | 'menu' | 'unsure' | 'single';

export interface BlockVerdict {
  kind: Kind;
  /** Absent when stripping the block is plainly safe. */
  doubt?: Doubt;
  /** How many of the newest copies the model should still see. */
  keep: number;
}

/** What the finder knows of a block beyond its text. */
export interface Setting {
  /** It stands in a wrapper. */
  wrapped: boolean;
  /** The reader never sees it: a comment, a style sheet, a tag's attributes. */
  unseen?: boolean;
  /** It is a list of bare values. */
  isList?: boolean;
}

/** State comes with nearly every reply. What comes with fewer than this share has an occasion. */
const STEADY_SHARE = 0.65;
/** A plan for the reply runs to more lines than this. A character's passing thought does not. */
const THOUGHT_LINES = 3;
const COMMAND =
  /_\.(?:set|add|assign|insert|remove)\(|"op" ?:|(?:insert|update|delete)Row\(|(?:set|add|inc|dec)var(?:::| )/i;

/** A command that adds a row, which no later one replaces. */
const INSERTION = /insertRow\(|_\.insert\(|"op" ?: ?"(?:add|insert)"/i;

/** The model follows the newest copy's example, so one is kept of everything but its reasoning. */
const verdict = (kind: Kind, doubt?: Doubt): BlockVerdict => ({ kind, doubt, keep: 1 });

function isReasoning(evidence: Evidence): boolean {
  const { chat, titled, around, pieces } = evidence;
  // "Mira's thinking" is hers.
  if (!comesOnce(evidence) || titled((title) => /['’]s |的|の/.test(title))) return false;
  if (titled(namesReasoning)) return true;
  const opensReply = share(around, ({ before }) => before === 0) >= NEARLY_ALL;
  const isTall = share(pieces, (piece) => textOf(chat, piece).split('\n').length > THOUGHT_LINES) >= NEARLY_ALL;
  return titled(namesMusing) && !titled((title) => /inner/i.test(title)) && opensReply && isTall;
}

/** A block that is no part of the story by its very name or content. */
export function judgeExtra(evidence: Evidence, { wrapped }: Setting): BlockVerdict | undefined {
  const { chat, pieces, name, titled } = evidence;
  const doubt = standsAlone(evidence) ? 'story' : undefined;
  if (wrapped && isReasoning(evidence)) return { kind: 'extra', doubt, keep: 0 };
  if (/^(?:style|script)$/i.test(name)) return verdict('extra');
  const mostHold = (regex: RegExp): boolean => share(pieces, (piece) => regex.test(textOf(chat, piece))) >= HALF;
  if (pieces.some((piece) => INSERTION.test(textOf(chat, piece))) && !standsAlone(evidence))
    return verdict('record', 'writing');
  if (mostHold(COMMAND) && (namesMachinery(name) || !holdsStory(evidence))) return verdict('extra', doubt);
  if (namesMachinery(name) && evidence.data.length < FEWEST_PLAIN_FIELDS)
    return verdict('extra', holdsStory(evidence) ? 'unsure' : undefined);
  const parts = pieces.flatMap((piece) => piece.parts);
  if (titled(namesChoices) && !titled(namesPanel)) {
    const narrates = parts.some((part) => part.kind === 'prose' && isPassage(part));
    return verdict('extra', narrates ? 'story' : doubt);
  }
  return undefined;
}

/** Whether the block is a question or title over numbered lines, at the end of the reply. */
function isMenu(evidence: Evidence): boolean {
  const items = evidence.pieces.flatMap(({ parts }) => parts.slice(1));
  return edgeOf(evidence) === 'end' && share(items, ({ bullet }) => bullet === 'number' || bullet === 'letter') >= MOST;
}

/** Whether the block comes with nearly every reply, or else keeps its place and follows on from its last copy. */
function isSteady(evidence: Evidence): boolean {
  const { chat, pieces } = evidence;
  if (chat.chosen || countReplies(pieces) >= (chat.replies.length - (pieces[0]?.reply ?? 0)) * STEADY_SHARE)
    return true;
  return edgeOf(evidence) !== undefined && followsOn(sheetsOf(evidence));
}

/** What a block is and whether it is safe to strip. Undefined when it is story, or nothing that can be named. */
export function judge(evidence: Evidence, setting: Setting): BlockVerdict | undefined {
  const { chat, pieces, name, titled, data, around } = evidence;
  const extra = judgeExtra(evidence, setting);
  if (extra) return extra;
  const isState = holdsState(evidence, setting.isList ?? false);
  const record = recordReason(evidence, isState);
  if (record) return verdict('record', record);
  const isVoice = titled(namesVoice) || (evidence.columns.length === 1 && namesVoice(evidence.columns[0]?.label ?? ''));
  if (isVoice && data.length < 2 && !titled(namesPanel)) return verdict('extra', 'voice');
  if (isState) {
    const reason = holdsStory(evidence) ? 'story' : newsReason(evidence);
    if (reason) return verdict('record', reason);
    if (!chat.chosen && share(around, ({ empty }) => empty) > HALF) return verdict('state', 'story');
    return verdict('state', isSteady(evidence) ? undefined : 'unsure');
  }
  if (setting.unseen) {
    if (newsReason(evidence)) return verdict('record', 'unsure');
    const isLong = pieces.some(({ parts }) => parts.some(isPassage));
    return verdict(neverChanges(evidence) ? 'extra' : 'state', isLong || !comesOnce(evidence) ? 'unsure' : undefined);
  }
  if (isMenu(evidence)) return verdict('extra', 'menu');
  // A card gave it a name and a place of its own, but nothing shows what it is for.
  const isOwn =
    name !== '' && !namesStory(name) && (chat.chosen || (comesOnce(evidence) && edgeOf(evidence) !== undefined));
  return isOwn ? verdict('extra', 'unsure') : undefined;
}

/** Judges state by the copies that stand in its place, since the others are story. Anything else is judged by all. */
export function judgeInPlace<P extends Piece>(
  chat: Chat,
  all: readonly P[],
  name: string,
  setting: Setting,
): { pieces: readonly P[]; verdict: BlockVerdict } | undefined {
  for (const pieces of new Set([inPlace(chat, all), all].map((some) => (some.length === all.length ? all : some)))) {
    const found = countReplies(pieces) >= chat.needed ? judge(gather(chat, pieces, name), setting) : undefined;
    if (found && (pieces === all || found.kind === 'state')) return { pieces, verdict: found };
  }
  return undefined;
}
