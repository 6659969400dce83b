import type { Pattern } from '../../core/contentStripping/pattern';
import type { ChatLink } from '../../core/recall/links';
import type { ParsedCopy } from '../../core/saving/chatCopy';
import type { Options } from '../../core/stored/settings';
import { visibility, type StoryRules } from '../../core/story/visibility';
import type { OpenChat } from '../kernel/ports';
import { Session } from '../kernel/session';

/** A chat's file in the form of an open chat that cannot be saved. */
function readOnly(open: OpenChat, name: string, { messages, metadata }: ParsedCopy): OpenChat {
  // Other swipes are never read, and are most of many a file.
  for (const message of messages) {
    delete message.swipes;
    delete message.swipe_info;
  }
  return {
    id: name,
    owner: open.owner,
    parent: undefined,
    identity: name,
    lineage: name,
    messages,
    metadata: () => metadata,
    isOpen: () => open.isOpen(),
    save: () => Promise.reject(new Error('An earlier chat is never written to.')),
    isStale: () => Promise.resolve(false),
  };
}

/**
 * An earlier chat of the open one, as its file was when it was read. It is a session, so that its blocks, story times
 * and recaps are worked out by the same code as those of the open chat. What either chat keeps from the model stays out.
 */
export class EarlierChat extends Session {
  /** The indexes of the messages that a later chat has a copy of. The copy decides: it may be edited or hidden. */
  readonly superseded = new Set<number>();
  /** The last answer of `recallable` for each speaker, with the rules that it was given under. */
  private readonly allowed = new Map<string | undefined, { key: string; indexes: number[] }>();

  constructor(
    private readonly open: Session,
    readonly link: ChatLink,
    file: ParsedCopy,
  ) {
    super(open, readOnly(open.chat, link.name, file), open.signal);
  }

  override options(): Options {
    return this.open.options();
  }

  override patterns(): Pattern[] {
    const inForce = this.open.patterns();
    const own = super.patterns().filter(({ pattern }) => !inForce.some((other) => other.pattern === pattern));
    return [...inForce, ...own];
  }

  override rules(): StoryRules {
    const [rules, { disabled_characters, include_hidden, muted_are_away }] = [this.open.rules(), this.state()];
    const disabledCharacters = [...rules.disabledCharacters, ...disabled_characters];
    const company = rules.company && { ...rules.company, mutedAreAway: muted_are_away };
    return { ...rules, disabledCharacters, company, includeHidden: include_hidden };
  }

  /** The indexes of the messages that may be recalled for a speaker. While the rules stay, it is the same array. */
  async recallable(speaker?: string): Promise<number[]> {
    const rules = { ...this.rules(), speaker };
    const key = JSON.stringify(rules);
    const known = this.allowed.get(speaker);
    if (known?.key === key) return known.indexes;
    const pace = this.host.pacer();
    const indexes: number[] = [];
    for (const [index, message] of this.chat.messages.entries()) {
      if (!this.superseded.has(index) && !visibility(message, rules).recall) indexes.push(index);
      if (index % 20 === 0) await pace();
    }
    this.allowed.set(speaker, { key, indexes });
    return indexes;
  }
}
