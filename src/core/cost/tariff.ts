// A tariff is how a connection bills a request: its caching rule and prices, and who may mark what is to be cached.
import type { CACHE_RULES } from '../stored/settings';
import { cacheMinimum, gptVersion, prefixRead, USUAL_READ } from './models';

export type CacheRule = (typeof CACHE_RULES)[number];

export interface Connection {
  /** A Chat Completion source such as `openai`, or `text` for the text back ends. */
  source: string;
  model: string;
  /** A custom source's address. */
  url: string;
  /** Whether SillyTavern's server will rewrite the messages, which removes any mark. */
  postProcessing: boolean;
}

/** The field that marks the end of a cached prefix: OpenAI's or Claude's. */
export type MarkField = 'prompt_cache_breakpoint' | 'cache_control';

export interface Tariff {
  rule: CacheRule;
  /** The price of a cached token, where a plain one is 1. */
  read: number;
  /** The fewest tokens that are cached. */
  minimum: number;
  /** The provider moves a system message from the middle of the chat to the top of the request. */
  movesSystem: boolean;
  /** The setting under `claude` in SillyTavern's config.yaml that makes its server mark this connection's requests. */
  serverSetting?: 'cachingAtDepth' | 'enableSystemPromptCache';
  /** The mark that the provider documents for this model, if there is one. */
  field?: MarkField;
  /** Why a mark that is needed cannot be set. */
  obstacle?: 'post_processing' | 'unknown_endpoint';
}

const FIRST_WITH_BREAKPOINTS = 5.6;
const HOSTS: Record<string, string> = { 'api.openai.com': 'openai', 'openrouter.ai': 'openrouter' };
const DOCUMENT_BREAKPOINTS = ['openai', 'azure_openai', 'openrouter'];
/** For these, SillyTavern itself turns a system message in the chat into one of the user's, or into plain text. */
const KEEP_SYSTEM_IN_PLACE = ['text', 'claude', 'makersuite', 'vertexai'];
/** These models have one system prompt, at the top, so a gateway gathers all system messages there. */
const ONE_SYSTEM_PROMPT = /claude|gemini|deepseek/;
/** These cache a repeated prefix for any model, as local servers do. */
const CACHE_BY_PREFIX = ['text', 'custom', 'deepseek', 'makersuite', 'vertexai'];

function providerOf({ source, url }: Connection): string {
  const host = /^https:\/\/([^/:]+)/i.exec(url.trim())?.[1]?.toLowerCase() ?? '';
  return (source === 'custom' && Object.hasOwn(HOSTS, host) ? HOSTS[host] : undefined) ?? source;
}

/** The server goes by the source and the start of the model's id, so it misses `~anthropic/claude-opus-latest`. */
function serverSettingOf({ source, model }: Connection): Tariff['serverSetting'] {
  if (source === 'nanogpt') return 'enableSystemPromptCache';
  const marksAtDepth =
    source === 'claude' ||
    (source === 'openrouter' && model.startsWith('anthropic/claude')) ||
    (source === 'electronhub' && model.startsWith('claude-'));
  return marksAtDepth ? 'cachingAtDepth' : undefined;
}

export function tariffOf(connection: Connection): Tariff {
  const provider = providerOf(connection);
  const model = connection.model.toLowerCase();
  const gpt = gptVersion(model);
  // An id at OpenRouter may be an alias or a router, which can lead to any model.
  const movesSystem =
    provider === 'openrouter' ? gpt === 0 : !KEEP_SYSTEM_IN_PLACE.includes(provider) && ONE_SYSTEM_PROMPT.test(model);
  const usual = { read: USUAL_READ, minimum: cacheMinimum(model), movesSystem };
  const marking = (field: MarkField): Pick<Tariff, 'field' | 'obstacle'> =>
    connection.postProcessing ? { obstacle: 'post_processing' } : { field };
  if (provider === 'claude' || model.includes('claude')) {
    const serverSetting = serverSettingOf(connection);
    if (provider === 'openrouter') return { ...usual, rule: 'claude', serverSetting, ...marking('cache_control') };
    return { ...usual, rule: serverSetting ? 'claude' : 'none', serverSetting };
  }
  if (gpt >= FIRST_WITH_BREAKPOINTS) {
    return DOCUMENT_BREAKPOINTS.includes(provider)
      ? { ...usual, rule: 'breakpoint', ...marking('prompt_cache_breakpoint') }
      : { ...usual, rule: 'breakpoint', obstacle: 'unknown_endpoint' };
  }
  const read = prefixRead(model) ?? (CACHE_BY_PREFIX.includes(provider) ? USUAL_READ : undefined);
  return read === undefined ? { ...usual, rule: 'none' } : { ...usual, rule: 'prefix', read };
}

/** The role for a text in the chat that changes between turns. At the top of the request it would forfeit the cache. */
export const roleForChangingText = (connection: Connection): 'system' | 'user' =>
  tariffOf(connection).movesSystem ? 'user' : 'system';

export const connectionKey = ({ source, model, url }: Connection): string => [source, model, url].join(' ').trim();
