import { t } from '../i18n';
import type { Exclusion } from '../memory/messageFilter';
import { own } from '../stored/repair';
import { restrictionRule, type Restriction } from '../story/visibility';

/** Why a recap did not read a message that it was allowed to. */
const UNREAD: Record<Exclude<Exclusion, Restriction>, () => string> = {
  short: () => t`it is shorter than the length threshold`,
  type: () => t`recaps do not read this side of the conversation`,
  aside: () => t`it is a side remark, heard by other members than the rest of its scene`,
  pattern: () => t`patterns leave nothing of it`,
};

const REASONS = {
  sent: () => t`Sent as it is.`,
  pinned: () => t`Pinned.`,
  pinned_hidden: () => t`Hidden in SillyTavern, but sent because it is pinned.`,
  correction: () => t`Changed since its recap was written, so it is sent as a correction.`,
  uncorrected: () => t`Changed since its recap was written, and there is no room to send it as a correction.`,
  blank: () => t`Nothing is left of it after SillyTavern's Regex scripts.`,
  no_text: () => t`It has no text.`,
  stale_blocks: () => t`Sent without its old status blocks.`,
  block_restored: () => t`Stripped in the saved chat, but sent with its block, which is the current one.`,
  block_only: () => t`Only its block is sent, because that is the current one.`,
  tool_output: () => t`Sent without its tool output.`,
  tool_budget: () => t`Its tool output is shortened to fit the tool budget.`,
  media: () => t`Sent without its media, which newer messages have replaced.`,
  recap: () => t`A recap is sent in its place.`,
  absent: () => t`Left out by SillyTavern or another extension.`,
  outside_only: () => t`Outside the only range that is sent.`,
  message_pattern: () => t`A pattern leaves the whole message out.`,
  empty: () => t`Empty once stripped.`,
  tool_call: () => t`Finished tool calls are left out.`,
  tool_age: () => t`This tool call is too old.`,
  keep_last: () => t`Older than the newest messages that are kept.`,
  chat_budget: () => t`Over the token budget for the chat.`,
  context_full: () => t`The context is full, and no recap stands for it.`,
  recap_withheld: () => t`Its recap is withheld until it is repaired, and there is no room for the message itself.`,
  old_aside: () => t`A side remark that no recap tells of. Newer ones have taken the room for those.`,
  no_room: () => t`Pinned, but the pins do not all fit in the context.`,
};

/** `unread:…` is a message that a recap spans but was not made from. */
export type Reason = keyof typeof REASONS | Restriction | `unread:${string}`;

export function describeExclusion(exclusion: string): string {
  const why = restrictionRule(exclusion)?.because() ?? own(UNREAD, exclusion)?.() ?? exclusion;
  return t`Excluded from memory: ${why}.`;
}

export function describeReason(reason: Reason): string {
  const told = own(REASONS, reason)?.() ?? restrictionRule(reason)?.leftOut?.();
  return told ?? describeExclusion(reason.replace('unread:', ''));
}
