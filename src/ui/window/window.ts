import type { Session } from '../../app/kernel/session';
import type { Winnow } from '../../app/winnow';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { jumpToMessage, undrawnBefore } from '../../host/page';
import { confirm } from '../../host/dialogs';
import { openDialog } from '../dialog';
import { debounce, fill, h, hint, icon, onPress, warning } from '../dom';
import { storyTab } from '../memory/storyTab';
import { requestTab } from '../request/requestTab';
import { statusTab } from '../status/statusTab';
import type { Frame, Tab, TabName } from './tab';

const TABS: Record<TabName, (frame: Frame) => Tab> = { story: storyTab, status: statusTab, request: requestTab };
const NAMES = Object.keys(TABS) as TabName[];
/** One action changes the data several times, and the tab reads it once for all of them. */
const SETTLE_MS = 80;
/** SillyTavern draws every message on the way to an old one in a single task. This many take it seconds. */
const LONG_JUMP = 1000;

/** The tab that the wand menu opens: the one that was last in view. */
let lastShown: TabName = 'story';
/** Turns the open window to a tab. A script can ask for the window while it is open, and gets no second one. */
const openWindows = new WeakMap<Session, (name: TabName) => void>();

/** Arrow keys, Home and End move between the tabs, so the whole bar is one stop for the Tab key. */
function tabBar(select: (name: TabName) => void): { bar: HTMLElement; mark: (name: TabName) => void } {
  const labels: Record<TabName, string> = { story: t`Story`, status: t`Status`, request: t`Next request` };
  const buttons = NAMES.map((name) => {
    const attributes = { type: 'button', role: 'tab', id: `winnow_tab_${name}`, 'aria-controls': 'winnow_tab_panel' };
    return onPress(h('button', attributes, labels[name]), () => select(name));
  });
  const bar = h('div', { class: 'winnow-tabs', role: 'tablist' }, ...buttons);
  bar.addEventListener('keydown', (event) => {
    const at = buttons.findIndex((each) => each === event.target);
    const moves: Record<string, number> = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 };
    const to = moves[event.key];
    if (to === undefined) return;
    const next = buttons.at(to % buttons.length);
    event.preventDefault();
    // The host swipes the last message on an arrow key.
    event.stopPropagation();
    next?.focus();
    next?.click();
  });
  const mark = (name: TabName): void =>
    buttons.forEach((each, i) => {
      each.setAttribute('aria-selected', String(NAMES[i] === name));
      each.tabIndex = NAMES[i] === name ? 0 : -1;
      each.toggleAttribute('autofocus', NAMES[i] === name);
    });
  return { bar, mark };
}

async function mayJump(index: number): Promise<boolean> {
  const count = undrawnBefore(index);
  const question = t`SillyTavern has to draw ${count} more messages to show that one, and the page may stand still meanwhile. Go there?`;
  return count < LONG_JUMP || confirm(question);
}

/** Opens the window on a tab, and there on the place of one message. */
export function showWindow(app: Winnow, first = lastShown, message?: number): void {
  const session = app.requireSession();
  const turn = openWindows.get(session);
  if (turn) {
    turn(first);
    return;
  }
  const goTo = async (index: number): Promise<void> => {
    if (!(await mayJump(index)) || !session.chat.isOpen()) return;
    dialog.close();
    // A closing dialog hands the focus back to its opener, which would scroll the chat to there.
    await dialog.result;
    await jumpToMessage(index);
  };
  const frame: Frame = { app, session, goTo: (index) => app.attempt(() => goTo(index)) };
  const note = h('div', { role: 'status' });
  const panel = h('div', { id: 'winnow_tab_panel', role: 'tabpanel', tabindex: 0 }, note);
  /** Tabs stay once they are built, and so does what was typed or unfolded in them. */
  const built = new Map<TabName, Tab>();
  let shown: Tab | undefined;
  let toReveal = message;
  /** One reading at a time: changes that come during it are read once more after it. */
  let readsWanted = 0;

  const refresh = async (): Promise<void> => {
    const tab = shown;
    if (!tab || !session.chat.isOpen()) return;
    if (readsWanted++ > 0) return;
    try {
      // In a task of its own, so that the window opens and the tab turns before a long chat is read.
      await app.host.sleep(0, session.signal);
      const draw = await tab.read();
      if (tab === shown && session.chat.isOpen()) {
        draw();
        fill(note);
        tab.element.hidden = false;
        if (toReveal !== undefined) tab.reveal?.(toReveal);
        toReveal = undefined;
      }
    } catch (error) {
      if (tab === shown) fill(note, warning(describeError(error)));
    }
    const again = readsWanted > 1;
    readsWanted = 0;
    panel.setAttribute('aria-busy', String(again));
    if (again) await refresh();
  };
  const select = (name: TabName): void => {
    const tab = built.get(name) ?? TABS[name](frame);
    if (tab === shown) return;
    for (const each of built.set(name, tab).values()) each.element.hidden = true;
    if (!panel.contains(tab.element)) panel.append(tab.element);
    [shown, lastShown] = [tab, name];
    mark(name);
    panel.setAttribute('aria-labelledby', `winnow_tab_${name}`);
    panel.setAttribute('aria-busy', 'true');
    fill(note, hint(icon('spinner fa-spin'), ` ${t`Reading the chat…`}`));
    void refresh();
  };

  const { bar, mark } = tabBar(select);
  select(first);
  const spec = { title: 'Winnow', class: 'winnow-window', onData: debounce(refresh, SETTLE_MS) };
  const dialog = openDialog(app, spec, bar, panel);
  openWindows.set(session, select);
  void dialog.result.finally(() => {
    openWindows.delete(session);
    shown = undefined;
    for (const tab of built.values()) tab.close?.();
  });
}
