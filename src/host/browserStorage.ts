import { createStore, delMany, getMany, keys, setMany } from 'idb-keyval';
import { v4 as uuid } from 'uuid';
import type { BrowserStorage } from '../app/kernel/ports/saving';
import { t } from '../core/i18n';

/** A database that another tab blocks never answers. */
const ANSWER_LIMIT_MS = 10_000;
const RENEW_MS = 10_000;
/** A tab in the background gets one timer a minute, and must not lose its locks for that. */
const LEASE_MS = 90_000;

/** The names under which Winnow 1.1 stored its data, so that this is still found. */
const store = createStore('Winnow', 'keyvaluepairs');

const limited = <T>(request: Promise<T>): Promise<T> =>
  new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(t`no answer`)), ANSWER_LIMIT_MS);
    void request.then(resolve, reject).finally(() => clearTimeout(timer));
  });

const TAB = uuid();
/** The locks that this tab holds, one entry for each time that it took one. */
const held: string[] = [];

/**
 * A lock is a lease in `localStorage`, which its tab renews, and ends as it closes. Web Locks would be simpler, but
 * need a secure context, and phones reach SillyTavern over plain http.
 */
function lock(name: string): (() => void) | undefined {
  const key = `winnow/${name}`;
  const [holder, until] = (localStorage.getItem(key) ?? '').split(' ');
  if (holder !== TAB && Number(until) > Date.now()) return undefined;
  const renew = (): void => {
    try {
      localStorage.setItem(key, `${TAB} ${Date.now() + LEASE_MS}`);
    } catch {
      // With the storage full the work still runs. At worst another tab repeats it.
    }
  };
  const end = (): void => localStorage.removeItem(key);
  const timer = setInterval(renew, RENEW_MS);
  renew();
  held.push(key);
  addEventListener('pagehide', end);
  return () => {
    clearInterval(timer);
    removeEventListener('pagehide', end);
    held.splice(held.indexOf(key), 1);
    if (!held.includes(key)) end();
  };
}

export const browserStorage: BrowserStorage = {
  keys: () => limited(keys<string>(store)),
  get: (wanted) => limited(getMany<unknown>(wanted, store)),
  set: (entries) => limited(setMany(entries, store)),
  remove: (unwanted) => limited(delMany(unwanted, store)),
  lock,
};
