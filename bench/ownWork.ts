import type { Page } from '@playwright/test';

/**
 * Runs `work` under the browser's profiler, and adds the milliseconds that the page's thread spent in Winnow's code or
 * in what that called. SillyTavern's dialog is left out: showing one restyles the whole page, whatever it holds.
 */
export async function withOwnWork<T>(page: Page, work: () => Promise<T>): Promise<T & { ownMs: number }> {
  const session = await page.context().newCDPSession(page);
  await session.send('Profiler.enable');
  await session.send('Profiler.start');
  const result = await work();
  const { nodes, samples = [], timeDeltas = [] } = (await session.send('Profiler.stop')).profile;
  await session.detach();

  const byId = new Map(nodes.map((node) => [node.id, node]));
  const own = new Set<number>();
  const visit = (id: number, calledByWinnow: boolean): void => {
    const { callFrame, children = [] } = byId.get(id) ?? {};
    const url = callFrame?.url ?? '';
    const isOwn = url.includes('/winnow/dist/') || (calledByWinnow && !url.endsWith('/popup.js'));
    if (isOwn) own.add(id);
    for (const child of children) visit(child, isOwn);
  };
  visit(nodes[0]?.id ?? 0, false);
  const microseconds = samples.reduce((total, id, i) => total + (own.has(id) ? (timeDeltas[i] ?? 0) : 0), 0);
  return { ...result, ownMs: microseconds / 1000 };
}
