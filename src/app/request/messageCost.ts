import { hasMedia, type ChatMessage } from '../../core/chat/message';
import { billedText, type Cost } from '../../core/context/entry';
import { roughCost } from '../../core/context/fit';
import type { Kernel } from '../kernel/kernel';

/** A message is counted with its block, without it, and as its block alone. */
const TEXTS_REMEMBERED = 3;

const counted = new WeakMap<ChatMessage, { tokenizer: string; text: string; tokens: number }[]>();

/** Counts entries as the host will, each text once. After `hurry` aborts it only estimates. */
export function messageCost({ host, count }: Pick<Kernel, 'host' | 'count'>, hurry?: AbortSignal): Cost {
  const tokenizer = host.tokenizer();
  return async (entry) => {
    const { message } = entry;
    const text = billedText(entry);
    const known = counted.get(message) ?? [];
    let tokens = known.find((each) => each.text === text && each.tokenizer === tokenizer)?.tokens;
    if (hurry?.aborted) return tokens ?? roughCost(entry);
    if (tokens === undefined) {
      tokens = await count(text, message);
      counted.set(message, [{ tokenizer, text, tokens }, ...known].slice(0, TEXTS_REMEMBERED));
    }
    return tokens + (hasMedia(message) && !entry.withoutMedia ? await host.mediaTokens(message) : 0);
  };
}
