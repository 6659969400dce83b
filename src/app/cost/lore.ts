import { isInHistory } from '../../core/context/entry';
import { isInHead } from '../../core/context/injections';
import type { Plan } from '../../core/context/plan';
import {
  holdLore,
  keptOnByMemory,
  loreKey,
  placeLore,
  withSettledTexts,
  type LoreEntry,
  type LoreScan,
} from '../../core/cost/steadyLore';
import { hashText } from '../../core/hash';
import { headStateOf, withHeadState } from '../../core/stored/chatState';
import type { Session } from '../kernel/session';
import type { Checked } from '../send/check';
import type { Costs } from './costs';

/** Changes at a compaction or a trim, which is when held lore is let go. */
const headOf = ({ injections, stored }: Plan): string =>
  hashText(JSON.stringify([injections.filter(isInHead).map(({ text }) => text), stored.cut.first, stored.trim.first]));

async function noteMemoryLore(costs: Costs, plan: Plan, scan: LoreScan): Promise<void> {
  const { session } = costs;
  const scanned = plan.entries.filter(isInHistory).slice(-Math.max(1, session.host.loreScanDepth()));
  const messages = scanned.map(({ message, text }) => `${message.name}: ${text}`).join('\n');
  const kept = session.state().injection.scan ? keptOnByMemory(scan.active, plan.memoryText, messages) : [];
  costs.keptOnByMemory = {
    keys: kept.map(loreKey),
    tokens: await session.count(kept.map(({ content }) => content).join('\n')),
  };
}

/** World Info has finished its scan. Returns the entries to send instead, if the scan is for a plan of Winnow's. */
export async function loreScanned(costs: Costs, found: LoreScan): Promise<LoreEntry[] | undefined> {
  const { session, sender } = costs;
  const { sending } = sender;
  const plan = sending?.plan ?? sender.trying;
  if (!plan) return undefined;
  const scan = withSettledTexts(found, costs.loreTexts);
  const { lore } = headStateOf(session.state(), plan.headOwner);
  const held = session.options().cache.steady_lore
    ? await holdLore(scan, lore.head === headOf(plan) ? lore.held : undefined, plan, session.count)
    : undefined;
  const sent = held && placeLore(scan, held, plan);
  if (sending) {
    for (const { hash, content } of scan.active) costs.loreTexts.set(hash, content);
    sending.lore = { called: scan.active, sent: sent ?? scan.active, held };
    void session.attempt(() => noteMemoryLore(costs, plan, scan));
  }
  return sent;
}

/** Stores the holds of a request that has been built, for the head that it ended up with. */
export function keepHeldLore({ store, chat }: Session, { plan, lore: { held } }: Checked): void {
  const lore = held ? { head: headOf(plan), held } : { head: '', held: [] };
  const stored = headStateOf(store.state(chat), plan.headOwner).lore;
  const same = lore.head === stored.head && JSON.stringify(lore.held) === JSON.stringify(stored.held);
  if (!same && store.isWritable(chat))
    store.changeState(chat, withHeadState(store.state(chat), plan.headOwner, { lore }));
}
