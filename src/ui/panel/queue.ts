import type { Operation } from '../../app/operationQueue';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { button, fill, h, row, warning } from '../dom';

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
        status === 'failed' && button(t`Retry`, () => app.queue.retry(id), { 'data-key': `retry:${id}` }),
        button(status === 'failed' ? t`Dismiss` : t`Cancel`, () => app.queue.cancel(id), {
          'data-key': `cancel:${id}`,
        }),
      ),
    ),
    status === 'running' && row(h('progress', { 'aria-label': title }), h('small')),
    error !== undefined && warning(error),
  );
}

/** Keeps `area` showing the queue. Returns a function that stops that. */
export function queueView(app: Winnow, area: HTMLElement): () => void {
  let drawn = '';
  const update = (): void => {
    const operations = app.queue.list();
    // Progress alone changes in place, so that a button is not replaced under the pointer.
    const state = JSON.stringify(operations.map(({ id, title, status }) => [id, title, status]));
    if (state !== drawn) fill(area, ...operations.map((operation) => draw(app, operation)));
    drawn = state;
    operations.forEach(({ done, total }, i) => {
      const bar = area.children[i]?.querySelector('progress');
      if (!bar?.nextElementSibling) return;
      if (total > 1) Object.assign(bar, { max: total, value: done });
      else bar.removeAttribute('value');
      bar.nextElementSibling.textContent = total > 1 ? `${done} / ${total}` : '';
    });
  };
  update();
  return app.on('queue', update);
}
