import { setMark } from '../../app/chat/marks';
import type { Winnow } from '../../app/winnow';
import { hasMark, type Mark } from '../../core/chat/notes';
import { parseRange, type Range } from '../../core/chat/range';
import { originalText } from '../../core/chat/cuts';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { button, checkbox, fill, h, labelled, warning } from '../dom';
import { openDialog } from '../dialog';
import { showFindBlocks } from '../blocks/dialog';

export interface MessageFacts {
  index: number;
  /** What happens to it, and why. */
  states: readonly string[];
  /** Text that the user had selected in it. */
  selection?: string;
}

/** The marks of one message, or of a range that starts there. */
export function showMessageOptions(app: Winnow, { index, states, selection }: MessageFacts): void {
  const { messages } = app.requireChat();
  const message = messages[index];
  if (!message) return;
  const input = h('input', { class: 'text_pole', type: 'text', value: index, id: 'winnow_range' });
  const marks = h('div');
  const labels: [Mark, string][] = [
    ['pin', t`Pin: always send, through every trim and compaction`],
    ['skip', t`Skip: leave out of the prompt`],
    ['only', t`Send only these messages`],
    ['exclude', t`Exclude from memory`],
  ];
  const toggle = (range: Range, [mark, label]: [Mark, string]): HTMLElement => {
    const on = messages.slice(range.from, range.to + 1).every((each) => hasMark(each, mark));
    // Turning the only-range off for a part of it would leave that part out, which is the opposite of what is meant.
    const target = mark === 'only' && on ? { from: 0, to: messages.length - 1 } : range;
    return checkbox(label, on, (checked) => app.attempt(() => setMark(app, mark, target, checked)).then(draw), mark);
  };
  const draw = (): void => {
    try {
      const range = parseRange(input.value, messages.length);
      fill(marks, ...labels.map((entry) => toggle(range, entry)));
    } catch (error) {
      fill(marks, warning(describeError(error)));
    }
  };
  const learn = (): void => {
    dialog.close();
    showFindBlocks(app, { example: selection ?? originalText(message) });
  };
  input.addEventListener('input', draw);
  const dialog = openDialog(
    app,
    { title: t`Message ${index}`, class: 'winnow-message-options' },
    ...states.map((state) => h('p', {}, state)),
    labelled(t`Messages, such as 5 or 5-20`, input),
    marks,
    button(selection ? t`Make a pattern from the selected text` : t`Make a pattern from this message`, learn, {
      id: 'winnow_learn_selection',
    }),
  );
  draw();
}
