/**
 * A ready-made pattern. Its examples are its tests and its documentation. Users' lists hold copies of its regex, by
 * which a preset is known to be safe without the worker, so a released regex must stay among the presets.
 */
export interface Preset {
  id: string;
  aliases?: string[];
  name: () => string;
  pattern: string;
  flags: string;
  keep_latest: number;
  removes: { before: string; after: string }[];
  /** Texts that it must leave as they are. */
  keeps: string[];
  /** What story it can remove, in words for whoever picks it. A preset without one removes none. */
  caution?: () => string;
}

/** An example in which the block stands between two paragraphs. */
export function between(block: string): { before: string; after: string } {
  return { before: `She waits.\n\n${block}\n\nHe nods.`, after: 'She waits.\n\nHe nods.' };
}

/** An example in which the block ends the reply. */
export function atEnd(block: string): { before: string; after: string } {
  return { before: `She waits.\n\n${block}`, after: 'She waits.' };
}
