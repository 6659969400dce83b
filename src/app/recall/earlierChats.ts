// Reads the chats that the open one is linked to, and keeps the links true as those are renamed or deleted.
import { fingerprint } from '../../core/chat/fingerprint';
import { hasMark } from '../../core/chat/notes';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { foundAs, isLinked, isRenamed, linksOf, type ChatLink } from '../../core/recall/links';
import type { ParsedCopy } from '../../core/saving/chatCopy';
import { visibility } from '../../core/story/visibility';
import { Cancelled } from '../kernel/ports';
import type { Session } from '../kernel/session';
import { assertOpen } from '../kernel/store';
import { EarlierChat } from './earlierChat';

export interface LinkedFile {
  /** With the name that the chat has now. */
  link: ChatLink;
  file: ParsedCopy;
}

/** The file that a link leads to. `names` are the chats that it may be. */
export async function followLink(
  { host }: Session,
  link: ChatLink,
  names: readonly string[],
): Promise<LinkedFile | undefined> {
  const found = (name: string, file: ParsedCopy): LinkedFile => ({ link: foundAs(link, name, file), file });
  const named = names.includes(link.name) ? await host.ownChats.read(link.name) : undefined;
  if (named && isLinked(link, named)) return found(link.name, named);
  for (const name of link.gone ? [] : await host.ownChats.mayHave(link.integrity)) {
    const file = name !== link.name && names.includes(name) ? await host.ownChats.read(name) : undefined;
    if (file && isRenamed(link, file)) return found(name, file);
  }
  return undefined;
}

/** The other chats of the open character or group. */
export const otherChats = async ({ host, chat }: Session): Promise<string[]> =>
  (await host.ownChats.names()).filter((name) => name !== chat.id);

/** Notes in each chat which of its messages a later one has too, as a branch or a continued chat does. */
async function markCopies(open: Session, chats: readonly EarlierChat[]): Promise<void> {
  const pace = open.host.pacer();
  const later = new Set<string>();
  const newestFirst = [...chats, open].reverse();
  for (const [i, session] of newestFirst.entries()) {
    const rules = session.rules();
    const isSequel = chats.at(-1 - i)?.link.handed_on !== undefined;
    if (session instanceof EarlierChat) for (const print of session.link.handed_on ?? []) later.add(print);
    const own: string[] = [];
    for (const [index, message] of [...session.chat.messages].entries()) {
      const print = fingerprint(message);
      if (session instanceof EarlierChat && later.has(print)) session.superseded.add(index);
      // A continued chat opens with copies of old pins and blocks, marked as excluded. Their originals are recalled.
      if (!isSequel || !hasMark(message, 'exclude') || visibility(message, rules).history) own.push(print);
      await pace();
    }
    for (const print of own) later.add(print);
  }
}

export class EarlierChats {
  private reading: { names: string; chats: Promise<EarlierChat[]> } | undefined;

  /** @param onRead Is told how many messages have been read so far, after each chat. */
  constructor(
    private readonly session: Session,
    private readonly onRead: (messages: number) => void,
  ) {}

  /** The linked chats that can be read, oldest first. Each file is read once for each opening of the chat. */
  all(): Promise<EarlierChat[]> {
    const names = this.names();
    if (this.reading?.names !== names) this.reading = { names, chats: this.read() };
    return this.reading.chats;
  }

  /** Frees the memory that the chats take. They are read again when they are next needed. */
  forget(): void {
    this.reading = undefined;
  }

  /** A rename leaves this as it is, so that following one does not read every file again. */
  private names(): string {
    return JSON.stringify(linksOf(this.session.state()).map((link) => link.formerly?.at(-1) ?? link.name));
  }

  private async read(): Promise<EarlierChat[]> {
    const { session } = this;
    const chats: EarlierChat[] = [];
    let names: Promise<string[]> | undefined;
    let messages = 0;
    for (const link of linksOf(session.state())) {
      try {
        const found = await followLink(session, link, await (names ??= otherChats(session)));
        assertOpen(session.chat);
        if (!found && !link.gone)
          session.host.notify(
            'warning',
            t`The earlier chat "${link.name}" is gone, so its messages cannot be recalled. Its recaps stay.`,
          );
        this.replace(link, found?.link ?? { ...link, gone: true });
        if (!found) continue;
        const chat = new EarlierChat(session, found.link, found.file);
        if (!session.store.isWritable(chat.chat)) throw new Error(t`It comes from a newer Winnow.`);
        chats.push(chat);
        this.onRead((messages += found.file.messages.length));
      } catch (error) {
        if (error instanceof Cancelled) throw error;
        assertOpen(session.chat);
        session.host.notify(
          'warning',
          t`The earlier chat "${link.name}" is left out of recall until this chat is opened again: ${describeError(error)}`,
        );
      }
    }
    if (chats.length > 0) await markCopies(session, chats);
    return chats;
  }

  private replace(link: ChatLink, now: ChatLink): void {
    const { store, chat } = this.session;
    if (JSON.stringify(link) === JSON.stringify(now) || !store.isWritable(chat)) return;
    const links = this.session.state().links.map((each) => (each.name === link.name ? now : each));
    // A rename or a loss is saved at once, so that it is not looked for, or told, at each opening.
    if (now.name === link.name && now.gone === link.gone) store.changeState(chat, { links });
    else store.saveState(chat, { links }).catch(() => undefined);
  }
}
