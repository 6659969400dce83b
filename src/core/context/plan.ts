import { hasMedia, isToolCall, textOf } from '../chat/message';
import { hasMark } from '../chat/notes';
import type { Pattern } from '../contentStripping/pattern';
import type { Placed } from '../memory/validity';
import type { CountTokens } from '../tokens';
import { isSent, type Entry } from './entry';
import { planHead, type Head } from './head';
import { inject, TAIL, type Injected } from './injections';
import type { PlanInput } from './input';
import { pinTokens, allowanceOf, budgetBesidePins } from './memoryBudget';
import { applySelection } from './orders';
import type { Reason } from './reasons';
import { roomOf, type Rest } from './room';
import { removeStaleBlocks } from './staleBlocks';
import { openTurn } from './turn';
import type { Warning } from './warnings';

export type { RequestKind } from './turn';

/** The whole of one request, as far as it is Winnow's. Every view reads this, and none changes it. */
export interface Plan {
  /** One for each message of the chat. */
  entries: Entry[];
  injections: Injected[];
  /** The patterns that ran. */
  patterns: readonly Pattern[];
  /** The recaps that are sent, and their text. */
  recaps: Placed[];
  memoryText: string;
  /** The user's message that the request answers; in a preview, what has been typed of it. */
  answering: string;
  /** The tokens of a typed message that is not in the chat yet. */
  typedTokens: number;
  contextSize: number;
  rest: Rest;
  /** The tokens that recaps may take once the pins are paid for. */
  memoryBudget: number;
  /** The tokens that are kept for recall. What it finds never moves the cut. */
  recallBudget: number;
  /** The tokens by which the rest may grow before the plan no longer fits. */
  free: number;
  /** The share of the context that the request would take with nothing trimmed. Past 1 it is only a lower bound. */
  fill: number;
  /** The cuts, to be stored for the next request. */
  stored: Head['stored'];
  warnings: Warning[];
}

function startEntries({ chat, outgoing, kind }: PlanInput): Entry[] {
  const continued = kind === 'continue' ? outgoing.findLastIndex(Boolean) : -1;
  return chat.map((message, index): Entry => {
    const text = outgoing[index]?.text;
    const entry = { index, message, text: text ?? '', offered: text ?? '' };
    const omitted = (reason: Reason): Entry => ({ ...entry, state: 'omitted', reason, fixed: false });
    if (text === undefined) return omitted(message.is_system ? 'hidden' : 'absent');
    if (!/\S/.test(text) && !hasMedia(message) && !isToolCall(message) && index !== continued) {
      return omitted(/\S/.test(textOf(message)) ? 'blank' : 'no_text');
    }
    const fixed = hasMark(message, 'pin');
    const hidden = message.is_system && !isToolCall(message);
    const reason = !fixed ? 'sent' : hidden ? 'pinned_hidden' : 'pinned';
    return { index, message, text, offered: text, state: 'full', reason, fixed };
  });
}

/** Decides each message's text, state and reason, and each text to inject. It changes nothing. */
export async function planRequest(input: PlanInput): Promise<Plan> {
  const { kind, options, contextSize, rest } = input;
  await input.pace?.();
  const entries = startEntries(input);
  const offered = entries.filter(isSent);
  const turn = openTurn(entries, input.coming !== undefined);
  const only = applySelection(entries);
  const continued = kind === 'continue' ? offered.at(-1) : undefined;
  await input.pace?.();
  removeStaleBlocks(entries, { ...input, continued });
  await input.pace?.();

  const pins = await pinTokens(input.chat, contextSize, input.cost);
  const allowance = allowanceOf(options, contextSize);
  const budget = budgetBesidePins(options, contextSize, pins);
  // A recap must not tell the model how the reply that it is about to write went last time.
  const end = continued?.index ?? (kind === 'swipe' ? (offered.at(-1)?.index ?? -1) + 1 : Infinity);
  // The default budget is only a guide: rather than forget messages, as a branch would, the memory may take twice that.
  const limit = options.context_budget.max_prompt_tokens ? budget : budget * 2;
  const isHidden = (index: number): boolean => entries[index]?.reason === 'hidden';
  const head = await planHead({ input, entries, turn, only, ask: { budget, limit, end, isHidden } });

  const room = roomOf(contextSize, rest);
  const crowded = head.essential > room;
  const warnings: (Warning | false | undefined)[] = [
    only,
    crowded && 'no_room',
    head.budgetTooSmall && 'chat_budget',
    head.memory.overBudget ? 'memory_budget' : !crowded && pins + head.memory.tokens > allowance && 'pin_budget',
    head.squeezed && 'memory_squeezed',
    head.memory.corrections.some((index) => head.entries[index]?.reason === 'uncorrected') && 'uncorrected',
  ];
  return {
    entries: head.entries,
    injections: head.injections,
    patterns: input.patterns,
    recaps: head.memory.recaps,
    memoryText: head.memory.text,
    answering: input.coming?.text ?? turn.answered?.text ?? '',
    typedTokens: input.coming?.tokens ?? 0,
    contextSize,
    rest,
    memoryBudget: budget,
    recallBudget: head.recallBudget,
    free: head.free,
    fill: (contextSize - room + head.wanted) / contextSize,
    stored: head.stored,
    warnings: warnings.filter((warning) => warning !== false && warning !== undefined),
  };
}

/** The plan with recalled passages in its tail. */
export async function withRecall(plan: Plan, text: string, count: CountTokens): Promise<Plan> {
  return { ...plan, injections: [...plan.injections, ...(await inject('recall', text, TAIL, count))] };
}
