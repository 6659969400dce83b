// The recall worker. It holds one chat's search index, so that indexing and searching cannot freeze the page.
import { expose } from 'comlink';
import { Corpus, type CorpusSource } from '../core/recall/corpus';
import type { Language, Stemmer } from '../core/recall/languages';
import { search, type RecallQuery } from '../core/recall/search';
import { loadLexicon } from '../core/recall/words';

/** Each stemmer is built as a file of its own, so that only those of the chat's languages are fetched. */
async function loadStemmer(language: Language): Promise<Stemmer> {
  const address = new URL(`stemmers/${language}.js`, import.meta.url);
  return ((await import(address.href)) as { stemmer: Stemmer }).stemmer;
}

let corpus: Corpus;

const calls = {
  /** Must have answered before any other call is made. */
  async start(languages: Language[]): Promise<void> {
    corpus = new Corpus(await loadLexicon(languages, loadStemmer));
  },
  add: (sources: CorpusSource[]) => corpus.add(sources),
  search: (query: RecallQuery) => search(corpus, query),
};

export type RecallWorkerCalls = typeof calls;
expose(calls);
