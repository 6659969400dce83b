import type { ChatMessage } from '../../../core/chat/message';

export interface NewChat {
  name: string;
  metadata: object;
  messages: ChatMessage[];
}

export interface ArrivalHost {
  /** SillyTavern's `getStringHash`, by which qvink's tool knows a message's text. */
  stringHash(text: string): number;
  /** Another extension's settings. */
  settingsOf(extension: string): unknown;
  /** A lorebook's content; undefined when there is none of that name. */
  lorebook(name: string): Promise<unknown>;
  /** Whether World Info reads that lorebook in the open chat. */
  usesLorebook(name: string): boolean;
  /** Whether some extension is injecting a text under this key. */
  isInjected(key: string): boolean;

  isGenerating(): boolean;
  /** The names that a new chat of the open character or group cannot have. */
  chatNames(): Promise<string[]>;
  /** The name as a chat's file can have it; empty if nothing of it can stay. */
  asChatName(name: string): Promise<string>;
  /** Writes a chat for the open character or group, and opens it. If it rejects, there is no such chat. */
  startChat(chat: NewChat): Promise<void>;
}
