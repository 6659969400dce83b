import type { RecallEngine } from '../app/recall/ports';
import { t } from '../core/i18n';
import type { Language } from '../core/recall/languages';
import type { RecallAnswer, RecallTask } from '../worker/recallProtocol';
import { EXTENSION_URL } from './context';

/** A task takes milliseconds. A send does not wait this long: it only decides when the worker is given up. */
const TASK_LIMIT_MS = 30_000;

/** Starts a worker for one index. */
export function startRecall(languages: Language[]): RecallEngine {
  const worker = new Worker(new URL('dist/recall.js', EXTENSION_URL), { type: 'module' });
  /** Ends the task in hand. */
  let settle: (answer: RecallAnswer) => void = () => undefined;
  const fail = (): void => settle({ error: t`Its worker did not answer.` });
  worker.onmessage = ({ data }: MessageEvent<RecallAnswer>) => settle(data);
  worker.onerror = fail;

  const perform = <T>(task: RecallTask): Promise<T> =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(fail, TASK_LIMIT_MS);
      settle = (answer) => {
        clearTimeout(timer);
        if ('error' in answer) reject(new Error(answer.error));
        else resolve(answer.result as T);
      };
      worker.postMessage(task);
    });
  const started = perform({ kind: 'start', languages });
  // A failure to start is reported by the first call, and there may never be one.
  started.catch(() => undefined);
  return {
    add: (sources) => started.then(() => perform({ kind: 'add', sources })),
    search: (query) => started.then(() => perform({ kind: 'search', query })),
    stop() {
      worker.terminate();
      fail();
    },
  };
}
