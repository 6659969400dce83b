import { isSent, type Entry } from '../context/entry';

/** Left out by the plan, rather than by the host or another extension alone. */
export const isWithheld = (entry: Entry): boolean => !isSent(entry) && !['absent', 'blank'].includes(entry.reason);
export const isQuotable = (entry: Entry): boolean => isSent(entry) || ['recap', 'context_full'].includes(entry.reason);
