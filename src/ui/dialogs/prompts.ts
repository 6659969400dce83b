import type { Winnow } from '../../app/winnow';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { DEFAULT_PROMPTS, promptTemplate, type PromptName } from '../../core/memory/prompts';
import { button, fill, h, hint, labelled, row, select, warning } from '../dom';
import { openDialog } from './dialog';

const PROBE = 'the-text-to-read';

/** Why the template cannot serve, if it cannot. */
function problemWith(app: Winnow, name: PromptName, template: string): string | undefined {
  const reads = name === 'chapter' || name === 'scene_break';
  const data = reads ? { messages: [{ index: 0, name: '', is_user: false, text: PROBE }] } : { summaries: [PROBE] };
  try {
    return app.host.render(template, data).includes(PROBE)
      ? undefined
      : t`The prompt "${name}" does not include the text to summarise.`;
  } catch (error) {
    return t`The prompt "${name}" is not a valid template: ${describeError(error)}`;
  }
}

/** Edits the prompts of the profile in force. A template is saved as it is typed, whenever it is usable. */
export function showPrompts(app: Winnow): void {
  const names: Record<PromptName, string> = {
    chapter: t`Chapter`,
    section: t`Section`,
    long_term: t`Long-term summary`,
    scene_break: t`Scene break`,
  };
  const which = select(Object.entries(names), 'chapter');
  const input = h('textarea', {
    class: 'text_pole monospace',
    rows: 16,
    'aria-label': t`Template`,
    spellcheck: 'false',
  });
  const variables = hint();
  const status = h('div', { role: 'status' });
  const name = (): PromptName => which.value as PromptName;

  const show = (): void => {
    input.value = promptTemplate(app.store.options(app.chat), name());
    const messages = 'messages (index, name, is_user, text)';
    const list = {
      chapter: `${messages}, words`,
      scene_break: `${messages}, earliest, latest`,
      section: 'summaries, words',
      long_term: 'summaries, words',
    };
    variables.textContent = t`A Handlebars template. Variables: ${list[name()]}`;
    fill(status);
  };
  const save = (template: string): void => {
    const problem = problemWith(app, name(), template);
    fill(status, problem ? warning(problem, ` ${t`It has not been saved.`}`) : hint(t`Saved.`));
    if (problem) return;
    app.store.changeSettings(
      () => (app.store.options(app.chat).prompts[name()] = template === DEFAULT_PROMPTS[name()] ? '' : template),
    );
  };
  const reset = (): void => save((input.value = DEFAULT_PROMPTS[name()]));

  which.addEventListener('change', show);
  input.addEventListener('input', () => void app.attempt(() => save(input.value)));
  const resetButton = button(t`Reset to default`, () => app.attempt(reset), { id: 'winnow_reset_prompt' });
  openDialog(
    app,
    { title: t`Prompts`, class: 'winnow-prompts' },
    row(labelled(t`Prompt`, which), resetButton),
    input,
    variables,
    status,
  );
  show();
}
