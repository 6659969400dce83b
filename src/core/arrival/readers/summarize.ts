import { wordsOf, type ForeignChat, type Summary } from '../summary';

/**
 * SillyTavern's own Summarize writes each summary from the one before, so only the newest counts. As in the tool, one
 * on the very last message does not: that message may yet be swiped.
 */
export function readSummarize({ messages }: ForeignChat): Summary[] {
  const to = messages.slice(0, -1).findLastIndex((message) => wordsOf(message.extra?.memory) !== '');
  return to < 0 ? [] : [{ text: wordsOf(messages[to]?.extra?.memory), from: 0, to }];
}
