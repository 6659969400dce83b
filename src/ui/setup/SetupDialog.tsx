import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { compactAfterSetup, runSteps } from '../../app/setup/run';
import type { SetupStep } from '../../app/setup/step';
import { findSteps } from '../../app/setup/steps';
import { assertOn } from '../../app/kernel/switch';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { whatStays } from '../blocks/FindBlocks';
import { Button } from '../kit/Button';
import { openDialog } from '../kit/dialog';
import { MessageExcerpts } from '../kit/Excerpt';
import { Checkbox } from '../kit/Inputs';
import { useAsync } from '../kit/live';
import { Loaded } from '../kit/Loaded';
import { useApp } from '../kit/mount';
import { Hint } from '../kit/Text';
import { Queue } from '../memory/Queue';
import { Changes } from './Changes';

interface StepCardProps {
  step: SetupStep;
  ticked: boolean;
  onTick: (ticked: boolean) => void;
}

const StepCard = ({ step: { id, title, details, finding }, ticked, onTick }: StepCardProps): VNode => (
  <div class="winnow-card" data-step={id}>
    <Checkbox checked={ticked} onChange={onTick}>
      <strong>{title}</strong>
    </Checkbox>
    {details.map((text) => (
      <Hint key={text}>{text}</Hint>
    ))}
    {finding && (
      <>
        <Hint>
          {t`Matches: ${finding.matches} · Tokens saved across the chat: about ${finding.tokens}`} ·{' '}
          {whatStays(finding)}
        </Hint>
        <MessageExcerpts messages={finding.samples} step={1} />
      </>
    )}
  </div>
);

/** The button that had the focus is gone once the steps are done. */
const takeFocus = (element: HTMLElement | null): void => element?.focus();

function Steps({ steps }: { steps: readonly SetupStep[] }): VNode {
  const open = useApp().requireOpen();
  const ticked = useSignal(steps.filter((step) => step.ticked));
  const running = useSignal(false);
  const changes = useSignal<string[]>([]);
  const tick = (step: SetupStep, on: boolean): void => {
    ticked.value = steps.filter((each) => (each === step ? on : ticked.value.includes(each)));
  };
  const run = async (): Promise<void> => {
    running.value = true;
    const tell = (text: string): void => void (changes.value = [...changes.value, text]);
    const done = await runSteps(open, steps, ticked.value, tell).finally(() => (running.value = false));
    await compactAfterSetup(open, done);
  };
  if (changes.value.length > 0 && !running.value)
    return (
      <>
        <p tabIndex={-1} ref={takeFocus}>
          {t`Winnow is set up. You can close this and play on: any recaps are written meanwhile.`}
        </p>
        <Changes texts={changes.value} />
        <Queue />
      </>
    );
  return (
    <>
      <Hint>{t`Untick what you do not want. No step changes a message, and each can be undone.`}</Hint>
      {steps.map((step, i) => (
        <StepCard key={i} step={step} ticked={ticked.value.includes(step)} onTick={(on) => tick(step, on)} />
      ))}
      <div class="winnow-setup-foot">
        <Button
          id="winnow_setup_run"
          class="winnow-primary"
          inactive={ticked.value.length === 0 || running.value}
          onPress={run}
        >
          {t`Set up`}
        </Button>
      </div>
    </>
  );
}

function Setup(): VNode {
  const app = useApp();
  const found = useAsync(() => findSteps(app));
  return (
    <div class="winnow-list" aria-live="polite">
      <Loaded from={found} progress={t`Reading the chat…`}>
        {(steps) =>
          steps.length === 0 ? <p>{t`There is nothing to set up in this chat.`}</p> : <Steps steps={steps} />
        }
      </Loaded>
    </div>
  );
}

/** Shows all that Winnow can do for the open chat, with one button that does it. */
export function showSetup(app: Winnow): void {
  assertOn(app.requireSession());
  openDialog(app, { title: t`Set up Winnow`, class: 'winnow-setup' }, <Setup />);
}
