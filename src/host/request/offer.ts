import { isOffered, textOf, type ChatMessage, type Extra } from '../../core/chat/message';
import { isInHistory, type Entry } from '../../core/context/entry';
import type { Plan } from '../../core/context/plan';
import { context } from '../context';
import { cleanRetrieved, isRetrieved } from './vectorStorage';

/** The host's shallow copy of a message. `index` counts the messages that it offers, not those of the chat. */
export type Copy = ChatMessage & { index?: number };

/** The messages that the host hands to an interceptor, by chat index, and the way to write a plan back into them. */
export class Offer {
  /** By chat index. Messages that another extension added or has already left out are not Winnow's to plan. */
  readonly texts: (string | undefined)[];
  private readonly planned = new Map<Copy, { index: number; extra: Extra | undefined }>();
  /** The messages that Vector Storage has taken out of the history, to send in a text of its own. */
  private readonly retrieved = new Set<number>();
  private order: Copy[];

  constructor(
    private readonly copies: Copy[],
    private readonly chat: readonly ChatMessage[],
    tools: boolean,
  ) {
    const { ignore } = context().symbols;
    const offered: number[] = [];
    for (const [index, message] of chat.entries()) if (isOffered(message, tools)) offered.push(index);
    this.order = [...copies];
    this.texts = new Array<string | undefined>(chat.length).fill(undefined);
    for (const copy of copies) {
      const index = offered[copy.index ?? -1] ?? -1;
      const message = chat[index];
      if (message && message.send_date === copy.send_date && !copy.extra?.[ignore]) this.take(copy, index);
    }
    const present = new Set(copies.map((copy) => copy.index));
    for (const index of offered.filter((_, position) => !present.has(position))) {
      const message = chat[index];
      if (!message || !isRetrieved(message)) continue;
      this.retrieved.add(index);
      this.texts[index] = textOf(message);
    }
  }

  /** Adds messages that the host left out, each in its place in the story. */
  add(messages: readonly ChatMessage[], texts: readonly string[]): void {
    for (const [i, message] of messages.entries()) {
      const index = this.chat.indexOf(message);
      const copy = { ...message, mes: texts[i] ?? '', is_system: false };
      const later = this.order.findIndex((other) => (this.planned.get(other)?.index ?? -1) > index);
      this.order = this.order.toSpliced(later < 0 ? this.order.length : later, 0, copy);
      this.take(copy, index);
    }
  }

  /** `extra` is the saved chat's own object, so it is replaced and never changed. A later plan replaces an earlier. */
  apply(plan: Plan): void {
    const { ignore } = context().symbols;
    const ignored = { [ignore]: true };
    for (const [copy, { index, extra }] of this.planned) {
      const entry = plan.entries[index];
      if (!entry) continue;
      copy.mes = entry.text;
      copy.extra = isInHistory(entry) ? extra : ignored;
      if (copy.extra === ignored) continue;
      if (entry.tools) copy.extra = { ...copy.extra, tool_invocations: entry.tools };
      if (entry.withoutMedia) copy.extra = { ...copy.extra, media: [] };
    }
    // The host honours the mark only on a prefix. Moving, not removing, keeps the length that World Info counts.
    const isIgnored = (copy: Copy): boolean => Boolean(copy.extra?.[ignore]);
    const sorted = [...this.order.filter(isIgnored), ...this.order.filter((copy) => !isIgnored(copy))];
    for (const [i, copy] of sorted.entries()) this.copies[i] = copy;
    cleanRetrieved([...this.retrieved].flatMap((index) => plan.entries[index] ?? []));
  }

  /** The plan's history, with undefined for a message that Vector Storage sends instead. */
  history(plan: Plan): (Entry | undefined)[] {
    return plan.entries.filter(isInHistory).map((entry) => (this.retrieved.has(entry.index) ? undefined : entry));
  }

  private take(copy: Copy, index: number): void {
    this.planned.set(copy, { index, extra: copy.extra });
    this.texts[index] = textOf(copy);
  }
}
