import { repairOptions, type Options } from './settings';

/** From the least spent on each request to the most kept in it. */
export const MEMORY_CHOICES = ['cheapest', 'balanced', 'most'] as const;
export type MemoryChoice = (typeof MEMORY_CHOICES)[number];

/** The settings that a choice writes. It has none of its own. */
interface ChoiceSizes {
  /** The verbatim history: it shrinks to `keep` messages at a compaction, which comes at either threshold. */
  keep: number;
  keepPercent: number;
  compactAfter: number;
  compactAtPercent: number;
  chatTokens: number;
  memoryTokens: number;
  recall: boolean;
  recallTokens: number;
}

/** A connection's prompt cache: the price of a cached token where a plain one is 1, and the fewest tokens that it caches. */
export interface CachePrices {
  read: number;
  minimum: number;
}

/** Between a user's line and a reply of a few paragraphs. */
const TOKENS_A_MESSAGE = 175;
/** In a chat of a line or two at a time. */
const TOKENS_A_SHORT_MESSAGE = 60;
/** Fewer messages to a chapter would spend more on the recap's prompt than the recap saves. */
const SHORTEST_CHAPTER = 12;
/** In a context under this many times the cache's minimum, a smaller request would too often go uncached. */
const MINIMUMS_TO_SHRINK = 3;
/** Someone who wants the cheapest does not want it to grow with a context of a million tokens. */
const CHEAPEST_CONTEXT = 32_000;

const within = (value: number, least: number, most = Infinity): number => Math.min(most, Math.max(least, value));
const tokens = (context: number, share: number): number => Math.round((context * share) / 100) * 100;
/** Whole exchanges, so an even number. */
const messages = (context: number, share: number): number => 2 * Math.round((context * share) / TOKENS_A_MESSAGE / 2);

function sizesOf({ context_budget: budget, recall, ...options }: Options): ChoiceSizes {
  return {
    keep: options.keep_recent_messages,
    keepPercent: options.keep_recent_percent,
    compactAfter: options.compact_after_messages,
    compactAtPercent: options.compact_at_context_percent,
    chatTokens: budget.max_chat_tokens,
    memoryTokens: budget.max_prompt_tokens,
    recall: recall.enabled,
    recallTokens: recall.max_tokens,
  };
}

/**
 * With a cache, old messages cost little and each compaction has the request billed anew. So compactions come less
 * often than in the `uncached` sizes, and leave enough of the request for the provider to cache it.
 */
function cheapestWithCache(
  uncached: ChoiceSizes,
  defaults: ChoiceSizes,
  context: number,
  { read, minimum }: CachePrices,
): ChoiceSizes {
  if (context < minimum * MINIMUMS_TO_SHRINK) return { ...defaults, recallTokens: uncached.recallTokens };
  // The cost of the messages that wait and the cost of compacting balance at this many.
  const chapter = Math.round(SHORTEST_CHAPTER / Math.sqrt(read));
  // A compaction keeps at most half of the messages.
  const toStayCached = Math.round((2 * minimum) / TOKENS_A_SHORT_MESSAGE);
  return {
    ...uncached,
    keepPercent: Math.ceil((100 * minimum) / context),
    compactAfter: within(toStayCached, uncached.keep + chapter, defaults.compactAfter),
    compactAtPercent: defaults.compactAtPercent,
    chatTokens: defaults.chatTokens,
  };
}

/** "Balanced" is the defaults, which scale by themselves. */
function sizesFor(choice: MemoryChoice, context: number, cache: CachePrices | undefined): ChoiceSizes {
  const defaults = sizesOf(repairOptions(undefined, '', []));
  if (choice === 'balanced') return defaults;
  if (choice === 'most') {
    return {
      ...defaults,
      keep: within(messages(context, 0.25), defaults.keep, 400),
      compactAfter: 0,
      compactAtPercent: 90,
      memoryTokens: within(tokens(context, 0.35), 500),
      recallTokens: within(tokens(context, 0.1), defaults.recallTokens, 3000),
    };
  }
  const used = Math.min(context, CHEAPEST_CONTEXT);
  const keep = within(messages(used, 0.06), 4);
  const uncached = {
    ...defaults,
    keep,
    keepPercent: 0,
    compactAfter: keep + within(messages(used, 0.14), SHORTEST_CHAPTER),
    // Long replies reach this first. It lies below the chat's budget, so that they are recapped before they are cut.
    compactAtPercent: within(Math.round((45 * used) / Math.max(1, context)), 1),
    chatTokens: tokens(used, 0.5),
    memoryTokens: within(tokens(used, 0.06), 400),
    recallTokens: within(tokens(used, 0.02), 200, 400),
  };
  return cache ? cheapestWithCache(uncached, defaults, context, cache) : uncached;
}

/** Writes the choice's settings for a context of this many tokens, on a connection with this cache or with none. */
export function applyMemoryChoice(options: Options, choice: MemoryChoice, context: number, cache?: CachePrices): void {
  const sizes = sizesFor(choice, context, cache);
  options.keep_recent_messages = sizes.keep;
  options.keep_recent_percent = sizes.keepPercent;
  options.compact_after_messages = sizes.compactAfter;
  options.compact_at_context_percent = sizes.compactAtPercent;
  options.context_budget.max_chat_tokens = sizes.chatTokens;
  options.context_budget.max_prompt_tokens = sizes.memoryTokens;
  options.recall.enabled = sizes.recall;
  options.recall.max_tokens = sizes.recallTokens;
}

/** The choice that would write these very settings, if there is one. */
export function memoryChoiceOf(options: Options, context: number, cache?: CachePrices): MemoryChoice | undefined {
  const actual = Object.entries(sizesOf(options));
  return MEMORY_CHOICES.find((choice) => {
    const sizes = sizesFor(choice, context, cache);
    return actual.every(([key, value]) => sizes[key as keyof ChoiceSizes] === value);
  });
}
