import { fingerprint, isStripped } from '../core/chat/fingerprint';
import { isOffered, textOf, type ChatMessage } from '../core/chat/message';
import { notesOf } from '../core/chat/notes';
import { originalText, placeCuts, putBack } from '../core/contentStripping/cuts';
import { NO_MATCH } from '../core/contentStripping/match';
import type { Span } from '../core/contentStripping/spans';
import type { Outgoing } from '../core/context/entry';
import { planRequest, type Plan, type RequestKind } from '../core/context/plan';
import { buildReport, type Report } from '../core/context/report';
import { stillDropped } from '../core/context/reuse';
import { quotas, rulesOf } from '../core/context/staleBlocks';
import { checkMemory } from '../core/memory/validity';
import type { OpenChat } from './ports';
import type { Source } from './scanner';
import type { Session, Winnow } from './winnow';

/** The chat as the host means to send it. */
export interface Draft {
  kind: RequestKind;
  messages: readonly ChatMessage[];
  /** By chat index; undefined where the host leaves the message out. */
  texts: readonly (string | undefined)[];
  contextSize: number;
}

function wholeSource(message: ChatMessage, text: string): Exclude<Source, string> {
  if (text === message.mes) return { key: `\0${fingerprint(message)}`, read: () => originalText(message) };
  const whole = putBack(text, placeCuts(text, notesOf(message.extra))).text;
  return { key: whole, read: () => whole };
}

/** A date without a time means the user's own midnight. */
function toTime(date: string | number): number {
  if (typeof date === 'number') return date;
  return Date.parse(/^[\d-]+$/.test(date) ? `${date}T00:00` : date) || 0;
}

export async function planDraft(app: Winnow, chat: OpenChat, draft: Draft): Promise<Plan> {
  const { host, store } = app;
  const { messages, texts } = draft;
  const wanted = store.patterns(chat);
  const hasRecaps = store.state(chat).chapters.length > 0;
  const sources: Source[] = [];
  const wholes = new Map<number, Exclude<Source, string>>();
  const pace = host.pacer();
  for (let index = 0; index < messages.length; index++) {
    const message = messages[index];
    const text = texts[index];
    sources.push(text ?? '');
    if (index % 100 === 0) await pace();
    // Hashed here, in slices, so that checking the recaps finds every fingerprint ready.
    if (message && hasRecaps) fingerprint(message);
    if (message && text !== undefined && wanted.length > 0 && isStripped(message))
      wholes.set(index, wholeSource(message, text));
  }
  const { patterns, scans } = await app.scanner.scan(wanted, [...sources, ...wholes.values()]);
  let nextWhole = sources.length;
  const outgoing = texts.map((text, index): Outgoing | undefined => {
    if (text === undefined) return undefined;
    const source = wholes.get(index);
    const whole = source && { text: source.read, scan: scans[nextWhole++] ?? NO_MATCH };
    return { text, scan: scans[index] ?? NO_MATCH, whole };
  });

  const state = store.state(chat);
  const options = store.options(chat);
  return planRequest({
    kind: draft.kind,
    chat: messages,
    outgoing,
    patterns,
    strip: store.settings().content_stripping.apply_to_prompt,
    memory: state.injection.enabled ? checkMemory(state, messages) : undefined,
    options,
    trim: state.trim,
    contextSize: draft.contextSize,
    notBefore: toTime(options.context_budget.drop_before),
    clock: { now: host.now(), sentAt: (message) => host.sentAt(message) },
    count: app.count,
  });
}

/** The plan of the next request, from the saved chat. */
export function previewPlan(app: Winnow, chat: OpenChat): Promise<Plan> {
  const messages = [...chat.messages];
  const tools = app.host.sendsToolCalls();
  const texts = messages.map((message) => (isOffered(message, tools) ? textOf(message) : undefined));
  return planDraft(app, chat, { kind: 'preview', messages, texts, contextSize: app.host.contextSize() });
}

export const otherTokens = (app: Winnow, session: Session): number => session.otherTokens ?? app.host.cardTokens();

export async function reportNextRequest(app: Winnow): Promise<Report> {
  const session = app.requireSession();
  const plan = await previewPlan(app, session.chat);
  const dropped = stillDropped(session.lastSent, plan);
  return buildReport(plan, { otherTokens: otherTokens(app, session), dropped }, app.count);
}

/** The stale blocks in the saved texts of the messages from `from` on, whatever the prompt does with them. */
export async function staleSpans(app: Winnow, chat: OpenChat, from: number): Promise<Map<ChatMessage, Span[]>> {
  const messages = chat.messages.slice(from).reverse();
  const { patterns, scans } = await app.scanner.scan(app.store.patterns(chat), messages.map(textOf));
  const spare = quotas(patterns);
  return new Map(
    messages.map((message, i) => {
      const { hits } = scans[i] ?? NO_MATCH;
      const spared = message.is_system ? [] : spare(rulesOf(hits));
      return [message, hits.filter(({ rule }) => !spared.includes(rule))];
    }),
  );
}
