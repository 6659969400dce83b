import type { BookEntries } from '../../../core/ledger/lorebook';

export interface LorebookHost {
  /**
   * Replaces a lorebook's entries, and makes the book if there is none. It attaches it to nothing.
   * @param change Gets the present entries, and a new one with SillyTavern's defaults.
   * @returns The book's name as SillyTavern has it.
   */
  changeLorebook(name: string, change: (entries: BookEntries, blank: object) => BookEntries): Promise<string>;
}
