import { hasArrived } from '../../core/context/arrival';
import { costOfAll, isInHistory } from '../../core/context/entry';
import { tokensOf, type Injected } from '../../core/context/injections';
import type { Plan } from '../../core/context/plan';
import { compareRequests, describeSent } from '../../core/context/reuse';
import { t } from '../../core/i18n';
import type { Session, Winnow } from '../winnow';
import { messageCost } from './messageCost';
import type { BuiltRequest } from './ports';
import type { Sending } from './send';

const REQUESTS_CHARTED = 30;
/** One or two old messages that seem missing from a request less full than this were rewritten, not dropped. */
const NEARLY_FULL = 0.8;
const SURELY_DROPPED = 3;

function tellDifferences({ host }: Winnow, session: Session, missing: readonly Injected[], dropped: number): void {
  if (missing.length > 0 && !session.toldOfMissing) {
    session.toldOfMissing = true;
    host.notify(
      'warning',
      t`SillyTavern left Winnow's memory out of the request, so Winnow put it in. On Text Completion, add {{anchorAfter}} and {{anchorBefore}} to the story string.`,
    );
  }
  if (dropped > 0) {
    host.notify(
      'warning',
      t`This request was larger than Winnow expected, and SillyTavern dropped its oldest messages (${dropped}). The next one allows for that.`,
    );
  }
}

async function measure(
  app: Winnow,
  { gauge }: Session,
  sending: Sending,
  built: BuiltRequest,
  arrived: readonly Injected[],
): Promise<void> {
  const { plan, lore } = sending;
  const tokenizer = app.host.tokenizer();
  const cost = messageCost(app);
  const around = await built.tokensAround(app.count, cost);
  await gauge.learn(built.parts, tokenizer, around - tokensOf(arrived), lore, app.count);
  if (built.dropped === 0) return;
  const withNewestDropped = plan.entries.filter(isInHistory).slice(built.dropped - 1);
  const tokens = around + built.parts.padding + (await costOfAll(withNewestDropped, cost));
  const sure = built.dropped >= SURELY_DROPPED && withNewestDropped.length > 1;
  if (sure || tokens > plan.contextSize * NEARLY_FULL) gauge.fellShort(plan.contextSize, plan.contextSize - tokens + 1);
}

/** Checks the built request against its plan, before it leaves. What it shows of the host's part serves the next. */
export function requestBuilt(app: Winnow, inspect: (plan: Plan) => BuiltRequest): void {
  const { session } = app;
  const sending = session?.sending;
  if (!sending) return;
  session.sending = undefined;
  const { plan } = sending;
  const built = inspect(plan);
  const arrived = plan.injections.filter(({ text }) => hasArrived(text, built.text));
  const missing = plan.injections.filter((injected) => !arrived.includes(injected));
  if (missing.length > 0) built.add(missing);
  if (sending.quiet) return;

  tellDifferences(app, session, missing, built.dropped);
  const sent = describeSent(plan, built.text, built.dropped);
  if (session.lastSent) {
    session.reuse = [...session.reuse, compareRequests(session.lastSent, sent)].slice(-REQUESTS_CHARTED);
  }
  session.lastSent = sent;
  // A continue has prompts of its own, which the next request will not have.
  if (sending.kind !== 'continue') {
    session.gauge.measuring = app.attempt(() => measure(app, session, sending, built, arrived));
  }
  app.emit('data');
}
