import { t } from '../i18n';
import { isRecord } from '../stored/repair';
import type { ModelError } from './modelError';
import { providerError } from './providerErrors';
import { BadReply, type ModelReply } from './replies';

// Reads what SillyTavern's server answers to a generation request. It passes most providers' bodies on as they are.

const recordOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
const choiceOf = (body: unknown): Record<string, unknown> => {
  const { choices } = recordOf(body);
  return recordOf(Array.isArray(choices) ? choices[0] : undefined);
};

const FINISHES: [ModelReply['finish'], RegExp][] = [
  ['length', /length|limit|max_tokens/i],
  ['filter', /filter|safety|refusal|prohibited|recitation|blocklist|sensitive|toxic/i],
  ['done', /^(?:stop|stop_sequence|end_turn|eos|eos_token|word|complete)$/i],
];

/** Why the model stopped, by the keys of OpenAI, Claude, Cohere, Ollama and llama.cpp. */
export function finishOf(body: unknown): ModelReply['finish'] {
  const [top, choice] = [recordOf(body), choiceOf(body)];
  if (recordOf(choice.message).refusal) return 'filter';
  if (top.stopped_limit === true) return 'length';
  const reasons = [choice.finish_reason, top.stop_reason, top.finish_reason, top.done_reason, top.stop_type];
  const reason = reasons.find((value) => typeof value === 'string') ?? '';
  return FINISHES.find(([, form]) => form.test(reason))?.[0];
}

export function hasReasoning(body: unknown): boolean {
  const [{ content, thinking }, choice] = [recordOf(body), choiceOf(body)];
  const message = recordOf(choice.message);
  const inParts = Array.isArray(content) && content.some((part) => recordOf(part).type === 'thinking');
  return inParts || [thinking, choice.reasoning, message.reasoning, message.reasoning_content].some(Boolean);
}

/**
 * The failure that a response reports, if any. Its own status is SillyTavern's and says nothing of the provider's.
 * @param source SillyTavern's name for the provider.
 */
export function failureIn(body: unknown, ok: boolean, source: unknown): ModelError | undefined {
  const top = recordOf(body);
  const choice = choiceOf(body);
  const reported = top.error ?? choice.error;
  if (ok && body !== undefined && !reported && choice.finish_reason !== 'error') return undefined;
  const error = recordOf(reported);
  const texts = [error.message, top.response, top.message, reported];
  const detail = top.quota_error === true ? 'insufficient_quota' : texts.find((text) => typeof text === 'string');
  const status = [top.status, error.code].find((value) => typeof value === 'number');
  // Gemini says this both when it has thought until the limit and when it has withheld the reply.
  if (detail?.includes('Candidate text empty')) return new BadReply(t`The model's reply was empty.`, true);
  // OpenRouter answers 403 to a text that its moderation flags, and 401 to a bad key.
  if (source === 'openrouter' && (detail === 'Forbidden' || status === 403)) {
    return providerError({ detail: 'Forbidden: moderation' });
  }
  return providerError({ status, detail: detail ?? '' });
}
