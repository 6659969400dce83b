import { describeError } from '../core/errors';
import { Corpus } from '../core/recall/corpus';
import type { Language, Stemmer } from '../core/recall/languages';
import { search } from '../core/recall/search';
import { loadLexicon } from '../core/recall/words';
import type { RecallAnswer, RecallTask } from './recallProtocol';

/** Each stemmer is built as a file of its own, so that only those of the chat's languages are fetched. */
async function loadStemmer(language: Language): Promise<Stemmer> {
  const address = new URL(`stemmers/${language}.js`, import.meta.url);
  return ((await import(address.href)) as { stemmer: Stemmer }).stemmer;
}

let corpus: Corpus;

async function perform(task: RecallTask): Promise<unknown> {
  if (task.kind === 'search') return search(corpus, task.query);
  if (task.kind === 'add') corpus.add(task.sources);
  else corpus = new Corpus(await loadLexicon(task.languages, loadStemmer));
  return undefined;
}

const answer = (message: RecallAnswer): void => self.postMessage(message);

self.addEventListener('message', ({ data }: MessageEvent<RecallTask>) => {
  perform(data).then(
    (result) => answer({ result }),
    (error: unknown) => answer({ error: describeError(error) }),
  );
});
