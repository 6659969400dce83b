import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { serve, type LoopbackServer } from './loopback';
import {
  MODEL_NAME,
  readRequest,
  writeCompletion,
  writeJson,
  type Completion,
  type ModelRequest,
  type RequestKind,
} from './modelWire';
import { mark, prose } from './prose';
import { recapOf } from './recaps';
import { statusBlock } from './story';
import { until } from './until';

export interface Gate {
  opened: Promise<void>;
  release(): void;
}

/** Waits come first. With no text, tool call or status, the default text follows them. */
export interface Answer extends Completion {
  /** Answers with this HTTP status and `body`: a string as it is, anything else as JSON. */
  status?: number;
  body?: unknown;
  delayMs?: number;
  gate?: Gate;
  /** Never answers. */
  hang?: boolean;
}

type Scripted = Answer | string | undefined;
/** `call` counts the requests that this handler has seen, from 0. Undefined gives the default answer. */
export type Handler = (request: ModelRequest, call: number) => Scripted | Promise<Scripted>;

const PROVIDER_MODELS = ['gpt-5.6', 'gpt-5.5', 'openai/gpt-5.6', 'anthropic/claude-sonnet-4.5'];
/** OpenAI's address for chat, and Claude's. */
const CHAT_ADDRESSES = ['/v1/chat/completions', '/v1/messages'];
const RECAP_SHARE = 0.15;

export function gate(): Gate {
  let release = (): void => undefined;
  const opened = new Promise<void>((resolve) => (release = resolve));
  return { opened, release };
}

/** `serial` makes the text unique. */
function defaultText(request: ModelRequest, serial: number): string {
  if (request.kind === 'detect') return '{"sceneBreakAt": false}';
  if (request.kind === 'chat') return `${prose(mark(serial, 0, 'fresh'), 160)}\n\n${statusBlock(serial, 0, 'fresh')}`;
  return recapOf(request.text, mark(serial, 0, 'recap'), request.text.length * RECAP_SHARE);
}

/** An OpenAI-compatible model on loopback that records every request and answers from a script. */
export class ScriptedModel {
  /** Every request since the last reset, oldest first. */
  requests: ModelRequest[] = [];
  /** What `/v1/models` lists. SillyTavern replaces a chosen model that is not there. */
  private models = [MODEL_NAME, ...PROVIDER_MODELS].map((id) => ({
    id,
    name: id,
    context_length: 200_000,
    pricing: {},
  }));
  private handlers = new Map<RequestKind, (request: ModelRequest) => ReturnType<Handler>>();
  private unanswered = new Set<ServerResponse>();
  private server!: LoopbackServer;

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    model.server = await serve((incoming, response) => {
      model.route(incoming, response).catch((error: unknown) => {
        console.error('The scripted model failed:', error);
        response.destroy();
      });
    });
    return model;
  }

  get url(): string {
    return this.server.url;
  }

  /** Scripts every later request of a kind. With no script, the kind has its default again. */
  on(kind: RequestKind, script?: Handler | Scripted): void {
    let calls = 0;
    this.handlers.set(kind, (request) => (typeof script === 'function' ? script(request, calls++) : script));
  }

  /** Holds every request of a kind until the gate is released, then gives the default answer. */
  hold(kind: RequestKind): Gate {
    const held = gate();
    this.on(kind, { gate: held });
    return held;
  }

  of(kind: RequestKind): ModelRequest[] {
    return this.requests.filter((request) => request.kind === kind);
  }

  /** The `count`-th request of a kind, once it has arrived. */
  waitFor(kind: RequestKind, count = 1, timeoutMs?: number): Promise<ModelRequest> {
    return until(`${kind} request ${count} to reach the model`, () => this.of(kind)[count - 1], timeoutMs);
  }

  /** Forgets requests and scripts, and hangs up on whoever still waits. */
  reset(): void {
    for (const response of this.unanswered) response.destroy();
    this.requests = [];
    this.handlers.clear();
  }

  stop(): Promise<void> {
    return this.server.close();
  }

  private async route(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    if (incoming.url === '/v1/models') return writeJson(response, 200, { data: this.models });
    const api = CHAT_ADDRESSES.includes(incoming.url ?? '') ? 'chat' : incoming.url === '/v1/completions' && 'text';
    if (!api) return writeJson(response, 404, { error: { message: 'Not found' } });

    const request = readRequest(api, (await json(incoming)) as Record<string, unknown>);
    request.claude = incoming.url === '/v1/messages';
    const serial = this.requests.push(request);
    this.unanswered.add(response);
    response.on('close', () => {
      this.unanswered.delete(response);
      request.aborted = !response.writableEnded;
    });

    const scripted = await this.handlers.get(request.kind)?.(request);
    const answer: Answer = typeof scripted === 'string' ? { text: scripted } : (scripted ?? {});
    if (answer.hang) return;
    if (answer.delayMs) await sleep(answer.delayMs);
    await answer.gate?.opened;
    if (request.aborted) return;
    if (answer.status !== undefined) {
      const { status, body = { error: { message: `Scripted HTTP ${status}` } } } = answer;
      if (typeof body !== 'string') return writeJson(response, status, body);
      return void response.writeHead(status, { 'content-type': 'text/html' }).end(body);
    }
    request.reply = answer.text ?? (answer.toolCall ? '' : defaultText(request, serial));
    writeCompletion(response, request, { ...answer, text: request.reply });
  }
}
