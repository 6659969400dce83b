import { textOf } from '../../chat/message';
import { originalText } from '../../chat/cuts';
import { isRecord } from '../../stored/repair';
import { wordsOf, type ForeignChat, type Summary } from '../summary';

/**
 * qvink's MessageSummarize keeps a summary on each message. One that the user struck out is left, and so is one of a
 * text that has changed since, unless the user wrote it. Whether it fitted the tool's budget does not matter.
 */
export async function readQvink({ messages, hash, pace }: ForeignChat): Promise<Summary[]> {
  const summaries: Summary[] = [];
  for (const [index, message] of messages.entries()) {
    const stored = message.extra?.qvink_memory;
    if (!isRecord(stored) || stored.exclude === true) continue;
    const text = wordsOf(stored.memory);
    if (text === '') continue;
    const edited = stored.edited === true;
    // Winnow may have stripped the saved message since.
    const isOfThisText = (): boolean =>
      typeof stored.hash !== 'number' ||
      stored.hash === hash(textOf(message)) ||
      stored.hash === hash(originalText(message));
    if (edited || isOfThisText())
      summaries.push({ text, from: index, to: index, edited, remembered: stored.remember === true });
    await pace();
  }
  return summaries;
}
