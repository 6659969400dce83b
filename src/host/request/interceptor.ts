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
import { textOf } from '../../core/chat/message';
import type { RequestKind } from '../../core/context/plan';
import type { LoreEntry } from '../../core/cost/steadyLore';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import type { Listeners } from '../context';
import { settleMacros } from '../arrival/macro';
import { readWire, withMarks, type WireMessage } from '../cost/wire';
import { openChat } from '../openChat';
import { inspectRequest, type GenerateData, type TextParts } from './builtRequest';
import { loreTexts } from './lore';
import { Offer, type Copy } from './offer';
import { instructionFor } from './restParts';

type Interceptor = (copies: Copy[], contextSize: number, abort: (now: boolean) => void, type?: string) => Promise<void>;

const kindOf = (type: string | undefined): RequestKind =>
  type === 'swipe' || type === 'regenerate' || type === 'continue' ? type : 'reply';

/** What the host was asked to generate. `prompt` is that of a script or another extension. */
interface Asked {
  type: string | undefined;
  prompt: string | undefined;
}

async function plan(
  app: Winnow,
  session: Session,
  copies: Copy[],
  contextSize: number,
  { type, prompt = '' }: Asked,
): Promise<Offer> {
  const messages = [...session.chat.messages];
  const offer = new Offer(copies, messages, app.host.sendsToolCalls());
  const hiddenPins = messages.filter(isHiddenPin);
  offer.add(hiddenPins, await app.host.offeredTexts(hiddenPins, messages.length));
  const saved = messages.map(textOf);
  const instruction = prompt + instructionFor(type, saved.at(-1) ?? '');
  const draft = (): Draft => ({
    kind: kindOf(type),
    messages,
    // A strip that ends while the send waits changes saved texts after the host has copied them.
    texts: messages.map((message, i) => (offer.texts[i] === saved[i] ? textOf(message) : offer.texts[i])),
    instruction,
    contextSize,
  });
  offer.apply(await prepareSend(app.sender, draft, type === 'quiet' || type === 'impersonate'));
  return offer;
}

/** The steps of a send, in the order in which the host takes them. `intercept` comes after the first listener. */
export function followSends(app: Winnow): { intercept: Interceptor; listeners: Listeners } {
  let offer: Offer | undefined;
  let textParts: TextParts | undefined;
  let checked: Checked | undefined;
  /** By type, since another extension may make a request of its own before a send reaches the interceptor. */
  const prompts = new Map<string | undefined, string | undefined>();

  const intercept: Interceptor = async (copies, contextSize, abort, type) => {
    try {
      // A send proves that the chat has loaded, even if something replaced it without the usual event.
      if (!app.session) chatChanged(app, openChat());
      if (app.session) offer = await plan(app, app.session, copies, contextSize, { type, prompt: prompts.get(type) });
    } catch (error) {
      app.host.inject([]);
      // The reply to a chat that has closed would be written into the one that is open now.
      if (error instanceof Cancelled) abort(true);
      else app.host.notify('error', t`This request goes out without Winnow's changes: ${describeError(error)}`);
    }
  };

  const listeners: Listeners = {
    GENERATION_AFTER_COMMANDS(type: string | undefined, options: { quiet_prompt?: string | null }, dryRun: boolean) {
      if (dryRun) return;
      prompts.set(type, options.quiet_prompt ?? undefined);
      const typed = app.host.typedMessage();
      if (typed.mes === '') return;
      // Matched and counted while the host saves, so that the interceptor need not wait for either.
      void app.count(typed.mes, typed);
      void app.attempt(() => app.scanner.scan(app.store.patterns(app.chat), [sourceOf(typed)]));
    },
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
      offer = textParts = undefined;
      settleMacros(data);
      const turn =
        app.open && requestBuilt(app.sender, (sent) => inspectRequest(data, parts, offered?.history(sent) ?? []));
      if (Array.isArray(data.prompt)) checked = turn;
      else if (turn) turnLeaves(app.costs, turn, [{ role: 'user', text: turn.built.text }]);
    },
    CHAT_COMPLETION_SETTINGS_READY(body: { messages: WireMessage[] }) {
      const turn = checked;
      checked = undefined;
      const marks = turn && app.open && turnLeaves(app.costs, turn, body.messages.map(readWire));
      if (marks) body.messages = withMarks(body.messages, marks);
    },
    GENERATION_ENDED() {
      if (app.open) app.sender.sending = undefined;
    },
  };
  return { intercept, listeners };
}
