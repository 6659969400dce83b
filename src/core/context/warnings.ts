import { formatRange, type Range } from '../chat/range';
import { t } from '../i18n';
import { shortened } from '../shortened';

const WARNINGS = {
  chat_budget: () =>
    t`The chat budget is too small for the pins and the recent messages. They are sent anyway: raise the budget or unpin some.`,
  pin_budget: () =>
    t`Pinned messages go over the budget for memory and pins. They are sent anyway: raise the budget or unpin some.`,
  memory_budget: () =>
    t`The memory is over its budget, so some messages may be back in the request. Press Compact Now, or raise the budget.`,
  memory_squeezed: () =>
    t`The context is too small for both the recent messages and the whole memory, so part of the memory is left out. Raise the context size, or keep fewer recent messages.`,
  no_room: () =>
    t`The pins, the facts, the current blocks and the message being answered do not fit in the context beside the card and prompts. Unpin some messages, or raise the context size.`,
  withheld: () =>
    t`Part of the memory is not sent, because it tells of messages that are hidden, skipped, excluded, unseen or deleted. Repair it, or say that it is still right.`,
  uncorrected: () =>
    t`Some changed messages do not fit as corrections, so the model knows only their old recap. Repair the memory.`,
};

/** A range stands for the warning that only it is sent, and `facts` for those that found no room. */
export type Warning = keyof typeof WARNINGS | Range | { facts: readonly string[] };

/** As many facts as a notice can name. The others are the ones between these in the list. */
const FACTS_NAMED = 3;
const LONGEST_NAME = 50;

function describeFacts(facts: readonly string[]): string {
  const names = facts.map((text) => `"${shortened(text, LONGEST_NAME)}"`);
  const list = names.length > FACTS_NAMED ? `${names[0] ?? ''} … ${names.at(-1) ?? ''}` : names.join(', ');
  return t`The facts leave no room for the message being answered, so the oldest (${facts.length}) are not sent: ${list}. Remove some, or raise the context size.`;
}

export function describeWarning(warning: Warning): string {
  if (typeof warning === 'string') return WARNINGS[warning]();
  if ('facts' in warning) return describeFacts(warning.facts);
  return t`Only messages ${formatRange(warning)} are sent. Every later turn is left out until you remove this range: /context-only off=true`;
}
