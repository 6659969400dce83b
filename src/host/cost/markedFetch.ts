// SillyTavern has no event for a request that failed, so `fetch` is wrapped to see the answer to one with cache marks.
import { sendMarked, type MarkedRequest } from '../../app/cost/refusal';
import { readBody } from '../chatFiles';

const GENERATE = '/api/backends/chat-completions/generate';

/** The request that Winnow has just marked, until it leaves the page. */
let leaving: MarkedRequest | undefined;

export function expectMarked(request: MarkedRequest): void {
  leaving = request;
}

export function watchMarkedRequests(): void {
  const send = globalThis.fetch.bind(globalThis);
  globalThis.fetch = async (input, init) => {
    const request = leaving;
    const url = input instanceof Request ? input.url : String(input);
    if (!request || !url.endsWith(GENERATE)) return send(input, init);
    const body = typeof init?.body === 'string' ? init.body : await readBody(input, init);
    // A recap call, or another extension's request, may leave first.
    if (!body.includes(`"${request.field}":`)) return send(input, init);
    leaving = undefined;
    return sendMarked(request, body, (text) => send(input, { ...init, body: text }));
  };
}
