// A cache mark tells a provider to keep a request up to the end of one message, for the next request to read cheaply.
import type { Plan } from '../../core/context/plan';
import { LIFETIME, type Block } from '../../core/cost/cache';
import type { MarkField } from '../../core/cost/tariff';
import { placeMarks, type Unsteady } from '../../core/cost/unsteady';
import { t } from '../../core/i18n';
import type { Session } from '../kernel/session';
import type { Store } from '../kernel/store';
import type { Costs } from './costs';
import { billingOf } from './terms';

/** A Claude mark costs a quarter more and saves nine tenths, so it pays while one request in four reads it. */
const CHANCES_FOR_A_READ = 3;

export interface Marks {
  field: MarkField;
  /** Positions among the request's messages. */
  positions: number[];
  /** Switches marks off for the connection that these were set for. */
  onRefused: () => void;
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
  if (!field || refused || !session.options().cache.breakpoints) return undefined;
  // OpenAI's own breakpoint, after the newest user message, serves as long as nothing before it changes.
  if (field === 'prompt_cache_breakpoint' ? unsteady.every(({ depth }) => depth === 0) : isClaudeMarkWasted(costs)) {
    return undefined;
  }
  // Claude allows four marks, and SillyTavern's server may add three.
  const positions = placeMarks(unsteady, plan, messages).slice(0, field === 'cache_control' ? 1 : undefined);
  if (positions.length === 0) return undefined;
  return { field, positions, onRefused: () => switchMarksOff(session, connection) };
}

export function forgetRefusal(store: Store, connection: string): void {
  store.changeSettings((settings) => {
    settings.marks_refused = settings.marks_refused.filter((key) => key !== connection);
  });
}

function switchMarksOff({ store, host }: Session, connection: string): void {
  store.changeSettings((settings) => settings.marks_refused.push(connection));
  host.offer(
    t`The provider refused a cache mark, so Winnow has switched marks off for this connection. Requests cost more without them.`,
    t`Set marks again`,
    () => forgetRefusal(store, connection),
  );
}
