import type { CDPSession, Page } from '@playwright/test';

interface HeapUsage {
  usedSize: number;
  /** Typed arrays and external strings. */
  backingStorageSize?: number;
}

const bytesOf = (usage: HeapUsage): number => usage.usedSize + (usage.backingStorageSize ?? 0);

/** Playwright has no DevTools session for a Worker, so commands are relayed through the page's. */
async function workerHeap(session: CDPSession, targetId: string): Promise<number> {
  const { sessionId } = await session.send('Target.attachToTarget', { targetId, flatten: false });
  let lastId = 0;
  const ask = (method: string): Promise<HeapUsage> =>
    new Promise((resolve, reject) => {
      const id = ++lastId;
      session.on('Target.receivedMessageFromTarget', (event) => {
        const answer = JSON.parse(event.message) as { id?: number; result?: HeapUsage };
        if (event.sessionId !== sessionId || answer.id !== id) return;
        if (answer.result) resolve(answer.result);
        else reject(new Error(`${method} failed in a Worker: ${event.message}`));
      });
      session.send('Target.sendMessageToTarget', { sessionId, message: JSON.stringify({ id, method }) }).catch(reject);
    });
  await ask('HeapProfiler.collectGarbage');
  return bytesOf(await ask('Runtime.getHeapUsage'));
}

/** Bytes that the page and its Workers hold after garbage collection. */
export async function heapBytes(page: Page): Promise<number> {
  const session = await page.context().newCDPSession(page);
  // The second pass frees what the first only finalised.
  await session.send('HeapProfiler.collectGarbage');
  await session.send('HeapProfiler.collectGarbage');
  let bytes = bytesOf(await session.send('Runtime.getHeapUsage'));
  for (const { type, targetId } of (await session.send('Target.getTargets')).targetInfos) {
    if (type === 'worker') bytes += await workerHeap(session, targetId);
  }
  await session.detach();
  return bytes;
}

/** What the open chat takes by itself: the growth from holding a second parsed copy. */
export async function chatHeapBytes(page: Page): Promise<number> {
  const before = await heapBytes(page);
  const copy = await page.evaluateHandle(() => JSON.parse(JSON.stringify(window.probe.context().chat)) as unknown);
  const after = await heapBytes(page);
  await copy.dispose();
  return after - before;
}
