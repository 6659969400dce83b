// The messages of a Chat Completion request, as they leave the page.
import type { Marks } from '../../app/cost/marks';
import type { Outbound } from '../../app/cost/turns';

export interface WireMessage {
  role: string;
  content?: string | { type: string; text?: string }[];
  tool_calls?: unknown;
}

const MARK_VALUES = { prompt_cache_breakpoint: { mode: 'explicit' }, cache_control: { type: 'ephemeral' } };

export function readWire({ role, content = '', tool_calls }: WireMessage): Outbound {
  const text = typeof content === 'string' ? content : content.map((part) => part.text ?? '[media]').join('\n');
  return { role, text: tool_calls ? text + JSON.stringify(tool_calls) : text };
}

/** A mark goes on a message's last content part. The host keeps the messages for its own views, so they are copied. */
export function withMarks(messages: readonly WireMessage[], { field, positions }: Marks): WireMessage[] {
  return messages.map((message, position) => {
    if (!positions.includes(position)) return message;
    const parts = Array.isArray(message.content) ? message.content : [{ type: 'text', text: message.content }];
    return {
      ...message,
      content: parts.map((part, i) => (i === parts.length - 1 ? { ...part, [field]: MARK_VALUES[field] } : part)),
    };
  });
}
