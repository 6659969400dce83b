import type { VNode } from 'preact';
import { billingOf } from '../../app/cost/terms';
import { allowanceOf } from '../../core/context/memoryBudget';
import { t } from '../../core/i18n';
import { applyMemoryChoice, memoryChoiceOf, type MemoryChoice } from '../../core/stored/memoryChoice';
import type { Options } from '../../core/stored/settings';
import { Labelled, menuItems, Select, type MenuItem } from '../kit/Inputs';
import { useApp } from '../kit/mount';
import { Hint, Warning } from '../kit/Text';

function ChoiceNote({ choice, options }: { choice: MemoryChoice | undefined; options: Options }): VNode {
  const memory = allowanceOf(options, useApp().host.contextSize());
  const { keep_recent_messages: keep, context_budget: budget } = options;
  if (!choice) return <Hint>{t`Your own settings, or a choice that was made for another context size or model.`}</Hint>;
  if (choice === 'balanced') return <Hint>{t`The defaults: up to a quarter of the context for memory.`}</Hint>;
  return (
    <>
      <Hint>
        {t`At least ${keep} messages word for word, ${memory} tokens for memory and ${options.recall.max_tokens} for recall.`}
      </Hint>
      {choice === 'cheapest' && !options.auto_compact && (
        <Warning>
          {budget.max_chat_tokens > 0
            ? t`Switch on "Compact automatically" too, or older messages are forgotten.`
            : t`Switch on "Compact automatically" too, or this choice saves little.`}
        </Warning>
      )}
    </>
  );
}

/** One menu that sets several budgets at once, from "Cheapest" to "Remembers most". */
export function CostAndMemory(): VNode {
  const { store, host, chat } = useApp();
  const options = store.options(chat);
  const billing = billingOf({ store, host, chat });
  const cache = billing.rule === 'none' ? undefined : billing;
  const choice = memoryChoiceOf(options, host.contextSize(), cache);
  const items: MenuItem<MemoryChoice | 'custom'>[] = menuItems<MemoryChoice>({
    cheapest: t`Cheapest`,
    balanced: t`Balanced`,
    most: t`Remembers most`,
  });
  if (!choice) items.push(['custom', t`Custom`]);
  const choose = (chosen: MemoryChoice | 'custom'): void => {
    if (chosen !== 'custom')
      store.changeOptions(chat, (each) => applyMemoryChoice(each, chosen, host.contextSize(), cache));
  };
  return (
    <>
      <Labelled label={t`Cost and memory`}>
        <Select
          id="winnow_memory_choice"
          title={t`Sets how much of the chat, the memory and recall each request holds`}
          items={items}
          value={choice ?? 'custom'}
          onChange={choose}
        />
      </Labelled>
      <div id="winnow_memory_choice_note">
        <ChoiceNote choice={choice} options={options} />
      </div>
    </>
  );
}
