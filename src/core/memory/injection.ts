import type { Level } from '../stored/recaps';
import { sum } from '../tokens';
import type { Placed } from './validity';

const FRAME_TOKENS = 36;
const LABEL_TOKENS = 6;

export function memoryTokens(recaps: readonly Placed[]): number {
  const tokens = sum(recaps.map(({ recap }) => (recap.text === '' ? 0 : recap.tokens + LABEL_TOKENS)));
  return tokens === 0 ? 0 : tokens + FRAME_TOKENS;
}

/**
 * The recaps that fit the budget. Compaction merges until all do; between compactions, the oldest of the most
 * detailed level give way first, and their messages return to the prompt. The last one always stays.
 */
export function withinBudget(top: readonly Placed[], budget: number): Placed[] {
  const kept = [...top];
  for (const level of ['chapter', 'section'] as const) {
    while (kept.length > 1 && memoryTokens(kept) > budget) {
      const at = kept.findIndex(({ recap }) => recap.level === level);
      if (at < 0) break;
      kept.splice(at, 1);
    }
  }
  return kept;
}

/** The text that the model reads. Its labels are for the model, and are not translated. */
export function formatMemory(recaps: readonly Placed[]): string {
  const part = (level: Level, heading: string, label?: string): string[] => {
    const lines = recaps
      .filter(({ recap }) => recap.level === level && recap.text !== '')
      .map(({ recap, number }) => (label ? `[${label} ${number}] ${recap.text}` : recap.text));
    return lines.length > 0 ? [[heading, ...lines].join('\n')] : [];
  };
  const parts = [
    ...part('long_term', '[Long-term Summary]'),
    ...part('section', '[Medium-term Summaries]', 'Section'),
    ...part('chapter', '[Recent Summaries]', 'Chapter'),
  ];
  return parts.length > 0
    ? ['[Compressed Conversation History]', ...parts, '[End Compressed History]'].join('\n\n')
    : '';
}

/** Breaks up SillyTavern's macro forms with a zero-width space, so that injected text stays text. */
export function defuseMacros(text: string): string {
  return text.replace(/\{(?=\{)|\}(?=\})|<(?=(?:user|bot|char|charifnotgroup|group)>)/gi, '$&\u200b');
}
