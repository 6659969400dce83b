import type { Rule } from '../core/contentStripping/pattern';

export type Task =
  | { kind: 'match'; texts: string[]; rules: Rule[] }
  | { kind: 'detect'; replies: string[]; speakers: string[] }
  | { kind: 'learn'; example: string; replies: string[] };

export type FromWorker =
  | { kind: 'ready' }
  /** Sent before each rule runs, so that the page knows which one hangs. */
  | { kind: 'rule'; index: number }
  | { kind: 'done'; result: unknown }
  /** `rule` is the one that was running, if any: backtracking can exhaust the stack before the time is up. */
  | { kind: 'failed'; message: string; rule?: number };
