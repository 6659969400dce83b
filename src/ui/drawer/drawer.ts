import { activeScope } from '../../app/patterns/lists';
import type { PlanFeed } from '../../app/send/planFeed';
import type { Winnow } from '../../app/winnow';
import { isReply } from '../../core/chat/message';
import { scopeName } from '../../core/contentStripping/scopes';
import { t } from '../../core/i18n';
import { mountSettings } from '../../host/page';
import { describeMemory } from '../memory/actions';
import { checkbox, debounce, fill, find, hint, onPress, warning } from '../dom';
import { addControls } from './controls';
import { bindManual } from './manual';
import { bindMemoryChoice } from './memoryChoice';
import { bindProfiles } from './profiles';
import { queueView } from './queue';
import { bindStanding } from './standing';

function showPatternCount(app: Winnow, drawer: HTMLElement): void {
  const patterns = app.store.patterns(app.chat);
  const scope = scopeName(activeScope(app));
  const idle = patterns.length - app.scanner.runnable(patterns).length;
  find(drawer, 'p', 'winnow_pattern_count').textContent =
    patterns.length === 1 ? t`1 pattern active (${scope})` : t`${patterns.length} patterns active (${scope})`;
  fill(
    find(drawer, 'div', 'winnow_pattern_trouble'),
    idle > 0 && warning(t`Suspended or invalid: ${idle}. Open the patterns to see why.`),
  );
}

function showSpeakers(app: Winnow, area: HTMLElement): void {
  const { chat } = app;
  const names = [...new Set(chat?.messages.filter(isReply).map(({ name }) => name))];
  if (!chat || names.length === 0) {
    fill(area, hint(t`Characters appear here once they have spoken in the open chat.`));
    return;
  }
  const off = (): string[] => app.store.state(chat).disabled_characters;
  const toggle = (name: string, on: boolean): Promise<void> =>
    app.store.saveState(chat, {
      disabled_characters: [...off().filter((other) => other !== name), ...(on ? [] : [name])],
    });
  const disabled = off();
  area.title = t`Recaps do not read the messages of an unticked character`;
  fill(
    area,
    ...names.map((name) =>
      checkbox(name, !disabled.includes(name), (on) => app.attempt(() => toggle(name, on)), `speaker:${name}`),
    ),
  );
}

/** A control with `data-needs` works only while each named checkbox is on, or a chat is open. */
function showDependencies(app: Winnow, drawer: HTMLElement): void {
  for (const control of drawer.querySelectorAll<HTMLInputElement>('[data-needs]')) {
    const met = (need: string): boolean =>
      need === 'chat' ? app.chat !== undefined : find(drawer, 'input', need).checked;
    control.disabled = !control.dataset.needs?.split(' ').every(met);
  }
}

/** @param buttons What each button does, by its id. */
export async function mountDrawer(app: Winnow, feed: PlanFeed, buttons: Record<string, () => unknown>): Promise<void> {
  const drawer = await mountSettings();
  const showControls = addControls(app, drawer);
  const isInView = (): boolean => find(drawer, 'div', 'winnow_content').offsetParent !== null;
  const showStanding = bindStanding(app, feed, drawer, isInView);
  bindManual(app, find(drawer, 'a', 'winnow_manual'));
  const showProfiles = bindProfiles(app, drawer);
  const showMemoryChoice = bindMemoryChoice(app, drawer);
  for (const [id, action] of Object.entries(buttons)) onPress(find(drawer, 'button', id), () => app.attempt(action));
  queueView(app, find(drawer, 'div', 'winnow_queue'));

  const showSettings = (): void => {
    showProfiles();
    showControls();
    showMemoryChoice();
    showDependencies(app, drawer);
    showPatternCount(app, drawer);
    const profile = app.store.profileName(app.chat);
    fill(
      find(drawer, 'div', 'winnow_profile_note'),
      profile !== '' && hint(t`The settings below are those of the profile "${profile}".`),
    );
  };
  // These read the whole chat, so they wait until the drawer can be seen.
  const showChat = (): void => {
    if (!isInView()) return;
    showStanding();
    find(drawer, 'p', 'winnow_memory_status').textContent = describeMemory(app);
    showSpeakers(app, find(drawer, 'div', 'winnow_speakers'));
  };
  const refresh = debounce(() => app.attempt(() => [showSettings, showChat].forEach((show) => show())), 0);
  app.on('data', refresh);
  drawer.addEventListener('change', () => showDependencies(app, drawer));
  new IntersectionObserver(refresh).observe(find(drawer, 'div', 'winnow_content'));
  showSettings();
}
