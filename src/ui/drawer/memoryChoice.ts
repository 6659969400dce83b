import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { applyMemoryChoice, MEMORY_CHOICES, memoryChoiceOf, type MemoryChoice } from '../../core/stored/memoryChoice';
import type { Options } from '../../core/stored/settings';
import { fill, find, hint, setChoices, warning, type Child, type Choice } from '../dom';

function explain(choice: MemoryChoice | undefined, options: Options): Child[] {
  const { keep_recent_messages: keep, context_budget: budget } = options;
  if (!choice) return [hint(t`Your own settings, or a choice that was made for another context size.`)];
  if (choice === 'balanced') return [hint(t`The defaults: up to a quarter of the context for memory.`)];
  return [
    hint(
      t`At least ${keep} messages word for word, ${budget.max_prompt_tokens} tokens for memory and ${options.recall.max_tokens} for recall.`,
    ),
    budget.max_chat_tokens > 0 &&
      !options.auto_compact &&
      warning(t`Switch on "Compact automatically" too, or older messages are forgotten.`),
  ];
}

/** Wires the one choice between cost and memory. Returns a function that shows it anew. */
export function bindMemoryChoice(app: Winnow, drawer: HTMLElement): () => void {
  const menu = find(drawer, 'select', 'winnow_memory_choice');
  const labels: Record<MemoryChoice, string> = {
    cheapest: t`Cheapest`,
    balanced: t`Balanced`,
    most: t`Remembers most`,
  };
  const current = (): MemoryChoice | undefined => memoryChoiceOf(app.store.options(app.chat), app.host.contextSize());
  const show = (): void => {
    const choice = current();
    const choices = MEMORY_CHOICES.map((each): Choice => [each, labels[each]]);
    setChoices(menu, choice ? choices : [...choices, ['custom', t`Custom`]], choice ?? 'custom');
    fill(find(drawer, 'div', 'winnow_memory_choice_note'), ...explain(choice, app.store.options(app.chat)));
  };
  const choose = (): void => {
    const choice = MEMORY_CHOICES.find((each) => each === menu.value);
    if (!choice) return;
    app.store.changeSettings(() => applyMemoryChoice(app.store.options(app.chat), choice, app.host.contextSize()));
  };
  menu.addEventListener('change', () => void app.attempt(choose).then(show));
  return show;
}
