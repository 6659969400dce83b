import type { Json } from './settings';
import type { Message } from './story';

/** The part of `SillyTavern.getContext()` that the harness uses. */
export interface HostContext {
  chat: Message[];
  chatMetadata: Json;
  characters: { name: string; avatar: string }[];
  characterId?: string;
  groupId?: string | null;
  onlineStatus: string;
  streamingProcessor?: { isStopped: boolean } | null;
  eventSource: { emit(event: string, ...values: unknown[]): Promise<void> };
  getCurrentChatId(): string | undefined;
  saveChat(): Promise<void>;
  selectCharacterById(id: number): Promise<void>;
  openCharacterChat(name: string): Promise<void>;
  openGroupChat(groupId: string, name: string): Promise<void>;
  executeSlashCommandsWithOptions(
    text: string,
    options: Json,
  ): Promise<{ pipe?: string; isAborted?: boolean; abortReason?: string }>;
}

export interface Probe {
  context(): HostContext;
  /** One of SillyTavern's own modules, by its address. */
  module<T>(path: string): Promise<T>;
  /** Every APP_READY listener has run. */
  ready: boolean;
  /** The chat for which every CHAT_CHANGED listener has run. */
  loadedChat?: unknown;
  toasts: string[];
  /** A reply is being generated, or a chat is being saved or about to be. */
  busy(): Promise<boolean>;
}

declare global {
  interface Window {
    probe: Probe;
  }
}

interface HostGlobals {
  SillyTavern: { getContext(): HostContext };
  toastr: { subscribe(listener: () => void): void };
}

/** Runs in the page before SillyTavern does, so it may use nothing from outside its own body. It only observes. */
export function installProbe(): void {
  if (window !== window.top || !location.protocol.startsWith('http')) return;
  const host = window as unknown as HostGlobals;
  // SillyTavern saves a reply just after announcing it, or silently gives up within this time.
  const SAVE_WINDOW_MS = 1500;
  let saveDueUntil = 0;
  let activity = 0;

  const probe: Probe = (window.probe = {
    context: () => host.SillyTavern.getContext(),
    module: (path) => import(path),
    ready: false,
    toasts: [],
    async busy() {
      const script = await probe.module<Json>('/script.js');
      const groups = await probe.module<Json>('/scripts/group-chats.js');
      const swiping = (script.swipeState ?? 'none') !== 'none';
      const streaming = probe.context().streamingProcessor?.isStopped === false;
      const flagged = Boolean(script.is_send_press || script.isChatSaving || groups.is_group_generating);
      return flagged || swiping || streaming || activity > 0 || performance.now() < saveDueUntil;
    },
  });

  const fetch = window.fetch.bind(window);
  window.fetch = (input, init) => {
    if (!/\/api\/chats\/(group\/)?save$/.test(String(input))) return fetch(input, init);
    saveDueUntil = 0;
    activity++;
    return fetch(input, init).finally(() => activity--);
  };

  const watchEvents = ({ eventSource }: HostContext): void => {
    const emit = eventSource.emit.bind(eventSource);
    eventSource.emit = async (event, ...values) => {
      const isReply = /^(message_received|character_message_rendered)$/.test(event) && values[1] !== 'first_message';
      if (isReply) activity++;
      await emit(event, ...values).finally(() => isReply && activity--);
      if (isReply) saveDueUntil = performance.now() + SAVE_WINDOW_MS;
      if (event === 'app_ready') probe.ready = true;
      if (event === 'chat_id_changed') probe.loadedChat = values[0];
    };
  };

  const seen = new WeakSet<Element>();
  const recordToasts = (): void => {
    for (const toast of document.querySelectorAll('#toast-container > *')) {
      if (seen.has(toast)) continue;
      seen.add(toast);
      const parts = [...toast.querySelectorAll('.toast-title, .toast-message')];
      probe.toasts.push(parts.map((part) => part.textContent).join('\n'));
    }
  };

  const attach = setInterval(() => {
    try {
      watchEvents(probe.context());
    } catch {
      return; // SillyTavern's modules are still loading.
    }
    clearInterval(attach);
    host.toastr.subscribe(recordToasts);
  }, 5);
}
