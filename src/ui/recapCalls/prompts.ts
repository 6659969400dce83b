import { problemWith, profileOptions, savePrompt } from '../../app/recapCalls/editPrompts';
import type { Winnow } from '../../app/winnow';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import {
  DEFAULT_PROMPTS,
  MESSAGE_FIELDS,
  PROMPT_VARIABLES,
  promptTemplate,
  type PromptName,
} from '../../core/memory/prompts';
import type { Options } from '../../core/stored/settings';
import { confirm } from '../../host/dialogs';
import { button, fill, h, hint, labelled, row, select, warning } from '../dom';
import { openDialog } from '../dialog';
import { trialView } from './promptTrial';

/** Text that the user has typed and that could not be saved, with the reason. */
type Drafts = Map<PromptName, { text: string; problem: string }>;

const titles = (): Record<PromptName, string> => ({
  chapter: t`Chapter`,
  section: t`Section`,
  long_term: t`Long-term summary`,
  scene_break: t`Scene break`,
});

const variablesOf = (name: PromptName): string =>
  PROMPT_VARIABLES[name]
    .map((variable) => (variable === 'messages' ? `messages (${MESSAGE_FIELDS.join(', ')})` : variable))
    .join(', ');

/** Shows the editor until it is closed. A template is saved as it is typed, whenever it is usable. */
async function edit(app: Winnow, profile: string, drafts: Drafts): Promise<void> {
  const [first = 'chapter'] = drafts.keys();
  const which = select(Object.entries(titles()), first);
  const input = h('textarea', {
    class: 'text_pole monospace',
    rows: 14,
    'aria-label': t`Template`,
    spellcheck: 'false',
  });
  const variables = hint();
  const status = h('div', { role: 'status' });
  const name = (): PromptName => which.value as PromptName;
  const options = (): Options => profileOptions(app.store.settings(), profile);
  const trial = trialView(app, () => {
    const draft = drafts.get(name());
    if (draft) throw new Error(draft.problem);
    return options();
  });

  const showStatus = (otherwise: HTMLElement | false): void => {
    const draft = drafts.get(name());
    fill(status, draft ? warning(draft.problem, ` ${t`It has not been saved.`}`) : otherwise);
  };
  const show = (): void => {
    input.value = drafts.get(name())?.text ?? promptTemplate(options(), name());
    variables.textContent = t`A Handlebars template. Variables: ${variablesOf(name())}`;
    const problem = problemWith(app.host, name(), input.value);
    showStatus(problem !== undefined && warning(problem));
    trial.reset(name());
  };
  const save = (): void => {
    try {
      savePrompt(app, profile, name(), input.value);
      drafts.delete(name());
    } catch (error) {
      drafts.set(name(), { text: input.value, problem: describeError(error) });
    }
    showStatus(hint(t`Saved.`));
  };
  const reset = async (): Promise<void> => {
    const standard = DEFAULT_PROMPTS[name()];
    const isOwn = input.value !== standard || promptTemplate(options(), name()) !== standard;
    const question = t`Replace your "${titles()[name()]}" prompt with the default? Your text will be lost.`;
    if (isOwn && !(await confirm(question, t`Replace`))) return;
    input.value = standard;
    save();
  };

  which.addEventListener('change', () => void app.attempt(show));
  input.addEventListener('input', save);
  const resetButton = button(t`Reset to default`, () => app.attempt(reset), { id: 'winnow_reset_prompt' });
  show();
  await openDialog(
    app,
    { title: t`Prompts`, class: 'winnow-prompts' },
    hint(t`You are editing the prompts of the profile "${profile || t`Default`}". Every chat that uses it gets them.`),
    row(labelled(t`Prompt`, which), resetButton),
    input,
    status,
    variables,
    trial.element,
  ).result;
  trial.reset(name());
}

/** Edits the prompts of the profile in force. Closing it asks before text that could not be saved is given up. */
export async function showPrompts(app: Winnow): Promise<void> {
  const profile = app.store.profileName(app.chat);
  const drafts: Drafts = new Map();
  for (;;) {
    await edit(app, profile, drafts);
    if (drafts.size === 0) return;
    const unsaved = Array.from(drafts.keys(), (name) => titles()[name]).join(', ');
    if (await confirm(t`Your last changes to "${unsaved}" could not be saved. Discard them?`, t`Discard`)) return;
  }
}
