import { exchangeStart, isReply, type ChatMessage } from '../chat/message';
import { hasMark } from '../chat/notes';
import type { Pattern } from '../contentStripping/pattern';
import { formatMemory, memoryTokens, withinBudget } from '../memory/injection';
import { chaptersUnder, topRecaps, type Memory, type Placed } from '../memory/validity';
import type { Trim } from '../stored/chatState';
import type { Options } from '../stored/settings';
import type { CountTokens } from '../tokens';
import { limitMedia, limitTools, type Clock } from './attachments';
import { billedText, isPinned, isSent, leaveOut, shorten, type Entry, type Outgoing } from './entry';
import { removeStaleBlocks } from './staleBlocks';
import { dropBefore, keepLast, trimToBudget } from './trims';

/** `preview` is the request that the next user message will start. */
export type RequestKind = 'preview' | 'reply' | 'swipe' | 'regenerate' | 'continue';

export interface PlanInput {
  kind: RequestKind;
  chat: readonly ChatMessage[];
  /** By chat index; undefined where the host itself leaves the message out. */
  outgoing: readonly (Outgoing | undefined)[];
  patterns: readonly Pattern[];
  strip: boolean;
  /** Undefined when injection is off, and then no recap hides anything. */
  memory: Memory | undefined;
  options: Options;
  trim: Trim;
  contextSize: number;
  /** `drop_before` in milliseconds, or 0. */
  notBefore: number;
  clock: Clock;
  count: CountTokens;
}

export type Warning = 'chat_budget' | 'pin_budget' | 'memory_budget';

export interface Plan {
  /** One for each message of the chat. */
  entries: Entry[];
  recaps: Placed[];
  /** The text to inject. */
  memory: string;
  contextSize: number;
  /** The tokens that recaps may take once the pins are paid for. */
  memoryBudget: number;
  /** To be stored for the next request. */
  trim: Trim;
  warnings: Warning[];
}

const promptBudget = (options: Options, contextSize: number): number =>
  options.context_budget.max_prompt_tokens || Math.floor(contextSize / 4);

function startEntries({ chat, outgoing }: PlanInput): Entry[] {
  return chat.map((message, index) => {
    const text = outgoing[index]?.text;
    const fixed = text !== undefined && hasMark(message, 'pin');
    const reason = text !== undefined ? (fixed ? 'pinned' : 'sent') : message.is_system ? 'hidden' : 'absent';
    return { index, message, state: text === undefined ? 'omitted' : 'full', reason, text: text ?? '', fixed };
  });
}

/** A user message further back than this has had its answer. */
const LONGEST_TURN = 12;

/** Fixes what is being answered: the last user message, the tool calls that await a reply, and a continued reply. */
function fixAnswered(sent: readonly Entry[], kind: RequestKind): void {
  const afterReply = sent.findLastIndex(({ message }) => isReply(message)) + 1;
  const open = sent.slice(kind === 'preview' ? afterReply : Math.min(afterReply, sent.length - 1));
  if (open.length === 0) return;
  const lastUser = sent.slice(-LONGEST_TURN).findLast(({ message }) => message.is_user);
  if (lastUser) lastUser.fixed = true;
  for (const entry of open) entry.fixed ||= entry.index > (lastUser?.index ?? -1);
}

function applySelection(entries: readonly Entry[]): void {
  const only = entries.some(({ message }) => hasMark(message, 'only'));
  for (const entry of entries) {
    if (hasMark(entry.message, 'skip')) leaveOut(entry, 'skipped');
    else if (only && !hasMark(entry.message, 'only')) leaveOut(entry, 'outside_only');
  }
}

function applyRecaps(entries: readonly Entry[], recaps: readonly Placed[], recent: number): void {
  for (const { from, to, recap } of recaps.flatMap(chaptersUnder)) {
    for (const entry of entries.slice(from, Math.min(to + 1, recent))) {
      const unread = recap.unread[entry.index - from];
      if (entry.fixed) continue;
      if (unread === undefined) {
        entry.state = 'summarised';
        entry.reason = 'recap';
      } else if (unread !== 'system' || entry.message.is_system) {
        // Otherwise it was hidden when the recap was made and has been shown again since, so it stays in.
        leaveOut(entry, `unread:${unread}`);
      }
    }
  }
}

/** Counting stops past the context's size: every budget is exceeded by then. */
async function countPins(offered: readonly Entry[], limit: number, count: CountTokens): Promise<number> {
  let tokens = 0;
  for (const entry of offered.filter(isPinned)) if (tokens <= limit) tokens += await count(billedText(entry));
  return tokens;
}

/** The model keeps its state even when the message that holds it is summarised or trimmed. */
function carryCurrentBlocks(entries: readonly Entry[]): void {
  for (const entry of entries) {
    if (!entry.current || isSent(entry)) continue;
    entry.text = entry.current;
    entry.withoutMedia = true;
    shorten(entry, 'block_only');
  }
}

/** Decides each message's text, state and reason, and the text to inject. It changes nothing. */
export async function planRequest(input: PlanInput): Promise<Plan> {
  const { chat, kind, options, clock, count } = input;
  const budget = options.context_budget;
  const entries = startEntries(input);
  const offered = entries.filter(isSent);
  fixAnswered(offered, kind);
  applySelection(entries);
  const continued = kind === 'continue' ? offered.at(-1) : undefined;
  removeStaleBlocks(entries, { ...input, continued });

  const pins = await countPins(offered, input.contextSize, count);
  const allowance = promptBudget(options, input.contextSize);
  // Pins cannot take it all: without recaps the whole chat would return to the prompt.
  const memoryBudget = Math.max(allowance - pins, Math.floor(allowance / 2));
  // A recap must not tell the model how the reply that it is about to write went last time.
  const end = continued?.index ?? (kind === 'swipe' ? (offered.at(-1)?.index ?? -1) + 1 : Infinity);
  const usable = input.memory ? topRecaps(input.memory, end) : [];
  const recaps = withinBudget(usable, memoryBudget);
  // Regenerating has taken the last message away, which must not bring an old one back.
  const recent = Math.max(0, chat.length + (kind === 'regenerate' ? 1 : 0) - options.keep_recent_messages);
  applyRecaps(entries, recaps, recent);

  dropBefore(entries, input.notBefore, clock);
  keepLast(entries, budget.keep_last_messages);
  await limitTools(entries, budget, clock, count);
  const chatBudget = {
    tokens: budget.max_chat_tokens,
    pins,
    trim: input.trim,
    recent: exchangeStart(chat, recent, -1),
  };
  const { trim, tooSmall } = await trimToBudget(entries, chat, chatBudget, count);
  limitMedia(entries, budget.keep_latest_images);
  carryCurrentBlocks(entries);

  const warnings: Warning[] = [];
  if (tooSmall) warnings.push('chat_budget');
  if (memoryTokens(usable) > memoryBudget) warnings.push('memory_budget');
  else if (pins + memoryTokens(recaps) > allowance) warnings.push('pin_budget');
  return {
    entries,
    recaps,
    memory: formatMemory(recaps),
    contextSize: input.contextSize,
    memoryBudget,
    trim,
    warnings,
  };
}
