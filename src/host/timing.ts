import type { Pace } from '../core/pace';

const SLICE_MS = 10;

export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener('abort', end);
  });
}

/** A timer lets the page's own timers run too, but in a background tab it is slowed to one a second. */
function nextTask(): Promise<void> {
  if (!document.hidden) return sleep(0);
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

export function pacer(sliceMs = SLICE_MS): Pace {
  let start = performance.now();
  return async () => {
    if (performance.now() - start < sliceMs) return;
    await nextTask();
    start = performance.now();
  };
}
