import { hasArrived } from '../../core/context/builtText';
import { costOfAll, isInHistory } from '../../core/context/entry';
import { tokensOf, type Injected } from '../../core/context/injections';
import { examplesIn } from '../../core/context/room';
import { t } from '../../core/i18n';
import { findStrays } from '../../core/neighbours/strays';
import { AT_MACRO } from '../../core/stored/chatState';
import { messageCost } from '../request/messageCost';
import type { BuiltRequest } from '../kernel/ports/request';
import type { Sender, Sending } from './sender';

/** One or two old messages that seem missing from a request less full than this were rewritten, not dropped. */
const NEARLY_FULL = 0.8;
const SURELY_DROPPED = 3;
const MOST_NAMED = 8;

function tellDifferences(sender: Sender, missing: readonly Injected[], dropped: number): void {
  const { session } = sender;
  const { host } = session;
  if (missing.length > 0 && session.isFirstTime('missing')) {
    host.notify(
      'warning',
      missing.some(({ place }) => place.position === AT_MACRO)
        ? t`No preset or story string has {{winnow_memory}}, so Winnow put the memory at the top of the request. Add the macro, or choose another position.`
        : t`SillyTavern left Winnow's memory out of the request, so Winnow put it in. On Text Completion, add {{anchorAfter}} and {{anchorBefore}} to the story string.`,
    );
  }
  if (dropped > 0) {
    host.notify(
      'warning',
      t`This request was larger than Winnow expected, and SillyTavern left out its oldest messages (${dropped}). The next one allows for that.`,
    );
  }
}

/** Says so if text that the plan left out is in the request all the same. A run of such requests is told of once. */
function tellStrays(sender: Sender, { plan, lore }: Sending, built: BuiltRequest): void {
  const expected = [...plan.injections.map(({ text }) => text), ...lore.sent.map(({ content }) => content)];
  const strays = findStrays(plan.entries, built.text, [...expected, ...built.expected]);
  if (strays.length > 0 && !sender.hadStrays) {
    const named =
      strays
        .slice(0, MOST_NAMED)
        .map(({ index }) => index)
        .join(', ') + (strays.length > MOST_NAMED ? '…' : '');
    sender.session.host.notify(
      'warning',
      t`Winnow left text of these messages out, but another extension or a macro put it back into the request: ${named}`,
    );
  }
  sender.hadStrays = strays.length > 0;
}

/** A turn's request that has been checked and is about to leave. */
export interface Checked extends Pick<Sending, 'plan' | 'lore'> {
  built: BuiltRequest;
  /** Its measured size, and the part of that which is the host's own. */
  tokens: Promise<{ total: number; rest: number }>;
}

async function measure(
  sender: Sender,
  sending: Sending,
  built: BuiltRequest,
  arrived: readonly Injected[],
): Checked['tokens'] {
  const { session } = sender;
  const { gauge } = sender.planner;
  const { plan, kind, loreTokens } = sending;
  const tokenizer = session.host.tokenizer();
  const cost = messageCost(session);
  const history = plan.entries.filter(isInHistory);
  const around = await built.tokensAround(session.count, cost);
  const rest = around - tokensOf(arrived);
  const used = around + (await costOfAll(history.slice(built.dropped), cost));
  // A continue has prompts of its own, which the next request will not have.
  if (kind !== 'continue') await gauge.learn(built.parts, tokenizer, rest, loreTokens, session.count);
  const newestDropped = history[built.dropped - 1];
  if (newestDropped && kind !== 'continue') {
    const wanted = used + built.parts.padding + (await cost(newestDropped));
    const sure = built.dropped >= SURELY_DROPPED && built.dropped < history.length;
    if (sure || wanted > plan.contextSize * NEARLY_FULL)
      gauge.fellShort(plan.contextSize, plan.contextSize - wanted + 1);
  }
  const examples = examplesIn(plan.contextSize - used, plan.rest);
  return { total: used + examples, rest: rest + examples };
}

/**
 * Checks the built request against its plan, before it leaves. What it shows of the host's part serves the next.
 * Returns nothing for a request that is not a turn of the story.
 */
export function requestBuilt(sender: Sender, inspect: () => BuiltRequest): Checked | undefined {
  const { session, sending } = sender;
  if (!sending) return undefined;
  sender.sending = undefined;
  const { plan, lore } = sending;
  const built = inspect();
  const arrived = plan.injections.filter(({ text }) => hasArrived(text, built.text));
  const missing = plan.injections.filter((injected) => !arrived.includes(injected));
  if (missing.length > 0) built.add(missing);
  if (sending.quiet) return undefined;
  tellStrays(sender, sending, built);

  // A plan with no room has warned already that the request cannot hold it.
  tellDifferences(sender, missing, plan.warnings.includes('no_room') ? 0 : built.dropped);
  const tokens = measure(sender, sending, built, arrived);
  sender.planner.gauge.measuring = session.attempt(() => tokens);
  session.emit('data');
  return { plan, lore, built, tokens };
}
