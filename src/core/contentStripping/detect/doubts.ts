import { t } from '../../i18n';
import type { Doubt, Kind } from './judge';

export const describeKind = (kind: Kind): string => ({ state: t`Status`, extra: t`Extra`, record: t`Record` })[kind];

/** Why a proposal is not ticked, in words for the user. */
export function describeDoubt(doubt: Doubt): string {
  return {
    summary: t`Not ticked: each copy sums up its own turn, so the newest does not replace the others.`,
    writing: t`Not ticked: these look like letters, messages or log entries, and each says something new.`,
    changes: t`Not ticked: each copy tells of one gain, loss or roll, so the newest does not replace the others.`,
    dossier: t`Not ticked: each copy describes someone or something else.`,
    story: t`Not ticked: some copies seem to hold story, which the model would no longer see.`,
    voice: t`Not ticked: these are a character's thoughts, which may be part of your story.`,
    menu: t`Not ticked: this looks like a menu of choices, but it may be part of your story.`,
    single: t`Not ticked: one copy cannot show whether the next replaces it. Tick it if this is a status block.`,
    unsure: t`Not ticked: Winnow cannot tell whether the old copies still matter.`,
  }[doubt];
}
