import { toolToAdopt } from '../../app/arrival/offers';
import { Work } from '../../app/memory/work';
import { previewPlan } from '../../app/request/planner';
import { adopting } from '../../core/context/verdict';
import { t } from '../../core/i18n';
import { exportMemory, isShown, type ExportFormat } from '../../core/memory/export';
import { idsOf } from '../../core/memory/recapEdits';
import { allRecaps, byStoryOrder } from '../../core/memory/validity';
import { waysOnward } from '../arrival/waysOnward';
import { button, fill, h, hint, row, type Child } from '../dom';
import { suggestionList } from '../facts/suggestions';
import { factsView } from '../facts/view';
import { download } from '../files';
import { queueView } from '../drawer/queue';
import { focusRow, Lists } from '../window/lists';
import type { Frame, Tab } from '../window/tab';
import { remedyButton } from '../window/verdict';
import { describeMemory } from './actions';
import { card, needsAttention, recapKey, type View } from './card';
import { storySearch } from './search';

/** So few recaps are quicker to read than to unfold. */
const FEW_RECAPS = 2;

function exportButtons({ app, session: { chat } }: Frame): HTMLElement[] {
  const save = (format: ExportFormat, ending: string) => () =>
    app.attempt(() => download(`${chat.id} memory.${ending}`, exportMemory(app.requireSession().memory(), format)));
  return [
    button(t`Export Markdown`, save('markdown', 'md'), { title: t`Save the recaps to read`, 'data-key': 'markdown' }),
    button(t`Export JSON`, save('json', 'json'), { title: t`Save the recaps as data`, 'data-key': 'json' }),
  ];
}

function recapLists(frame: Frame, view: View): Child[] {
  const { app } = frame;
  const { recaps, lists } = view;
  const heading = h('h4', {}, t`Chapters`);
  if (recaps.length === 0) {
    const tool = toolToAdopt(app.arrival);
    if (tool) return [heading, hint(adopting(tool).advice), row(remedyButton(app, 'adopt'))];
    const why = hint(t`There are no recaps yet. Compacting has the model recap all but the newest messages.`);
    const isLongEnough = view.entries.length > app.store.options(frame.session.chat).keep_recent_messages;
    return [heading, why, isLongEnough && row(remedyButton(app, 'compact'))];
  }
  const chapters = recaps.filter(({ recap }) => recap.level === 'chapter');
  // The others are reached through the recap that is built on them.
  const merged = recaps.filter(({ recap, parent }) => recap.level !== 'chapter' && !(parent && isShown(parent)));
  const troubled = chapters.findIndex(needsAttention);
  const open = recaps.length <= FEW_RECAPS;
  return [
    suggestionList(app, lists, recaps),
    heading,
    hint(describeMemory(app)),
    lists.paged('chapters', chapters, (each) => card(view, each, { open }), troubled < 0 ? chapters.length : troubled),
    merged.length > 0 && h('h4', {}, t`Merged recaps`),
    merged.length > 0 && hint(t`When the chapters outgrow the memory's budget, these are sent for the oldest.`),
    lists.paged('merged', merged, (each) => card(view, each)),
    row(...exportButtons(frame)),
  ];
}

/** The chat's facts and recaps in the order of the story, and a search of those recaps and the messages. */
export function storyTab(frame: Frame): Tab {
  const { app, goTo } = frame;
  const { chat } = frame.session;
  const lists = new Lists();
  const [queue, recaps] = [h('div', { class: 'winnow-queue' }), h('div')];
  const story = h('div', {}, factsView(app), recaps, h('h4', {}, t`Other chats and tools`), waysOnward(app));
  const finder = storySearch(app, (searching) => (story.hidden = searching));
  let shown: View | undefined;
  const draw = (view: View): void => fill(recaps, ...recapLists(frame, view));

  return {
    element: h('div', { class: 'winnow-story' }, queue, finder.element, story),
    close: queueView(app, queue),
    async read() {
      const plan = await previewPlan(app.planner);
      return () => {
        const work = new Work(app.requireSession());
        shown = {
          app,
          goTo,
          lists,
          entries: plan.entries,
          recaps: allRecaps(work.memory).filter(isShown).sort(byStoryOrder),
          memoryOn: app.store.state(chat).injection.enabled,
          sent: new Set(idsOf(plan.recaps)),
          recut: new Set(idsOf(work.rewrites().flatMap(({ recut, replaces }) => (recut ? replaces : [])))),
        };
        draw(shown);
        finder.searchIn(shown);
      };
    },
    reveal(index) {
      const chapters = shown?.recaps.filter(({ recap }) => recap.level === 'chapter') ?? [];
      const chapter = chapters.find(({ from, to }) => from <= index && index <= to);
      if (!shown || !chapter) return;
      lists.turnTo('chapters', chapters.indexOf(chapter));
      lists.unfold(recapKey(chapter));
      draw(shown);
      focusRow(recaps, recapKey(chapter));
    },
  };
}
