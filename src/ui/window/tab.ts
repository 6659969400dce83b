import type { Session } from '../../app/kernel/session';
import type { Winnow } from '../../app/winnow';

export type TabName = 'story' | 'status' | 'request';

/** What the window gives each of its tabs. */
export interface Frame {
  app: Winnow;
  session: Session;
  /** Closes the window and the drawer, and shows that message in the chat. */
  goTo: (index: number) => unknown;
}

/** A tab does not follow the chat by itself. The window has it read again, and only while it is in view. */
export interface Tab {
  element: HTMLElement;
  /** Reads, and resolves to what draws the result. The window leaves that undone if it has closed meanwhile. */
  read(): Promise<() => void>;
  /** Shows where this message is, once the tab has been drawn. */
  reveal?(index: number): void;
  close?: () => void;
}
