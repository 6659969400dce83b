// Vector Storage knows a message by a hash of its whole text, so it runs before Winnow does. Winnow then writes the
// text that quotes its hits anew, from the plan.
import type { Entry } from '../../core/context/entry';
import { asHit } from '../../core/neighbours/vectorHits';
import { context } from '../context';

const PROMPT_KEY = '3_vectors';
const HITS_MACRO = /\{\{\s*text\s*\}\}/gi;

export const vectorText = (): string => context().extensionPrompts[PROMPT_KEY]?.value ?? '';

/** Makes that text hold these messages and no other. The host runs the template's other macros when it sends it. */
export function quoteHits(entries: readonly Entry[]): string {
  const { extensionPrompts, extensionSettings } = context();
  const prompt = extensionPrompts[PROMPT_KEY];
  const hits = entries.map(({ message, text }) => asHit(message.name, text)).join('\n\n');
  const template = extensionSettings.vectors?.template ?? '{{text}}';
  if (prompt) prompt.value = hits && template.replace(HITS_MACRO, () => hits);
  return hits;
}
