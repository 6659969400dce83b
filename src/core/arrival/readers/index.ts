import type { Reader, Tool } from '../summary';
import { readMemoryBooks } from './memoryBooks';
import { readQvink } from './qvink';
import { readSummarize } from './summarize';
import { readSummaryception } from './summaryception';

export const READERS: Record<Tool, Reader> = {
  summarize: readSummarize,
  qvink: readQvink,
  summaryception: readSummaryception,
  memorybooks: readMemoryBooks,
};
