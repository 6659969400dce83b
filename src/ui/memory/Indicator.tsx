import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { placeAboveSendBox } from '../../host/page';
import { Button, IconButton } from '../kit/Button';
import { useOperations } from '../kit/live';
import { mount, useApp } from '../kit/mount';
import { Actions, Icon, type WithChildren } from '../kit/Text';
import { showWindow } from '../window/Window';
import { Answers, describeMatter, useMatters } from './Matters';
import { progressOf } from './Queue';

interface IndicatorLineProps extends WithChildren {
  /** `idle` hides the line. */
  state: string;
  icon?: string;
  text?: string;
}

const IndicatorLine = ({ state, icon, text, children }: IndicatorLineProps): VNode => (
  <div id="winnow_indicator" class="winnow" hidden={state === 'idle'} data-state={state}>
    {icon && <Icon name={icon} />}
    <span class="winnow-indicator-text" role="status" title={text}>
      {text}
    </span>
    <Actions>{children}</Actions>
  </div>
);

function Indicator(): VNode {
  const app = useApp();
  const matters = useMatters();
  const texts = matters.map(({ text }) => text);
  // The matters that the user has hidden here. One shows again if it is settled and comes back, or in another chat.
  const hidden = useSignal<string[]>([]);
  useLayoutEffect(() => void (hidden.value = hidden.value.filter((text) => texts.includes(text))), [texts.join()]);
  useLayoutEffect(() => void (hidden.value = []), [app.chat]);

  const running = useOperations().find(({ type, status }) => status === 'running' && type !== 'strip_content');
  if (running) {
    return (
      <IndicatorLine state="running" icon="spinner fa-spin" text={[running.title, ...progressOf(running)].join(' · ')}>
        <Button onPress={() => app.queue.cancel(running.id)}>{t`Cancel`}</Button>
      </IndicatorLine>
    );
  }
  const [matter, ...others] = matters.filter(({ text }) => !hidden.value.includes(text));
  if (!matter) return <IndicatorLine state="idle" />;
  return (
    <IndicatorLine
      state={matter.kind}
      icon={matter.kind === 'paused' ? 'pause' : 'triangle-exclamation'}
      text={others.length > 0 ? t`${describeMatter(matter)} (${others.length} more)` : describeMatter(matter)}
    >
      <Answers matter={matter} />
      <IconButton icon="book-open" label={t`Open the Story tab`} onPress={() => showWindow(app, 'story')} />
      <IconButton icon="xmark" label={t`Hide this line`} onPress={() => (hidden.value = texts)} />
    </IndicatorLine>
  );
}

/** Adds a line above the message box, which shows while recaps are being written or something waits for the user. */
export const mountIndicator = (app: Winnow): void => mount(app, placeAboveSendBox(), <Indicator />);
