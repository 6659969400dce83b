import type { ServerResponse } from 'node:http';

export const MODEL_NAME = 'scripted-stand-in';

export type RequestKind = 'chat' | 'detect' | 'recap';

export interface RequestMessage {
  role: string;
  /** The text parts only; the request's `body` has the rest. */
  content: string;
  images: number;
  name?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

export interface ModelRequest {
  kind: RequestKind;
  api: 'chat' | 'text';
  /** A Text Completion prompt is one user message. */
  messages: RequestMessage[];
  /** All the messages' text, joined by line breaks. */
  text: string;
  maxTokens: number | undefined;
  stream: boolean;
  /** It came to Claude's address, whose streams have a form of their own. */
  claude?: boolean;
  body: Record<string, unknown>;
  /** The text that the model answered with, once it has. */
  reply?: string;
  /** The caller hung up before the answer. */
  aborted: boolean;
}

export interface Completion {
  text?: string;
  toolCall?: { name: string; arguments?: unknown };
  /** Null sends none, as with Gemini. */
  finishReason?: string | null;
}

type WireMessage = Omit<RequestMessage, 'content' | 'images'> & {
  content?: string | { type: string; text?: string }[] | null;
};

function readMessage({ content, ...rest }: WireMessage): RequestMessage {
  const parts = Array.isArray(content) ? content : [{ type: 'text', text: content ?? '' }];
  const images = parts.filter((part) => part.type === 'image_url').length;
  return { ...rest, content: parts.flatMap((part) => part.text ?? []).join('\n'), images };
}

function kindOf(text: string): RequestKind {
  if (text.includes('sceneBreakAt')) return 'detect';
  return text.includes('You are an archivist') ? 'recap' : 'chat';
}

/** Reads the body of an OpenAI-style completion request. */
export function readRequest(api: ModelRequest['api'], body: Record<string, unknown>): ModelRequest {
  const wire = api === 'chat' ? (body.messages as WireMessage[]) : [{ role: 'user', content: String(body.prompt) }];
  const messages = wire.map(readMessage);
  const text = messages.map((message) => message.content).join('\n');
  const maxTokens = (body.max_tokens ?? body.max_completion_tokens) as number | undefined;
  return { kind: kindOf(text), api, messages, text, maxTokens, stream: body.stream === true, body, aborted: false };
}

export function writeJson(response: ServerResponse, status: number, value: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

function claudeEvents(parts: string[], finishReason: string | null): string {
  const events = [
    ...parts.map((text) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } })),
    { type: 'message_delta', delta: { stop_reason: finishReason === 'length' ? 'max_tokens' : 'end_turn' } },
    { type: 'message_stop' },
  ];
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}

let toolCallCount = 0;

/** Answers in the shape that the request asked for. A stream comes in two pieces. */
export function writeCompletion(response: ServerResponse, request: ModelRequest, completion: Completion): void {
  const { text = '', toolCall, finishReason = toolCall ? 'tool_calls' : 'stop' } = completion;
  const call = toolCall && { name: toolCall.name, arguments: JSON.stringify(toolCall.arguments ?? {}) };
  const tool_calls = call && [{ index: 0, id: `call_${++toolCallCount}`, type: 'function', function: call }];
  const envelope = (content: string, last: boolean): object => {
    const message = { role: 'assistant', content, ...(last ? { tool_calls } : {}) };
    const payload = request.api === 'text' ? { text: content } : { [request.stream ? 'delta' : 'message']: message };
    return { model: MODEL_NAME, choices: [{ index: 0, ...payload, finish_reason: last ? finishReason : null }] };
  };
  // `content` is where Claude's answer stands.
  if (!request.stream) return writeJson(response, 200, { ...envelope(text, true), content: [{ type: 'text', text }] });

  const half = Math.floor(text.length / 2);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (request.claude) return void response.end(claudeEvents([text.slice(0, half), text.slice(half)], finishReason));
  response.write(`data: ${JSON.stringify(envelope(text.slice(0, half), false))}\n\n`);
  response.write(`data: ${JSON.stringify(envelope(text.slice(half), true))}\n\n`);
  response.end('data: [DONE]\n\n');
}
