// Where a send passes through Winnow: the interceptor, the choice of lore, the built request, and its reply.
import { loreScanned } from '../../app/cost/lore';
import { requestEnded } from '../../app/cost/marks';
import { turnLeaves } from '../../app/cost/turns';
import { chatChanged } from '../../app/handlers/lifecycle';
import { isHiddenPin, type Draft } from '../../app/planner';
import { Cancelled } from '../../app/ports';
import { requestBuilt, type Checked } from '../../app/request/check';
import { loreChosen, prepareSend } from '../../app/request/send';
import { sourceOf } from '../../app/scanner';
import type { Session, Winnow } from '../../app/winnow';
import { textOf } from '../../core/chat/message';
import type { Plan, RequestKind } from '../../core/context/plan';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { onEvent } from '../context';
import { readWire, withMarks, type WireMessage } from '../cost/wire';
import { openChat } from '../openChat';
import { inspectRequest, type GenerateData, type TextParts } from './builtRequest';
import { reviseScan, type ScanRound } from './lore';
import { Offer, type Copy } from './offer';

type Interceptor = (copies: Copy[], contextSize: number, abort: (now: boolean) => void, type?: string) => Promise<void>;

const kindOf = (type: string | undefined): RequestKind =>
  type === 'swipe' || type === 'regenerate' || type === 'continue' ? type : 'reply';

async function plan(app: Winnow, session: Session, copies: Copy[], contextSize: number, type?: string): Promise<Offer> {
  const messages = [...session.chat.messages];
  const offer = new Offer(copies, messages, app.host.sendsToolCalls());
  const hiddenPins = messages.filter(isHiddenPin);
  offer.add(hiddenPins, await app.host.offeredTexts(hiddenPins, messages.length));
  const saved = messages.map(textOf);
  const draft = (): Draft => ({
    kind: kindOf(type),
    messages,
    // A strip that ends while the send waits changes saved texts after the host has copied them.
    texts: messages.map((message, i) => (offer.texts[i] === saved[i] ? textOf(message) : offer.texts[i])),
    contextSize,
  });
  offer.apply(await prepareSend(app, session, draft, type === 'quiet' || type === 'impersonate'));
  return offer;
}

/** Listens to the host's sends, and returns the function that the manifest names as the interceptor. */
export function interceptSends(app: Winnow): Interceptor {
  let offer: Offer | undefined;
  let textParts: TextParts | undefined;
  let checked: Checked | undefined;

  onEvent('GENERATION_AFTER_COMMANDS', (_type: string, _options: object, dryRun: boolean) => {
    const typed = app.host.typedMessage();
    if (dryRun || typed.mes === '') return;
    // Matched and counted while the host saves, so that the interceptor need not wait for either.
    void app.count(typed.mes, typed);
    void app.attempt(() => app.scanner.scan(app.store.patterns(app.chat), [sourceOf(typed)]));
  });
  onEvent('WORLDINFO_SCAN_DONE', (round: ScanRound) =>
    app.attempt(() => reviseScan(round, (scan) => loreScanned(app, scan))),
  );
  onEvent('WORLD_INFO_ACTIVATED', (entries: { content?: string }[]) =>
    app.attempt(async () => {
      const replanned = await loreChosen(
        app,
        entries.map(({ content = '' }) => content),
      );
      if (replanned) offer?.apply(replanned);
    }),
  );
  onEvent('GENERATE_BEFORE_COMBINE_PROMPTS', (parts: TextParts) => (textParts = parts));
  onEvent('GENERATE_AFTER_DATA', (data: GenerateData, dryRun: boolean) => {
    if (dryRun) return;
    const inspect = (sent: Plan): ReturnType<typeof inspectRequest> =>
      inspectRequest(data, textParts, offer?.history(sent) ?? []);
    void app.attempt(() => {
      const turn = requestBuilt(app, inspect);
      if (Array.isArray(data.prompt)) checked = turn;
      else if (turn) turnLeaves(app, turn, [{ role: 'user', text: turn.built.text }]);
    });
    offer = textParts = undefined;
  });
  onEvent('CHAT_COMPLETION_SETTINGS_READY', (body: { messages: WireMessage[] }) => {
    const turn = checked;
    checked = undefined;
    return app.attempt(() => {
      const marks = turn && turnLeaves(app, turn, body.messages.map(readWire));
      if (marks) body.messages = withMarks(body.messages, marks);
    });
  });
  for (const event of ['MESSAGE_RECEIVED', 'TOOL_CALLS_PERFORMED', 'GENERATION_STOPPED']) {
    onEvent(event, () => app.attempt(() => requestEnded(app, event !== 'GENERATION_STOPPED')));
  }
  onEvent('GENERATION_ENDED', () => {
    if (app.session) app.session.sending = undefined;
  });

  return async (copies, contextSize, abort, type) => {
    try {
      // A send proves that the chat has loaded, even if something replaced it without the usual event.
      if (!app.session) chatChanged(app, openChat());
      if (app.session) offer = await plan(app, app.session, copies, contextSize, type);
    } catch (error) {
      app.host.inject([]);
      // The reply to a chat that has closed would be written into the one that is open now.
      if (error instanceof Cancelled) abort(true);
      else app.host.notify('error', t`This request goes out without Winnow's changes: ${describeError(error)}`);
    }
  };
}
