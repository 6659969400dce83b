import { signal, type ReadonlySignal } from '@preact/signals';
import type { VNode } from 'preact';
import { switchWinnow } from '../../app/kernel/switch';
import { activeScope } from '../../app/patterns/lists';
import { useRef } from 'preact/hooks';
import type { PlanFeed } from '../../app/send/planFeed';
import { verdictOn } from '../../app/window/verdict';
import type { Winnow } from '../../app/winnow';
import { scopeName } from '../../core/contentStripping/scopes';
import type { Remedy, Verdict } from '../../core/context/verdict';
import { t } from '../../core/i18n';
import { controlTable } from '../../core/stored/controls';
import { addSettingsPanel } from '../../host/page';
import { Button } from '../kit/Button';
import { Checkbox } from '../kit/Inputs';
import { useLiveApp, useLiveAsync } from '../kit/live';
import { mount, useApp } from '../kit/mount';
import { Actions, Hint, Row, Warning } from '../kit/Text';
import { describeMemory } from '../memory/actions';
import { Queue } from '../memory/Queue';
import { showSetup } from '../setup/SetupDialog';
import type { TabName } from '../window/Tab';
import { RemedyButton, VerdictText } from '../window/Verdict';
import { showWindow } from '../window/Window';
import { Controls } from './Controls';
import { CostAndMemory } from './CostAndMemory';
import { ManualLink } from './Manual';
import { MoreSettings } from './MoreSettings';
import { lookUpSettings } from './settingAccess';

/** These remedies have a button in the drawer at all times. When one is advised, that button is highlighted. */
const ALWAYS_OFFERED: readonly Remedy[] = ['find_blocks', 'compact', 'patterns'];

/** Whether Winnow is used in the open chat, and the way to the set-up. */
function ChatSwitch(): VNode {
  const app = useLiveApp();
  const enabled = app.session?.state().enabled ?? true;
  return (
    <Row>
      <Checkbox
        id="winnow_enabled"
        title={t`Off, requests are SillyTavern's own and Winnow calls no model`}
        checked={enabled}
        disabled={!app.chat}
        onChange={(on) => switchWinnow(app.requireSession(), on)}
      >
        {t`Use Winnow in this chat`}
      </Checkbox>
      <Actions>
        <Button
          id="winnow_setup"
          title={t`See all that Winnow can do for this chat, and do it with one button`}
          disabled={!app.chat || !enabled}
          onPress={() => showSetup(app)}
        >{t`Set up…`}</Button>
      </Actions>
    </Row>
  );
}

/** How the open chat stands, and what to do next. */
function VerdictCard({ verdict }: { verdict: Verdict | undefined }): VNode {
  const { chat } = useApp();
  const remedy = verdict?.remedy;
  return (
    <div class="winnow-card winnow-verdict">
      <div id="winnow_verdict" role="status">
        {verdict ? (
          <VerdictText verdict={verdict} />
        ) : (
          <Hint>{chat ? t`Reading the chat…` : t`Open a chat first.`}</Hint>
        )}
      </div>
      <Row>
        <span id="winnow_remedy">{remedy && !ALWAYS_OFFERED.includes(remedy) && <RemedyButton remedy={remedy} />}</span>
        <RemedyButton id="winnow_find_blocks" remedy="find_blocks" advised={remedy === 'find_blocks'} />
        <RemedyButton
          id="winnow_compact_now"
          remedy="compact"
          advised={remedy === 'compact'}
          disabled={!chat || remedy === 'winnow_on'}
        />
      </Row>
    </div>
  );
}

function TabButtons(): VNode {
  const app = useApp();
  const buttons: [tab: TabName, id: string, label: string, tooltip: string][] = [
    ['story', 'winnow_view_memory', t`Story`, t`Open the window at the facts and chapters, with a search`],
    ['status', 'winnow_status', t`Status`, t`Open the window at the values of the status blocks, and their changes`],
    [
      'request',
      'winnow_inspect',
      t`Next request`,
      t`Open the window at what the model will be sent, and what that costs`,
    ],
  ];
  return (
    <div class="winnow-row winnow-doors">
      {buttons.map(([tab, id, label, tooltip]) => (
        <Button key={id} id={id} title={tooltip} disabled={!app.chat} onPress={() => showWindow(app, tab)}>
          {label}
        </Button>
      ))}
    </div>
  );
}

function PatternCount({ advised }: { advised: boolean }): VNode {
  const app = useApp();
  const patterns = app.store.patterns(app.chat);
  const scope = scopeName(activeScope(app));
  const idle = patterns.length - app.scanner.runnable(patterns).length;
  return (
    <>
      <Row>
        <p id="winnow_pattern_count" class="pattern-count winnow-hint">
          {patterns.length === 1 ? t`1 pattern active (${scope})` : t`${patterns.length} patterns active (${scope})`}
        </p>
        <Actions>
          <RemedyButton id="manage_strip_patterns" remedy="patterns" advised={advised} />
        </Actions>
      </Row>
      <div id="winnow_pattern_trouble">
        {idle > 0 && <Warning>{t`Suspended or invalid: ${idle}. Open the patterns to see why.`}</Warning>}
      </div>
    </>
  );
}

/** The controls work while the drawer is closed too, for scripts. What reads the whole chat waits until it is `inView`. */
function Drawer({ feed, inView }: { feed: PlanFeed; inView: ReadonlySignal<boolean> }): VNode {
  const app = useLiveApp();
  const judged = useRef<Promise<Verdict> | undefined>(undefined);
  const verdict = useLiveAsync<Verdict | undefined>(() => {
    const latest = feed.latest.value;
    if (!inView.value || latest?.chat !== app.chat) judged.current = undefined;
    // A plan from before the last change does not belong with the memory as it is now, so the old verdict stays.
    else if (latest?.isCurrent()) judged.current = verdictOn(app, latest.plan);
    return judged.current;
  }).value;
  const memory = useLiveAsync(() => (inView.value ? describeMemory(app) : ''));
  const lookUp = lookUpSettings(app);
  const profile = app.store.profileName(app.chat);
  return (
    <>
      <ChatSwitch />
      <VerdictCard verdict={verdict} />
      <Queue id="winnow_queue" />
      <TabButtons />
      <h4>{t`Status blocks`}</h4>
      <PatternCount advised={verdict?.remedy === 'patterns'} />
      <h4>{t`Memory`}</h4>
      <p id="winnow_memory_status" class="winnow-hint">
        {memory.value}
      </p>
      <div id="winnow_profile_note">
        {profile !== '' && <Hint>{t`The settings below are those of the profile "${profile}".`}</Hint>}
      </div>
      <Controls specs={controlTable().front} lookUp={lookUp} />
      <CostAndMemory />
      <MoreSettings lookUp={lookUp} inView={inView.value} />
      <p>
        <ManualLink />
      </p>
    </>
  );
}

/** Adds Winnow's drawer to the Extensions panel. */
export async function mountDrawer(app: Winnow, feed: PlanFeed): Promise<void> {
  const content = await addSettingsPanel();
  const inView = signal(false);
  new ResizeObserver(() => (inView.value = content.offsetParent !== null)).observe(content);
  const draw = (): void => mount(app, content, <Drawer feed={feed} inView={inView} />);
  draw();
  // Drawn at once, and not a moment later, since a script may tick a box and press the button that this enables.
  $(content).on('input change', ':checkbox', draw);
}
