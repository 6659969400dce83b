// What providers document about each family of models. A model is known by its id, in lower case.

/** For `claude-opus-4-5-20251101` and `claude-4.5-opus`, 4.5. An alias such as `claude-opus-latest` is the newest. */
function versionOf(model: string, family: string): number {
  // One digit, since Azure writes GPT-3.5 as 35 and a date may follow.
  const found = new RegExp(`${family}[-_](?:[a-z]+[-_])?(\\d)(?:[-._](\\d)(?!\\d))?(?!\\d)`).exec(model);
  if (found) return Number(`${found[1]}.${found[2] ?? 0}`);
  return model.includes(family) && model.endsWith('latest') ? Infinity : 0;
}

/** 0 for any model that is not a numbered GPT. */
export const gptVersion = (model: string): number => Number(/\bgpt-(\d(?:\.\d+)?)(?!\d)/.exec(model)?.[1] ?? 0);

const USUAL_MINIMUM = 1024;

/** The fewest tokens that the model's provider will cache. A shorter start of a request is billed in full. */
export function cacheMinimum(model: string): number {
  const [claude, gemini] = [versionOf(model, 'claude'), versionOf(model, 'gemini')];
  if (model.includes('haiku')) return claude >= 4.5 ? 4096 : 2048;
  if (model.includes('opus')) {
    if (claude >= 5) return 512;
    if (claude === 4.7) return 2048;
    if (claude === 4.5 || claude === 4.6) return 4096;
  }
  if (gemini >= (model.includes('pro') ? 3.1 : 3.5)) return 4096;
  return gemini === 2.5 ? 2048 : USUAL_MINIMUM;
}

/** The price of a cached token, where a plain one is 1. */
export const USUAL_READ = 0.1;

const PREFIX_READS: [RegExp, number][] = [
  [/gpt-4o/, 0.5],
  [/gpt-4\.1|(?:^|\/)(?:grok|kimi)/, 0.25],
  [/(?:^|\/)glm/, 0.2],
  [/(?:^|\/)(?:o\d|deepseek|gemini)|gpt-5/, USUAL_READ],
];

/** For a model whose maker caches a repeated start unasked, the price of a cached token. */
export const prefixRead = (model: string): number | undefined => PREFIX_READS.find(([ids]) => ids.test(model))?.[1];
