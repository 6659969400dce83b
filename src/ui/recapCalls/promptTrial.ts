import { promptTrial, sampleRange, type PromptTrial } from '../../app/recapCalls/promptTrial';
import type { Written } from '../../app/recapCalls/recapWriter';
import type { Winnow } from '../../app/winnow';
import { parseRange } from '../../core/chat/range';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import type { PromptName } from '../../core/memory/prompts';
import type { Options } from '../../core/stored/settings';
import { button, fill, h, hint, icon, labelled, row, warning, type Child } from '../dom';

export interface TrialView {
  element: HTMLElement;
  /** Ends any call and clears its result, ready for this prompt. */
  reset(name: PromptName): void;
}

const quoted = (text: string): HTMLElement => h('div', { class: 'winnow-text', tabindex: 0 }, text);

const result = ({ title, text, facts = [], doubt }: Written): Child[] => [
  hint(t`This is only a trial. Nothing was stored.`),
  doubt !== undefined && warning(doubt),
  title !== undefined && h('strong', {}, title),
  quoted(text),
  facts.length > 0 && hint(t`It would suggest these facts:`),
  facts.length > 0 && h('ul', {}, ...facts.map((fact) => h('li', {}, fact))),
];

/** Previews a prompt on messages of the open chat, and tries it. `options` throws while the prompt is not usable. */
export function trialView(app: Winnow, options: () => Options): TrialView {
  const range = h('input', { class: 'text_pole', id: 'winnow_prompt_range' });
  const output = h('div', { class: 'winnow-prompt-trial', 'aria-live': 'polite' });
  let name: PromptName = 'chapter';
  let running = new AbortController();

  const stop = (): void => {
    running.abort();
    tryIt.disabled = false;
    fill(output);
  };
  const showProgress = (text: string): void =>
    fill(output, row(hint(icon('spinner fa-spin'), ` ${text}`), button(t`Cancel`, stop)));

  async function show(work: (trial: PromptTrial, signal: AbortSignal) => Promise<Child[]>): Promise<void> {
    stop();
    running = new AbortController();
    const { signal } = running;
    tryIt.disabled = true;
    let content: Child[];
    try {
      const messages = parseRange(range.value, app.requireChat().messages.length);
      const trial = await promptTrial(app.recapper, options(), name, messages);
      signal.throwIfAborted();
      content = await work(trial, signal);
    } catch (error) {
      content = [warning(describeError(error))];
    }
    if (signal.aborted) return;
    tryIt.disabled = false;
    fill(output, ...content);
    output.scrollIntoView({ block: 'nearest' });
  }

  const preview = button(
    t`Preview`,
    () =>
      show(async (trial) => {
        const prompt = await trial.preview();
        return [hint(t`The model would be sent this, ${await app.count(prompt)} tokens:`), quoted(prompt)];
      }),
    { id: 'winnow_preview_prompt', title: t`Show what the model would be sent. It makes no call.` },
  );
  const tryIt = button(
    t`Try it`,
    () =>
      show(async (trial, signal) => {
        showProgress(t`Waiting for the model…`);
        return result(await trial.run(signal, showProgress));
      }),
    { id: 'winnow_try_prompt', title: t`Call the model with these messages and show its answer. Nothing is stored.` },
  );

  return {
    element: h('div', {}, row(labelled(t`Messages to try it on`, range), preview, tryIt), output),
    reset(prompt) {
      stop();
      name = prompt;
      const sample = app.chat && sampleRange(app.requireSession(), name);
      range.value = sample && sample.to >= 0 ? `${sample.from}-${sample.to}` : '';
    },
  };
}
