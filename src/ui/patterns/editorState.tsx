import { signal } from '@preact/signals';
import { createRef, Fragment, type ComponentChildren, type VNode } from 'preact';
import { activeScope, changePatterns, listPatterns, restorePattern, withEffect } from '../../app/patterns/lists';
import type { Winnow } from '../../app/winnow';
import type { Effect } from '../../core/contentStripping/inForce';
import type { Pattern, PatternDraft } from '../../core/contentStripping/pattern';
import type { Scope } from '../../core/contentStripping/scopes';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { Hint, Warning } from '../kit/Text';

export const AlreadyListed = (): VNode => <Hint>{t`It is already in this list.`}</Hint>;

/** What the parts of the pattern editor share, and the actions that more than one of them takes. */
export class PatternEditorState {
  /** The list in view. */
  readonly scope;
  /** The pattern in the form, and its list: the user may turn to another list before saving. */
  readonly editing = signal<{ pattern: Pattern; scope: Scope }>();
  /** The pattern that the tester tries. */
  readonly tested = signal<PatternDraft>();
  readonly tester = createRef<HTMLElement>();
  /** What the last change did to the patterns in force, and the list that it changed. */
  readonly effect = signal<Effect & { scope: Scope }>();
  /** The report on the last action, or why it failed. */
  readonly outcome = signal<VNode>();
  /** The deletions from the list in view that can be undone, oldest first. */
  readonly deleted = signal<{ pattern: Pattern; index: number }[]>([]);

  constructor(readonly app: Winnow) {
    this.scope = signal(activeScope(app));
  }

  open(scope: Scope): void {
    this.scope.value = scope;
    this.effect.value = this.outcome.value = undefined;
    this.deleted.value = [];
  }

  /** Runs an action, and shows what it returns, or why it failed, under the list. */
  async act(work: () => ComponentChildren | Promise<ComponentChildren>): Promise<void> {
    // The key makes each report start afresh, with its lists at their first page.
    const key = Symbol();
    try {
      this.outcome.value = <Fragment key={key}>{await work()}</Fragment>;
    } catch (error) {
      this.outcome.value = <Warning>{describeError(error)}</Warning>;
    }
  }

  /** Runs work that changes a list, and shows which patterns are in force afterwards. Every change goes through it. */
  change<T>(scope: Scope, work: () => T): T {
    this.effect.value = undefined;
    const { result, effect } = withEffect(this.app, scope, work);
    this.effect.value = { ...effect, scope };
    return result;
  }

  /** Changes the list in view. `edit` gets it with the present position of `pattern`, and is skipped if that is gone. */
  rearrange({ id }: Pattern, edit: (list: Pattern[], index: number) => Pattern[]): Promise<void> {
    const scope = this.scope.value;
    return this.act(() => {
      const index = listPatterns(this.app, scope).findIndex((other) => other.id === id);
      if (index >= 0) this.change(scope, () => changePatterns(this.app, scope, (list) => edit(list, index)));
      return undefined;
    });
  }

  delete(pattern: Pattern): Promise<void> {
    return this.rearrange(pattern, (list, index) => {
      this.deleted.value = [...this.deleted.value, { pattern, index }];
      return list.toSpliced(index, 1);
    });
  }

  /** Brings back the pattern that was deleted last. */
  undoDelete(): Promise<void> {
    const [scope, last] = [this.scope.value, this.deleted.value.at(-1)];
    return this.act(() => {
      const restored = last && this.change(scope, () => restorePattern(this.app, scope, last.pattern, last.index));
      this.deleted.value = this.deleted.value.slice(0, -1);
      return !restored && <AlreadyListed />;
    });
  }
}

export interface WithEditor {
  editor: PatternEditorState;
}
