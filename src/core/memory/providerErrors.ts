import { t } from '../i18n';
import { ModelError, type FailureKind } from './modelError';

/** As much of a provider's refusal as SillyTavern passes on. Often that is only the status's name, as `detail`. */
export interface ProviderFailure {
  status?: number;
  detail: string;
}

/**
 * A failure that may concern the text that was sent, or every call: a "Forbidden" is a filter or a spending limit. Its
 * kind is the one that holds if other texts fail too.
 */
export class UnclearFailure extends ModelError {
  /** @param said What the provider said, in brackets. */
  constructor(
    kind: FailureKind,
    explanation: string,
    private readonly said: string,
  ) {
    super(kind, `${explanation} ${said}`);
  }

  /** The same failure, once another text has been answered. */
  ofScene(): ModelError {
    const explanation = t`The provider takes other texts, but turned this one down. It may be too long, or against its content rules.`;
    return new ModelError('refused', `${explanation} ${this.said}`);
  }
}

interface FailureCause {
  kind: FailureKind;
  statuses: number[];
  words: RegExp;
  /** What is enough to be sure of this cause. A filter's notice may mention the API key, but never has status 401. */
  sureBy?: 'words' | 'status';
  explain: () => string;
}

const turnedDown = (): string => t`The provider turned the request down. Check the connection's model and parameters.`;

/** The first whose words match decides, else the first whose status does: one status has several causes. */
const CAUSES: FailureCause[] = [
  {
    kind: 'no_credit',
    statuses: [402],
    words:
      /insufficient[_ ](?:quota|balance|credit|funds)|credit balance|(?:more|out of|no) credits|(?:key|spend\w*|usage) limit/i,
    sureBy: 'words',
    explain: () => t`The account for this connection has no credit left, or has reached its spending limit.`,
  },
  {
    kind: 'rate_limit',
    statuses: [429],
    words: /too many requests|rate.?limit|resource.?(?:has been )?exhausted/i,
    sureBy: 'words',
    explain: () => t`The provider's rate limit was reached.`,
  },
  {
    kind: 'filtered',
    statuses: [451],
    words:
      /prompt was blocked|content.?(?:filter|policy|management|exists risk)|moderation|flagged|prohibited.content/i,
    sureBy: 'words',
    explain: () => t`The provider's content filter turned this text down.`,
  },
  {
    kind: 'too_long',
    statuses: [413],
    words: /(?:payload|entity|content) too large|context.(?:length|size|window)|prompt is too long/i,
    sureBy: 'words',
    explain: () => t`The request was too long for the model. Check the context size of the connection.`,
  },
  { kind: 'rejected', statuses: [], words: /temperature|top.[pk]\b|penalty/i, explain: turnedDown },
  {
    kind: 'bad_key',
    statuses: [401],
    words: /unauthori[sz]ed|api.?key|authentication/i,
    sureBy: 'status',
    explain: () => t`The provider did not accept the API key.`,
  },
  {
    kind: 'forbidden',
    statuses: [403],
    words: /forbidden|permission/i,
    explain: () =>
      t`The provider forbids these calls. The API key may have reached its spending limit, or lack a permission.`,
  },
  {
    kind: 'no_model',
    statuses: [404],
    words: /\bnot.found|no such model|(?:unknown|invalid) model|does not exist/i,
    sureBy: 'status',
    explain: () => t`The provider has no such model, or the connection's address is wrong.`,
  },
  { kind: 'rejected', statuses: [400, 422], words: /bad request|unprocessable|invalid.request/i, explain: turnedDown },
];

/** The statuses that no cause's words tell, or that make a cause sure, by the names that SillyTavern passes on. */
const STATUSES = new Map([
  ['Unauthorized', 401],
  ['Payment Required', 402],
  ['Not Found', 404],
]);
const LONGEST_DETAIL = 200;
const FIRST_SERVER_ERROR = 500;

/** Names the cause of a failed call. One that is not known counts as an outage until another text is answered. */
export function providerError({ status: given, detail }: ProviderFailure): ModelError {
  const status = given ?? STATUSES.get(detail) ?? 0;
  // A gateway's error page may hold any of the words, and means only that the server is down.
  const words = status >= FIRST_SERVER_ERROR && /<html/i.test(detail) ? '' : detail;
  const cause = CAUSES.find((one) => one.words.test(words)) ?? CAUSES.find(({ statuses }) => statuses.includes(status));
  const quoted = [given ? `HTTP ${given}` : '', words.slice(0, LONGEST_DETAIL)].filter(Boolean).join(': ');
  const said = quoted === '' ? t`SillyTavern's console has the cause.` : `(${quoted})`;
  if (cause?.sureBy === 'words' || (cause?.sureBy === 'status' && cause.statuses.includes(status)))
    return new ModelError(cause.kind, `${cause.explain()} ${said}`);
  return new UnclearFailure(cause?.kind ?? 'unavailable', cause?.explain() ?? t`The call to the model failed.`, said);
}
