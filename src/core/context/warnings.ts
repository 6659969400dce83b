import { formatRange, type Range } from '../chat/range';
import { t } from '../i18n';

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
  uncorrected: () =>
    t`Some changed messages do not fit as corrections, so the model knows only their old recap. Repair the memory.`,
};

export type Warning = keyof typeof WARNINGS | Range;

/** A range stands for the warning that only it is sent. */
export const describeWarning = (warning: Warning): string =>
  typeof warning === 'string'
    ? WARNINGS[warning]()
    : t`Only messages ${formatRange(warning)} are sent. Every later turn is left out until you remove this range: /context-only off=true`;
