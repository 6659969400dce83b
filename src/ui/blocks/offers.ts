import { patternToMend } from '../../app/blocks/offer';
import type { LatestPlan } from '../../app/send/planFeed';
import type { Winnow } from '../../app/winnow';
import { textOf, type ChatMessage } from '../../core/chat/message';
import { t } from '../../core/i18n';
import { notify } from '../../host/dialogs';
import { showFindBlocks } from './FindBlocks';

/** Long enough to read the notice and reach for it. */
const OFFER_MS = 10_000;

async function offerText(app: Winnow): Promise<string | undefined> {
  const pattern = await patternToMend(app);
  return pattern && t`The latest replies no longer match "${pattern.name}". Click here to mend it.`;
}

/** After each new reply, offers to mend a pattern that has stopped matching. */
export function offerMending(app: Winnow): (latest: LatestPlan) => void {
  let looked: { message: ChatMessage; text: string } | undefined;
  const offer = async (): Promise<void> => {
    // The user did not ask, so a missing worker or a chat that was closed meanwhile is not worth a notice.
    const text = await offerText(app).catch(() => undefined);
    if (text) notify('info', text, { timeOut: OFFER_MS, onclick: () => void app.attempt(() => showFindBlocks(app)) });
  };
  return ({ chat }) => {
    const message = chat.messages.findLast(({ is_user }) => !is_user);
    if (!message || message === app.host.streamingMessage()) return;
    if (looked?.message === message && looked.text === textOf(message)) return;
    looked = { message, text: textOf(message) };
    void offer();
  };
}
