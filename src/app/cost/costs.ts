import type { Cause, SentRequest } from '../../core/cost/causes';
import { Spending } from '../../core/cost/spending';
import type { LoreEntry } from '../../core/cost/steadyLore';
import type { Sender } from '../send/sender';
import type { Session } from '../kernel/session';

/** What is known of the open chat's costs. */
export class Costs {
  readonly session: Session;
  readonly spending = new Spending();
  /** The pricing of the last request, which happens after it has left. */
  pricing: Promise<unknown> = Promise.resolve();
  /** The lore entries, and their tokens, that only the memory switched on in the last request. */
  keptOnByMemory: { keys: string[]; tokens: number } = { keys: [], tokens: 0 };
  /** The last few requests, oldest first. `setUp` stands for the host's own texts: card, prompts and notes. */
  sent: (SentRequest & { time: number; steadyLore: boolean; setUp: string })[] = [];
  /** For each request but the first: what changed its prefix, and the one that it is compared with: how long ago, and how set. */
  changes: { cause: Cause | undefined; pause: number; steadyLore: boolean }[] = [];
  /** The text that each lore entry had when it was last called for, by the entry's hash, with its macros already run. */
  readonly loreTexts = new Map<LoreEntry['hash'], string>();

  constructor(readonly sender: Sender) {
    this.session = sender.session;
  }

  get lastSent(): SentRequest | undefined {
    return this.sent.at(-1);
  }
}
