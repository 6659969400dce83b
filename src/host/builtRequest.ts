import * as openai from '/scripts/openai.js';
import type { BuiltRequest } from '../app/handlers/send';
import { isSent } from '../core/context/entry';
import type { Plan } from '../core/context/plan';
import { countMissing } from '../core/context/reuse';
import { estimateTokens, sum } from '../core/tokens';

interface PromptMessage {
  role: string;
  content?: string | { text?: string }[];
  tool_calls?: unknown;
}

/** What the host is about to send: a string for text back ends, messages for Chat Completion. */
export interface GenerateData {
  prompt?: string | PromptMessage[];
  input?: string;
}

function flatten({ role, content = '', tool_calls }: PromptMessage): string {
  const text = typeof content === 'string' ? content : content.map((part) => part.text ?? '[media]').join('\n');
  return `${role}\n${text}${tool_calls ? JSON.stringify(tool_calls) : ''}\n`;
}

export function inspectRequest({ prompt, input = '' }: GenerateData, plan: Plan): BuiltRequest {
  const texts = plan.entries.filter(isSent).map((entry) => entry.text);
  const manager = openai.promptManager;
  if (!Array.isArray(prompt) || !manager?.messages) {
    const text = typeof prompt === 'string' ? prompt : input;
    const dropped = countMissing(texts, text);
    return { text, dropped, tokensOutsideChat: estimateTokens(text) - sum(texts.slice(dropped).map(estimateTokens)) };
  }
  const text = prompt.map(flatten).join('');
  // The prompt manager numbers the history from 1, and lists only what fitted.
  const [oldest] = manager.messages
    .flatten()
    .flatMap(({ identifier }) => /chatHistory-(\d+)$/.exec(identifier ?? '')?.[1] ?? []);
  const dropped = oldest === undefined ? countMissing(texts, text) : Number(oldest) - 1;
  return { text, dropped, tokensOutsideChat: manager.tokenUsage - (manager.tokenHandler.getCounts().chatHistory ?? 0) };
}
