import type { ChatMessage } from './chat/message';

/** With `as`, the text is counted as that message of a request, with its name and framing. */
export type CountTokens = (text: string, as?: ChatMessage) => Promise<number>;

/** A quick guess for where the tokenizer would be too slow: it makes one request for each new text. */
export function estimateTokens(text: string): number {
  // eslint-disable-next-line no-control-regex -- the whole ASCII range is meant
  if (!/[^\x00-\x7f]/.test(text)) return Math.ceil(text.length / 4);
  let tokens = 0;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    tokens += unit < 0x80 ? 0.25 : unit < 0x2000 ? 0.5 : 1;
  }
  return Math.ceil(tokens);
}

export const sum = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b, 0);
