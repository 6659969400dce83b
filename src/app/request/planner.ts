// Gathers what a plan is made from, for a real send and for a preview alike.
import { isOffered, isToolCall, type ChatMessage } from '../../core/chat/message';
import { hasMark } from '../../core/chat/notes';
import { applyEdits } from '../../core/chat/slots';
import { TAIL } from '../../core/context/injections';
import { planRequest, type Plan, type RequestKind } from '../../core/context/plan';
import { roleForChangingText } from '../../core/cost/tariff';
import { factsFor } from '../../core/memory/facts';
import { checkMemory, prepareCheck } from '../../core/memory/validity';
import { headStateOf } from '../../core/stored/chatState';
import { absentAt } from '../../core/story/audience';
import { awayEdits } from '../../core/story/unseen';
import { estimateTokens, type CountTokens } from '../../core/tokens';
import { rulesOf, type Session } from '../kernel/session';
import { messageCost } from './messageCost';
import { matchOutgoing } from './outgoing';
import { assertOpen } from '../kernel/store';
import { RestGauge } from './restGauge';
import type { Pace } from '../../core/pace';

/** What planning knows of the open chat. */
export class Planner {
  readonly gauge = new RestGauge();
  /** The host is building a request, which has left messages out on the strength of the texts injected for it. */
  isBuilding = false;

  constructor(readonly session: Session) {}
}

/** The chat as the host means to send it. */
export interface Draft {
  kind: RequestKind;
  /** In a group, the avatar of the member who answers. */
  speaker?: string;
  messages: readonly ChatMessage[];
  /** By chat index; undefined where the host leaves the message out. */
  texts: readonly (string | undefined)[];
  /** The user message that is still to be added, as the host will offer it. */
  coming?: ChatMessage;
  /** What the host adds to this one request: a script's prompt, or its own to impersonate or continue. */
  instruction?: string;
  /** The chat indexes of the messages that another extension has retrieved, and will quote. */
  retrieved?: readonly number[];
  contextSize: number;
}

/** A pause in a send costs a whole redraw of the page, and the host's own steps there hold it for longer than this. */
const SEND_SLICE_MS = 200;

/** A pin outranks hiding. A tool call is not text, and goes only where the host sends it. */
export const isHiddenPin = (message: ChatMessage): boolean =>
  Boolean(message.is_system) && !isToolCall(message) && hasMark(message, 'pin');

/** After `hurry` aborts, the plan waits for nothing more: texts not yet matched go whole, and tokens are estimated. */
export async function planDraft(planner: Planner, draft: Draft, hurry?: AbortSignal): Promise<Plan> {
  const { session, gauge } = planner;
  const { host, store, chat } = session;
  const { coming, contextSize, speaker } = draft;
  const messages = coming ? [...draft.messages, coming] : draft.messages;
  const texts = coming ? [...draft.texts, coming.mes] : draft.texts;
  const rules = { ...rulesOf(session, messages), speaker };
  assertOpen(chat);
  const count: CountTokens = async (text) => (hurry?.aborted ? estimateTokens(text) : session.count(text));
  const pacer = (): Pace => host.pacer(draft.kind === 'preview' ? undefined : SEND_SLICE_MS);
  await prepareCheck(store.state(chat), draft.messages, pacer(), rules);
  const matched = await matchOutgoing(
    { host: { pacer }, scanner: session.scanner },
    store.patterns(chat),
    messages,
    texts,
    hurry,
  );
  if (!hurry?.aborted) await gauge.measuring;
  const usual = await gauge.read(host.restParts(coming !== undefined, speaker), host.tokenizer(), contextSize, count);
  const rest = { ...usual, tokens: usual.tokens + (draft.instruction ? await count(draft.instruction) : 0) };

  // The host builds a send in far longer tasks of its own, so only a preview pauses from here on.
  const pace = draft.kind === 'preview' ? host.pacer() : undefined;
  const state = store.state(chat);
  const options = store.options(chat);
  const memory = state.injection.enabled ? checkMemory(state, draft.messages, rules) : { chapters: [], merged: [] };
  const facts = factsFor(state.facts, draft.messages, rules);
  const lacksAny = (member: string): boolean =>
    facts.length < state.facts.length ||
    memory.chapters.some(({ absent }) => absent.includes(member)) ||
    messages.some((message) => absentAt(message, rules.company).includes(member));
  const headOwner = speaker !== undefined && lacksAny(speaker) ? speaker : undefined;
  return planRequest({
    kind: draft.kind,
    chat: messages,
    ...matched,
    retrieved: draft.retrieved ?? [],
    endsWithTyped: coming !== undefined,
    rules,
    strip: store.settings().content_stripping.apply_to_prompt,
    memory,
    facts,
    headOwner,
    state: { ...state, ...headStateOf(state, headOwner) },
    options,
    contextSize,
    rest,
    tail: { ...TAIL, role: roleForChangingText(host.connection()) },
    clock: { now: host.now(), sentAt: (message) => host.sentAt(message) },
    count,
    cost: messageCost(session, hurry),
    pace,
  });
}

/** The draft of the next send: of `text`, or else of what the user has typed. */
export async function previewDraft(
  { host, chat }: Session,
  text?: string,
  speaker = host.nextMember(),
): Promise<Draft> {
  const messages = [...chat.messages];
  const tools = host.sendsToolCalls();
  const goes = (message: ChatMessage): boolean => isOffered(message, tools) || isHiddenPin(message);
  const offered = messages.filter(goes);
  const typed = { ...host.typedMessage(), ...(text !== undefined && { mes: text }) };
  applyEdits(awayEdits(typed, host.mutedMembers()));
  // With nothing typed after a message of the user's own, the next request answers that one.
  const coming = typed.mes === '' && offered.at(-1)?.is_user ? undefined : typed;
  const offeredTexts = await host.offeredTexts(coming ? [...offered, coming] : offered, 0, speaker);
  let next = 0;
  const texts = messages.map((message) => (message === offered[next] ? offeredTexts[next++] : undefined));
  return {
    kind: 'preview',
    speaker,
    messages,
    texts,
    coming: coming && { ...coming, mes: offeredTexts.at(-1) ?? '' },
    contextSize: host.contextSize(),
  };
}

/** The plan of the next send, without recall: of `text`, or else of what the user has typed. */
export async function previewPlan(planner: Planner, text?: string, speaker?: string): Promise<Plan> {
  return planDraft(planner, await previewDraft(planner.session, text, speaker));
}
