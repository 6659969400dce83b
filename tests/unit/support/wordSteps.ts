// What a user may do to a `WordWorld`. After each step the next request is checked.
import fc from 'fast-check';
import { expect } from 'vitest';
import { continueStory } from '../../../src/app/arrival/continueStory';
import { includeHidden } from '../../../src/app/arrival/offers';
import { setMark } from '../../../src/app/chat/marks';
import { addFact } from '../../../src/app/facts';
import { Cancelled } from '../../../src/app/kernel/ports';
import { afterReply } from '../../../src/app/lifecycle';
import { compactNow, redoRecap, repairMemory } from '../../../src/app/memory/compact';
import { acceptMemory, deleteRecap, editRecap } from '../../../src/app/memory/edit';
import { pastChanged } from '../../../src/app/memory/events';
import { previewRequest } from '../../../src/app/send/report';
import type { ChatMessage } from '../../../src/core/chat/message';
import type { Mark } from '../../../src/core/chat/notes';
import type { Plan, RequestKind } from '../../../src/core/context/plan';
import { isCurrent, type Placed } from '../../../src/core/memory/tree';
import { reply, user } from './fakeHost';
import { holdNextCall, recapsOf } from './memory';
import { newCorpus } from './recallEngine';
import type { WordGroup } from './wordGroup';
import { wordOf, wordsIn, WordWorld } from './wordWorld';

type Step = (world: WordWorld, pick: number) => unknown;

const onMessage =
  (step: (world: WordWorld, index: number, pick: number) => unknown): Step =>
  (world, pick) =>
    world.tavern.messages.length > 0 && step(world, pick % world.tavern.messages.length, pick);

const onRecap =
  (step: (world: WordWorld, placed: Placed) => unknown): Step =>
  (world, pick) => {
    const recaps = recapsOf(world.tavern);
    return recaps.length > 0 && step(world, recaps[pick % recaps.length]);
  };

const mark = (name: Mark): Step =>
  onMessage(({ session }, index, pick) => setMark(session, name, { from: index, to: index }, pick % 4 !== 0));

function setHidden(message: ChatMessage, on: boolean): void {
  message.is_system = on;
  if (message.present) message.presence_manually_hidden = on;
}

const whatIsSent = ({ entries, injections }: Plan, length: number) => ({
  messages: entries.slice(0, length).map(({ state, reason, text }) => ({ state, reason, text })),
  injections: injections.map(({ key, text }) => ({ key, text })),
});

async function generate(world: WordWorld, kind: RequestKind, quiet = false, typed = ''): Promise<Plan> {
  const plan = await world.tavern.send(kind, quiet);
  await world.check(plan, typed);
  world.tavern.app.sender.sending = undefined;
  return plan;
}

/** A turn that asks after an old message. What the preview showed for it must be what is then sent. */
const turn: Step = async (world, pick) => {
  const { tavern } = world;
  const old = tavern.messages[pick % tavern.messages.length];
  const question = old ? ` Do you remember what we said about ${wordOf(old)}?` : '';
  const [text, { length }] = [world.newText(false), tavern.messages];
  tavern.typed = text + question;
  const { plan: preview } = await previewRequest(tavern.app.sender);
  const calls = tavern.requests.length;
  const message = world.add(user(tavern.typed));
  tavern.typed = '';
  const before = JSON.stringify(world.session.state().chapters);
  const plan = await generate(world, 'reply', false, question);
  // A send that waits for recaps is planned anew, and a date in the future moves with the newest message.
  const isSame = tavern.requests.length === calls && before === JSON.stringify(world.session.state().chapters);
  // Presence decides who is there only as the message is sent.
  if (isSame && !message.present) expect(whatIsSent(plan, length)).toEqual(whatIsSent(preview, length));
  message.mes = text;
  world.add(reply(world.newText(pick % 5 !== 0)));
  await afterReply(tavern.app);
};

