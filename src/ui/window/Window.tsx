import { signal } from '@preact/signals';
import type { TargetedKeyboardEvent, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Session } from '../../app/kernel/session';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { confirm } from '../../host/dialogs';
import { jumpToMessage, undrawnBefore } from '../../host/page';
import { BareButton } from '../kit/Button';
import { openDialog } from '../kit/dialog';
import { ViewContext, ViewState } from '../kit/viewState';
import { StoryTab } from '../memory/StoryTab';
import { RequestTab } from '../request/RequestTab';
import { StatusTab } from '../status/StatusTab';
import { WindowContext, type TabName } from './Tab';

const TABS: Record<TabName, { label: () => string; Content: () => VNode }> = {
  story: { label: () => t`Story`, Content: StoryTab },
  status: { label: () => t`Status`, Content: StatusTab },
  request: { label: () => t`Next request`, Content: RequestTab },
};
const NAMES = Object.keys(TABS) as TabName[];

/** SillyTavern draws every message on the way to an old one in a single task. This many take it seconds. */
const LONG_JUMP = 1000;

/** The tab in view. While the window is closed, it is the one that the wand menu opens. */
const inView = signal<TabName>('story');
const target = signal<number>();
/** The session whose window is open. A script can ask for the window meanwhile, and gets no second one. */
let openFor: Session | undefined;

/** Arrow keys, Home and End move between the tabs, so the whole bar is one stop for the Tab key. */
function moveByKey(event: TargetedKeyboardEvent<HTMLElement>): void {
  const at = NAMES.indexOf(inView.value);
  const moves: Record<string, number> = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 };
  const to = moves[event.key];
  if (to === undefined) return;
  event.preventDefault();
  // SillyTavern would swipe the last message on an arrow key.
  event.stopPropagation();
  const next = Array.from(event.currentTarget.querySelectorAll('button')).at(to % NAMES.length);
  next?.focus();
  next?.click();
}

function Tabs(): VNode {
  const shown = inView.value;
  const { Content } = TABS[shown];
  const views = useMemo(() => new Map(NAMES.map((name) => [name, new ViewState()])), []);
  return (
    <>
      <div class="winnow-tabs" role="tablist" onKeyDown={moveByKey}>
        {NAMES.map((name) => (
          <BareButton
            key={name}
            id={`winnow_tab_${name}`}
            role="tab"
            aria-controls="winnow_tab_panel"
            aria-selected={name === shown}
            tabIndex={name === shown ? 0 : -1}
            autofocus={name === shown}
            onPress={() => (inView.value = name)}
          >
            {TABS[name].label()}
          </BareButton>
        ))}
      </div>
      <ViewContext.Provider key={shown} value={views.get(shown)}>
        <Content />
      </ViewContext.Provider>
    </>
  );
}

async function mayJump(index: number): Promise<boolean> {
  const count = undrawnBefore(index);
  const question = t`SillyTavern has to draw ${count} more messages to show that one, and the page may stand still meanwhile. Go there?`;
  return count < LONG_JUMP || confirm(question);
}

/** Opens the window on a tab. With `message`, the tab turns to the row of the message with that index. */
export function showWindow(app: Winnow, tab = inView.value, message?: number): void {
  const session = app.requireSession();
  inView.value = tab;
  target.value = message;
  if (openFor === session) return;
  openFor = session;
  const goTo = async (index: number): Promise<void> => {
    if (!(await mayJump(index)) || !session.chat.isOpen()) return;
    dialog.close();
    // A closing dialog hands the focus back to its opener, which would scroll the chat to there.
    await dialog.result;
    await jumpToMessage(index);
  };
  const dialog = openDialog(
    app,
    { title: 'Winnow', class: 'winnow-window' },
    <WindowContext.Provider value={{ session, target, goTo }}>
      <Tabs />
    </WindowContext.Provider>,
  );
  void dialog.result.finally(() => {
    if (openFor === session) openFor = undefined;
  });
}
