// What happens as a turn's request leaves: it is compared with the last, marked for the cache, and priced.
import { REQUESTS_COMPARED, withSystemOnTop, type Block } from '../../core/cost/cache';
import { changingMacroIn, describePlan, findCause } from '../../core/cost/causes';
import type { CallTokens } from '../../core/cost/spending';
import { isOnTop, LORE_PLACE, loreKey, type LoreEntry } from '../../core/cost/steadyLore';
import { unsteadyInPlan, type Unsteady } from '../../core/cost/unsteady';
import { requestWithoutWinnow, weigh } from '../../core/cost/without';
import { hashText } from '../../core/hash';
import { sum } from '../../core/tokens';
import type { Session } from '../kernel/session';
import type { Checked } from '../send/check';
import type { Costs } from './costs';
import { keepHeldLore } from './lore';
import { chooseMarks, type Marks } from './marks';
import { billingOf } from './terms';

const CHANGES_KEPT = 30;

export type Outbound = Pick<Block, 'role' | 'text'>;

/** The texts that would move with every turn without Winnow too. */
function unsteadyInHost({ host }: Session, called: readonly LoreEntry[]): Unsteady[] {
  const atDepth = called.filter(({ position }) => position === LORE_PLACE.atDepth);
  return [...host.injectedInChat(), ...atDepth.map(({ depth = 0 }): Unsteady => ({ depth, source: 'lore' }))];
}

/** Something unknown, such as a Regex script with a depth, has changed a recent message in two requests running. */
function unsteadyAsSeen(costs: Costs): Unsteady[] {
  const [first, second] = costs.changes.slice(-2).map(({ cause }) => cause?.depth);
  return first && second ? [{ depth: Math.min(first, second), source: 'other' }] : [];
}

function compareWithLast(costs: Costs, { plan, built, lore }: Checked, unsteady: Unsteady[]): void {
  const onTop = lore.sent.filter(isOnTop);
  const sent = {
    ...describePlan(plan, built.dropped),
    text: built.text,
    loreOnTop: onTop.map(loreKey).join(),
    macro: changingMacroIn(built.parts.texts),
    unsteady,
    time: costs.session.host.now(),
    steadyLore: lore.held !== undefined,
    setUp: hashText(built.parts.texts.join()),
  };
  // A group that swaps cards has one cache for each speaker.
  const last = costs.sent.findLast(({ setUp }) => setUp === sent.setUp) ?? costs.sent.at(-1);
  if (last)
    costs.changes = [
      ...costs.changes,
      { cause: findCause(last, sent), pause: sent.time - last.time, steadyLore: last.steadyLore },
    ].slice(-CHANGES_KEPT);
  costs.sent = [...costs.sent, sent].slice(-REQUESTS_COMPARED);
}

async function price(costs: Costs, checked: Checked, messages: readonly Outbound[], marks?: Marks): Promise<void> {
  const { session } = costs;
  const { plan, built } = checked;
  const { sent } = checked.lore;
  const billing = billingOf(session);
  const now = session.host.now();
  const { total, rest } = await checked.tokens;
  // Without Winnow there would be no memory to switch entries on.
  const called = checked.lore.called.filter((entry) => !costs.keptOnByMemory.keys.includes(loreKey(entry)));
  const depths = unsteadyInHost(session, called).map(({ depth }) => depth);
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
  const arriving = (blocks: Block[]): Block[] => (billing.movesSystem ? withSystemOnTop(blocks) : blocks);
  const without = requestWithoutWinnow(plan, hostPart, scale);
  costs.spending.addTurn(arriving(request), arriving(without), billing.rule, billing, now);
  session.emit('data');
}

const stripsPrompt = ({ store }: Session): boolean => store.settings().content_stripping.apply_to_prompt;

/** `messages` are the request's as they leave the page. Returns the marks to set on them. */
export function turnLeaves(costs: Costs, checked: Checked, messages: readonly Outbound[]): Marks | undefined {
  const { session } = costs;
  const { plan } = checked;
  keepHeldLore(session, checked);
  const known = [...unsteadyInHost(session, checked.lore.called), ...unsteadyInPlan(plan, stripsPrompt(session))];
  compareWithLast(costs, checked, known);
  const marks = chooseMarks(costs, plan, [...known, ...unsteadyAsSeen(costs)], messages);
  costs.pricing = session.attempt(() => price(costs, checked, messages, marks));
  return marks;
}

/** Adds one of Winnow's own calls to the open chat's bill. */
export function billCall(costs: Costs, tokens: CallTokens): void {
  const billing = billingOf(costs.session);
  costs.spending.addCall(tokens, billing.rule, billing);
}
