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
  const tariff = tariffOf(host.connection());
  // NanoGPT has no depth to set: it is taken to mark the newest turn.
  const depths = { cachingAtDepth: claude_depth, enableSystemPromptCache: Math.min(0, claude_depth) };
  // Where the server cannot mark a Claude request, only Winnow's marks count. Any other model is priced as if it could.
  const unmarked = tariff.rule === 'claude' ? -1 : claude_depth;
  return {
    ...tariff,
    ...(rule !== 'auto' && { rule }),
    claudeDepth: tariff.serverSetting ? depths[tariff.serverSetting] : unmarked,
    connection,
    refused: store.settings().marks_refused.includes(connection),
  };
}
