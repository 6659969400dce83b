import { shouldOfferBlocks } from '../../app/handlers/findBlocks';
import { staleSpans } from '../../app/planner';
import { refreshInjection } from '../../app/summaryInjector';
import type { Session, Winnow } from '../../app/winnow';
import { isSent, type Entry } from '../../core/context/entry';
import { stillDropped } from '../../core/context/reuse';
import { t } from '../../core/i18n';
import { exclusion } from '../../core/memory/messageFilter';
import { notify } from '../../host/dialogs';
import { shownMessages, watchMessages } from '../../host/page';
import { showFindBlocks } from '../dialogs/findBlocks';
import { debounce } from '../dom';
import { addMessageButtons } from './buttons';
import { foldMessage } from './folding';
import { drawMarks } from './marks';

/** Long enough for the host to finish drawing a chat or starting a request first. */
const SETTLE_MS = 200;

async function decorate(app: Winnow, session: Session, superseded: () => boolean): Promise<void> {
  const { chat } = session;
  const plan = await refreshInjection(app, chat);
  const dropped = stillDropped(session.lastSent, plan);
  const rules = app.rules(chat);
  const shown = shownMessages();
  const folding = app.store.settings().content_stripping.apply_to_display;
  const stale = folding ? await staleSpans(app, chat, shown[0]?.index ?? 0) : undefined;
  const pace = app.host.pacer();
  for (const each of shown.toReversed()) {
    const planned = plan.entries[each.index];
    if (!planned) continue;
    const { message } = planned;
    const entry: Entry =
      isSent(planned) && dropped?.has(each.index) ? { ...planned, state: 'omitted', reason: 'dropped' } : planned;
    const excluded = await exclusion(message, rules, app.count);
    await pace();
    if (superseded() || !chat.isOpen()) return;
    drawMarks(app, each, entry, excluded);
    if (message !== app.host.streamingMessage()) foldMessage(each, message, stale?.get(message) ?? []);
  }
}

function offerBlocks(app: Winnow): () => Promise<void> {
  let looked: { session: Session; length: number } | undefined;
  return async () => {
    const { session } = app;
    const length = session?.chat.messages.length ?? 0;
    if (!session || (looked?.session === session && looked.length === length)) return;
    looked = { session, length };
    if (!(await shouldOfferBlocks(app))) return;
    const text = t`This chat repeats a status block. Click here to see what Winnow can save.`;
    notify('info', text, { timeOut: 8000, onclick: () => void app.attempt(() => showFindBlocks(app)) });
  };
}

/** Keeps the messages on screen marked and folded as the plan of the next request has them. */
export function decorateChat(app: Winnow): void {
  let latest = 0;
  const offer = offerBlocks(app);
  const refresh = debounce(async () => {
    const turn = ++latest;
    const { session } = app;
    if (session) await app.attempt(() => decorate(app, session, () => turn !== latest).then(offer));
  }, SETTLE_MS);
  const changed = (): void => {
    latest++;
    refresh();
  };
  app.on('data', changed);
  watchMessages(changed);
  addMessageButtons(app);
}
