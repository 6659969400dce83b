import type { Terms } from '../../core/cost/cache';
import { connectionKey, tariffOf, type Tariff } from '../../core/cost/tariff';
import type { Kernel } from '../kernel/kernel';

export interface Billing extends Tariff, Terms {
  connection: string;
  /** The provider has refused a marked request on this connection. */
  refused: boolean;
}

/** How the current connection is billed. The user's word on the rule changes prices, never where marks are set. */
export function billingOf({ host, store, chat }: Pick<Kernel, 'host' | 'store' | 'chat'>): Billing {
  const { rule, claude_depth } = store.options(chat).cache;
  const connection = connectionKey(host.connection());
  return {
    ...tariffOf(host.connection()),
    ...(rule !== 'auto' && { rule }),
    claudeDepth: claude_depth,
    connection,
    refused: store.settings().marks_refused.includes(connection),
  };
}
