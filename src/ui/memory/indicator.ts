import type { Matter } from '../../app/memory/standing';
import type { Operation } from '../../app/kernel/queue';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { addAboveSendBox } from '../../host/sendBox';
import { button, fill, h, icon, iconButton } from '../dom';
import { showWindow } from '../window/window';
import { answerButtons, watchMatters, wholeText } from './matters';

const describeProgress = ({ title, done, total, note }: Operation): string =>
  [title, total > 1 && `${done} / ${total}`, note].filter(Boolean).join(' · ');

/** One line above the message box, there only while recaps are being written or something waits for the user. */
export function mountIndicator(app: Winnow): void {
  const text = h('span', { class: 'winnow-indicator-text', role: 'status' });
  const line = h('div', { id: 'winnow_indicator', class: 'winnow', hidden: true });
  /** What the user has put away, for as long as the chat stays open. The drawer and the window still show it. */
  let putAway = { chat: app.chat, texts: new Set<string>() };
  let matters: Matter[] = [];
  let drawn: number | Matter | undefined;

  const show = (subject: number | Matter, glyph: string, buttons: () => HTMLElement[]): void => {
    // Progress alone changes in place, so that a button is not replaced under the pointer.
    if (subject !== drawn) fill(line, icon(glyph), text, h('span', { class: 'winnow-actions' }, ...buttons()));
    drawn = subject;
  };
  const draw = (): void => {
    if (putAway.chat !== app.chat) putAway = { chat: app.chat, texts: new Set() };
    const running = app.queue.list().find(({ type, status }) => status === 'running' && type !== 'strip_content');
    const open = matters.filter((matter) => !putAway.texts.has(matter.text));
    const [matter] = open;
    line.hidden = !running && !matter;
    line.dataset.state = running ? 'running' : (matter?.kind ?? 'idle');
    if (running) {
      text.textContent = describeProgress(running);
      show(running.id, 'spinner fa-spin', () => [button(t`Cancel`, () => app.queue.cancel(running.id))]);
    } else if (matter) {
      text.textContent = text.title =
        open.length > 1 ? t`${wholeText(matter)} (${open.length - 1} more)` : wholeText(matter);
      const hide = (): void => {
        for (const other of matters) putAway.texts.add(other.text);
        draw();
      };
      show(matter, matter.kind === 'paused' ? 'pause' : 'triangle-exclamation', () => [
        ...answerButtons(app, matter),
        iconButton('book-open', t`Open the Story tab`, () => app.attempt(() => showWindow(app, 'story'))),
        iconButton('xmark', t`Hide this line`, hide),
      ]);
    }
  };
  addAboveSendBox(line);
  app.on('queue', draw);
  watchMatters(app, (latest) => {
    matters = latest;
    // What has been settled shows again if it comes back.
    putAway.texts = new Set(latest.map((matter) => matter.text).filter((known) => putAway.texts.has(known)));
    draw();
  });
}
