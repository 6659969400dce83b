import { Work } from '../../app/memory/work';
import { previewPlan } from '../../app/request/planner';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { exportMemory, isShown, type ExportFormat } from '../../core/memory/export';
import { idsOf } from '../../core/memory/recapEdits';
import { allRecaps, byStoryOrder, cutoffOf, largestRecaps } from '../../core/memory/validity';
import { jumpToMessage } from '../../host/page';
import { button, debounce, fill, h, hint, row } from '../dom';
import { factsView } from '../facts/view';
import { download } from '../files';
import { timeline } from './card';
import { queueView } from '../panel/queue';
import { openDialog } from '../dialog';

/** The chat's facts, and its recaps in the order of the story. */
export function showMemory(app: Winnow): void {
  const chat = app.requireChat();
  const body = h('div');
  const unfolded = new Set<string>();
  const jump = (index: number): Promise<void> => {
    dialog.close();
    return jumpToMessage(index);
  };
  const save = (format: ExportFormat, ending: string): void =>
    download(`${chat.id} memory.${ending}`, exportMemory(app.memory(chat), format));
  let turn = 0;
  const draw = async (): Promise<void> => {
    const mine = ++turn;
    const plan = await previewPlan(app, chat);
    if (mine !== turn) return;
    const work = new Work(app, chat);
    const { memory } = work;
    const recaps = allRecaps(memory)
      .filter((placed) => isShown(placed) && !(placed.parent && isShown(placed.parent)))
      .sort(byStoryOrder);
    if (recaps.length === 0) {
      fill(body, hint(t`There are no recaps yet. "Compact Now" recaps all but the newest messages.`));
      return;
    }
    const view = {
      app,
      injecting: app.store.state(chat).injection.enabled,
      sent: new Set(idsOf(plan.recaps)),
      recut: new Set(idsOf(work.rewrites().flatMap(({ recut, replaces }) => (recut ? replaces : [])))),
      unfolded,
      jump,
    };
    fill(
      body,
      row(
        hint(t`The first message that no recap covers is ${cutoffOf(largestRecaps(memory))}.`),
        h(
          'span',
          { class: 'winnow-actions' },
          button(t`Export Markdown`, () => save('markdown', 'md')),
          button(t`Export JSON`, () => save('json', 'json')),
        ),
      ),
      timeline(view, recaps),
    );
  };
  const redraw = debounce(() => app.attempt(draw), 0);
  const queue = h('div');
  const stop = queueView(app, queue);
  const spec = { title: t`Memory`, class: 'winnow-memory', onData: redraw };
  const dialog = openDialog(app, spec, queue, factsView(app), h('h4', {}, t`Recaps`), body);
  void dialog.result.finally(stop);
  redraw();
}
