// Vector Storage knows a message by a hash of its whole text, so it runs before Winnow does. Winnow then writes the
// text that quotes its hits anew, from the plan.
import type { Entry } from '../../core/context/entry';
import { asHit } from '../../core/neighbours/vectorHits';
import { context } from '../context';

const PROMPT_KEY = '3_vectors';
const HITS_MACRO = /\{\{\s*text\s*\}\}/gi;

export const vectorText = (): string => context().extensionPrompts[PROMPT_KEY]?.value ?? '';

/** What Winnow wrote there last. Vector Storage leaves it in place for a request that is not a turn of the story. */
let written = '';

/**
 * Makes that text quote `entries` and no other message, and returns the quotes. The host runs the template's other
 * macros when it sends it. A text in which no hit was `found` is some other extension's, and is left to the check.
 */
export function quoteHits(entries: readonly Entry[], found: boolean): string {
  const { extensionPrompts, extensionSettings } = context();
  const prompt = extensionPrompts[PROMPT_KEY];
  const hits = entries.map(({ message, text }) => asHit(message.name, text)).join('\n\n');
  const template = extensionSettings.vectors?.template ?? 'Past events:\n{{text}}';
  if (prompt && (found || prompt.value === written))
    prompt.value = written = hits && template.replace(HITS_MACRO, () => hits);
  return hits;
}
