import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import type { Host } from './ports';
import type { BrowserStorage } from './ports/saving';

/**
 * The browser's storage, with calls that never fail: after one warning it acts as if it were empty. A browser without
 * storage loses its unsaved recaps at a reload, and nothing else, so the work goes on.
 */
export class SafeStorage implements BrowserStorage {
  hasFailed = false;

  constructor(private readonly host: Pick<Host, 'browser' | 'notify'>) {}

  keys = (): Promise<string[]> => this.attempt(() => this.host.browser.keys(), []);
  get = (keys: string[]): Promise<unknown[]> => this.attempt(() => this.host.browser.get(keys), []);
  set = (entries: [string, unknown][]): Promise<void> => this.attempt(() => this.host.browser.set(entries), undefined);
  remove = (keys: string[]): Promise<void> => this.attempt(() => this.host.browser.remove(keys), undefined);

  lock(name: string): (() => void) | undefined {
    try {
      return this.host.browser.lock(name);
    } catch (error) {
      this.warn(error);
      return () => undefined;
    }
  }

  private async attempt<T>(work: () => Promise<T>, otherwise: T): Promise<T> {
    try {
      return await work();
    } catch (error) {
      this.warn(error);
      return otherwise;
    }
  }

  private warn(error: unknown): void {
    const text = t`This browser cannot keep Winnow's results (${describeError(error)}). Send a message before you reload, and they are saved with it.`;
    if (!this.hasFailed) this.host.notify('warning', text);
    this.hasFailed = true;
  }
}
