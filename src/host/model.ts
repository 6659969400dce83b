import * as textgen from '/scripts/textgen-settings.js';
import type { ModelRequest } from '../app/ports';
import { t } from '../core/i18n';
import { context, type Completion, type ConnectionProfile } from './context';

const CHAT = 'openai';
const TEXT = 'textgenerationwebui';

const apiOf = (profile: ConnectionProfile): string | undefined =>
  context().CONNECT_API_MAP[profile.api ?? '']?.selected;

/** The connection profiles that can write recaps. */
export function connectionProfiles(): ConnectionProfile[] {
  const { connectionManager, disabledExtensions } = context().extensionSettings;
  if (disabledExtensions?.includes('connection-manager')) return [];
  return (connectionManager?.profiles ?? []).filter((profile) => [CHAT, TEXT].includes(apiOf(profile) ?? ''));
}

function findProfile(idOrName: string): ConnectionProfile {
  const profiles = connectionProfiles();
  const profile = profiles.find(({ id }) => id === idOrName) ?? profiles.find(({ name }) => name === idOrName);
  if (!profile)
    throw new Error(t`The connection profile for recaps is gone or unusable. Choose another in Winnow's settings.`);
  return profile;
}

export function modelContext(profileId: string): number {
  const host = context();
  const profile = profileId === '' ? undefined : findProfile(profileId);
  const api = profile ? apiOf(profile) : host.mainApi;
  if (api !== CHAT && api !== TEXT) {
    throw new Error(
      t`Recaps need a Chat Completion or Text Completion connection. Choose a connection profile in Winnow's settings.`,
    );
  }
  const preset = profile?.preset ? host.getPresetManager(api)?.getCompletionPresetByName(profile.preset) : undefined;
  const current = api === CHAT ? host.chatCompletionSettings.openai_max_context : host.maxContext;
  return Number(preset?.[api === CHAT ? 'openai_max_context' : 'max_length'] ?? current);
}

/** None of these ways runs macros in the prompt, switches the connection or touches a reply in progress. */
async function send({ prompt, maxTokens, profile, signal }: ModelRequest): Promise<Completion> {
  const host = context();
  const messages = [{ role: 'user' as const, content: prompt }];
  // Some text back ends read the reply length from keys of their own.
  const lengths = { n_predict: maxTokens, num_predict: maxTokens };
  if (profile !== '') {
    const chosen = findProfile(profile);
    const overrides = apiOf(chosen) === TEXT ? lengths : {};
    return host.ConnectionManagerRequestService.sendRequest(chosen.id, messages, maxTokens, { signal }, overrides);
  }
  const common = { max_tokens: maxTokens, stream: false };
  if (host.mainApi === CHAT) {
    const service = host.ChatCompletionService;
    const preset = { openai_max_tokens: maxTokens };
    const payload = await service.presetToGeneratePayload(
      preset,
      {},
      { ...common, messages, model: host.getChatCompletionModel() },
    );
    // The user's stop strings are for role-play, and would cut a recap off at a name.
    delete payload.stop;
    // Models that take `max_completion_tokens` reject a request that has both.
    if ('max_completion_tokens' in payload) delete payload.max_tokens;
    return service.sendRequest(payload, true, signal);
  }
  const service = host.TextCompletionService;
  const overrides = {
    ...common,
    ...lengths,
    prompt: '',
    model: textgen.getTextGenModel(),
    stop: [],
    stopping_strings: [],
  };
  const payload = service.presetToGeneratePayload({ genamt: maxTokens }, {}, overrides);
  const { enabled, preset } = host.powerUserSettings.instruct;
  const instruct = enabled ? { instructName: preset, instructSettings: host.powerUserSettings.instruct } : {};
  return service.processRequest({ ...payload, prompt: messages }, instruct, true, signal);
}

export async function complete(request: ModelRequest): Promise<string> {
  const { content, reasoning } = await send(request);
  const text = typeof content === 'string' ? content : '';
  const parsed = context().parseReasoningFromString(text);
  const answer = parsed?.reasoning ? parsed.content : text;
  // Reasoning that came apart from the answer is passed on in the common form, so that "only reasoning" can be told.
  return answer.trim() === '' && (reasoning || parsed?.reasoning) ? '<think>…</think>' : answer;
}
