// Calls the model through SillyTavern's request services. Its `generateRaw` would run macros, and cannot be aborted.
import { accountStorage } from '/scripts/util/AccountStorage.js';
import type { ModelRequest } from '../app/kernel/ports';
import { t } from '../core/i18n';
import { withCommonMarks, type ReasoningMarks } from '../core/memory/judge/reasoning';
import { ModelError } from '../core/memory/modelError';
import type { ModelReply } from '../core/memory/replies';
import { bodyOf, finishOf, hasReasoning } from '../core/memory/responses';
import { context, type ConnectionProfile, type Payload } from './context';
import { chatPayload, textPayload, withoutSampling, type CallTarget } from './modelPayload';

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
  if (profile) return profile;
  throw new ModelError(
    'setup',
    t`The connection profile for recaps is gone or unusable. Choose another in Winnow's settings.`,
  );
}

function connectionOf(profileId: string): CallTarget {
  const host = context();
  const profile = profileId === '' ? undefined : findProfile(profileId);
  const api = profile ? apiOf(profile) : host.mainApi;
  if (api !== CHAT && api !== TEXT) {
    throw new ModelError(
      'setup',
      t`Recaps need a Chat Completion or Text Completion connection. Choose a connection profile in Winnow's settings.`,
    );
  }
  const preset = profile?.preset ? host.getPresetManager(api)?.getCompletionPresetByName(profile.preset) : undefined;
  const current = api === CHAT ? host.chatCompletionSettings.openai_max_context : host.maxContext;
  const contextSize = Number(preset?.[api === CHAT ? 'openai_max_context' : 'max_length'] ?? current);
  return { api, profile, preset, contextSize };
}

export const modelContext = (profileId: string): number => connectionOf(profileId).contextSize;

function reasoningMarks({ profile }: CallTarget): ReasoningMarks {
  const host = context();
  const name = profile?.['reasoning-template'];
  const own = name ? host.getPresetManager('reasoning')?.getCompletionPresetByName(name) : undefined;
  return { ...host.powerUserSettings.reasoning, ...own };
}

/** The host's own request services keep only an error's text, and so lose its status and whether credit has run out. */
async function post(route: string, payload: Payload, signal: AbortSignal): Promise<unknown> {
  const request = { method: 'POST', headers: context().getRequestHeaders(), body: JSON.stringify(payload), signal };
  const response = await fetch(`/api/backends/${route}/generate`, request);
  const { status, statusText } = response;
  return bodyOf({ status, statusText, text: await response.text(), streamed: payload.stream === true });
}

/**
 * Some models, such as Kimi, take only their own sampling values, and SillyTavern may pass on no more than "Bad Request".
 * So such a request is made once more without Winnow's values, and if that helps, the user's account remembers it.
 */
async function postAsTaken(route: string, payload: Payload, signal: AbortSignal): Promise<unknown> {
  const key = `winnow_own_sampling ${JSON.stringify([payload.chat_completion_source ?? payload.api_type, payload.model])}`;
  const plain = withoutSampling(payload);
  if (accountStorage.getItem(key)) return post(route, plain, signal);
  try {
    return await post(route, payload, signal);
  } catch (error) {
    const isSame = JSON.stringify(plain) === JSON.stringify(payload);
    if (!(error instanceof ModelError) || error.kind !== 'rejected' || isSame) throw error;
  }
  const body = await post(route, plain, signal);
  accountStorage.setItem(key, 'true');
  return body;
}

/** It runs no macros in the prompt, switches no connection and does not touch a reply in progress. */
export async function complete(request: ModelRequest): Promise<ModelReply> {
  const connection = connectionOf(request.profile);
  const isChat = connection.api === CHAT;
  const payload = isChat ? await chatPayload(request, connection) : textPayload(request, connection);
  const body = await postAsTaken(isChat ? 'chat-completions' : 'text-completions', payload, request.signal);
  const content = context().extractMessageFromData(body, connection.api);
  const stops = Array.isArray(payload.stop) ? payload.stop.map((stop) => String(stop).trim()) : [];
  const whole = withCommonMarks(typeof content === 'string' ? content.trim() : '', reasoningMarks(connection));
  // Some text back ends leave the stop string on the reply.
  const stop = stops.find((mark) => mark !== '' && whole.endsWith(mark));
  const text = stop ? whole.slice(0, -stop.length) : whole;
  // Reasoning that came apart from the answer is passed on in the common form, so that "only reasoning" can be told.
  return { text: text === '' && hasReasoning(body) ? '<think>…</think>' : text, finish: finishOf(body) };
}
