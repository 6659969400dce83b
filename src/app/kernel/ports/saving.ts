/** One chat's file on the server. Both requests carry a copy: the JSON text of `[header, ...messages]`. */
export interface FileOnServer {
  read(signal: AbortSignal): Promise<string>;
  /** Rejects when the server did not say that it wrote the file. */
  write(copy: string, signal: AbortSignal): Promise<void>;
  /** SillyTavern has begun a save whose request may not have left yet. */
  hostIsSaving(): boolean;
}

export interface SaveOptions {
  /** Ends the wait. A request that has left already may still land. */
  signal?: AbortSignal;
  /** Nobody asked for this save, and SillyTavern is about to make its own, which will do if it carries the change. */
  unasked?: boolean;
}

/** What the tabs of one browser share, and a reload keeps. Other devices see none of it. */
export interface BrowserStorage {
  keys(): Promise<string[]>;
  /** The values in the order of their keys, with undefined for one that is missing. */
  get(keys: string[]): Promise<unknown[]>;
  /** Writes all of the entries, or none. */
  set(entries: [key: string, value: unknown][]): Promise<void>;
  remove(keys: string[]): Promise<void>;
  /** Returns the function that gives the lock back, or undefined when another tab holds it. */
  lock(name: string): (() => void) | undefined;
}
