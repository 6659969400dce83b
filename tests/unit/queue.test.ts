import { expect, test } from 'vitest';
import { OperationQueue, Reported, type Job, type OperationType } from '../../src/app/kernel/queue';
import { Cancelled } from '../../src/app/kernel/ports';
import { deferred } from './support/fakeHost';

function setUp() {
  const log: string[] = [];
  const queue = new OperationQueue(
    () => undefined,
    (text) => log.push(text),
  );
  const add = (type: OperationType, title: string, run: Job<unknown>['run'] = async () => log.push(title)) =>
    queue.add({ type, title, run });
  return { log, queue, add };
}

test('operations run one at a time, by priority and then age', async () => {
  const { log, queue, add } = setUp();
  const first = deferred<void>();
  const all = [
    add('generate_scene_recap', 'first', () => first.promise),
    add('generate_running_recap', 'merge'),
    add('detect_scene_break', 'detect'),
    add('strip_content', 'strip'),
  ];
  expect(queue.list().map(({ status }) => status)).toEqual(['running', 'waiting', 'waiting', 'waiting']);
  first.resolve();
  await Promise.all(all);
  expect(log).toEqual(['strip', 'merge', 'detect']);
  expect(queue.list()).toEqual([]);
});

test('a long operation gives way to a strip between its steps', async () => {
  const { log, queue, add } = setUp();
  await add('generate_scene_recap', 'long', async ({ giveWay }) => {
    void add('detect_scene_break', 'detect');
    void add('strip_content', 'strip', async () =>
      log.push(
        queue
          .list()
          .map(({ status }) => status)
          .join(),
      ),
    );
    await giveWay();
    log.push('second step');
  });
  await queue.ending(() => true);
  expect(log).toEqual(['waiting,waiting,running', 'second step', 'detect']);
});

test('cancelling aborts what runs and drops what waits, without a failure', async () => {
  const { log, queue, add } = setUp();
  const running = add(
    'strip_content',
    'a',
    ({ signal }) => new Promise((_, reject) => signal.addEventListener('abort', () => reject(new Error('aborted')))),
  );
  const waiting = add('strip_content', 'b');
  queue.cancelAll();
  await expect(running).rejects.toThrow(Cancelled);
  await expect(waiting).rejects.toThrow(Cancelled);
  expect([log, queue.list()]).toEqual([[], []]);
});

test('a failure is told, stays listed, and can be retried', async () => {
  const { log, queue, add } = setUp();
  let tries = 0;
  const flaky = async () => {
    if (tries++ === 0) throw new Error('API request failed', { cause: new Error('Unauthorized') });
  };
  await expect(add('generate_scene_recap', 'Recap', flaky)).rejects.toThrow(Reported);
  expect(log).toEqual(['Recap failed: API request failed: Unauthorized']);
  queue.retry(queue.list()[0].id);
  await queue.ending(() => true);
  expect([tries, queue.list()]).toEqual([2, []]);
});
