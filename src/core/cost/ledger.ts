import { sum } from '../tokens';
import { Cache, priceAlone, type Block, type Terms } from './cache';
import { CACHE_RULES } from '../stored/settings';
import { type CacheRule } from './tariff';

/** Estimated input tokens, weighted by their price. */
export interface Bill {
  billed: number;
  /** For the same turn with SillyTavern alone. */
  without: number;
}

export interface Totals extends Bill {
  turns: number;
  /** The part of `billed` that recap calls took. */
  recaps: number;
}

type ByRule<T> = Record<CacheRule, T>;

const byRule = <T>(make: (rule: CacheRule) => T): ByRule<T> =>
  Object.fromEntries(CACHE_RULES.map((rule) => [rule, make(rule)])) as ByRule<T>;

/** What a chat's requests have cost since it was opened, under every rule. `own` is the rule that was in force. */
export class Ledger {
  private readonly caches = byRule((rule) => ({ billed: new Cache(rule), without: new Cache(rule) }));
  private readonly turns: { own: CacheRule; bills: ByRule<Bill> }[] = [];
  private readonly calls: { own: CacheRule; prices: ByRule<number> }[] = [];

  addTurn(request: readonly Block[], without: readonly Block[], own: CacheRule, terms: Terms, now: number): void {
    const bills = byRule((rule) => ({
      // A mark means something only to the provider that it was set for.
      billed: this.caches[rule].billed.price(rule === own ? request : request.map(unmarked), terms, now),
      without: this.caches[rule].without.price(without, terms, now),
    }));
    this.turns.push({ own, bills });
  }

  addCall(tokens: number, own: CacheRule, terms: Terms): void {
    this.calls.push({ own, prices: byRule((rule) => priceAlone(rule, tokens, terms)) });
  }

  /** Each turn's bill, oldest first: under `rule`, or else under the rule of its own connection. */
  bills(rule?: CacheRule): Bill[] {
    return this.turns.map(({ own, bills }) => bills[rule ?? own]);
  }

  totals(rule?: CacheRule): Totals {
    const bills = this.bills(rule);
    const recaps = sum(this.calls.map(({ own, prices }) => prices[rule ?? own]));
    return {
      turns: bills.length,
      billed: Math.round(sum(bills.map(({ billed }) => billed)) + recaps),
      without: Math.round(sum(bills.map(({ without }) => without))),
      recaps: Math.round(recaps),
    };
  }
}

const unmarked = (block: Block): Block => (block.marked ? { ...block, marked: false } : block);