const STEPS: Record<string, Step> = {
  turn,
  async play(world) {
    for (let i = 0; i < 4; i++) [user(world.newText(false)), reply(world.newText(true))].forEach((m) => world.add(m));
    await STEPS.compact(world, 0);
  },
  async otherGeneration(world, pick) {
    const { messages } = world.tavern;
    const kind = (['reply', 'swipe', 'regenerate', 'continue'] as const)[pick % 4];
    if (messages.length === 0 || (kind !== 'reply' && messages.at(-1)!.is_user)) return;
    if (kind === 'regenerate') world.gone.add(wordOf(messages.pop()!));
    await generate(world, kind, kind === 'reply' && pick % 8 === 0).catch((error: unknown) => {
      const last = messages.findLast((message) => !message.is_system);
      if (!(error instanceof Cancelled && kind === 'continue' && world.isBarred(last!))) throw error;
    });
  },
  skip: mark('skip'),
  skipNewest: ({ session, tavern }, pick) => {
    const index = tavern.messages.findLastIndex(({ is_user }) => is_user);
    return index >= 0 && setMark(session, 'skip', { from: index, to: index }, pick % 3 !== 0);
  },
  exclude: mark('exclude'),
  pin: mark('pin'),
  hide: onMessage(({ tavern }, index) => setHidden(tavern.messages[index], !tavern.messages[index].is_system)),
  hideMany({ tavern }, pick) {
    for (const message of pick % 3 === 0 ? tavern.messages.slice(0, 24) : []) setHidden(message, pick % 2 === 0);
  },
  answer: ({ tavern }, pick) => includeHidden(tavern.app.arrival, pick % 2 === 0),
  dropBefore: onMessage(({ session, tavern }, index, pick) =>
    session.store.changeOptions(session.chat, ({ context_budget }) => {
      context_budget.drop_before = pick % 2 === 0 ? Number(tavern.messages[index >> 2].send_date) : 0;
    }),
  ),
  edit: onMessage((world, index) => {
    const message = world.tavern.messages[index];
    message.mes = message.mes.replaceAll(wordOf(message), world.newWord());
    world.group?.belongsTo(wordOf(message), message);
  }),
  deleteEnd(world, pick) {
    for (const message of world.tavern.messages.splice(-(1 + (pick % 12)))) world.gone.add(wordOf(message));
    void pastChanged(world.tavern.app.recapper);
  },
  compact: ({ tavern }) => tavern.app.attempt(() => compactNow(tavern.app.recapper)),
  repair: ({ tavern }) => tavern.app.attempt(() => repairMemory(tavern.app.recapper)),
  review: ({ tavern }) => pastChanged(tavern.app.recapper),
  redo: onRecap(({ tavern }, { recap }) => tavern.app.attempt(() => redoRecap(tavern.app.recapper, recap.id))),
  deleteRecap: onRecap(({ session }, { recap }) => deleteRecap(session, recap.id)),
  editRecap: onRecap(
    ({ session }, placed) =>
      isCurrent(placed) && editRecap(session, placed.recap.id, `${placed.recap.text} It rained.`),
  ),
  stillRight(world, pick) {
    if (pick % 3 !== 0) return;
    for (const { recap, from, to } of recapsOf(world.tavern).filter((placed) => !isCurrent(placed))) {
      const under = world.tavern.messages.slice(Math.max(0, from), to + 1).map(wordOf);
      for (const word of [...wordsIn(recap.text), ...under]) world.pardoned.add(word);
    }
    return acceptMemory(world.session);
  },
  /** An order is given while a call is under way, and the page is reloaded before anything has looked at it. */
  async interrupt(world, pick) {
    const { tavern } = world;
    const { model } = tavern;
    for (let i = 0; i < 4; i++) [user(world.newText(false)), reply(world.newText(true))].forEach((m) => world.add(m));
    const call = holdNextCall(tavern, pick % 2);
    const running = STEPS.compact(world, pick);
    await Promise.race([call.called, running]);
    tavern.model = model;
    // The held call was made before the order, and is let through only after it.
    const leaked = world.leakedToCalls.length;
    await STEPS[pick % 2 === 0 ? 'skip' : 'hide'](world, tavern.messages.length - 5 - (pick % 4));
    call.release();
    await Promise.resolve();
    world.leakedToCalls.length = leaked;
    await running;
    await STEPS.reload(world, pick);
  },
  async reload({ tavern }) {
    await tavern.hostSave();
    tavern.reload();
  },
  export: (world) => world.checkExport(),
  async nextChat(world, pick) {
    if (pick % 2 !== 0 || world.tavern.messages.length === 0) return;
    const [history, memory] = [world.barredFromHistory(), world.barredFromMemory()];
    await continueStory(world.tavern.app, '', true);
    const { messages, metadata } = world.tavern.read();
    world.expectNone('next chat', JSON.stringify(messages), history);
    world.expectNone('next chat', JSON.stringify(metadata), memory);
    const carried = messages.map(wordOf);
    world.gone = new Set([...memory].filter((word) => !carried.includes(word)));
    // The prologue tells of the pins and blocks that were carried, and they are messages of the old chat to it.
    for (const word of wordsIn(JSON.stringify(metadata))) if (carried.includes(word)) world.pardoned.add(word);
    world.leakedToCalls = world.leakedToCalls.filter((word) => !world.pardoned.has(word));
    world.group?.carry(wordsIn(JSON.stringify(metadata)));
    expect(world.session.state().include_hidden).toBe(false);
  },
};

