// What happens as a turn's request leaves: it is compared with the last, marked for the cache, and priced.
import { REQUESTS_COMPARED, type Block } from '../../core/cost/cache';
import { changingMacroIn, describePlan, findCause } from '../../core/cost/causes';
import { isOnTop, LORE_PLACE, loreKey, type LoreEntry } from '../../core/cost/steadyLore';
import { unsteadyInPlan, type Unsteady } from '../../core/cost/unsteady';
import { requestWithoutWinnow, weigh } from '../../core/cost/without';
import { hashText } from '../../core/hash';
import { sum } from '../../core/tokens';
import type { Checked } from '../request/check';
import type { Session, Winnow } from '../winnow';
import { offerCure } from './cures';
import { keepHeldLore } from './lore';
import { chooseMarks, type Marks } from './marks';
import { billingOf, type CostApp } from './terms';

const CHANGES_KEPT = 30;

export type Outbound = Pick<Block, 'role' | 'text'>;

/** The texts that would move with every turn without Winnow too. */
function unsteadyInHost({ host }: CostApp, called: readonly LoreEntry[]): Unsteady[] {
  const atDepth = called.filter(({ position }) => position === LORE_PLACE.atDepth);
  return [...host.injectedInChat(), ...atDepth.map(({ depth = 0 }): Unsteady => ({ depth, source: 'lore' }))];
}

/** Something unknown, such as a Regex script with a depth, has changed a recent message in two requests running. */
function unsteadyAsSeen({ cost }: Session): Unsteady[] {
  const [first, second] = cost.changes.slice(-2).map(({ cause }) => cause?.depth);
  return first && second ? [{ depth: Math.min(first, second), source: 'other' }] : [];
}

function compareWithLast(app: CostApp, { cost }: Session, { plan, built, lore }: Checked, unsteady: Unsteady[]): void {
  const onTop = lore.sent.filter(isOnTop);
  const sent = {
    ...describePlan(plan, built.dropped),
    text: built.text,
    loreOnTop: onTop.map(loreKey).join(),
    macro: changingMacroIn(built.parts.texts),
    unsteady,
    time: app.host.now(),
    steadyLore: lore.held !== undefined,
    setUp: hashText(built.parts.texts.join()),
  };
  // A group that swaps cards has one cache for each speaker.
  const last = cost.sent.findLast(({ setUp }) => setUp === sent.setUp) ?? cost.sent.at(-1);
  if (last)
    cost.changes = [
      ...cost.changes,
      { cause: findCause(last, sent), pause: sent.time - last.time, steadyLore: last.steadyLore },
    ].slice(-CHANGES_KEPT);
  cost.sent = [...cost.sent, sent].slice(-REQUESTS_COMPARED);
}

async function price(
  app: CostApp,
  session: Session,
  checked: Checked,
  messages: readonly Outbound[],
  marks?: Marks,
): Promise<void> {
  const { plan, built } = checked;
  const { sent } = checked.lore;
  const billing = billingOf(app);
  const now = app.host.now();
  const { total, rest } = await checked.tokens;
  // Without Winnow there would be no memory to switch entries on.
  const called = checked.lore.called.filter((entry) => !session.cost.keptOnByMemory.keys.includes(loreKey(entry)));
  const depths = unsteadyInHost(app, called).map(({ depth }) => depth);
  const scale = total / sum(messages.map(({ text }) => weigh(text)));
  const request = messages.map((message, i) => ({
    ...message,
    tokens: weigh(message.text) * scale,
    marked: marks?.positions.includes(i),
  }));
  const loreTokens = (entries: readonly LoreEntry[]): number =>
    weigh(entries.map(({ content }) => content).join('')) * scale;
  const hostPart = {
    top: hashText([...built.parts.texts, ...called.filter(isOnTop).map(loreKey)].join()),
    tokens: rest - loreTokens(sent) + loreTokens(called),
    depth: depths.length > 0 ? Math.max(...depths) : undefined,
  };
  session.cost.ledger.addTurn(request, requestWithoutWinnow(plan, hostPart, scale), billing.rule, billing, now);
  if (session.chat.isOpen()) offerCure(app, session);
  app.emit('data');
}

const stripsPrompt = ({ store }: CostApp): boolean => store.settings().content_stripping.apply_to_prompt;

/** `messages` are the request's as they leave the page. Returns the marks to set on them. */
export function turnLeaves(app: CostApp, checked: Checked, messages: readonly Outbound[]): Marks | undefined {
  const { session } = app;
  if (!session) return undefined;
  const { cost } = session;
  const { plan } = checked;
  keepHeldLore(app, session, checked);
  const known = [...unsteadyInHost(app, checked.lore.called), ...unsteadyInPlan(plan, stripsPrompt(app))];
  compareWithLast(app, session, checked, known);
  const marks = chooseMarks(app, session, plan, [...known, ...unsteadyAsSeen(session)], messages);
  cost.pricing = app.attempt(() => price(app, session, checked, messages, marks));
  return marks;
}

/** Adds one of Winnow's own calls to the open chat's bill. */
export function billCall(app: Pick<Winnow, 'host' | 'store' | 'chat' | 'session'>, tokens: number): void {
  const billing = billingOf(app);
  app.session?.cost.ledger.addCall(tokens, billing.rule, billing);
}
