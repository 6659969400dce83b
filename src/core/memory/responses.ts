import { t } from '../i18n';
import { isRecord } from '../stored/repair';
import { ModelError } from './modelError';
import { providerError } from './providerErrors';
import { BadReply, type ModelReply } from './replies';

// Reads what SillyTavern's server answers to a generation request. It passes most providers' bodies on as they are.

const recordOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
const choiceOf = (body: unknown): Record<string, unknown> => {
  const { choices } = recordOf(body);
  return recordOf(Array.isArray(choices) ? choices[0] : undefined);
};

const FINISHES: [ModelReply['finish'], RegExp][] = [
  ['length', /length|limit|max_tokens|context_window/i],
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

/** A response of SillyTavern's server, read to its end. */
export interface ServerAnswer {
  status: number;
  statusText: string;
  text: string;
  /** The call was streamed, so the status and the body are the provider's own. Otherwise the status says nothing. */
  streamed: boolean;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Claude's stream of events as one body, in the shape of an unstreamed answer. */
function joinEvents(stream: string): unknown {
  const events = Array.from(stream.matchAll(/^data:(.*)$/gm), ([, data = '']) => recordOf(parsed(data)));
  const deltas = (key: string): string =>
    events
      .map(({ delta }) => recordOf(delta)[key])
      .filter((part) => typeof part === 'string')
      .join('');
  const isWhole = deltas('stop_reason') !== '' || events.some(({ type }) => type === 'message_stop');
  const choice = {
    message: { content: deltas('text'), reasoning: deltas('thinking') },
    finish_reason: deltas('stop_reason'),
  };
  return events.find(({ error }) => error) ?? (isWhole ? { choices: [choice] } : { error: t`The reply broke off.` });
}

/** The body of an answer. Throws the failure that it reports instead, if any. */
export function bodyOf({ status, statusText, text, streamed }: ServerAnswer): unknown {
  const ok = status < 300;
  const body = parsed(text) ?? (ok && streamed ? joinEvents(text) : undefined);
  const [top, choice] = [recordOf(body), choiceOf(body)];
  const reported = top.error ?? choice.error;
  if (ok && body !== undefined && !reported && choice.finish_reason !== 'error') return body;
  // SillyTavern answers so itself, before it calls a provider.
  if (status === 400 && text === '{"error":true}')
    throw new ModelError('bad_key', t`SillyTavern has no API key for this connection.`);
  const error = recordOf(reported);
  const texts = [
    error.message,
    top.response,
    top.message,
    top.detail,
    reported,
    body === undefined && streamed && !ok && text,
  ];
  const said = texts.find((value) => typeof value === 'string' || isRecord(value) || Array.isArray(value)) ?? '';
  const detail =
    top.quota_error === true ? 'insufficient_quota' : typeof said === 'string' ? said : JSON.stringify(said);
  // Gemini says this both when it has thought until the limit and when it has withheld the reply.
  if (detail.includes('Candidate text empty')) throw new BadReply(t`The model's reply was empty.`, true);
  // SillyTavern changes a 401 to 400, and keeps its name.
  const own = streamed && !ok && (statusText === 'Unauthorized' ? 401 : status);
  throw providerError({ status: [own, top.status, error.code].find((value) => typeof value === 'number'), detail });
}
