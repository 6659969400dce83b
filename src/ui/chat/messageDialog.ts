import { setMark } from '../../app/chat/marks';
import type { OpenChat } from '../../app/kernel/ports';
import { previewPlan } from '../../app/request/planner';
import type { Winnow } from '../../app/winnow';
import { hasMark, type Mark } from '../../core/chat/notes';
import { parseRange, type Range } from '../../core/chat/range';
import { originalText } from '../../core/chat/cuts';
import { describeExclusion } from '../../core/context/reasons';
import { countFates, fateOf, type Fate } from '../../core/context/runs';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { exclusion } from '../../core/memory/messageFilter';
import { showFindBlocks } from '../blocks/dialog';
import { openDialog } from '../dialog';
import { button, checkbox, debounce, fill, h, labelled, row, warning, type Child } from '../dom';
import { factButton } from '../facts/fromMessage';
import { besideTag, fateTag } from '../window/messageRow';
import { showWindow } from '../window/window';

/** A tick changes the data several times, and the request is planned once for all of them. */
const SETTLE_MS = 50;

/** What the next request does with one message and why, or with how many of a range. */
async function statusOf(app: Winnow, { from, to }: Range): Promise<Child[]> {
  const entries = (await previewPlan(app.planner)).entries.slice(from, to + 1);
  const [entry] = entries;
  if (!entry || entries.length > 1) {
    const counts = Object.entries(countFates(entries)) as [Fate, number][];
    return counts.flatMap(([fate, count]) => (count > 0 ? [h('span', {}, fateTag(fate), ` ${count}`)] : []));
  }
  const excluded =
    !entry.reason.startsWith('unread:') && (await exclusion(entry.message, app.requireSession().rules(), app.count));
  return [
    fateTag(fateOf(entry)),
    h('span', {}, besideTag(entry.reason)),
    excluded && h('span', {}, describeExclusion(excluded)),
  ];
}

function boxes(app: Winnow, { messages }: OpenChat, range: Range, onDone: () => void): HTMLElement[] {
  const labels: [Mark, string][] = [
    ['pin', t`Pin: always send, however full the context`],
    ['skip', t`Skip: leave out of the request`],
    ['only', t`Send only these messages`],
    ['exclude', t`Exclude from memory: no recap reads it`],
    ['scene_break', t`End a scene with message ${range.to}`],
  ];
  return labels.map(([mark, label]) => {
    const marked = mark === 'scene_break' ? { from: range.to, to: range.to } : range;
    const on = messages.slice(marked.from, marked.to + 1).every((each) => hasMark(each, mark));
    // Turning the only-range off for a part of it would leave that part out, which is the opposite of what is meant.
    const target = mark === 'only' && on ? { from: 0, to: messages.length - 1 } : marked;
    return checkbox(
      label,
      on,
      (checked) => app.attempt(() => setMark(app.requireSession(), mark, target, checked)).then(onDone),
      mark,
    );
  });
}

/**
 * The marks of one message, or of a range that starts there.
 * @param selection Text that the user had selected in it.
 */
export function showMessageOptions(app: Winnow, index: number, selection?: string): void {
  const chat = app.requireChat();
  const message = chat.messages[index];
  if (!message) return;
  const input = h('input', { class: 'text_pole', type: 'text', value: index, id: 'winnow_range' });
  const status = h('div', { class: 'winnow-row winnow-message-status', role: 'status' });
  const marks = h('div');
  let range: Range | undefined;
  let readings = 0;

  const showStatus = async (): Promise<void> => {
    const mine = ++readings;
    const parts = range && chat.isOpen() ? await statusOf(app, range) : [];
    if (mine === readings) fill(status, ...parts);
  };
  const showStatusSoon = debounce(() => app.attempt(showStatus), SETTLE_MS);
  const draw = (): void => {
    try {
      range = parseRange(input.value, chat.messages.length);
      fill(marks, ...boxes(app, chat, range, draw));
    } catch (error) {
      range = undefined;
      fill(marks, warning(describeError(error)));
    }
    showStatusSoon();
  };
  const close = (): void => dialog.close();
  const leaveFor = (next: () => unknown) => async (): Promise<void> => {
    close();
    await dialog.result;
    await app.attempt(next);
  };
  const learn = (): unknown =>
    showFindBlocks(app, selection ? { example: selection } : { message: { index, text: originalText(message) } });

  input.addEventListener('input', draw);
  const dialog = openDialog(
    app,
    { title: t`Message ${index}`, class: 'winnow-message-options', onData: showStatusSoon },
    status,
    labelled(t`Messages, such as 5 or 5-20`, input),
    marks,
    row(
      factButton(app, index, selection, close),
      button(
        selection ? t`Make a pattern from the selected text` : t`Make a pattern from this message`,
        leaveFor(learn),
        {
          id: 'winnow_learn_selection',
        },
      ),
      button(
        t`Show it in the next request`,
        leaveFor(() => showWindow(app, 'request', index)),
      ),
    ),
  );
  draw();
}
