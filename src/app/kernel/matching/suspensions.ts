import { LIMITS, regexKey, type Pattern, type Rule } from '../../../core/contentStripping/pattern';
import { PRESETS } from '../../../core/contentStripping/presets';
import { hashText } from '../../../core/hash';
import { t } from '../../../core/i18n';
import type { Host } from '../ports';
import type { Store } from '../store';

const isPreset = (rule: Rule): boolean => PRESETS.some((p) => p.pattern === rule.pattern && p.flags === rule.flags);
const idOf = (rule: Rule): string => hashText(regexKey(rule));

/**
 * Which patterns may not run: those whose regex has passed the time limit, and all but the presets while there is no
 * worker. The first kind is kept in the settings, so that neither a reload nor another chat waits for it again.
 */
export class Suspensions {
  /** Goes up whenever the patterns that may run change. */
  changes = 0;
  workerDown = false;
  /** The regexes that the user has been told of since the page loaded. */
  private readonly told = new Set<string>();
  /** Those that could not be stored, because the settings are a newer Winnow's. */
  private readonly unstored = new Set<string>();

  constructor(
    private readonly host: Pick<Host, 'notify'>,
    private readonly store: Pick<Store, 'settings' | 'changeSettings'>,
    private readonly onChange: () => void,
  ) {}

  among<R extends Rule>(rules: readonly R[]): R[] {
    const slow = this.tooSlow(rules);
    return rules.filter((rule) => slow.includes(rule) || (this.workerDown && !isPreset(rule)));
  }

  suspend(pattern: Pattern): void {
    const id = idOf(pattern);
    this.unstored.add(id);
    this.remind([pattern]);
    // The oldest go first: most belong to regexes that have since been mended or deleted.
    if (this.changeStored((ids) => [...ids, id].slice(-LIMITS.patternsPerScope))) this.unstored.delete(id);
    this.changed();
  }

  loseWorker(): void {
    this.workerDown = true;
    this.host.notify(
      'warning',
      t`The pattern worker did not start, so only presets run. Reload the page to try again.`,
    );
    this.changed();
  }

  lift(rule: Rule): void {
    const id = idOf(rule);
    this.workerDown = false;
    this.told.delete(id);
    this.unstored.delete(id);
    this.changeStored((ids) => ids.filter((each) => each !== id));
    this.changed();
  }

  /** Names each pattern that is suspended for being slow, once for each load of the page. */
  remind(patterns: readonly Pattern[]): void {
    for (const pattern of this.tooSlow(patterns)) {
      if (this.told.has(idOf(pattern))) continue;
      this.told.add(idOf(pattern));
      const text = t`The pattern "${pattern.name}" took too long and is suspended. The others still run.`;
      this.host.notify('warning', text);
    }
  }

  /** Why the blocks of a suspended pattern cannot be removed, and the cure. */
  explain(pattern: Pattern): string {
    return this.tooSlow([pattern]).length > 0
      ? t`The pattern "${pattern.name}" is suspended, so its blocks cannot be stripped. Edit it, untick it or try it again in the pattern editor.`
      : t`The pattern worker did not start, so blocks cannot be stripped. Reload the page to try again.`;
  }

  private tooSlow<R extends Rule>(rules: readonly R[]): R[] {
    const ids = new Set([...this.store.settings().content_stripping.suspended_patterns, ...this.unstored]);
    return ids.size === 0 ? [] : rules.filter((rule) => ids.has(idOf(rule)));
  }

  /** False when the settings may not be written. The store has told the user why, and matching must go on. */
  private changeStored(change: (ids: string[]) => string[]): boolean {
    try {
      this.store.changeSettings(({ content_stripping: stripping }) => {
        stripping.suspended_patterns = change(stripping.suspended_patterns);
      });
      return true;
    } catch {
      return false;
    }
  }

  private changed(): void {
    this.changes++;
    this.onChange();
  }
}
