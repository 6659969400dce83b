import { wrap, type Remote } from 'comlink';
import { SlowRule, WorkerUnavailable, type Matcher } from '../app/kernel/ports';
import { t } from '../core/i18n';
import { sum } from '../core/tokens';
import type { PatternWorkerCalls } from '../worker/main';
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

type Calls = Remote<PatternWorkerCalls>;
/** Makes the error for a call that passed its time limit. `rule` is the index of the rule that was running. */
type Overdue = (rule: number) => Error;

const unavailable = (): Error =>
  new WorkerUnavailable(t`The pattern worker did not start. Reload the page to try again.`);

/** Puts a time limit on a call to the worker. The limit starts again whenever the worker begins another rule. */
function limited<T>(worker: Worker, call: Promise<T>, limit: number, overdue: Overdue): Promise<T> {
  let timer: number | undefined;
  let rule: number | undefined;
  return new Promise<T>((resolve, reject) => {
    const watch = (isSecondChance = false): void => {
      const start = Date.now();
      clearTimeout(timer);
      timer = window.setTimeout(() => {
        if (!isSecondChance && Date.now() - start > limit * ASLEEP_FACTOR) watch(true);
        else timer = window.setTimeout(() => reject(overdue(rule ?? 0)), GRACE_MS);
      }, limit);
    };
    worker.onerror = () => reject(unavailable());
    worker.onmessage = ({ data }: MessageEvent<unknown>) => {
      if (typeof data !== 'number') return;
      rule = data;
      watch();
    };
    // A regex that backtracks can exhaust the stack before its time is up.
    call.then(resolve, (error: unknown) => reject(rule === undefined ? (error as Error) : new SlowRule(rule)));
    watch();
  }).finally(() => clearTimeout(timer));
}

async function start(): Promise<{ worker: Worker; calls: Calls }> {
  const address = new URL(`dist/worker.js?locale=${encodeURIComponent(context().getCurrentLocale())}`, EXTENSION_URL);
  let worker: Worker | undefined;
  try {
    worker = new Worker(address, { type: 'module' });
    const calls = wrap<PatternWorkerCalls>(worker);
    await limited(worker, calls.ready(), START_LIMIT_MS, unavailable);
    return { worker, calls };
  } catch {
    worker?.terminate();
    throw unavailable();
  }
}

/** A worker that starts on first use, takes one call at a time, and is replaced after a call that goes wrong. */
function lane(): <T>(call: (calls: Calls) => Promise<T>, limit: number, overdue: Overdue) => Promise<T> {
  let running: { worker: Worker; calls: Calls } | undefined;
  let turn: Promise<unknown> = Promise.resolve();
  return (call, limit, overdue) => {
    const result = turn.then(async () => {
      running ??= await start();
      return limited(running.worker, call(running.calls), limit, overdue);
    });
    turn = result.catch(() => {
      running?.worker.terminate();
      running = undefined;
    });
    return result;
  };
}

export function workerMatcher(): Matcher {
  // Detection has a worker of its own, so that it never holds up a send.
  const [matching, detecting] = [lane(), lane()];
  const tooSlow = (): Error => new Error(t`Looking for blocks took too long.`);
  const slowRule: Overdue = (rule) => new SlowRule(rule);
  return {
    match(texts, rules) {
      const limit = RULE_LIMIT_MS + sum(texts.map((text) => text.length)) / CHARACTERS_PER_EXTRA_MS;
      return matching((calls) => calls.match(texts, rules), limit, slowRule);
    },
    detect: (...args) => detecting((calls) => calls.detect(...args), DETECT_LIMIT_MS, tooSlow),
    learn: (...args) => detecting((calls) => calls.learn(...args), DETECT_LIMIT_MS, tooSlow),
  };
}
