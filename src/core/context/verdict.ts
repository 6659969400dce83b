// The verdict is one sentence on the next request, such as "12 old messages are being forgotten". Its remedy is the one
// action that would most improve that request, such as a compaction.
import { formatRange } from '../chat/range';
import { t } from '../i18n';
import type { Plan } from './plan';
import { countFates, type Fate } from './runs';
import { describeWarning, type Warning } from './warnings';

export type Remedy =
  'compact' | 'adopt' | 'repair' | 'memory_on' | 'send_all' | 'find_blocks' | 'patterns' | 'strip_on' | 'winnow_on';

export interface Verdict {
  tone: 'good' | 'warning';
  text: string;
  advice?: string;
  remedy?: Remedy;
  /** The plan's warning that the text tells of already. */
  covers?: Warning;
}

/** What a plan does not say about the chat. */
export interface Circumstances {
  winnowOn: boolean;
  memoryOn: boolean;
  hasPrologue: boolean;
  /** The name of another summariser, whose summaries would save the calls of a first compaction. */
  toolToAdopt?: string;
  compactsByItself: boolean;
  /** Whether a compaction has anything to do. It reads the whole memory, so it is asked only when it matters. */
  canCompact(): boolean;
  /** Why old status blocks are sent. Undefined when none are known to be. */
  blocksSent: 'no_pattern' | 'pattern_cannot_run' | 'stripping_off' | undefined;
}

type Judged = Pick<Plan, 'entries' | 'warnings' | 'fill' | 'rest'>;
type Counts = Record<Fate, number>;

/** From this share of the context on, a few more turns fill it. */
const NEARLY_FULL = 0.85;

const REMEDY_FOR: Partial<Record<Extract<Warning, string>, Remedy>> = {
  memory_budget: 'compact',
  uncorrected: 'repair',
  withheld: 'repair',
};

function ofWarning(warning: Warning): Verdict {
  const told = { tone: 'warning', covers: warning } as const;
  if (typeof warning === 'string') return { ...told, text: describeWarning(warning), remedy: REMEDY_FOR[warning] };
  if ('facts' in warning) return { ...told, text: describeWarning(warning) };
  const text = t`Only messages ${formatRange(warning)} are sent, because you chose that range.`;
  return { ...told, text, remedy: 'send_all' };
}

type Advice = Pick<Verdict, 'advice' | 'remedy'>;

export const adopting = (tool: string): Advice => ({
  advice: t`This chat has summaries by ${tool}. Winnow can adopt them as its memory, with no model call.`,
  remedy: 'adopt',
});

const switchingOn = (): Advice => ({ advice: t`This chat's memory is switched off.`, remedy: 'memory_on' });

export function describeForgetting({ rest }: Judged, count: number): string {
  if (count === 1) return t`One old message is being forgotten.`;
  // Until a request has been built, the size of the card and prompts is an estimate, and so is this number.
  return rest.measured
    ? t`${count} old messages are being forgotten.`
    : t`About ${count} old messages are being forgotten.`;
}

function ofForgetting(plan: Judged, count: number, chat: Circumstances): Verdict {
  const told = { tone: 'warning', text: describeForgetting(plan, count) } as const;
  if (!chat.memoryOn) return { ...told, ...switchingOn() };
  if (chat.toolToAdopt) return { ...told, ...adopting(chat.toolToAdopt) };
  if (!chat.canCompact())
    return { ...told, advice: t`Compacting cannot make more room. Raise the context size or the budget.` };
  const advice =
    chat.blocksSent === 'no_pattern'
      ? t`Compacting has the model write short recaps, and sends those instead. Find the status blocks first: stripping them makes room at no cost.`
      : t`There is no room for them. Compacting has the model write short recaps, and sends those instead.`;
  return { ...told, advice, remedy: 'compact' };
}

function ofStripping({ blocksSent }: Circumstances): Verdict | undefined {
  const verdicts: Record<NonNullable<typeof blocksSent>, [text: string, remedy: Remedy]> = {
    no_pattern: [t`The replies repeat a status block, and its old copies are sent.`, 'find_blocks'],
    pattern_cannot_run: [t`A pattern cannot run, so its old status blocks are sent.`, 'patterns'],
    stripping_off: [t`Stripping is switched off, so old status blocks are sent.`, 'strip_on'],
  };
  if (!blocksSent) return undefined;
  const [text, remedy] = verdicts[blocksSent];
  return { tone: 'warning', text, remedy };
}

/** A recap loses detail, so only a chat that is sent whole is one of which nothing is forgotten. */
function describeCounts({ sent, recapped, left_out: leftOut }: Counts): string {
  if (leftOut > 0)
    return t`Messages sent: ${sent}, recapped: ${recapped}, hidden or left out by a mark or a setting: ${leftOut}.`;
  if (recapped === 0) return t`Nothing is forgotten: the whole chat is sent.`;
  return t`The model gets recaps of ${recapped} older messages, and ${sent} messages word for word.`;
}

function nextStep({ entries, fill }: Judged, chat: Circumstances): Advice {
  // Some tools hide what they have summarised, so the chat fits without its past.
  if (chat.toolToAdopt && chat.memoryOn && (fill >= NEARLY_FULL || entries.some(({ reason }) => reason === 'hidden')))
    return adopting(chat.toolToAdopt);
  if (fill >= NEARLY_FULL && chat.memoryOn && !chat.compactsByItself && chat.canCompact())
    return { advice: t`The context is nearly full. Compact before old messages are forgotten.`, remedy: 'compact' };
  const stripped = entries.filter(({ reason }) => reason === 'stale_blocks').length;
  return stripped > 0 ? { advice: t`Old status blocks are stripped from ${stripped} of the sent messages.` } : {};
}

/** The worst that is true of the plan comes first. */
export function verdictOf(plan: Judged, chat: Circumstances): Verdict {
  if (!chat.winnowOn) {
    const advice = t`Requests are SillyTavern's own, and Winnow calls no model. Its recaps and settings are kept.`;
    return { tone: 'warning', text: t`Winnow is off in this chat.`, advice, remedy: 'winnow_on' };
  }
  if (plan.entries.length === 0) return { tone: 'good', text: t`This chat has no messages.` };
  const counts = countFates(plan.entries);
  // No compaction helps while one of these holds.
  const overriding = plan.warnings.find(
    (warning) => typeof warning !== 'string' || warning === 'no_room' || warning === 'withheld',
  );
  if (overriding) return ofWarning(overriding);
  if (counts.forgotten > 0) return ofForgetting(plan, counts.forgotten, chat);
  if (plan.warnings[0]) return ofWarning(plan.warnings[0]);
  if (chat.hasPrologue && !chat.memoryOn)
    return { tone: 'warning', text: t`The story before this chat is not sent.`, ...switchingOn() };
  return ofStripping(chat) ?? { tone: 'good', text: describeCounts(counts), ...nextStep(plan, chat) };
}
