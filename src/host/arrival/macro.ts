import { memoryOnce } from '../../core/arrival/macro';
import { t } from '../../core/i18n';
import { context } from '../context';
import type { GenerateData } from '../request/builtRequest';
import { textForMacro, textPlacedByHost } from '../request/injections';

const NAME = 'winnow_memory';

/** What the macro has given since the last request was built. */
const expansions = new Set<string>();

/** @param onUse Called whenever SillyTavern expands it. */
export function registerMemoryMacro(onUse: () => void): void {
  const handler = (): string => {
    const text = textForMacro();
    expansions.add(text);
    onUse();
    return text;
  };
  const description = t`Winnow's memory and facts, when the chat's position for them is this macro.`;
  const host = context();
  if (host.powerUserSettings.experimental_macro_engine) host.macros.register(NAME, { description, handler });
  else host.registerMacro(NAME, handler, description);
}

/**
 * Leaves the memory of the present plan at the request's first macro, and nothing at any other. In a group, a macro
 * that was expanded before the plan may hold another member's memory, which goes even if the speaker has none.
 */
export function settleMacros(data: GenerateData): void {
  // If the memory has since been given another position, the same text in the request is no expansion.
  const placed = textPlacedByHost();
  const given = [...expansions].filter((text) => !placed.includes(text));
  expansions.clear();
  if (given.length === 0) return;
  const rewrite = memoryOnce(textForMacro(), given);
  if (typeof data.input === 'string') data.input = rewrite(data.input);
  if (typeof data.prompt === 'string') data.prompt = rewrite(data.prompt);
  if (!Array.isArray(data.prompt)) return;
  const { prompt } = data;
  const kept = prompt.filter((message) => {
    if (typeof message.content !== 'string' || message.content.trim() === '') return true;
    message.content = rewrite(message.content);
    // Some providers refuse an empty message.
    return message.content.trim() !== '';
  });
  prompt.splice(0, prompt.length, ...kept);
}
