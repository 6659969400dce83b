import { roomOf, type Rest } from '../../core/context/room';
import type { CountTokens } from '../../core/tokens';
import type { RestParts } from '../kernel/ports/request';

/** Lore that was in one of this many requests may well come back, so room is kept for it. */
const LORE_REMEMBERED = 20;

/**
 * Knows how large the host's own part of this chat's requests is. It adds up the parts as they are now, so that a
 * new note or card counts at once, and corrects the sum by how far off it was for the last real request.
 */
export class RestGauge {
  private error: { tokenizer: string; tokens: number } | undefined;
  private recentLore: number[] = [];
  /** The tokens of lore in the coming request, or in the last. Undefined until either is known. */
  private lore: number | undefined;
  /** The tokens by which the host's ceiling has proved lower than its settings say, at this context size. */
  private shortfall = { contextSize: 0, tokens: 0 };
  /** The measuring of the last request, which the next plan waits for. */
  measuring: Promise<unknown> = Promise.resolve();

  get knowsLore(): boolean {
    return this.lore !== undefined;
  }

  async read(parts: RestParts, tokenizer: string, contextSize: number, count: CountTokens): Promise<Rest> {
    const error = this.error?.tokenizer === tokenizer ? this.error.tokens : undefined;
    const shortfall = this.shortfall.contextSize === contextSize ? this.shortfall.tokens : 0;
    const { lore = 0 } = this;
    const examples: number[] = [];
    for (const block of parts.examples) examples.push(await count(block));
    const rest = {
      tokens: Math.max(0, (await estimate(parts, count)) + (error ?? 0)) + lore,
      lore,
      withheld: parts.padding + shortfall + this.mostLore() - lore,
      examples,
      measured: error !== undefined,
    };
    if (!parts.largest) return rest;
    // Every member of a group gets the room that the largest card leaves, so the cut stays put when they take turns.
    const largest = await this.read(parts.largest, tokenizer, contextSize, count);
    return { ...rest, withheld: rest.withheld + Math.max(0, roomOf(contextSize, rest) - roomOf(contextSize, largest)) };
  }

  /** Notes the lore of the coming request, and returns by how much it passes the room that was kept for lore. */
  expectLore(tokens: number): number {
    const excess = tokens - this.mostLore();
    this.lore = tokens;
    return excess;
  }

  /** Learns from a real request, in which `tokens` were neither history nor Winnow's, `lore` of them lore. */
  async learn(parts: RestParts, tokenizer: string, tokens: number, lore: number, count: CountTokens): Promise<void> {
    this.error = { tokenizer, tokens: tokens - lore - (await estimate(parts, count)) };
    this.lore = lore;
    this.recentLore = [...this.recentLore, lore].slice(-LORE_REMEMBERED);
  }

  /** The host dropped a message although, by Winnow's count, `tokens` were still free after it. */
  fellShort(contextSize: number, tokens: number): void {
    this.shortfall = { contextSize, tokens: Math.max(0, tokens) };
  }

  private mostLore(): number {
    return Math.max(this.lore ?? 0, ...this.recentLore);
  }
}

async function estimate({ texts, framing }: RestParts, count: CountTokens): Promise<number> {
  return (await count(texts.filter(Boolean).join('\n'))) + framing;
}
