import { SlowRule, WorkerUnavailable, type Matcher } from '../app/ports';
import { t } from '../core/i18n';
import { sum } from '../core/tokens';
import type { FromWorker, Task } from '../worker/protocol';
import { context, EXTENSION_URL } from './context';

/** For one rule over one batch. A very long message gets more, in proportion. */
const RULE_LIMIT_MS = 1000;
const CHARACTERS_PER_EXTRA_MS = 1000;
const START_LIMIT_MS = 10_000;
const DETECT_LIMIT_MS = 30_000;
/** After the page itself was busy, a due timer can fire before the worker's waiting message is read. */
const GRACE_MS = 50;
/** A timer this many times late means that the tab was frozen or the device asleep, and the worker with it. */
const ASLEEP_FACTOR = 3;

/** Settles with the worker's next `ready` or `done`. Each rule that starts gets `limit` anew. */
function listen(worker: Worker, limit: number, overdue: (rule: number) => Error): Promise<unknown> {
  let timer: number | undefined;
  return new Promise((resolve, reject) => {
    const watch = (rule: number, isSecondChance = false): void => {
      const start = Date.now();
      clearTimeout(timer);
      timer = window.setTimeout(() => {
        if (!isSecondChance && Date.now() - start > limit * ASLEEP_FACTOR) watch(rule, true);
        else timer = window.setTimeout(() => reject(overdue(rule)), GRACE_MS);
      }, limit);
    };
    worker.onerror = () => reject(unavailable());
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (data.kind === 'rule') watch(data.index);
      else if (data.kind === 'failed')
        reject(data.rule === undefined ? new Error(data.message) : new SlowRule(data.rule));
      else resolve(data.kind === 'done' ? data.result : undefined);
    };
    watch(0);
  }).finally(() => clearTimeout(timer));
}

const unavailable = (): Error =>
  new WorkerUnavailable(t`The pattern worker did not start. Reload the page to try again.`);

async function start(): Promise<Worker> {
  const address = new URL(`dist/worker.js?locale=${encodeURIComponent(context().getCurrentLocale())}`, EXTENSION_URL);
  let worker: Worker | undefined;
  try {
    worker = new Worker(address, { type: 'module' });
    await listen(worker, START_LIMIT_MS, unavailable);
    return worker;
  } catch {
    worker?.terminate();
    throw unavailable();
  }
}

/** A worker that starts on first use, takes one task at a time, and is replaced after a task that goes wrong. */
function lane(): <T>(task: Task, limit: number, overdue: (rule: number) => Error) => Promise<T> {
  let worker: Worker | undefined;
  let turn: Promise<unknown> = Promise.resolve();
  return <T>(task: Task, limit: number, overdue: (rule: number) => Error) => {
    const result = turn.then(async () => {
      worker ??= await start();
      worker.postMessage(task);
      return listen(worker, limit, overdue);
    });
    turn = result.catch(() => {
      worker?.terminate();
      worker = undefined;
    });
    return result as Promise<T>;
  };
}

export function workerMatcher(): Matcher {
  // Detection has a worker of its own, so that it never holds up a send.
  const [matching, detecting] = [lane(), lane()];
  const tooSlow = (): Error => new Error(t`Looking for blocks took too long.`);
  return {
    match(texts, rules) {
      const limit = RULE_LIMIT_MS + sum(texts.map((text) => text.length)) / CHARACTERS_PER_EXTRA_MS;
      return matching({ kind: 'match', texts, rules }, limit, (rule) => new SlowRule(rule));
    },
    detect: (replies, speakers) => detecting({ kind: 'detect', replies, speakers }, DETECT_LIMIT_MS, tooSlow),
    learn: (example, replies) => detecting({ kind: 'learn', example, replies }, DETECT_LIMIT_MS, tooSlow),
  };
}
