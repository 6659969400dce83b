import { t } from '../../core/i18n';
import { hasEnded, type PlacedLine } from '../../core/ledger/fold';
import { shortened } from '../../core/shortened';
import type { Session } from '../kernel/session';
import { checkedMemory } from '../memory/records';
import { previewPlan, type Planner } from '../request/planner';
import { ledgerOf } from './lines';

/** The ledger as the user sees it, and a test of whether the next request holds a line. */
export async function listLedger(
  planner: Planner,
): Promise<{ lines: PlacedLine[]; isSent: (line: PlacedLine) => boolean }> {
  const lines = ledgerOf(planner.session, await checkedMemory(planner.session));
  const sent = lines.length > 0 ? (await previewPlan(planner)).ledger.sent : [];
  const values = new Map(Array.from(sent, ({ key, value }) => [key, value]));
  return { lines, isSent: ({ key, value }) => values.get(key) === value };
}

const LONGEST_QUOTED = 80;

/** Tells the user when a chapter replaces a value of theirs. */
export class OwnValues {
  /** By key, the user's values that held at the last look. */
  private held = new Map<string, string>();

  constructor(private readonly session: Session) {}

  look(): void {
    const { session, held } = this;
    if (held.size === 0 && session.state().own_lines.length === 0) return;
    const lines = ledgerOf(session);
    this.held = new Map(lines.filter(({ author }) => author === 'user').map(({ key, value }) => [key, value]));
    const wasOwn = ({ key, before }: PlacedLine): boolean =>
      before !== undefined && ((before.author === 'user' && before.value === held.get(key)) || wasOwn(before));
    for (const line of lines) {
      const own = held.get(line.key);
      if (own === undefined || line.author !== 'model' || line.value === own || !wasOwn(line)) continue;
      const [was, now] = [own, line.value].map((value) => shortened(value, LONGEST_QUOTED));
      session.host.notify(
        'info',
        hasEnded(line)
          ? t`A later chapter ended your ledger line about ${line.subject} (${line.topic}). "${was ?? ''}" stays in its history.`
          : t`A later chapter changed your ledger line about ${line.subject} (${line.topic}) to "${now ?? ''}". "${was ?? ''}" stays in its history.`,
      );
    }
  }
}
