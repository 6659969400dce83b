import { shouldOfferBlocks } from '../../app/handlers/findBlocks';
import type { OpenChat } from '../../app/ports';
import { staleSpans } from '../../app/request/folds';
import type { Session, Winnow } from '../../app/winnow';
import type { Plan } from '../../core/context/plan';
import { t } from '../../core/i18n';
import { exclusion } from '../../core/memory/messageFilter';
import { notify } from '../../host/dialogs';
import { shownMessages } from '../../host/page';
import { showFindBlocks } from '../blocks/dialog';
import { foldMessage } from '../stripping/folding';
import { drawMarks } from './marks';

/** Marks and folds the messages on screen as the plan of the next request has them. */
export async function decorateChat(app: Winnow, plan: Plan, chat: OpenChat, isCurrent: () => boolean): Promise<void> {
  const rules = app.rules(chat);
  const shown = shownMessages();
  const folding = app.store.settings().content_stripping.apply_to_display;
  const stale = folding ? await staleSpans(app, plan, shown[0]?.index ?? 0) : undefined;
  const pace = app.host.pacer();
  for (const each of shown.toReversed()) {
    const entry = plan.entries[each.index];
    if (!entry) continue;
    const { message } = entry;
    const excluded = await exclusion(message, rules, app.count);
    await pace();
    if (!isCurrent()) return;
    drawMarks(app, each, entry, excluded);
    if (message !== app.host.streamingMessage()) foldMessage(each, message, stale?.get(each.index) ?? []);
  }
}

export function offerBlocks(app: Winnow): () => Promise<void> {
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
