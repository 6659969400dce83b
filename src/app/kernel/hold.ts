import type { Host } from './ports';

/**
 * The one way to make a send wait. After a second the user sees `why`, and can skip the wait.
 * True when `work` has ended, however it ended; false when the user skipped it. The work itself goes on.
 */
export async function holdSend(
  { host }: { host: Pick<Host, 'waitOrSkip'> },
  why: string,
  work: Promise<unknown>,
): Promise<boolean> {
  let ended = false;
  await host.waitOrSkip(
    why,
    Promise.allSettled([work]).then(() => (ended = true)),
  );
  return ended;
}
