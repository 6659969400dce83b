import { hasMedia, isToolCall, textOf } from '../chat/message';
import { hasMark } from '../chat/notes';
import type { Pattern } from '../contentStripping/pattern';
import { largestRecaps, type Memory, type Placed } from '../memory/tree';
import { visibility } from '../story/visibility';
import type { CountTokens } from '../tokens';
import { blameWithheld, isMissed } from './covers';
import { isSent, type Entry, type State } from './entry';
import { planHead, type Head } from './head';
import { inject, type Injected } from './injections';
import type { PlanInput } from './input';
import { pinTokens, allowanceOf, budgetBesidePins } from './memoryBudget';
import { applyOnlyRange } from './orders';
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
  tail: PlanInput['tail'];
  retrieved: PlanInput['retrieved'];
  /** The patterns that ran. */
  patterns: readonly Pattern[];
  /** In a group, the avatar of the member whose request this is. */
  speaker?: string;
  /** The same, if `stored` is for that member alone. */
  headOwner?: string;
  /** All recaps, as the speaker may have them. Empty while the memory is switched off. */
  memory: Memory;
  /** The recaps that are sent, and their text. */
  recaps: Placed[];
  memoryText: string;
  ledger: Head['ledger'];
  /** The user's message that the request answers; in a preview, what has been typed of it. */
  answering: string;
  /** The tokens of a typed message that is not in the chat yet. */
  typedTokens: number;
  contextSize: number;
  rest: Rest;
  /** The tokens that recaps may take once the pins and the ledger are paid for. */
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

function startEntries({ chat, outgoing, kind, rules, endsWithTyped }: PlanInput): Entry[] {
  // A reply that is continued, or a message that is still to be typed, may be empty so far.
  const open = kind === 'continue' ? outgoing.findLastIndex(Boolean) : endsWithTyped ? chat.length - 1 : -1;
  return chat.map((message, index): Entry => {
    const text = outgoing[index]?.text;
    const offered = text ?? '';
    const allowed = visibility(message, rules);
    const entry = (state: State, reason: Reason, fixed = false): Entry => ({
      index,
      message,
      visibility: allowed,
      text: allowed.history ? '' : offered,
      offered,
      state,
      reason,
      fixed,
    });
    if (allowed.history) return entry('omitted', allowed.history);
    if (text === undefined) return entry('omitted', message.is_system ? 'hidden' : 'absent');
    if (!/\S/.test(text) && !hasMedia(message) && !isToolCall(message) && index !== open)
      return entry('omitted', /\S/.test(textOf(message)) ? 'blank' : 'no_text');
    if (!hasMark(message, 'pin')) return entry('full', 'sent');
    return entry('full', message.is_system && !isToolCall(message) ? 'pinned_hidden' : 'pinned', true);
  });
}

/** Decides each message's text, state and reason, and each text to inject. It changes nothing. */
export async function planRequest(input: PlanInput): Promise<Plan> {
  const { kind, options, contextSize, rest } = input;
  await input.pace?.();
  const entries = startEntries(input);
  const offered = entries.filter(isSent);
  const turn = openTurn(entries);
  const only = applyOnlyRange(entries);
  const continued = kind === 'continue' ? offered.at(-1) : undefined;
  await input.pace?.();
  removeStaleBlocks(entries, { ...input, continued });
  await input.pace?.();

  const pins = await pinTokens(input.chat, contextSize, input.cost);
  const allowance = allowanceOf(options, contextSize);
  const budget = budgetBesidePins(options, contextSize, pins);
  // A recap must not tell the model how the reply that it is about to write went last time.
  const end = continued?.index ?? (kind === 'swipe' ? input.outgoing.findLastIndex(Boolean) + 1 : Infinity);
  // The default budget is only a guide: rather than forget messages, as a branch would, the memory may take twice that.
  const limit = options.context_budget.max_prompt_tokens ? budget : budget * 2;
  const isHidden = (index: number): boolean => entries[index]?.reason === 'hidden';
  const head = await planHead({ input, entries, turn, only, ask: { budget, limit, end, isHidden } });

  const room = roomOf(contextSize, rest);
  const crowded = head.essential > room;
  const warnings: (Warning | false | undefined)[] = [
    only,
    crowded && 'no_room',
    head.factsLeftOut.length > 0 && { facts: head.factsLeftOut },
    largestRecaps(input.memory).some(isMissed) && 'withheld',
    head.budgetTooSmall && 'chat_budget',
    head.memory.overBudget ? 'memory_budget' : !crowded && pins + head.remembered > allowance && 'pin_budget',
    head.squeezed && 'memory_squeezed',
    head.memory.corrections.some((index) => head.entries[index]?.reason === 'uncorrected') && 'uncorrected',
  ];
  blameWithheld(head.entries, input.memory);
  const typed = input.endsWithTyped ? head.entries.pop() : undefined;
  return {
    entries: head.entries,
    injections: head.injections,
    tail: input.tail,
    retrieved: input.retrieved,
    patterns: input.patterns,
    speaker: input.rules.speaker,
    headOwner: input.headOwner,
    memory: input.memory,
    recaps: head.memory.recaps,
    memoryText: head.memory.text,
    ledger: head.ledger,
    answering: turn.answered?.text ?? '',
    typedTokens: typed ? await input.cost(typed) : 0,
    contextSize,
    rest,
    memoryBudget: head.recapBudget,
    recallBudget: head.recallBudget,
    free: head.free,
    fill: (contextSize - room + head.wanted) / contextSize,
    stored: head.stored,
    warnings: warnings.filter((warning) => warning !== false && warning !== undefined),
  };
}

/** The plan with recalled passages in its tail. */
export async function withRecall(plan: Plan, text: string, count: CountTokens): Promise<Plan> {
  return { ...plan, injections: [...plan.injections, ...(await inject('recall', text, plan.tail, count))] };
}
