import * as v from 'valibot';
import { AudienceSchema } from './audience';
import { LEDGER_FIELDS } from './ledger';
import { MEMORY_FIELDS } from './recaps';
import {
  field,
  group,
  listOf,
  openStored,
  text,
  toggle,
  whole,
  mapOf,
  own,
  type Opened,
  type Repaired,
} from './repair';
import { PatternSchema, type Pattern } from './pattern';

const CHAT_STATE_VERSION = 3;

/** The `injection.position` at which the memory goes only where `{{winnow_memory}}` stands. */
export const AT_MACRO = -1;

const FactSchema = v.looseObject({
  id: v.string(),
  text: v.string(),
  /** The message that it was learnt from, where that is known: its index, its fingerprint, and who saw it. */
  source: v.optional(v.object({ index: v.number(), hash: v.string(), audience: v.optional(AudienceSchema) })),
  /** In a group, who may know it. */
  audience: v.optional(AudienceSchema),
});

/** What one request hands on to the next, so that its start stays the same. */
const HEAD_FIELDS = {
  /** Where `max_chat_tokens` last cut, and under which budget. */
  trim: group({ budget: whole(0), index: whole(0), first: text() }),
  /** Where the history was last cut to fit the context, and a hash of what else the request's head then held. */
  cut: group({ index: whole(0), first: text(), basis: text() }),
  /** The lore that is held steady, and a hash of the head that it is held for. */
  lore: group({ head: text(), held: listOf(v.object({ key: v.string(), index: v.number() })) }),
};

const repairChatState = group({
  version: whole(CHAT_STATE_VERSION, 1),
  /** The chat's name when this was written. Another name now means a rename or a branch. */
  chat_id: text(),
  /** False while Winnow is switched off in this chat. It then changes no request and calls no model. */
  enabled: toggle(true),
  /** The depth that the author's note had before Winnow moved it, or 0. */
  note_depth_before: whole(0),
  injection: group({
    enabled: toggle(true),
    position: field(v.picklist([AT_MACRO, 0, 1, 2]), 0),
    depth: whole(0, 0, 10_000),
    scan: toggle(true),
    role: field(v.picklist(['system', 'user', 'assistant']), 'system'),
  }),
  ...MEMORY_FIELDS,
  ...HEAD_FIELDS,
  /** The same for each member of a group who has not seen everything, by avatar. Their requests differ from the others'. */
  members: mapOf(group(HEAD_FIELDS)),
  disabled_characters: listOf(v.string()),
  profile: text(),
  /** A copy of the chat's own list, for the copies of this chat to start from. The list itself is in the settings. */
  patterns: listOf<Pattern>(PatternSchema),
  facts: listOf(FactSchema),
  ...LEDGER_FIELDS,
  /** The story is set in the present, so its time is when each message was sent. */
  real_dates: toggle(false),
  /** Hidden messages are history that was put away, so recaps read them and recall quotes them. */
  include_hidden: toggle(false),
  /** The user has said whether they are. Until then, hiding many messages leaves their chapters as they are. */
  hidden_answered: toggle(false),
  /** The earlier chats of this story: each one's name, and the `integrity` of its file where it has one. */
  links: listOf(v.looseObject({ name: v.string(), integrity: v.optional(v.string()) })),
  /** In a group, what is said while a member is muted is unseen by them. */
  muted_are_away: toggle(false),
  /** The questions that are put only once for a chat, and have been. */
  asked: listOf(v.string()),
  /** The scene breaks that the model found: the index and the fingerprint of the message that was marked. */
  found_breaks: listOf(v.object({ id: v.string(), index: v.number(), hash: v.string() })),
  /** Of every recap, fact and found break that this state has held. See `core/saving/receipts.ts`. */
  receipts: text(),
  /** When `pause`, `failures`, `scanned` or `asked` last changed. */
  progress_at: whole(0),
});

export type ChatState = Repaired<typeof repairChatState>;
export type Fact = v.InferOutput<typeof FactSchema>;
export type Injection = ChatState['injection'];
export type HistoryCut = ChatState['cut'];
export type Trim = ChatState['trim'];

export const openChatState = (raw: unknown): Opened<ChatState> => openStored(repairChatState, raw, CHAT_STATE_VERSION);

export type HeadState = Pick<ChatState, keyof typeof HEAD_FIELDS>;

/** @param owner The avatar of a member who has a head of their own. Until their first request it starts as the others'. */
export const headStateOf = (state: ChatState, owner: string | undefined): HeadState =>
  (owner !== undefined && own(state.members, owner)) || state;

/** The change to the chat's state that stores these values in that head. */
export function withHeadState(
  state: ChatState,
  owner: string | undefined,
  changes: Partial<HeadState>,
): Partial<ChatState> {
  const { trim, cut, lore } = headStateOf(state, owner);
  return owner === undefined ? changes : { members: { ...state.members, [owner]: { trim, cut, lore, ...changes } } };
}
