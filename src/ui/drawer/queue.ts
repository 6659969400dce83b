import type { Matter } from '../../app/memory/standing';
import type { Operation } from '../../app/kernel/queue';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { button, fill, h, row, warning } from '../dom';
import { answerButtons, watchMatters, wholeText } from '../memory/matters';

function draw(app: Winnow, { id, type, title, status, error }: Operation): HTMLElement {
  const label = { waiting: t`Waiting`, running: t`Running`, failed: t`Failed` }[status];
  return h(
    'div',
    { class: 'winnow-card winnow-operation', 'data-type': type, 'data-status': status },
    row(
      h('span', {}, title),
      h('span', { class: 'winnow-tag' }, label),
      h(
        'span',
        { class: 'winnow-actions' },
        status === 'failed' &&
          button(t`Retry`, () => app.queue.retry(id), { title: t`Run it again`, 'data-key': `retry:${id}` }),
        button(status === 'failed' ? t`Dismiss` : t`Cancel`, () => app.queue.cancel(id), {
          title: status === 'failed' ? t`Put this error away` : t`Stop it. What is finished stays`,
          'data-key': `cancel:${id}`,
        }),
      ),
    ),
    status === 'running' && row(h('progress', { 'aria-label': title }), h('small')),
    error !== undefined && warning(error),
  );
}

function drawMatter(app: Winnow, matter: Matter): HTMLElement {
  const failed = matter.kind === 'failure' || matter.kind === 'error';
  return h(
    'div',
    failed
      ? { class: 'winnow-card winnow-operation', 'data-status': 'failed' }
      : { class: 'winnow-card winnow-matter' },
    warning(wholeText(matter)),
    row(h('span', { class: 'winnow-actions' }, ...answerButtons(app, matter))),
  );
}

/** Keeps `parent` showing the queue, and what waits for the user. Returns a function that stops that. */
export function queueView(app: Winnow, parent: HTMLElement): () => void {
  const [area, waiting] = [h('div', { class: 'winnow-list' }), h('div', { class: 'winnow-list' })];
  parent.append(area, waiting);
  let drawn = '';
  const update = (): void => {
    const operations = app.queue.list();
    // Progress alone changes in place, so that a button is not replaced under the pointer.
    const state = JSON.stringify(operations.map(({ id, title, status }) => [id, title, status]));
    if (state !== drawn) fill(area, ...operations.map((operation) => draw(app, operation)));
    drawn = state;
    operations.forEach(({ done, total, note }, i) => {
      const bar = area.children[i]?.querySelector('progress');
      if (!bar?.nextElementSibling) return;
      if (total > 1) Object.assign(bar, { max: total, value: done });
      else bar.removeAttribute('value');
      bar.nextElementSibling.textContent = [total > 1 && `${done} / ${total}`, note].filter(Boolean).join(' · ');
    });
  };
  update();
  const stops = [
    app.on('queue', update),
    watchMatters(app, (matters) => fill(waiting, ...matters.map((matter) => drawMatter(app, matter)))),
  ];
  return () => stops.forEach((stop) => stop());
}
