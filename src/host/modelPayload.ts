import * as instruct from '/scripts/instruct-mode.js';
import * as openai from '/scripts/openai.js';
import * as textgen from '/scripts/textgen-settings.js';
import type { ModelRequest } from '../app/kernel/ports';
import { context, type ConnectionProfile, type Payload } from './context';

/** Low enough to keep to the facts, and high enough that a second try is not the first again. */
const TEMPERATURE = 0.4;

/**
 * A role-play preset is tuned for surprise and length, and may switch on paid extras. A recap call takes the connection
 * from it and these in place of the rest. They are given as a preset, so that SillyTavern still leaves out what the
 * model would reject.
 */
const PLAIN_CHAT: Payload = {
  temperature: TEMPERATURE,
  top_p: 1,
  top_k: 0,
  top_a: 0,
  min_p: 0,
  frequency_penalty: 0,
  presence_penalty: 0,
  repetition_penalty: 1,
  seed: -1,
  bias_presets: undefined,
  reasoning_effort: 'auto',
  verbosity: 'auto',
  enable_web_search: false,
  request_images: false,
  function_calling: false,
};

const PLAIN_TEXT: Payload = {
  temp: TEMPERATURE,
  dynatemp: false,
  top_p: 0.95,
  top_k: 40,
  top_a: 0,
  min_p: 0,
  typical_p: 1,
  tfs: 1,
  epsilon_cutoff: 0,
  eta_cutoff: 0,
  nsigma: 0,
  skew: 0,
  smoothing_factor: 0,
  adaptive_target: -0.01,
  mirostat_mode: 0,
  xtc_probability: 0,
  rep_pen: 1,
  encoder_rep_pen: 1,
  freq_pen: 0,
  presence_pen: 0,
  dry_multiplier: 0,
  no_repeat_ngram_size: 0,
  penalty_alpha: 0,
  num_beams: 1,
  guidance_scale: 1,
  negative_prompt: '',
  seed: -1,
  min_length: 0,
  ban_eos_token: false,
  ignore_eos_token: false,
  grammar_string: '',
  json_schema: null,
  send_banned_tokens: false,
  logit_bias: [],
};

const SAMPLING = /^(?:temperature|top_[pka]|min_p|(?:frequency|presence|repetition)_penalty)$/;

/** The request with its sampling left to the provider. */
export const withoutSampling = (payload: Payload): Payload =>
  Object.fromEntries(Object.entries(payload).filter(([key]) => !SAMPLING.test(key)));

/** These belong to the current connection. A profile with no preset must not send them to another provider. */
const NO_CONNECTION: Payload = {
  custom_include_body: '',
  custom_exclude_body: '',
  custom_include_headers: '',
  openrouter_providers: [],
  openrouter_quantizations: [],
  nanogpt_provider: '',
};

/** SillyTavern keeps one address in a profile, and each source reads it from a key of its own. */
const ADDRESS_KEYS = [
  'custom_url',
  'vertexai_region',
  'zai_endpoint',
  'siliconflow_endpoint',
  'minimax_endpoint',
  'pollinations_endpoint',
];

/** Where a call goes: a profile with its preset, or else the current connection. */
export interface CallTarget {
  api: string;
  profile?: ConnectionProfile;
  preset?: Payload;
  contextSize: number;
}

function chatProfileFields(profile: ConnectionProfile): Payload {
  const proxy = openai.proxies.find(({ name }) => name === profile.proxy);
  return {
    ...Object.fromEntries(ADDRESS_KEYS.map((key) => [key, profile['api-url']])),
    model: profile.model,
    secret_id: profile['secret-id'],
    reverse_proxy: proxy?.url,
    proxy_password: proxy?.password,
    custom_prompt_post_processing: profile['prompt-post-processing'],
  };
}

export async function chatPayload(
  { prompt, maxTokens }: ModelRequest,
  { profile, preset }: CallTarget,
): Promise<Payload> {
  const host = context();
  const source = profile && {
    chat_completion_source: host.CONNECT_API_MAP[profile.api ?? '']?.source,
    reverse_proxy: '',
  };
  const payload = await host.ChatCompletionService.presetToGeneratePayload(
    profile ? (preset ?? NO_CONNECTION) : {},
    { ...PLAIN_CHAT, ...source, openai_max_tokens: maxTokens },
    {
      ...(profile ? chatProfileFields(profile) : { model: host.getChatCompletionModel() }),
      messages: [{ role: 'user', content: prompt }],
      stream: false,
    },
  );
  // The user's stop strings are for role-play, and would cut a recap off at a name.
  delete payload.stop;
  delete payload.logprobs;
  // Unless the call is streamed, SillyTavern drops Claude's errors and its reason for stopping.
  payload.stream = payload.chat_completion_source === 'claude';
  return payload;
}

export function textPayload(
  { prompt, maxTokens }: ModelRequest,
  { profile, preset, contextSize }: CallTarget,
): Payload {
  const host = context();
  const service = host.TextCompletionService;
  const current = host.powerUserSettings.instruct;
  const template = profile
    ? host.getPresetManager('instruct')?.getCompletionPresetByName(profile.instruct ?? '')
    : current.enabled && current;
  const stop = template
    ? instruct.getInstructStoppingSequences({ customInstruct: template, useStopStrings: false })
    : [];
  const type = profile && host.CONNECT_API_MAP[profile.api ?? '']?.type;
  const target = profile
    ? { model: profile.model, api_type: type, api_server: profile['api-url'], secret_id: profile['secret-id'] }
    : { model: textgen.getTextGenModel() };
  return service.presetToGeneratePayload(
    preset ?? {},
    { ...PLAIN_TEXT, genamt: maxTokens },
    {
      ...target,
      prompt: template ? service.constructPrompt([{ role: 'user', content: prompt }], template) : prompt,
      stream: false,
      stop,
      stopping_strings: stop,
      // The host sends the current connection's context size, and Ollama would silently cut the prompt to it.
      num_ctx: contextSize,
      truncation_length: contextSize,
      // The host writes this in the form of the current back end, not the profile's, and llama.cpp refuses any other.
      dry_sequence_breakers: undefined,
      // Some back ends read the reply length from keys of their own.
      n_predict: maxTokens,
      num_predict: maxTokens,
    },
  );
}
