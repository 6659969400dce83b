import { own } from '../stored/repair';
import type { Stripping } from '../stored/settings';
import { createPattern, type Pattern, type PatternDraft } from './pattern';
import { PLACEMENTS } from './regexScripts';
import { addToList, copyOfList, patternsIn, setPatterns, type Place, type Scope } from './scopes';
import { chatsWithLists } from './scopeMoves';

/** A Regex script with every field that SillyTavern stores. */
export type StoredScript = Record<string, unknown>;

/** The characters and groups in whose chats a script runs. */
export type Reach = 'everywhere' | readonly string[];

/**
 * What must be left of a script once Winnow does its work in the prompt: its effect on the screen, and its effect on
 * lore, reasoning and commands. The first result takes the script's place. A second is needed when it has both.
 */
export function retired(script: StoredScript): [StoredScript, StoredScript?] {
  const inChat: unknown[] = Object.values(PLACEMENTS);
  const placement: unknown[] = Array.isArray(script.placement) ? script.placement : inChat;
  const others = placement.filter((place) => !inChat.includes(place));
  const elsewhere = others.length > 0 ? { ...script, placement: others } : undefined;
  if (script.promptOnly && !script.markdownOnly) return [elsewhere ?? { ...script, disabled: true }];
  const onScreen = {
    ...script,
    placement: placement.filter((place) => inChat.includes(place)),
    markdownOnly: true,
    promptOnly: false,
    // A script that edited each message as it arrived took no notice of its depths.
    ...(!script.promptOnly && { minDepth: null, maxDepth: null }),
  };
  return [onScreen, elsewhere];
}

/** A running Regex script, as the patterns that would do its work. */
export interface Handover {
  reach: Reach;
  drafts: readonly PatternDraft[];
}

/**
 * Puts each script's patterns in force in every chat that it reached. A list replaces those below it, so each list
 * that is in force somewhere in that reach needs them. Returns how many lists changed.
 */
export function coverReach(stripping: Stripping, handovers: readonly Handover[]): number {
  const cover = (scope: Scope, place: Place, list: Pattern[]): boolean => {
    const outcomes = handovers
      .filter(({ reach }) => reach === 'everywhere' || reach.includes(place.owner))
      .flatMap(({ drafts }) => drafts.map((draft) => addToList(list, createPattern(draft))));
    const changed = outcomes.some((outcome) => outcome !== 'present');
    if (changed) setPatterns(stripping, scope, place, list);
    return changed;
  };
  const named = handovers.flatMap(({ reach }) => (reach === 'everywhere' ? [] : reach));
  const owners = [...new Set([...Object.keys(stripping.character_patterns), ...named])].filter((owner) => {
    const list = own(stripping.character_patterns, owner) ?? [];
    return cover('character', { owner, id: '' }, list.length > 0 ? [...list] : copyOfList(stripping.global_patterns));
  });
  const chats = chatsWithLists(stripping).filter((place) => {
    const list = patternsIn(stripping, 'chat', place);
    return list.length > 0 && cover('chat', place, [...list]);
  });
  return owners.length + chats.length;
}
