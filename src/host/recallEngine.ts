import { wrap } from 'comlink';
import type { RecallEngine } from '../app/kernel/ports/recall';
import { t } from '../core/i18n';
import type { Language } from '../core/recall/languages';
import type { RecallWorkerCalls } from '../worker/recall';
import { EXTENSION_URL } from './context';

/** A call takes milliseconds. A send does not wait this long: it only decides when the worker is given up. */
const CALL_LIMIT_MS = 30_000;

/** Starts a worker for one index. It takes one call at a time. */
export function startRecall(languages: Language[]): RecallEngine {
  const worker = new Worker(new URL('dist/recall.js', EXTENSION_URL), { type: 'module' });
  const remote = wrap<RecallWorkerCalls>(worker);
  /** Rejects the call that is under way. */
  let fail = (): void => undefined;
  worker.onerror = () => fail();

  const limited = <T>(call: Promise<T>): Promise<T> =>
    new Promise((resolve, reject) => {
      fail = () => reject(new Error(t`Its worker did not answer.`));
      const timer = setTimeout(fail, CALL_LIMIT_MS);
      void call.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  const started = limited(remote.start(languages));
  // A failure to start is reported by the first call, and there may never be one.
  started.catch(() => undefined);
  return {
    add: (sources) => started.then(() => limited(remote.add(sources))),
    search: (query) => started.then(() => limited(remote.search(query))),
    stop() {
      worker.terminate();
      fail();
    },
  };
}
