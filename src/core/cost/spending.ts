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
  /** The part of `billed` that Winnow's own calls took, with what they wrote. */
  recaps: number;
}

/** The size of one of Winnow's own calls, such as a recap. */
export interface CallTokens {
  input: number;
  output: number;
}

/** The price of a token that the model writes, where one that it reads is 1. */
const OUTPUT_PRICE = 5;

/** The newest exchange, and the one before it, whose reply has just lost its block. */
const UNSETTLED_MESSAGES = 4;

type ByRule<T> = Record<CacheRule, T>;

const byRule = <T>(make: (rule: CacheRule) => T): ByRule<T> =>
  Object.fromEntries(CACHE_RULES.map((rule) => [rule, make(rule)])) as ByRule<T>;

/** What a chat's requests have cost since it was opened, under every rule. `own` is the rule that was in force. */
export class Spending {
  private readonly caches = byRule((rule) => ({ billed: new Cache(rule), without: new Cache(rule) }));
  private readonly turns: { own: CacheRule; bills: ByRule<Bill>; short: boolean }[] = [];
  private readonly calls: { own: CacheRule; prices: ByRule<number> }[] = [];

  addTurn(request: readonly Block[], without: readonly Block[], own: CacheRule, terms: Terms, now: number): void {
    const bills = byRule((rule) => ({
      // A mark means something only to the provider that it was set for.
      billed: this.caches[rule].billed.price(rule === own ? request : request.map(unmarked), terms, now),
      without: this.caches[rule].without.price(without, terms, now),
    }));
    const settled = sum(request.slice(0, -UNSETTLED_MESSAGES).map(({ tokens }) => tokens));
    this.turns.push({ own, bills, short: settled < terms.minimum });
  }

  addCall({ input, output }: CallTokens, own: CacheRule, terms: Terms): void {
    this.calls.push({ own, prices: byRule((rule) => priceAlone(rule, input, terms) + output * OUTPUT_PRICE) });
  }

  /** Each turn's bill, oldest first: under `rule`, or else under the rule of its own connection. */
  bills(rule?: CacheRule): Bill[] {
    return this.turns.map(({ own, bills }) => bills[rule ?? own]);
  }

  /** Whether the turns cost more than with the host alone, mostly for being too short to cache where its own were not. */
  isDearerForBeingShort(rule?: CacheRule): boolean {
    const excess = (bills: Bill[]): number => sum(bills.map(({ billed, without }) => billed - without));
    const missed = this.turns.flatMap(({ own, bills, short }) => {
      const bill = bills[rule ?? own];
      return short && bill.billed >= bills.none.billed && bill.without < bills.none.without ? bill : [];
    });
    const all = excess(this.bills(rule));
    return all > 0 && excess(missed) > all / 2;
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
