import { setMark } from '../../app/chat/marks';
import type { Winnow } from '../../app/winnow';
import { hasMark, type Mark } from '../../core/chat/notes';
import { t } from '../../core/i18n';
import { addMessageButton, messageIndexAt } from '../../host/page';
import { h } from '../dom';
import { openMessageOptions } from './marks';

async function toggle(app: Winnow, mark: Mark, index: number): Promise<void> {
  const message = app.requireChat().messages[index];
  if (message) await setMark(app, mark, { from: index, to: index }, !hasMark(message, mark));
}

/** Adds Winnow's buttons to each message's menu. */
export function addMessageButtons(app: Winnow): void {
  // Opening the menu clears the selection, so the last one made in a message is remembered.
  let selected: { index: number; text: string } | undefined;
  document.addEventListener('selectionchange', () => {
    const selection = document.getSelection();
    const body = selection?.anchorNode?.parentElement?.closest('#chat .mes_text');
    if (selection && body)
      selected = selection.isCollapsed ? undefined : { index: messageIndexAt(body), text: selection.toString() };
  });
  const options = (button: Element, index: number): void =>
    openMessageOptions(app, button, selected?.index === index ? selected.text : undefined);

  const buttons: [name: string, glyph: string, label: string, action: (button: Element, index: number) => unknown][] = [
    ['options', 'wheat-awn', t`Winnow: skip, exclude, or make a pattern`, options],
    [
      'scene',
      'clapperboard',
      t`End a scene here, or remove the break`,
      (_, index) => toggle(app, 'scene_break', index),
    ],
    ['pin', 'thumbtack', t`Pin or unpin`, (_, index) => toggle(app, 'pin', index)],
  ];
  for (const [name, glyph, label, action] of buttons) {
    const classes = `mes_button winnow-button-${name} fa-solid fa-${glyph}`;
    addMessageButton(h('div', { class: classes, title: label, 'aria-label': label, role: 'button', tabindex: 0 }));
    // Delegated, because the host clones the button into each new message.
    document.addEventListener('click', ({ target }) => {
      if (!(target instanceof Element) || !target.matches(`.winnow-button-${name}`)) return;
      void app.attempt(() => action(target, messageIndexAt(target)));
    });
  }
}
