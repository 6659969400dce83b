import { chatChanged } from '../app/handlers/lifecycle';
import { prepareSend } from '../app/handlers/send';
import type { Draft } from '../app/planner';
import { Cancelled } from '../app/ports';
import { clearMemory } from '../app/summaryInjector';
import type { Winnow } from '../app/winnow';
import { isOffered, textOf, type ChatMessage } from '../core/chat/message';
import { isSent } from '../core/context/entry';
import type { Plan, RequestKind } from '../core/context/plan';
import { describeError } from '../core/errors';
import { t } from '../core/i18n';
import { context } from './context';
import { openChat } from './openChat';

/** The host's shallow copy of a message. `index` counts the messages that it offers, not those of the chat. */
type Copy = ChatMessage & { index?: number };

export type Interceptor = (
  copies: Copy[],
  contextSize: number,
  abort: (now: boolean) => void,
  type?: string,
) => Promise<void>;

const kindOf = (type: string | undefined): RequestKind =>
  type === 'swipe' || type === 'regenerate' || type === 'continue' ? type : 'reply';

/** The copies by chat index. Those that another extension added or has already left out are not Winnow's to plan. */
function byChatIndex(copies: readonly Copy[], chat: readonly ChatMessage[], tools: boolean): (Copy | undefined)[] {
  const { ignore } = context().symbols;
  const offered: number[] = [];
  chat.forEach((message, index) => {
    if (isOffered(message, tools)) offered.push(index);
  });
  const found = new Array<Copy | undefined>(chat.length).fill(undefined);
  for (const copy of copies) {
    const index = offered[copy.index ?? -1] ?? -1;
    const message = chat[index];
    if (message && message.send_date === copy.send_date && !copy.extra?.[ignore]) found[index] = copy;
  }
  return found;
}

/** `extra` is the saved chat's own object, so it is replaced and never changed. */
function applyPlan(copies: Copy[], planned: readonly (Copy | undefined)[], plan: Plan): void {
  const { ignore } = context().symbols;
  const ignored = { [ignore]: true };
  for (const entry of plan.entries) {
    const copy = planned[entry.index];
    if (!copy) continue;
    copy.mes = entry.text;
    if (!isSent(entry)) copy.extra = ignored;
    else {
      if (entry.tools) copy.extra = { ...copy.extra, tool_invocations: entry.tools };
      if (entry.withoutMedia) copy.extra = { ...copy.extra, media: [] };
    }
  }
  // The host honours the mark only on a prefix. Moving, not removing, keeps the length that World Info counts.
  const isIgnored = (copy: Copy): boolean => Boolean(copy.extra?.[ignore]);
  [...copies.filter(isIgnored), ...copies.filter((copy) => !isIgnored(copy))].forEach((copy, i) => (copies[i] = copy));
}

export function createInterceptor(app: Winnow): Interceptor {
  return async (copies, contextSize, abort, type) => {
    try {
      // A send proves that the chat has loaded, even if something replaced it without the usual event.
      if (!app.session) chatChanged(app, openChat());
      const { session } = app;
      if (!session) return;
      const messages = [...session.chat.messages];
      const planned = byChatIndex(copies, messages, app.host.sendsToolCalls());
      const saved = messages.map(textOf);
      // A strip that the send waits for changes saved texts after the host has copied them.
      const textAt = (message: ChatMessage, i: number): string | undefined =>
        planned[i]?.mes === saved[i] ? textOf(message) : planned[i]?.mes;
      const draft = (): Draft => ({ kind: kindOf(type), messages, texts: messages.map(textAt), contextSize });
      applyPlan(copies, planned, await prepareSend(app, session, draft, type === 'quiet'));
    } catch (error) {
      clearMemory(app);
      // The reply to a chat that has closed would be written into the one that is open now.
      if (error instanceof Cancelled) abort(true);
      else app.host.notify('error', t`This request goes out without Winnow's changes: ${describeError(error)}`);
    }
  };
}
