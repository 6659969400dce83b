import type { Winnow } from '../../app/winnow';
import { textOf, type ChatMessage } from '../../core/chat/message';
import { t } from '../../core/i18n';
import { addMessageButton, messageIndexAt } from '../../host/page';
import { h } from '../dom';
import { showMessageOptions } from './messageDialog';

/**
 * Opening a message's menu clears the selection, so the last one is remembered. It belongs to one text of one
 * message, and so ends with a swipe, an edit or another chat.
 */
function rememberSelection(app: Pick<Winnow, 'chat'>): (index: number) => string | undefined {
  let last: { message: ChatMessage; source: string; text: string } | undefined;
  document.addEventListener('selectionchange', () => {
    const selection = document.getSelection();
    const body = selection?.anchorNode?.parentElement?.closest('#chat .mes_text');
    const message = body && app.chat?.messages[messageIndexAt(body)];
    if (!selection || !message) return;
    last = selection.isCollapsed ? undefined : { message, source: textOf(message), text: selection.toString() };
  });
  return (index) => {
    const message = app.chat?.messages[index];
    return message && last?.message === message && last.source === textOf(message) ? last.text : undefined;
  };
}

/** Adds Winnow's one button to each message's menu. */
export function addOptionsButton(app: Winnow): void {
  const selectionIn = rememberSelection(app);
  const label = t`Winnow: pin, skip, end a scene, or make a fact or a pattern`;
  const classes = 'mes_button winnow-button-options fa-solid fa-wheat-awn';
  addMessageButton(h('div', { class: classes, title: label, 'aria-label': label, role: 'button', tabindex: 0 }));
  // Delegated, because the host clones the button into each new message.
  document.addEventListener('click', ({ target }) => {
    if (!(target instanceof Element) || !target.matches('.winnow-button-options')) return;
    const index = messageIndexAt(target);
    void app.attempt(() => showMessageOptions(app, index, selectionIn(index)));
  });
}
