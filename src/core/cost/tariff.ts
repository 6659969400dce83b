// Which caching rule a connection follows, and whether Winnow may set the marks that the rule needs.

import type { CACHE_RULES } from '../stored/settings';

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
  /** The mark that the provider documents for this model, if there is one. */
  field?: MarkField;
  /** Why a mark that is needed cannot be set. */
  obstacle?: 'post_processing' | 'unknown_endpoint';
}

const USUAL_READ = 0.1;
const FIRST_WITH_BREAKPOINTS = 5.6;
const HOSTS: Record<string, string> = { 'api.openai.com': 'openai', 'openrouter.ai': 'openrouter' };
const DOCUMENT_BREAKPOINTS = ['openai', 'azure_openai', 'openrouter'];
/** SillyTavern's server can mark a Claude request on these. */
const MARK_CLAUDE = ['claude', 'openrouter', 'electronhub', 'nanogpt'];
/** These cache a repeated prefix for any model, as local servers do. */
const CACHE_BY_PREFIX = ['text', 'custom', 'deepseek', 'makersuite', 'vertexai'];

function providerOf({ source, url }: Connection): string {
  const host = /^https:\/\/([^/:]+)/i.exec(url.trim())?.[1]?.toLowerCase() ?? '';
  return (source === 'custom' && Object.hasOwn(HOSTS, host) ? HOSTS[host] : undefined) ?? source;
}

export function tariffOf(connection: Connection): Tariff {
  const provider = providerOf(connection);
  const model = connection.model.toLowerCase();
  const marked = (rule: CacheRule, field: MarkField): Tariff =>
    connection.postProcessing
      ? { rule, read: USUAL_READ, obstacle: 'post_processing' }
      : { rule, read: USUAL_READ, field };
  if (provider === 'claude' || model.includes('claude')) {
    if (provider === 'openrouter') return marked('claude', 'cache_control');
    return { rule: MARK_CLAUDE.includes(provider) ? 'claude' : 'none', read: USUAL_READ };
  }
  // One digit, since Azure writes 3.5 as 35.
  const gpt = Number(/\bgpt-(\d(?:\.\d+)?)(?!\d)/.exec(model)?.[1] ?? 0);
  if (gpt >= FIRST_WITH_BREAKPOINTS) {
    if (DOCUMENT_BREAKPOINTS.includes(provider)) return marked('breakpoint', 'prompt_cache_breakpoint');
    return { rule: 'breakpoint', read: USUAL_READ, obstacle: 'unknown_endpoint' };
  }
  if (model.includes('gpt-4o')) return { rule: 'prefix', read: 0.5 };
  if (gpt === 4.1) return { rule: 'prefix', read: 0.25 };
  const cached = CACHE_BY_PREFIX.includes(provider) || gpt >= 5 || /(?:^|\/)(?:o\d|deepseek|gemini)/.test(model);
  return { rule: cached ? 'prefix' : 'none', read: USUAL_READ };
}

export const connectionKey = ({ source, model, url }: Connection): string => [source, model, url].join(' ').trim();
