import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { copyOf, digestOf, holdsNothingNew, type Digest } from '../../core/saving/chatCopy';
import { holdSend } from '../kernel/hold';
import { Cancelled, type Host, type OpenChat } from '../kernel/ports';
import { assertOpen } from '../kernel/store';
import type { FileOnServer, SaveOptions } from '../kernel/ports/saving';

const POLL_MS = 20;
/** SillyTavern starts its own save about 100 ms after a reply. */
const WAIT_FOR_HOST_MS = 500;
/** A copy is hashed this long after it travelled: by then the send is under way, or a later copy has replaced it. */
const DIGEST_AFTER_MS = 3000;
/** A request gets a minute, and on top of that the time that its copy takes at a poor phone's 20 kB a second. */
const BASE_LIMIT_MS = 60_000;
const SLOWEST_BYTES_PER_MS = 20;
/** A save starts over when SillyTavern saves in the middle of it. A busy group can do that a few times in a row. */
const MOST_STARTS = 10;
const MOST_REPAIRS = 3;
const REPAIR_PAUSE_MS = 2000;

const NEVER = new AbortController().signal;

export const timeLimit = (copy = ''): AbortSignal =>
  AbortSignal.timeout(BASE_LIMIT_MS + Math.ceil(copy.length / SLOWEST_BYTES_PER_MS));

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(new Cancelled(t`Cancelled.`));
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

const notSaved = (cause: unknown): Error =>
  new Error(t`The chat could not be saved (${describeError(cause)}). Nothing is lost; check the server and try again.`);

/** The file holds something that this tab has not seen, so it was left alone. */
export class NewerFile extends Error {
  constructor() {
    super(t`This chat was changed in another tab or on another device, so it was not saved. Reload the chat.`);
  }
}

/** A copy (the whole chat, as JSON text) that this tab loaded or sent, and that the file may therefore hold. */
interface Seen {
  digest(): Promise<Digest>;
  /** It was sent, and the server has not answered yet. */
  travelling: boolean;
}

interface Write {
  seen: Seen;
  /** True when the server said that it wrote the copy. */
  landed: Promise<boolean>;
}

/**
 * A write of Winnow's own that is not finished with. It is "overtaken" when a later write leaves before it has landed.
 * If it then lands last, it replaces the later copy, and that has to be written again: the "repair".
 */
interface OwnWrite {
  seen: Seen;
  /** The newest write that left after it, which is what the file must hold in the end. */
  overtakenBy?: Write & { copy: string };
  /** Tells whoever waits that a later write has put the same changes in the file. */
  carried(): void;
}

type SavedChat = Pick<OpenChat, 'messages' | 'metadata' | 'isOpen'>;

/**
 * Writes one chat's file without ever replacing a newer copy by an older. The server takes whole chats and the last
 * writer wins, so this looks at the file before each write, and looks again after a write that another one overtook.
 */