const onPerson =
  (step: (person: WordGroup['people'][number], group: WordGroup) => unknown): Step =>
  ({ group }, pick) => {
    step(group!.people[pick % group!.people.length], group!);
    group!.tellHost();
  };

const markUnseen = (longest: number): Step =>
  onMessage(({ group, tavern }, from, pick) => {
    const to = Math.min(from + (pick % longest), tavern.messages.length - 1);
    return group!.mark(pick >> 3, { from, to }, pick % 5 !== 0);
  });

const GROUP_STEPS: Record<string, Step> = {
  mute: onPerson((person) => (person.isMuted = !person.isMuted)),
  goOut: onPerson((person) => (person.isOut = !person.isOut)),
  gather: onPerson((_, { people }) => people.map((person) => Object.assign(person, { isMuted: false, isOut: false }))),
  rename: onPerson((person, group) => group.rename(person)),
  leaveOrJoin: onPerson((person, { members }) => (person.isMember = !person.isMember || members.length <= 2)),
  markAside: markUnseen(2),
  markScene: markUnseen(14),
  fact: onMessage((world, index) => {
    const word = world.newWord();
    world.group!.belongsTo(word, world.tavern.messages[index]);
    return addFact(world.session, word, index);
  }),
  async branch(world, pick) {
    const { tavern } = world;
    const { messages, metadata } = tavern.read();
    if (pick % 2 !== 0 || messages.length < 8) return;
    for (const message of messages.splice(-(1 + (pick % 7)))) world.gone.add(wordOf(message));
    const name = `Branch ${world.serial} ${tavern.server.copies.size}`;
    tavern.write(name, { messages, metadata: { ...metadata, main_chat: tavern.chat.id } });
    tavern.open(name);
  },
};

const OFTEN = ['play', 'play', 'play', 'play', 'turn', 'turn', 'turn', 'otherGeneration', 'otherGeneration', 'edit'];

async function take(world: WordWorld, name: string, pick: number): Promise<void> {
  const { tavern } = world;
  await (STEPS[name] ?? GROUP_STEPS[name])(world, pick);
  await tavern.app.store.restored(tavern.chat);
  await tavern.settled();
  for (const other of world.group ? [1, 0] : [0]) {
    world.group?.callOn(pick + other);
    await generate(world, 'reply');
    await tavern.settled();
  }
  await tavern.hostSave();
}

/** Plays seeded runs of random steps. Returns the routes that too seldom carried anything beside a barred message. */
export async function playRuns(isGroup: boolean, seed: number, runs: number, routes: string[]): Promise<string[]> {
  await newCorpus(['en']);
  const inGroups = isGroup ? [...Object.keys(GROUP_STEPS), 'mute', 'gather', 'markScene', 'play', 'play'] : [];
  const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS), ...OFTEN, ...inGroups), fc.nat(1000));
  const seen: Record<string, number> = {};
  const steps = fc.array(step, { minLength: 60, maxLength: 60 });
  const property = fc.asyncProperty(steps, fc.boolean(), fc.boolean(), async (sequence, isTight, isAutomatic) => {
    const world = new WordWorld(isTight, isAutomatic, isGroup);
    for (const [i, [name, pick]] of sequence.entries()) {
      await take(world, name, pick).catch((cause: unknown) => {
        const steps = sequence.slice(0, i + 1).map((each) => each.join(' '));
        throw new Error(`After ${steps.slice(-12).join(', ')}:\n${world.describe()}\n${String(cause)}`, { cause });
      });
    }
    for (const [route, count] of Object.entries(world.seen)) seen[route] = (seen[route] ?? 0) + count;
  });
  await fc.assert(property, { seed, numRuns: Number(process.env.WINNOW_RUNS ?? runs), endOnFailure: true });
  return routes.filter((route) => !(seen[route] > 5));
}
