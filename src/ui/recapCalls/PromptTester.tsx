import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { promptTrial, sampleRange, type PromptTrial } from '../../app/recapCalls/promptTrial';
import type { WrittenRecap } from '../../app/recapCalls/recapWriter';
import type { Winnow } from '../../app/winnow';
import { parseRange } from '../../core/chat/range';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import type { PromptName } from '../../core/memory/prompts';
import type { Options } from '../../core/stored/settings';
import { Button } from '../kit/Button';
import { Labelled, TextInput } from '../kit/Inputs';
import { useApp } from '../kit/mount';
import { Hint, Row, Spinner, Warning } from '../kit/Text';

const Quoted = ({ text }: { text: string }): VNode => (
  <div class="winnow-text" tabIndex={0}>
    {text}
  </div>
);

const Listed = ({ heading, items }: { heading: string; items: string[] }): VNode | null =>
  items.length === 0 ? null : (
    <>
      <Hint>{heading}</Hint>
      <ul>
        {items.map((item) => (
          <li key={item}>{item}</li>
        ))}
      </ul>
    </>
  );

const TrialRecap = ({ title, text, facts = [], lines = [], doubt }: WrittenRecap): VNode => (
  <>
    <Hint>{t`This is only a trial. Nothing was stored.`}</Hint>
    {doubt !== undefined && <Warning>{doubt}</Warning>}
    {title !== undefined && <strong>{title}</strong>}
    <Quoted text={text} />
    <Listed heading={t`It would suggest these facts:`} items={facts} />
    <Listed
      heading={t`It would add these lines to the ledger:`}
      items={lines.map(({ subject, topic, value, cues }) => [subject, topic, value, cues].filter(Boolean).join(' | '))}
    />
  </>
);

function suggestedRange(app: Winnow, name: PromptName): string {
  const sample = app.chat && sampleRange(app.requireSession(), name);
  return sample && sample.to >= 0 ? `${sample.from}-${sample.to}` : '';
}

interface PromptTesterProps {
  name: PromptName;
  /** The settings that hold the prompt. Throws while the prompt is not usable. */
  options: () => Options;
}

/** Shows what a prompt makes of some messages of the open chat, and tries it on the model. */
export function PromptTester({ name, options }: PromptTesterProps): VNode {
  const app = useApp();
  const range = useSignal(suggestedRange(app, name));
  const running = useSignal<AbortController>();
  const progress = useSignal<string>();
  const result = useSignal<VNode>();
  const output = useRef<HTMLDivElement>(null);

  const stop = (): void => {
    running.value?.abort();
    running.value = progress.value = result.value = undefined;
  };
  useLayoutEffect(() => stop, []);
  useLayoutEffect(() => {
    if (result.value) output.current?.scrollIntoView({ block: 'nearest' });
  }, [result.value]);

  const run = async (work: (trial: PromptTrial, signal: AbortSignal) => Promise<VNode>): Promise<void> => {
    stop();
    const { signal } = (running.value = new AbortController());
    let content: VNode;
    try {
      const trial = await promptTrial(
        app.recapper,
        options(),
        name,
        parseRange(range.value, app.requireChat().messages.length),
      );
      signal.throwIfAborted();
      content = await work(trial, signal);
    } catch (error) {
      content = <Warning>{describeError(error)}</Warning>;
    }
    if (signal.aborted) return;
    running.value = progress.value = undefined;
    result.value = content;
  };
  const preview = async (trial: PromptTrial): Promise<VNode> => {
    const prompt = await trial.preview();
    return (
      <>
        <Hint>{t`The model would be sent this, ${await app.count(prompt)} tokens:`}</Hint>
        <Quoted text={prompt} />
      </>
    );
  };
  const callModel = async (trial: PromptTrial, signal: AbortSignal): Promise<VNode> => {
    progress.value = t`Waiting for the model…`;
    return <TrialRecap {...await trial.run(signal, (note) => (progress.value = note))} />;
  };

  return (
    <>
      <Row>
        <Labelled label={t`Messages to try it on`}>
          <TextInput id="winnow_prompt_range" text={range} />
        </Labelled>
        <Button
          id="winnow_preview_prompt"
          title={t`Show what the model would be sent. It makes no call.`}
          onPress={() => run(preview)}
        >
          {t`Preview`}
        </Button>
        <Button
          id="winnow_try_prompt"
          title={t`Call the model with these messages and show its answer. Nothing is stored.`}
          inactive={running.value !== undefined}
          onPress={() => run(callModel)}
        >
          {t`Try it`}
        </Button>
      </Row>
      <div ref={output} class="winnow-prompt-trial" aria-live="polite">
        {progress.value && (
          <Row>
            <Spinner>{progress.value}</Spinner>
            <Button onPress={stop}>{t`Cancel`}</Button>
          </Row>
        )}
        {result.value}
      </div>
    </>
  );
}
