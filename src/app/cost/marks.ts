// Cache marks, and the way back when a provider refuses them.
import { hasMedia, textOf, type ChatMessage } from '../../core/chat/message';
import type { Plan } from '../../core/context/plan';
import { LIFETIME, type Block } from '../../core/cost/cache';
import type { MarkField } from '../../core/cost/tariff';
import { placeMarks, type Unsteady } from '../../core/cost/unsteady';
import { t } from '../../core/i18n';
import type { Store } from '../kernel/store';
import type { Costs } from './costs';
import { billingOf } from './terms';

/** A Claude mark costs a quarter more and saves nine tenths, so it pays while one request in four reads it. */
const CHANCES_FOR_A_READ = 3;

export interface Marks {
  field: MarkField;
  /** Positions among the request's messages. */
  positions: number[];
}

function isClaudeMarkWasted({ changes }: Costs): boolean {
  const recent = changes.slice(-CHANCES_FOR_A_READ);
  const missed = ({ cause, pause }: (typeof changes)[number]): boolean =>
    pause > LIFETIME.claude ||
    (cause !== undefined && cause.kind !== 'depth' && cause.kind !== 'keep_latest' && !cause.depth);
  return recent.length === CHANCES_FOR_A_READ && recent.every(missed);
}

export function chooseMarks(
  costs: Costs,
  plan: Plan,
  unsteady: readonly Unsteady[],
  messages: readonly Pick<Block, 'role' | 'text'>[],
): Marks | undefined {
  const { session } = costs;
  const { field, refused, connection } = billingOf(session);
  const suspect = costs.unanswered?.marked === true && costs.unanswered.connection === connection;
  costs.unanswered = suspect ? { marked: false, connection } : undefined;
  if (!field || refused || suspect || !session.options().cache.breakpoints) return undefined;
  // OpenAI's own breakpoint, after the newest user message, serves as long as nothing before it changes.
  if (field === 'prompt_cache_breakpoint' ? unsteady.every(({ depth }) => depth === 0) : isClaudeMarkWasted(costs)) {
    return undefined;
  }
  // Claude allows four marks, and SillyTavern's server may add three.
  const positions = placeMarks(unsteady, plan, messages).slice(0, field === 'cache_control' ? 1 : undefined);
  if (positions.length === 0) return undefined;
  costs.unanswered = { marked: true, connection };
  return { field, positions };
}

export function forgetRefusal(store: Store, connection: string): void {
  store.changeSettings((settings) => {
    settings.marks_refused = settings.marks_refused.filter((key) => key !== connection);
  });
}

/** The last request has had a reply, or the user stopped it, which says nothing of its marks. */
export function requestEnded(costs: Costs, replied: boolean): void {
  const { store, host } = costs.session;
  const request = costs.unanswered;
  if (!request) return;
  costs.unanswered = undefined;
  if (request.marked || !replied) return;
  store.changeSettings((settings) => settings.marks_refused.push(request.connection));
  host.offer(
    t`A request with cache marks failed and the next one without them worked, so Winnow has switched marks off for this connection. Requests cost more without them. If the failure had another cause, such as a rate limit, set them again here or under "Next request".`,
    t`Set marks again`,
    () => forgetRefusal(store, request.connection),
  );
}

/** A provider that refuses after its stream has begun, as OpenRouter can, leaves an empty message and no error. */
export function messageReceived(costs: Costs, message: ChatMessage): void {
  if (/\S/.test(textOf(message)) || hasMedia(message) || message.extra?.reasoning) requestEnded(costs, true);
}