export class GuardedFile {
  private seen: Seen[] = [];
  private lastWrite: Write | undefined;
  private hostWrites: Promise<unknown> = Promise.resolve();
  private readonly ownWrites = new Set<OwnWrite>();
  private saves: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: FileOnServer,
    private readonly host: Pick<Host, 'sleep' | 'pacer' | 'notify' | 'waitOrSkip'>,
  ) {}

  /** Whether nothing is left to do for this file once its chat has closed. */
  get isIdle(): boolean {
    return this.ownWrites.size === 0;
  }

  /** The copy that a load has found, unless that is an overtaken write's: then the one that the repair will write. */
  async copyToOpen(loading: Promise<string>): Promise<string> {
    const writes = [...this.ownWrites];
    const found = await loading;
    for (const { seen, overtakenBy: newest } of writes)
      if (newest && (await this.hasReplaced(found, seen, newest.copy))) return newest.copy;
    return found;
  }

  /** SillyTavern has opened the chat from this copy. */
  loaded(copy: Promise<string>): void {
    // A load that broke off shows nothing that the file holds.
    this.see(copy.catch(() => ''));
  }

  /** SillyTavern has just sent this copy. */
  hostWrote(copy: string, landed: Promise<boolean>): void {
    this.track(copy, landed);
    // The host saves one copy at a time, so the last is the one to wait for.
    this.hostWrites = landed;
  }

  /**
   * Resolves once the chat as it is now is in the file, or the user has skipped the wait for that. It starts no write
   * after the chat has closed.
   */
  async save(chat: SavedChat, { signal = NEVER, unasked = false }: SaveOptions = {}): Promise<void> {
    const earlier = this.saves;
    const saved = unlessAborted(earlier, signal).then(() => this.saveNow(chat, signal, unasked));
    this.saves = Promise.allSettled([earlier, saved]).then(() => undefined);
    // SillyTavern sends nothing while a typed command runs, so a command that waits for its save holds the next send.
    if (unasked || (await holdSend({ host: this.host }, t`Saving the chat.`, saved))) return saved;
    saved.catch((error: unknown) => {
      if (!(error instanceof Cancelled)) this.host.notify('error', describeError(error));
    });
  }

  /** Whether the file holds something that this tab has not seen. */
  async isNewerThan(chat: SavedChat): Promise<boolean> {
    await this.hostIsDone();
    const copy = await copyOf(chat.metadata(), chat.messages, this.host.pacer());
    const seen = [...this.seen];
    const found = await this.server.read(timeLimit(copy));
    // A save that left during the read may be what it returned.
    const known = [...new Set([...seen, ...this.seen])];
    return found !== copy && !(await this.isKnown(found, known, await this.digest(copy)));
  }

  private async saveNow(chat: SavedChat, signal: AbortSignal, unasked: boolean): Promise<void> {
    if (unasked) await this.host.sleep(WAIT_FOR_HOST_MS, signal);
    for (let start = 0; start < MOST_STARTS; start++) {
      await unlessAborted(this.hostIsDone(), signal);
      assertOpen(chat);
      // An empty chat cannot be told from one that is being reloaded. It is saved with its first message.
      if (chat.messages.length === 0) return;
      const { lastWrite } = this;
      const copy = await copyOf(chat.metadata(), chat.messages, this.host.pacer());
      const own = await this.digest(copy);
      if (unasked && lastWrite && (await unlessAborted(this.hasWritten(lastWrite, own), signal))) return;

      // A write that lands during the read ends the record of the copy that the read may still return.
      const seen = [...this.seen];
      const found = await unlessAborted(this.read(copy), signal);
      if (found === copy) return;
      const isKnown = await unlessAborted(this.isKnown(found, seen, own), signal);
      assertOpen(chat);
      if (this.lastWrite !== lastWrite || this.server.hostIsSaving()) continue;
      if (!isKnown) throw new NewerFile();
      return this.writeUnlessCancelled(chat, copy, signal);
    }
    throw notSaved(t`another save has not ended`);
  }

  private async hostIsDone(): Promise<void> {
    const limit = timeLimit();
    while (this.server.hostIsSaving() && !limit.aborted) await this.host.sleep(POLL_MS, limit);
    await unlessAborted(this.hostWrites, limit).catch(() => {
      throw notSaved(t`another save has not ended`);
    });
  }

  private async hasWritten({ seen, landed }: Write, own: Digest): Promise<boolean> {
    return !seen.travelling && (await landed) && holdsNothingNew(own, await seen.digest());
  }

  private async isKnown(found: string, seen: Seen[], own: Digest): Promise<boolean> {
    const file = await this.digest(found);
    for (const copy of seen.toReversed()) if (holdsNothingNew(file, await copy.digest(), own)) return true;
    return holdsNothingNew(file, own);
  }

  private async writeUnlessCancelled(chat: SavedChat, copy: string, signal: AbortSignal): Promise<void> {
    const written = this.write(copy);
    const { lastWrite } = this;
    try {
      await unlessAborted(written, signal);
    } catch (error) {
      // The caller takes its edits back. Should they land all the same, the file has to follow.
      const follow = (): unknown => this.lastWrite === lastWrite && chat.isOpen() && this.save(chat);
      if (signal.aborted) written.then(follow).catch(() => undefined);
      throw error;
    }
  }

  /**
   * Resolves when this copy or a later one has landed. A request that is overtaken is not aborted: a proxy may
   * deliver it all the same, and only its answer tells when it is time to look for damage.
   */
  private write(copy: string): Promise<void> {
    return new Promise((resolve, reject) => {
      const request = this.server.write(copy, timeLimit(copy));
      const { seen, landed } = this.track(
        copy,
        request.then(
          () => true,
          () => false,
        ),
      );
      const own: OwnWrite = { seen, carried: resolve };
      this.ownWrites.add(own);
      request.then(resolve, (error: unknown) => reject(notSaved(error)));
      void landed.then(async () => {
        if (own.overtakenBy) await this.repair(own);
        this.ownWrites.delete(own);
      });
    });
  }

  /** Whether the file, in which `found` was read, holds the copy `late` in place of `newest`. */
  private async hasReplaced(found: string, late: Seen, newest: string): Promise<boolean> {
    return found !== newest && holdsNothingNew(await this.digest(found), await late.digest());
  }

  /** If an overtaken write has replaced the later copy, writes that one again, even if the chat has closed. */
  private async repair(own: OwnWrite): Promise<void> {
    for (let failures = 0; own.overtakenBy;) {
      const newest = own.overtakenBy;
      try {
        await unlessAborted(newest.landed, timeLimit(newest.copy));
        const isLate = await this.hasReplaced(await this.read(newest.copy), own.seen, newest.copy);
        if (own.overtakenBy !== newest) continue;
        if (isLate) await this.write(newest.copy);
        return;
      } catch {
        if (++failures === MOST_REPAIRS) break;
        await this.host.sleep(REPAIR_PAUSE_MS, NEVER);
      }
    }
    const text = t`A slow save may have replaced a newer copy of a chat. If its last messages are missing, restore it from SillyTavern's chat backups.`;
    this.host.notify('error', text);
  }

  /** Records a write that has just left. Once it lands, the file can no longer hold the copies that landed before. */
  private track(copy: string, answer: Promise<boolean>): Write {
    const replaced = this.seen.filter(({ travelling }) => !travelling);
    const overtaken = [...this.ownWrites];
    const seen = this.see(Promise.resolve(copy));
    seen.travelling = true;
    const landed = answer.then((written) => {
      seen.travelling = false;
      if (!written) return false;
      this.seen = this.seen.filter((other) => !replaced.includes(other));
      for (const own of overtaken) own.carried();
      return true;
    });
    for (const own of overtaken) own.overtakenBy = { seen, landed, copy };
    return (this.lastWrite = { seen, landed });
  }

  private see(copy: Promise<string>): Seen {
    // Once the digest has been made, the text is dropped to free its memory.
    let held: { copy: Promise<string> } | { digest: Promise<Digest> } = { copy };
    const digest = (): Promise<Digest> => {
      if ('copy' in held) held = { digest: held.copy.then((text) => this.digest(text)) };
      return held.digest;
    };
    const seen = { digest, travelling: false };
    this.seen.push(seen);
    void this.host.sleep(DIGEST_AFTER_MS, NEVER).then(() => (this.seen.includes(seen) ? digest() : undefined));
    return seen;
  }

  private digest(copy: string): Promise<Digest> {
    return digestOf(copy, this.host.pacer());
  }

  /** @param like A copy of about the file's size, which sets the time limit. */
  private read(like: string): Promise<string> {
    return this.server.read(timeLimit(like)).catch((error: unknown) => {
      throw notSaved(error);
    });
  }
}
