import { textOf } from '../../core/chat/message';
import { ruleKey } from '../../core/contentStripping/pattern';
import type { Finder } from './find';
import { hasUnstrippedBlock } from './offer';
import type { Session } from '../kernel/session';

/** Knows whether the open chat repeats a status block that no pattern removes. */
export class BlockWatch {
  private looked = { at: '', found: Promise.resolve(false) };

  constructor(private readonly session: Session) {}

  /** Reads the newest replies again only when the last one or the patterns have changed, and never during a stream. */
  hasUnstripped(finder: Finder): Promise<boolean> {
    const { chat, host } = this.session;
    const last = chat.messages.findLast(({ is_user }) => !is_user);
    const at = JSON.stringify([last && textOf(last), chat.messages.length, this.session.patterns().map(ruleKey)]);
    if (at !== this.looked.at && last !== host.streamingMessage()) {
      // The user did not ask for this search, so a missing worker or a chat that has closed is not worth a notice.
      this.looked = { at, found: hasUnstrippedBlock(finder, chat).catch(() => false) };
    }
    return this.looked.found;
  }
}
