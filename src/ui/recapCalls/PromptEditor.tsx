import { signal, useSignal, type Signal } from '@preact/signals';
import type { VNode } from 'preact';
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
import { Button } from '../kit/Button';
import { openDialog } from '../kit/dialog';
import { Labelled, menuItems, Select, TextArea } from '../kit/Inputs';
import { useApp } from '../kit/mount';
import { Hint, Row, Warning } from '../kit/Text';
import { PromptTester } from './PromptTester';

/** What the user has typed for a prompt. With a `problem`, it could not be saved. */
type TypedPrompts = Partial<Record<PromptName, { text: string; problem?: string }>>;

const titles = (): Record<PromptName, string> => ({
  chapter: t`Chapter`,
  section: t`Section`,
  long_term: t`Long-term summary`,
  scene_break: t`Scene break`,
});

const unsavedIn = (typed: TypedPrompts): PromptName[] =>
  (Object.keys(typed) as PromptName[]).filter((name) => typed[name]?.problem !== undefined);

const variablesOf = (name: PromptName): string =>
  PROMPT_VARIABLES[name]
    .map((variable) => (variable === 'messages' ? `messages (${MESSAGE_FIELDS.join(', ')})` : variable))
    .join(', ');

/** A template is saved as it is typed, whenever it is usable. */
function PromptEditor({ profile, typed }: { profile: string; typed: Signal<TypedPrompts> }): VNode {
  const app = useApp();
  const chosen = useSignal(unsavedIn(typed.value)[0] ?? 'chapter');
  const name = chosen.value;
  const options = (): Options => profileOptions(app.store.settings(), profile);
  const edit = typed.value[name];
  const text = edit?.text ?? promptTemplate(options(), name);
  const problem = edit
    ? edit.problem && `${edit.problem} ${t`It has not been saved.`}`
    : problemWith(app.host, name, text);

  const save = (template: string): void => {
    try {
      savePrompt(app, profile, name, template);
      typed.value = { ...typed.value, [name]: { text: template } };
    } catch (error) {
      typed.value = { ...typed.value, [name]: { text: template, problem: describeError(error) } };
    }
  };
  const reset = async (): Promise<void> => {
    const standard = DEFAULT_PROMPTS[name];
    const isOwn = text !== standard || promptTemplate(options(), name) !== standard;
    const question = t`Replace your "${titles()[name]}" prompt with the default? Your text will be lost.`;
    if (!isOwn || (await confirm(question, t`Replace`))) save(standard);
  };
  const usableOptions = (): Options => {
    if (edit?.problem) throw new Error(edit.problem);
    return options();
  };
  return (
    <>
      <Hint>
        {t`You are editing the prompts of the profile "${profile || t`Default`}". Every chat that uses it gets them.`}
      </Hint>
      <Row>
        <Labelled label={t`Prompt`}>
          <Select items={menuItems(titles())} value={name} onChange={(next) => (chosen.value = next)} />
        </Labelled>
        <Button id="winnow_reset_prompt" onPress={reset}>{t`Reset to default`}</Button>
      </Row>
      <TextArea class="monospace" rows={14} aria-label={t`Template`} spellcheck={false} value={text} onEdit={save} />
      <div role="status">{problem ? <Warning>{problem}</Warning> : edit && <Hint>{t`Saved.`}</Hint>}</div>
      <Hint>{t`A Handlebars template. Variables: ${variablesOf(name)}`}</Hint>
      <PromptTester key={name} name={name} options={usableOptions} />
    </>
  );
}

/** Edits the prompts of the profile in force. Closing it asks before text that could not be saved is given up. */
export async function showPrompts(app: Winnow): Promise<void> {
  const profile = app.store.profileName(app.chat);
  const typed = signal<TypedPrompts>({});
  const spec = { title: t`Prompts`, class: 'winnow-prompts' };
  for (;;) {
    await openDialog(app, spec, <PromptEditor profile={profile} typed={typed} />).result;
    const unsaved = unsavedIn(typed.value)
      .map((name) => titles()[name])
      .join(', ');
    if (unsaved === '') return;
    if (await confirm(t`Your last changes to "${unsaved}" could not be saved. Discard them?`, t`Discard`)) return;
  }
}
