import { t } from '../../core/i18n';
import { estimateTokens, sum, type CountTokens } from '../../core/tokens';
import type { Host } from './ports';

const REST_AFTER_FAILURE_MS = 60_000;
/** A guess that errs low could overflow a context. */
const SAFETY = 1.25;
/** Longer than any message that is worth a request to count exactly. */
const LONGEST_COUNTED = 200_000;
const SAMPLE_LENGTH = 20_000;

/** The host's tokenizer, with estimates standing in while it fails. It never rejects. */
export function tokenCounter(host: Host): CountTokens {
  let restUntil = 0;
  const count: CountTokens = async (text, as) => {
    if (text === '') return 0;
    if (text.length > LONGEST_COUNTED) return countMany([text], count);
    if (host.now() >= restUntil) {
      const tokens = await host.countTokens(text, as).catch(() => NaN);
      if (tokens > 0) return tokens;
      if (tokens !== 0) {
        if (restUntil === 0)
          host.notify('warning', t`SillyTavern's tokenizer failed. Token counts are estimates for now.`);
        restUntil = host.now() + REST_AFTER_FAILURE_MS;
      }
    }
    return Math.ceil(estimateTokens(text) * SAFETY);
  };
  return count;
}

/** The tokens in many texts by one request: a sample is counted and scaled up. */
export async function countMany(texts: readonly string[], count: CountTokens): Promise<number> {
  let sample = '';
  for (const text of texts) if (sample.length < SAMPLE_LENGTH) sample += text.slice(0, SAMPLE_LENGTH);
  return sample === ''
    ? 0
    : Math.round(((await count(sample)) * sum(texts.map((text) => text.length))) / sample.length);
}
