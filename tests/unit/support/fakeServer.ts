import type { BrowserStorage, FileOnServer } from '../../../src/app/kernel/ports/saving';

/** A save that has left its tab and not reached the file. */
export interface SlowSave {
  id: string;
  copy: string;
  land(): void;
  fail(): void;
}

/** Chat files as SillyTavern's server keeps them: written whole, and the last writer wins. Tabs can share one. */
export class FakeServer {
  /** By chat, the JSON text of `[header, ...messages]`. */
  copies = new Map<string, string>();
  fails = false;
  /** While true, Winnow's saves wait in `slowSaves` until a test lands them, in any order. */
  isSlow = false;
  slowSaves: SlowSave[] = [];
  /** The size of each save that Winnow started. */
  uploads: number[] = [];

  file(id: string): FileOnServer {
    return {
      read: async () => this.copies.get(id) ?? '[]',
      write: (copy) =>
        new Promise((resolve, reject) => {
          const end = (settle: () => void) => () => {
            this.slowSaves = this.slowSaves.filter((other) => other !== save);
            settle();
          };
          const save: SlowSave = {
            id,
            copy,
            land: end(() => resolve(void this.copies.set(id, copy))),
            fail: end(() => reject(new Error('the server answered 500'))),
          };
          this.uploads.push(copy.length);
          if (this.fails) save.fail();
          else if (this.isSlow) this.slowSaves.push(save);
          else save.land();
        }),
      hostIsSaving: () => false,
    };
  }
}

/** One browser's storage. Tabs can share one. */
export class FakeBrowser {
  values = new Map<string, unknown>();
  /** How many characters have been stored in all. */
  written = 0;
  private locks = new Map<string, object>();

  storageFor(tab: object): BrowserStorage {
    return {
      keys: async () => [...this.values.keys()],
      get: async (keys) => keys.map((key) => structuredClone(this.values.get(key))),
      set: async (entries) => {
        this.written += JSON.stringify(entries).length;
        for (const [key, value] of entries) this.values.set(key, structuredClone(value));
      },
      remove: async (keys) => keys.forEach((key) => this.values.delete(key)),
      lock: (name) => {
        if ((this.locks.get(name) ?? tab) !== tab) return undefined;
        this.locks.set(name, tab);
        return () => this.locks.delete(name);
      },
    };
  }
}

/** Resolves when everything that waits for no timer and no test has run. */
export const quiet = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));
