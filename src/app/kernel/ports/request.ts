import type { ChatMessage } from '../../../core/chat/message';
import type { Cost, Entry } from '../../../core/context/entry';
import type { Injected } from '../../../core/context/injections';
import type { CountTokens } from '../../../core/tokens';

/** The parts of the host's settings that end up in a request, lore apart. */
export interface RestParts {
  /** Card, prompts, notes and other extensions' text. */
  texts: string[];
  /** The tokens of their framing. */
  framing: number;
  /** The tokens that the host keeps free and does not send. */
  padding: number;
  /** The blocks of example dialogue that it sends only while there is space. */
  examples: string[];
  /** In a group, the same for the member whose turn takes the most room, unless that is the speaker. */
  largest?: RestParts;
}

/** The request that the host built from a plan. */
export interface BuiltRequest {
  /** All of it, as one text. */
  text: string;
  /** How many of the oldest messages of the planned history the host dropped. */
  dropped: number;
  /** What the host made its own part from. */
  parts: RestParts;
  /** The texts besides the plan's that may quote a message: the card, the user's notes, Vector Storage's hits. */
  expected: string[];
  /** Puts texts that did not arrive into the request. */
  add(missing: readonly Injected[]): void;
  /** The tokens outside the history and the examples, Winnow's injections among them. */
  tokensAround(count: CountTokens, cost: Cost): Promise<number>;
}

export interface RequestHost {
  /** The context, less the reply length. */
  contextSize(): number;
  /** With `as`, the text is counted as that message of a request, with its name and framing. */
  countTokens(text: string, as?: ChatMessage): Promise<number>;
  /** Changes when the same message would be counted differently. */
  tokenizer(): string;
  mediaTokens(message: ChatMessage): Promise<number>;
  sendsToolCalls(): boolean;
  sentAt(message: ChatMessage): number;
  /** The message that the user is typing. */
  typedMessage(): ChatMessage;
  /**
   * The texts that the host would offer for these messages: after its Regex scripts, with attached files and captions.
   * `newer` messages follow them in the request.
   */
  offeredTexts(messages: readonly ChatMessage[], newer: number, speaker?: string): Promise<string[]>;
  /** With `coming`, the request follows a user message that is not in the chat yet. */
  restParts(coming: boolean, speaker?: string): RestParts;
  /** The avatar of the member who answers next; undefined in a solo chat. Each `speaker` here is such an avatar. */
  nextMember(): string | undefined;
  /** The lore that a plan's messages and a `coming` one would bring in; undefined while that cannot be tried. */
  likelyLore(
    entries: readonly Entry[],
    coming: ChatMessage | undefined,
    speaker?: string,
  ): Promise<string[] | undefined>;
  /** Replaces all that Winnow has injected. */
  inject(injections: readonly Injected[]): void;
  summarizeInjects(): boolean;
}
