import { t } from '../i18n';
import { ModelError, type FailureKind } from './modelError';

/** As much of a provider's refusal as SillyTavern passes on. Often that is only the status's name, as `detail`. */
export interface ProviderFailure {
  status?: number;
  detail: string;
}

interface Cause {
  kind: FailureKind;
  statuses: number[];
  words: RegExp;
  explain: () => string;
}

/** The first whose words match decides, else the first whose status does: one status has several causes. */
const CAUSES: Cause[] = [
  {
    kind: 'no_credit',
    statuses: [402],
    words: /payment required|insufficient[_ ](?:quota|balance|credit|funds)|credit balance|(?:more|out of|no) credits/i,
    explain: () => t`The account for this connection has no credit left.`,
  },
  {
    kind: 'rate_limit',
    statuses: [429],
    words: /too many requests|rate.?limit|resource.?(?:has been )?exhausted/i,
    explain: () => t`The provider's rate limit was reached.`,
  },
  {
    kind: 'filtered',
    statuses: [451],
    words: /prompt was blocked|content.?(?:filter|policy|management)|moderation|flagged|prohibited.content/i,
    explain: () => t`The provider's content filter turned this text down.`,
  },
  {
    kind: 'too_long',
    statuses: [413],
    words: /(?:payload|entity|content) too large|context.(?:length|size|window)|prompt is too long/i,
    explain: () => t`The request was too long for the model. Check the context size of the connection.`,
  },
  {
    kind: 'bad_key',
    statuses: [401, 403],
    words: /unauthori[sz]ed|forbidden|api.?key|authentication|permission.denied/i,
    explain: () => t`The provider did not accept the API key.`,
  },
  {
    kind: 'no_model',
    statuses: [404],
    words: /\bnot.found|no such model|(?:unknown|invalid) model|does not exist/i,
    explain: () => t`The provider has no such model, or the connection's address is wrong.`,
  },
  {
    kind: 'rejected',
    statuses: [400, 422],
    words: /bad request|unprocessable/i,
    explain: () => t`The provider turned the request down. It may be too long, or against its content rules.`,
  },
];

const LONGEST_DETAIL = 200;
const FIRST_SERVER_ERROR = 500;

/** Names the cause of a failed call. One that is not known counts as passing, so it is tried again. */
export function providerError({ status = 0, detail }: ProviderFailure): ModelError {
  // A gateway's error page may hold any of the words, and means only that the server is down.
  const isGatewayPage = status >= FIRST_SERVER_ERROR && /<html/i.test(detail);
  const cause = isGatewayPage
    ? undefined
    : (CAUSES.find(({ words }) => words.test(detail)) ?? CAUSES.find(({ statuses }) => statuses.includes(status)));
  const explanation = cause?.explain() ?? t`The call to the model failed.`;
  const said = [status > 0 ? `HTTP ${status}` : '', isGatewayPage ? '' : detail.slice(0, LONGEST_DETAIL)]
    .filter((part) => part !== '')
    .join(': ');
  const more = said === '' ? t`SillyTavern's console has the cause.` : `(${said})`;
  return new ModelError(cause?.kind ?? 'unavailable', `${explanation} ${more}`);
}
