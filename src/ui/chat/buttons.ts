import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { addMessageButton, messageIndexAt } from '../../host/page';
import { showMessageOptions } from './MessageOptions';

interface SelectedText {
  /** The element that holds the message's text. */
  body: Element;
  /** All of that text, by which a later swipe or edit is noticed. */
  whole: string | null;
  text: string;
}

/** What is selected in a message's text right now. */
function selectedText(): SelectedText | undefined {
  const selection = document.getSelection();
  const anchor = selection?.anchorNode;
  const body = (anchor instanceof Element ? anchor : anchor?.parentElement)?.closest('#chat .mes_text');
  const text = selection?.toString();
  return body && text ? { body, whole: body.textContent, text } : undefined;
}

/** Adds Winnow's one button to each message's menu. */
export function addOptionsButton(app: Winnow): void {
  // A press on a message's menu clears the selection, so it is held until the next press elsewhere.
  let held: SelectedText | undefined;
  const hold = ({ target }: Event): void => {
    held = target instanceof Element && target.closest('.mes_buttons') ? (selectedText() ?? held) : undefined;
  };
  document.addEventListener('pointerdown', hold, { capture: true });

  const label = t`Winnow: pin, skip, end a scene, or make a fact or a pattern`;
  addMessageButton('winnow-button-options', 'wheat-awn', label, (index) => {
    const selected = selectedText() ?? held;
    held = undefined;
    const isHere = selected && messageIndexAt(selected.body) === index && selected.body.textContent === selected.whole;
    void app.attempt(() => showMessageOptions(app, index, isHere ? selected.text : undefined));
  });
}
