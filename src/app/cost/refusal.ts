// Finds out whether a provider refuses cache marks. A request that is turned down as malformed is sent once more without
// its marks, and if that one is answered, the marks were the cause. An outage or a rate limit is passed on as it is.
import type { MarkField } from '../../core/cost/tariff';
import { providerError, type ProviderFailure } from '../../core/memory/providerErrors';

const BAD_REQUEST = [400, 422];

/** The `error` of a JSON answer. SillyTavern passes an unstreamed failure on as `{error: {message: "Bad Request"}}`. */
function errorIn(json: string): ProviderFailure | undefined {
  try {
    const { error } = JSON.parse(json) as { error?: { code?: unknown } };
    const status = typeof error?.code === 'number' ? error.code : undefined;
    return error ? { status, detail: JSON.stringify(error) } : undefined;
  } catch {
    return undefined;
  }
}

/** It never waits for a stream that has begun. */
async function failureOf(response: Response, streamed: boolean): Promise<ProviderFailure | undefined> {
  if (response.ok && streamed) return undefined;
  const detail = await response.clone().text();
  return response.ok ? errorIn(detail) : { status: response.status, detail };
}

const isMalformed = (failure: ProviderFailure): boolean =>
  BAD_REQUEST.includes(failure.status ?? 400) && providerError(failure).kind === 'rejected';

/** OpenRouter may refuse after its stream has begun. It is then too late to send again, so the error must name the mark. */
async function isRefusedInStream(response: Response, field: MarkField): Promise<boolean> {
  const events = await response.text().catch(() => '');
  return events
    .split('\n')
    .some((line) => line.includes(field) && errorIn(line.replace(/^data:/, ''))?.detail.includes(field));
}

/** A marked message's text had to become a list of content parts, so a list of one text goes back to being that text. */
function withoutMarks(body: string, field: MarkField): string {
  const unmarked: unknown = JSON.parse(body, (key, value: unknown) => {
    if (key === field) return undefined;
    const parts = key === 'content' && Array.isArray(value) ? (value as { text?: string }[]) : [];
    return (parts.length === 1 ? parts[0]?.text : undefined) ?? value;
  });
  return JSON.stringify(unmarked);
}

export interface MarkedRequest {
  field: MarkField;
  streamed: boolean;
  /** Called once it is known that the provider refuses the mark. */
  onRefused(): void;
}

/** Sends the JSON `body` of a marked request, and resolves with the answer that SillyTavern is to read. */
export async function sendMarked(
  request: MarkedRequest,
  body: string,
  send: (body: string) => Promise<Response>,
): Promise<Response> {
  const { field, streamed } = request;
  const answer = await send(body);
  const failure = await failureOf(answer, streamed);
  if (!failure && streamed)
    void isRefusedInStream(answer.clone(), field).then((refused) => refused && request.onRefused());
  if (!failure || !isMalformed(failure)) return answer;
  const second = await send(withoutMarks(body, field));
  if (!(await failureOf(second, streamed))) request.onRefused();
  return second;
}
