import { signal, type Signal } from '@preact/signals';
import { createContext } from 'preact';
import type { OpenChat } from '../../app/kernel/ports';

/** Signals by name, each made when it is first asked for. They outlive the components that use them. */
class NamedSignals {
  private readonly signals = new Map<string, Signal<unknown>>();

  get<T>(name: string, initial: T): Signal<T> {
    const found = this.signals.get(name) ?? signal(initial);
    this.signals.set(name, found);
    return found as Signal<T>;
  }
}

/**
 * Where the user is in a view: which rows are unfolded and which page each list shows. It is kept outside the
 * components, so that a row is still unfolded when the user comes back to its page or its tab.
 */
export class ViewState extends NamedSignals {
  /** The id of a `Fold` that is to take the focus when it is next drawn. */
  readonly wanted = signal<string>();

  /** Undefined until the row has been folded or unfolded. */
  isOpen(id: string): Signal<boolean | undefined> {
    return this.get<boolean | undefined>(`open:${id}`, undefined);
  }

  /** The position of a list's first row in view. Undefined until a page has been turned. */
  pageStart(id: string): Signal<number | undefined> {
    return this.get<number | undefined>(`page:${id}`, undefined);
  }

  /** Unfolds a row, scrolls to it and gives it the focus. */
  reveal(id: string): void {
    this.isOpen(id).value = true;
    this.wanted.value = id;
  }
}

export const ViewContext = createContext<ViewState | undefined>(undefined);

const drafts = new NamedSignals();

/** Something that the user typed about a chat, such as a search or half a fact. It is kept until the page reloads. */
export const draftOf = <T>({ owner, id }: OpenChat, name: string, initial: T): Signal<T> =>
  drafts.get(JSON.stringify([owner, id, name]), initial);
