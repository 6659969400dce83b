// Where a send passes through Winnow: the interceptor, the choice of lore, and the built request.
import { turnLeaves } from '../../app/cost/turns';
import type { Session } from '../../app/kernel/session';
import { chatChanged } from '../../app/lifecycle';
import { isHiddenPin, type Draft } from '../../app/request/planner';
import { Cancelled } from '../../app/kernel/ports';
import { requestBuilt, type Checked } from '../../app/send/check';
import { loreChosen, prepareSend } from '../../app/send/send';
import { sourceOf } from '../../app/kernel/matching/scanner';
import type { Winnow } from '../../app/winnow';
import { isOffered, textOf, type ChatMessage } from '../../core/chat/message';
import type { RequestKind } from '../../core/context/plan';
import type { LoreEntry } from '../../core/cost/steadyLore';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import type { MessageCopy } from '../../core/neighbours/copyList';
import { context, type Listeners } from '../context';
import { settleMacros } from '../arrival/macro';
import { expectMarked } from '../cost/markedFetch';
import { readWire, withMarks, type WireMessage } from '../cost/wire';
import { openChat } from '../openChat';
import { inspectRequest, type GenerateData, type TextParts } from './builtRequest';
import { loreTexts } from './lore';
import { injectForLoreScan } from './injections';
import { loreTrial } from './loreTrial';
import { Offer } from './offer';
import { instructionFor } from './restParts';

type Interceptor = (
  copies: MessageCopy[],
  contextSize: number,
  abort: (now: boolean) => void,
  type?: string,
) => Promise<void>;

const kindOf = (type: string | undefined): RequestKind =>
  type === 'swipe' || type === 'regenerate' || type === 'continue' ? type : 'reply';

/** What is known when a request begins, before any interceptor has run. */
interface Begun {
  /** The prompt of a script or another extension. */
  prompt?: string;
  offered?: readonly ChatMessage[];
}

/** The messages that the host would copy for a request now. A swipe or a regeneration leaves out the reply that it redoes. */
function offeredNow({ host, chat }: Session, redoes: boolean): ChatMessage[] {
  const tools = host.sendsToolCalls();
  const offered = chat.messages.filter((message) => isOffered(message, tools));
  if (redoes && !offered.at(-1)?.is_user) offered.pop();
  return offered;
}

async function plan(
  app: Winnow,
  session: Session,
  copies: MessageCopy[],
  contextSize: number,
  { type, prompt = '', offered = [] }: Begun & { type: string | undefined },
): Promise<Offer | undefined> {
  const messages = [...session.chat.messages];
  const offer = new Offer(copies, messages, new Set([...offered, ...offeredNow(session, type === 'swipe')]));
  const hiddenPins = messages.filter(isHiddenPin);
  offer.add(hiddenPins, await app.host.offeredTexts(hiddenPins, messages.length));
  const saved = messages.map(textOf);
  const instruction = prompt + instructionFor(type, saved.at(-1) ?? '');
  const { groupId, characters, characterId } = context();
  const speaker = groupId ? characters[Number(characterId)]?.avatar : undefined;
  const draft = (): Draft => ({
    speaker,
    kind: kindOf(type),
    messages,
    // A strip that ends while the send waits changes saved texts after the host has copied them.
    texts: messages.map((message, i) => (offer.texts[i] === saved[i] ? textOf(message) : offer.texts[i])),
    instruction,
    retrieved: offer.hits,
    contextSize,
  });
  const planned = await prepareSend(app.sender, draft, type === 'quiet' || type === 'impersonate');
  // The user may have switched Winnow off while the send waited.
  if (!session.state().enabled) return (app.sender.sending = undefined);
  offer.apply(planned);
  return offer;
}

/** The steps of a send, in the order in which the host takes them. `intercept` comes after the first listener. */
export function followSends(app: Winnow): { intercept: Interceptor; listeners: Listeners } {
  let offer: Offer | undefined;
  /** A later interceptor may make a request of its own, while the one that it was given waits. */
  let waiting: Offer | undefined;
  let textParts: TextParts | undefined;
  let checked: Checked | undefined;
  /** By type, since another extension may make a request of its own before a send reaches the interceptor. */
  const begun = new Map<string | undefined, Begun>();

  const intercept: Interceptor = async (copies, contextSize, abort, type) => {
    [waiting, offer] = [offer, undefined];
    try {
      await loreTrial.ended();
      // A send proves that the chat has loaded, even if something replaced it without the usual event.
      if (!app.session) chatChanged(app, openChat());
      injectForLoreScan('');
      if (app.session?.state().enabled)
        offer = await plan(app, app.session, copies, contextSize, { type, ...begun.get(type) });
    } catch (error) {
      app.host.inject([]);
      // The reply to a chat that has closed would be written into the one that is open now.
      if (error instanceof Cancelled) abort(true);
      else app.host.notify('error', t`This request goes out without Winnow's changes: ${describeError(error)}`);
    }
  };

  const listeners: Listeners = {
    async GENERATION_AFTER_COMMANDS(
      type: string | undefined,
      options: { quiet_prompt?: string | null },
      dryRun: boolean,
    ) {
      if (dryRun) return;
      // One that is still here belongs to a send that was given up.
      if (type !== 'quiet') offer = undefined;
      await loreTrial.ended();
      const offered = app.session && offeredNow(app.session, type === 'swipe' || type === 'regenerate');
      begun.set(type, { prompt: options.quiet_prompt ?? undefined, offered });
      const typed = app.host.typedMessage();
      if (typed.mes === '') return;
      // Matched and counted while the host saves, so that the interceptor need not wait for either.
      void app.count(typed.mes, typed);
      void app.attempt(() => app.scanner.scan(app.store.patterns(app.chat), [sourceOf(typed)]));
    },
    // This comes after the last interceptor and before the host reads the messages, with or without a lorebook.
    WORLDINFO_ENTRIES_LOADED(books: Record<string, LoreEntry[]>) {
      loreTrial.entriesLoaded(books);
      offer?.reapply();
    },
    WORLDINFO_FORCE_ACTIVATE: (entries: LoreEntry[]) => loreTrial.entriesForced(entries),
    WORLDINFO_SCAN_DONE: () => loreTrial.roundDone(),
    async WORLD_INFO_ACTIVATED(entries: LoreEntry[]) {
      const replanned = app.open && (await loreChosen(app.sender, loreTexts(entries)));
      if (replanned) offer?.apply(replanned);
    },
    GENERATE_BEFORE_COMBINE_PROMPTS(parts: TextParts) {
      textParts = parts;
    },
    GENERATE_AFTER_DATA(data: GenerateData, dryRun: boolean) {
      if (dryRun) return;
      const [offered, parts] = [offer, textParts];
      [offer, waiting, textParts] = [waiting, undefined, undefined];
      settleMacros(data);
      const turn = app.open && requestBuilt(app.sender, () => inspectRequest(data, parts, offered));
      if (Array.isArray(data.prompt)) checked = turn;
      else if (turn) turnLeaves(app.costs, turn, [{ role: 'user', text: turn.built.text }]);
    },
    CHAT_COMPLETION_SETTINGS_READY(body: { messages: WireMessage[]; stream?: boolean }) {
      const turn = checked;
      checked = undefined;
      const marks = turn && app.open && turnLeaves(app.costs, turn, body.messages.map(readWire));
      if (!marks) return;
      body.messages = withMarks(body.messages, marks);
      expectMarked({ ...marks, streamed: body.stream === true });
    },
    GENERATION_ENDED() {
      if (app.open) app.sender.sending = undefined;
    },
  };
  return { intercept, listeners };
}
