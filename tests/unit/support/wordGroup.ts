// The members of a `WordWorld`, and a record of its own of who saw which message.
import { memberRenamed, messageAdded, setUnseen } from '../../../src/app/chat/members';
import type { ChatMessage } from '../../../src/core/chat/message';
import type { Range } from '../../../src/core/chat/range';
import type { FakeTavern } from './fakeHost';

interface Person {
  name: string;
  avatar: string;
  isMember: boolean;
  isMuted: boolean;
  /** Presence does not list them on new messages. */
  isOut: boolean;
}

/** The names of those who missed a message: by a mark or muting, which can be taken back, and by Presence. */
interface Missed {
  marked: Set<string>;
  out: string[];
}

export class WordGroup {
  people: Person[] = ['Ada', 'Ben', 'Cy', 'Dee'].map((name) => ({
    name,
    avatar: `${name}.png`,
    isMember: true,
    isMuted: false,
    isOut: false,
  }));
  speaker = this.people[0];
  /** By the message's `send_date`, which is its serial number. */
  private missed = new Map<unknown, Missed>();
  /** The message of each word, also of a word that an edit replaced, or of a fact that was learnt from it. */
  private messageOf = new Map<string, unknown>();
  /** What the next chat's prologue and facts hold keeps the audience that it had. */
  private carried = new Map<string, string[]>();

  constructor(private tavern: FakeTavern) {
    this.tellHost();
  }

  get members(): Person[] {
    return this.people.filter(({ isMember }) => isMember);
  }

  tellHost(): void {
    const { tavern, members } = this;
    tavern.company = { members: members.map(({ name, avatar }) => ({ name, avatar })) };
    tavern.muted = members.filter(({ isMuted }) => isMuted).map(({ avatar }) => avatar);
    if (!this.speaker.isMember) this.speaker = members[0];
    tavern.speaker = this.speaker.avatar;
  }

  callOn(pick: number): void {
    this.speaker = this.members[pick % this.members.length];
    this.tellHost();
  }

  added(message: ChatMessage): void {
    const names = (people: Person[]) => people.map(({ name }) => name);
    const present = this.members.filter(({ isOut }) => !isOut);
    if (present.length < this.members.length) message.present = present.map(({ avatar }) => avatar);
    this.missed.set(message.send_date, {
      marked: new Set(names(this.members.filter(({ isMuted }) => isMuted))),
      out: message.present ? names(this.people.filter((person) => !present.includes(person))) : [],
    });
    messageAdded(this.tavern.app.requireSession(), message);
  }

  belongsTo(word: string, message: ChatMessage): void {
    this.messageOf.set(word, message.send_date);
  }

  async mark(pick: number, range: Range, on: boolean): Promise<void> {
    const session = this.tavern.app.requireSession();
    const member = session.rules().company!.members[pick % this.members.length];
    await setUnseen(session, member, range, on);
    for (const { send_date } of this.tavern.messages.slice(range.from, range.to + 1))
      this.missed.get(send_date)!.marked[on ? 'add' : 'delete'](member.name);
  }

  rename(person: Person): void {
    const { avatar } = person;
    person.avatar = `new ${avatar}`;
    memberRenamed(this.tavern.app, avatar, person.avatar);
    this.tellHost();
  }

  private whoMissed(sendDate: unknown): string[] {
    const missed = this.missed.get(sendDate);
    return missed ? [...missed.marked, ...missed.out] : [];
  }

  carry(words: string[]): void {
    for (const word of words)
      if (!this.carried.has(word)) this.carried.set(word, this.whoMissed(this.messageOf.get(word)));
  }

  speakerMissed({ send_date }: ChatMessage): boolean {
    return this.whoMissed(send_date).includes(this.speaker.name);
  }

  /** The words that the speaker may not be sent, in the history or by any other route. */
  unseenWords(route: string): Set<string> {
    const missedBy = (word: string): string[] =>
      (route === 'history' ? undefined : this.carried.get(word)) ?? this.whoMissed(this.messageOf.get(word));
    return new Set([...this.messageOf.keys()].filter((word) => missedBy(word).includes(this.speaker.name)));
  }
}
