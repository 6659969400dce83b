import { isInHistory } from '../../core/context/entry';
import { isInHead } from '../../core/context/injections';
import type { Plan } from '../../core/context/plan';
import {
  holdLore,
  keptOnByMemory,
  loreKey,
  placeLore,
  type LoreEntry,
  type LoreScan,
} from '../../core/cost/steadyLore';
import { hashText } from '../../core/hash';
import type { Checked } from '../request/check';
import type { Session, Winnow } from '../winnow';
import type { CostApp } from './terms';

/** Changes at a compaction or a trim, which is when held lore is let go. */
const headOf = ({ injections, stored }: Plan): string =>
  hashText(JSON.stringify([injections.filter(isInHead).map(({ text }) => text), stored.cut.first, stored.trim.first]));

async function noteMemoryLore(app: CostApp, { chat, cost }: Session, plan: Plan, scan: LoreScan): Promise<void> {
  const scanned = plan.entries.filter(isInHistory).slice(-Math.max(1, app.host.loreScanDepth()));
  const messages = scanned.map(({ message, text }) => `${message.name}: ${text}`).join('\n');
  const kept = app.store.state(chat).injection.scan ? keptOnByMemory(scan.active, plan.memoryText, messages) : [];
  cost.keptOnByMemory = {
    keys: kept.map(loreKey),
    tokens: await app.count(kept.map(({ content }) => content).join('\n')),
  };
}

/** World Info has finished its scan. Returns the entries to send instead, if the scan is for a plan of Winnow's. */
export async function loreScanned(app: CostApp, scan: LoreScan): Promise<LoreEntry[] | undefined> {
  const { session } = app;
  const plan = session?.sending?.plan ?? session?.trying;
  if (!session || !plan) return undefined;
  const { chat, sending } = session;
  const { lore } = app.store.state(chat);
  const held = app.store.options(chat).cache.steady_lore
    ? await holdLore(scan, lore.head === headOf(plan) ? lore.held : undefined, plan, app.count)
    : undefined;
  const sent = held && placeLore(scan, held, plan);
  if (sending) {
    sending.lore = { called: scan.active, sent: sent ?? scan.active, held };
    void app.attempt(() => noteMemoryLore(app, session, plan, scan));
  }
  return sent;
}

/** Stores the holds of a request that has been built, for the head that it ended up with. */
export function keepHeldLore(
  { store }: Pick<Winnow, 'store'>,
  { chat }: Session,
  { plan, lore: { held } }: Checked,
): void {
  const lore = held ? { head: headOf(plan), held } : { head: '', held: [] };
  const stored = store.state(chat).lore;
  const same = lore.head === stored.head && JSON.stringify(lore.held) === JSON.stringify(stored.held);
  if (!same && store.isWritable(chat)) store.changeState(chat, { lore });
}
