import { ruleKey, type Pattern } from '../../core/contentStripping/pattern';
import { outranks } from '../../core/contentStripping/inForce';
import { scopeName, type Scope } from '../../core/contentStripping/scopes';
import { coverReach, type Handover } from '../../core/contentStripping/takeOver';
import { t } from '../../core/i18n';
import type { Kernel } from '../kernel/kernel';
import { listPatterns, scopeForCard } from './lists';

type Taker = Pick<Kernel, 'store' | 'chat' | 'scanner' | 'attempt'>;

/** Why the script has to stay on, now that it is imported into the scope; undefined when it can go. */
export function whyStillNeeded(app: Taker, scope: Scope, { reach, drafts }: Handover): string | undefined {
  const holdsAll = (list: readonly Pattern[]): boolean =>
    drafts.every((draft) => list.some((pattern) => pattern.enabled && ruleKey(pattern) === ruleKey(draft)));
  const needed = reach === 'everywhere' ? 'global' : 'character';
  if (outranks(scope, needed) && !holdsAll(listPatterns(app, needed))) {
    return t`It also runs in chats that the ${scopeName(scope)} list does not reach. To switch it off, import it on the ${scopeName(needed)} tab.`;
  }
  if (!app.store.settings().content_stripping.apply_to_prompt)
    return t`Stripping the request is switched off in Winnow's settings, so nothing would take its place.`;
  return holdsAll(listPatterns(app, reach === 'everywhere' ? scope : scopeForCard(scope))) &&
    holdsAll(app.scanner.runnable(app.store.patterns(app.chat)))
    ? undefined
    : t`Its pattern is not in force in this chat, so nothing would take its place.`;
}

/** To be called before the scripts are switched off. Returns how many other lists had to be given their patterns. */
export function takeOver({ store }: Taker, handovers: readonly Handover[]): number {
  return store.changeSettings(({ content_stripping }) => coverReach(content_stripping, handovers));
}
