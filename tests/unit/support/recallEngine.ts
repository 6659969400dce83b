import type { RecallEngine } from '../../../src/app/kernel/ports/recall';
import { Corpus } from '../../../src/core/recall/corpus';
import type { Language, Stemmer } from '../../../src/core/recall/languages';
import { search } from '../../../src/core/recall/search';
import { loadLexicon } from '../../../src/core/recall/words';

// Package names cannot be put together at run time under Vite, so each is spelt out.
const STEMMERS: Record<Language, () => Promise<{ stemmer: Stemmer }>> = {
  en: () => import('@orama/stemmers/english'),
  de: () => import('@orama/stemmers/german'),
  fr: () => import('@orama/stemmers/french'),
  es: () => import('@orama/stemmers/spanish'),
  pt: () => import('@orama/stemmers/portuguese'),
  it: () => import('@orama/stemmers/italian'),
  nl: () => import('@orama/stemmers/dutch'),
  ru: () => import('@orama/stemmers/russian'),
  uk: () => import('@orama/stemmers/ukrainian'),
};

export const newCorpus = async (languages: Language[]): Promise<Corpus> =>
  new Corpus(await loadLexicon(languages, async (language) => (await STEMMERS[language]()).stemmer));

/** What the recall worker does, on this thread. */
export function inProcessEngine(languages: Language[]): RecallEngine {
  const corpus = newCorpus(languages);
  return {
    add: async (sources) => (await corpus).add(sources),
    search: async (query) => search(await corpus, query),
    stop: () => undefined,
  };
}
