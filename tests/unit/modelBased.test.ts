import fc from 'fast-check';
import { expect, test } from 'vitest';
import { afterReply } from '../../src/app/lifecycle';
import { replyReceived, messageSwiped } from '../../src/app/stripping/rewrites';
import { setMark } from '../../src/app/chat/marks';
import { stripContentFromMessages } from '../../src/app/stripping/strip';
import { undoStrips } from '../../src/app/stripping/undo';
import { compactNow, redoRecap, repairMemory, resumeRecaps } from '../../src/app/memory/compact';
import { acceptMemory, deleteRecap, editRecap, releaseRecap, writeRecap } from '../../src/app/memory/edit';
import { pastChanged } from '../../src/app/memory/events';
import { failuresOf } from '../../src/app/memory/records';
import { previewPlan } from '../../src/app/request/planner';
import type { ChatMessage } from '../../src/core/chat/message';
import { hasMark } from '../../src/core/chat/notes';
import { originalText } from '../../src/core/chat/cuts';
import { isSent } from '../../src/core/context/entry';
import type { Plan } from '../../src/core/context/plan';
import type { Placed } from '../../src/core/memory/tree';
import { BLOCK, blocksSent, FakeTavern, line, reply, user } from './support/fakeHost';
import { quiet } from './support/fakeServer';
import { holdNextCall, recapsOf } from './support/memory';

const FAULTS = [
  '',
  '<think>hm',
  '<html>502</html>',
  "I'm sorry, but I can't help.",
  new Error('Internal Server Error'),
  new Error('Payment Required'),
];

const numberOf = (text: string) => Number(/<(\d+)>/.exec(text)![1]);

/**
 * Every text that is written gets a new number, and the model knows nothing of Winnow's hashes: it keeps, for each
 * recap that it writes, the numbers that it was shown. So a recap is true exactly while those texts are in the chat.
 */
class World {
  tavern = new FakeTavern(
    [],
    {
      keep_recent_messages: 4,
      auto_compact: true,
      compact_after_messages: 14,
      auto_scene_break_on_new_message: true,
      context_budget: { max_prompt_tokens: 70 },
    },
    { apply_to_messages: true },
  );
  /** By chat, what each message would say had Winnow never touched it. */
  truth = new Map<string, string[]>([['main', []]]);
  sources = new Map<string, number[]>();
  /** The numbers of the texts that have ever been excluded, or hidden. */
  excluded = new Set<number>();
  hidden = new Set<number>();
  serial = 0;
  fault: string | Error | undefined;
  levels = new Set<string>();
  /** Winnow takes an error in the model for a failed call, so what the model sees is checked afterwards. */
  blocksRecapped: string[] = [];
  /** How often a late save replaced a newer copy, and how often a save met another device's messages. */
  hazards = { late: 0, refused: 0 };

  /** By chat, each sentence that the user wrote and has not given up, with its recap's id. */
  words = new Map<string, Map<string, string>>([['main', new Map()]]);
  /** The numbers about which the user has taken a recap on trust. */
  pardoned = new Set<number>();
  /** The numbers that the last request's recaps covered, and that no later one may forget. */
  covered = new Set<number>();
  seen = { corrections: 0, notes: 0 };

  /** @param isTight The context holds only some twenty messages, so those under an out-of-date recap seldom fit. */
  constructor(readonly isTight: boolean) {
    if (isTight) {
      this.tavern.context = 640;
      this.tavern.host.modelContext = () => 4000;
      this.tavern.app.store.settings().context_budget.max_prompt_tokens = 0;
    }
    this.tavern.model = ({ prompt }) => {
      if (this.fault instanceof Error) throw this.fault;
      if (this.fault !== undefined) return this.fault;
      if (prompt.includes('sceneBreakAt')) return `{"sceneBreakAt": ${/from (\d+) to/.exec(prompt)![1]}}`;
      this.blocksRecapped.push(...(prompt.match(BLOCK) ?? []));
      const name = `R${this.sources.size};`;
      // The chapter before is shown as background, and is not what the recap is of.
      this.sources.set(name, this.recapped(prompt.slice(prompt.search(/<(scene|records)>/))));
      return prompt.includes('<scene>') ? `${name} and so it went.` : `${name} and so on.`;
    };
  }

  get texts(): string[] {
    return this.truth.get(this.tavern.chat.id)!;
  }

  get myWords(): Map<string, string> {
    return this.words.get(this.tavern.chat.id)!;
  }

  pardon({ status, recap, from, to }: Placed): void {
    if (status === 'current') return;
    for (const n of [...this.recapped(recap.text), ...this.texts.slice(from, to + 1).map(numberOf)])
      this.pardoned.add(n);
  }

  giveUp({ recap }: Placed): void {
    for (const [sentence, id] of this.myWords) if (id === recap.id) this.myWords.delete(sentence);
  }

  /** The request covers no less of the story than the last, and holds all that the user wrote. */
  checkKept(plan: Plan, present: number[]): void {
    const lost = plan.entries.filter(
      ({ index, reason }) => reason === 'context_full' && this.covered.has(present[index]),
    );
    expect(lost).toEqual([]);
    this.covered = new Set(
      plan.entries.filter(({ state }) => state === 'summarised').map(({ index }) => present[index]),
    );
    // The user's words on a deleted ending, or their whole recap of a barred message, are stored but not sent.
    const unsent = recapsOf(this.tavern).filter(
      ({ withheldFor, recap }) => withheldFor === 'deleted' || (withheldFor && recap.original === undefined),
    );
    const kept = [plan.memoryText, ...unsent.map(({ recap }) => recap.text)].join();
    expect([...this.myWords.keys()].filter((sentence) => !kept.includes(sentence))).toEqual([]);
    if (plan.entries.some(({ reason }) => reason === 'correction')) this.seen.corrections++;
    if (plan.memoryText.includes('[Note from the user]')) this.seen.notes++;
  }

  recapped(text: string): number[] {
    return (text.match(/R\d+;|<\d+>/g) ?? []).flatMap((name) => this.sources.get(name) ?? Number(name.slice(1, -1)));
  }

  write(withBlock: boolean): string {
    return withBlock ? `${line(++this.serial)}\n\n[HP: ${this.serial}]` : line(++this.serial);
  }

  add(message: ChatMessage): void {
    this.tavern.messages.push(message);
    this.texts.push(message.mes);
  }

  setText(index: number, text: string): void {
    const message = this.tavern.messages[index];
    message.mes = this.texts[index] = text;
    if (message.swipes) message.swipes[message.swipe_id!] = text;
  }

  /** No message that reached a file is ever lost from it. */
  checkFiles(): void {
    for (const [id, texts] of this.truth) expect(this.tavern.read(id).messages.map(originalText)).toEqual(texts);
  }

  check(plan: Plan, real: boolean): void {
    expect(this.blocksRecapped).toEqual([]);
    const { messages } = this.tavern;
    expect(messages.map(originalText)).toEqual(this.texts);

    const present = this.texts.map(numberOf);
    messages.forEach((message, index) => {
      if (hasMark(message, 'exclude')) this.excluded.add(present[index]);
      if (message.is_system) this.hidden.add(present[index]);
    });
    const remembered = this.recapped(plan.memoryText);
    // A recap that is marked as out of date may stay, but one that passes for true must be true.
    const vouched = plan.recaps
      .flatMap(({ status, recap }) => (status === 'current' ? this.recapped(recap.text) : []))
      .filter((n) => !this.pardoned.has(n));
    expect(vouched.filter((n) => !present.includes(n))).toEqual([]);
    expect(new Set(vouched).size).toBe(vouched.length);
    if (real) expect(this.tavern.injected).toBe(plan.memoryText);
    for (const { recap } of plan.recaps) this.levels.add(recap.level);

    if (!real) this.checkKept(plan, present);

    const gaps = plan.entries.filter((entry) => {
      const n = present[entry.index];
      if (['context_full', 'uncorrected', 'recap_withheld'].includes(entry.reason)) return !this.isTight;
      if (entry.state === 'summarised') return !remembered.includes(n) && !this.pardoned.has(n);
      if (entry.reason === 'block_only')
        return !this.isTight && !plan.recaps.some(({ from, to }) => from <= entry.index && entry.index <= to);
      if (isSent(entry)) return !entry.text.includes(line(n));
      // A message that is left out says why, and that must be so.
      if (entry.reason === 'hidden') return !entry.message.is_system;
      if (entry.reason === 'absent') return !real || entry.index !== messages.length - 1;
      // An excluded message stays out even when the recap over it is not sent.
      if (entry.reason === 'unread:excluded' && hasMark(entry.message, 'exclude')) return vouched.includes(n);
      const isSpanned = plan.recaps.some(({ from, to }) => from <= entry.index && entry.index <= to);
      if (entry.reason.startsWith('unread:') && this.pardoned.has(n)) return !isSpanned;
      if (entry.reason === 'unread:excluded') return !isSpanned || vouched.includes(n) || !this.excluded.has(n);
      if (entry.reason === 'unread:system') return !isSpanned || vouched.includes(n) || !this.hidden.has(n);
      return true;
    });
    expect(gaps).toEqual([]);

    const offered = plan.entries.filter(
      ({ message, reason }) => (!message.is_system || hasMark(message, 'pin')) && reason !== 'absent',
    );
    expect(blocksSent(plan)).toEqual(offered.flatMap(({ index }) => this.texts[index].match(BLOCK) ?? []).slice(-1));
  }
}

type Step = (world: World, pick: number) => unknown;

/** Runs a step on the message that `pick` chooses, if the chat has any. */
const onMessage =
  (step: (world: World, index: number) => unknown): Step =>
  (world, pick) =>
    world.texts.length > 0 && step(world, pick % world.texts.length);

/** Runs a step on a recap of any level, if there is one. */
const onRecap =
  (step: (world: World, placed: Placed) => unknown): Step =>
  (world, pick) => {
    const recaps = recapsOf(world.tavern);
    return recaps.length > 0 && step(world, recaps[pick % recaps.length]);
  };

const send: Step = async (world, pick) => {
  world.add(user(world.write(false)));
  world.check(await world.tavern.send(), true);
  const text = world.write(pick % 5 !== 0);
  world.add(reply(text, { swipes: [text], swipe_id: 0, swipe_info: [{ extra: {} }] }));
  await world.tavern.hostSave();
  await afterReply(world.tavern.app);
};

/** One of the user's commands that make Winnow save. */
const saveSomething: Step = (world, pick) =>
  world.tavern.app.attempt(() => STEPS[['pin', 'strip', 'compact', 'exclude'][pick % 4]](world, pick));

const STEPS: Record<string, Step> = {
  send,
  async sendMany(world, pick) {
    for (let i = 0; i < 4; i++) await send(world, pick + i);
  },
  async swipe(world) {
    const last = world.tavern.messages.at(-1);
    if (!last?.swipes || last.is_system) return;
    last.swipe_id = last.swipes.length;
    messageSwiped(last);
    world.check(await world.tavern.send('swipe'), true);
    last.swipe_info!.push({ extra: structuredClone(last.extra) });
    world.setText(world.texts.length - 1, world.write(true));
    replyReceived(last, 'swipe');
  },
  edit: onMessage((world, index) => {
    const { mes } = world.tavern.messages[index];
    const whole = world.texts[index];
    const renumber = (text: string) => text.replace(/<\d+>/, `<${world.serial + 1}>`);
    world.setText(index, renumber(mes));
    world.texts[index] = renumber(whole);
    world.serial++;
  }),
  delete: onMessage((world, index) => [world.tavern.messages, world.texts].forEach((list) => list.splice(index, 1))),
  move: onMessage((world, index) => {
    for (const text of world.texts.slice(index, index + 2)) world.covered.delete(numberOf(text));
    for (const list of [world.tavern.messages, world.texts] as unknown[][])
      list.splice(index, 0, ...list.splice(index + 1, 1));
  }),
  hide: onMessage(({ tavern }, index) => (tavern.messages[index].is_system = !tavern.messages[index].is_system)),
  pin: onMessage(({ tavern }, index) =>
    setMark(tavern.app.requireSession(), 'pin', { from: index, to: index }, index % 2 === 0),
  ),
  exclude: onMessage(({ tavern }, index) =>
    setMark(tavern.app.requireSession(), 'exclude', { from: index, to: index }, index % 3 !== 0),
  ),
  branch: onMessage(({ tavern, truth, texts, words, myWords, covered }, index) => {
    const id = `branch ${truth.size}`;
    const { messages, metadata } = tavern.read();
    tavern.write(id, { messages: messages.slice(0, index + 1), metadata: { ...metadata, main_chat: tavern.chat.id } });
    truth.set(id, texts.slice(0, index + 1));
    tavern.open(id);
    const kept = recapsOf(tavern).map(({ recap }) => recap.id);
    words.set(id, new Map([...myWords].filter(([, recap]) => kept.includes(recap))));
    covered.clear();
  }),
  strip: ({ tavern }, pick) => stripContentFromMessages(tavern.app, { depth: pick % 3, force: pick % 2 === 0 }),
  async undo({ tavern, texts }) {
    await undoStrips(tavern.app);
    expect(tavern.read().messages.map(({ mes }) => mes)).toEqual(texts);
  },
  compact: ({ tavern }) => tavern.app.attempt(() => compactNow(tavern.app.recapper)),
  reload({ tavern }) {
    // A page takes its requests with it.
    tavern.server.slowSaves = [];
    tavern.reload();
  },
  switchChat({ tavern, truth, covered }, pick) {
    covered.clear();
    tavern.open([...truth.keys()][pick % truth.size]);
  },
  editRecap: onRecap(async (world, placed) => {
    const sentence = `Mine ${++world.serial}.`;
    world.pardon(placed);
    await editRecap(world.tavern.app.requireSession(), placed.recap.id, `${placed.recap.text}\n${sentence}`);
    world.myWords.set(sentence, placed.recap.id);
  }),
  release: onRecap((world, placed) => {
    world.giveUp(placed);
    return releaseRecap(world.tavern.app.requireSession(), placed.recap.id);
  }),
  deleteRecap: onRecap((world, placed) => {
    world.giveUp(placed);
    world.covered.clear();
    return deleteRecap(world.tavern.app.requireSession(), placed.recap.id);
  }),
  redo: onRecap((world, placed) => {
    world.giveUp(placed);
    return world.tavern.app.attempt(() => redoRecap(world.tavern.app.recapper, placed.recap.id));
  }),
  async writeFailed(world) {
    const { app } = world.tavern;
    const failure = failuresOf(app.requireSession()).find(({ level }) => level === 'chapter');
    if (!failure) return;
    const sentence = `Mine ${++world.serial}.`;
    for (const text of world.texts.slice(failure.from, failure.to + 1)) world.pardoned.add(numberOf(text));
    await writeRecap(app.requireSession(), failure, sentence);
    world.myWords.set(sentence, recapsOf(world.tavern).find(({ recap }) => recap.text === sentence)!.recap.id);
  },
  stillRight(world) {
    for (const placed of recapsOf(world.tavern)) world.pardon(placed);
    return acceptMemory(world.tavern.app.requireSession());
  },
  review: ({ tavern }) => pastChanged(tavern.app.recapper),
  repair: ({ tavern }) => tavern.app.attempt(() => repairMemory(tavern.app.recapper)),
  resume: ({ tavern }) => tavern.app.attempt(() => resumeRecaps(tavern.app.recapper)),
  cancel: ({ tavern }) => tavern.app.queue.cancelAll(),
  fault: (world, pick) => (world.fault = pick % 2 === 0 ? FAULTS[(pick / 2) % FAULTS.length] : undefined),
  /** A save of Winnow's stays on its way while the user goes on, until `landSave` picks it. */
  async slowSave(world, pick) {
    const { tavern } = world;
    tavern.server.isSlow = true;
    const saving = saveSomething(world, pick);
    await quiet();
    tavern.server.isSlow = false;
    world.add(user(world.write(false)));
    await tavern.hostSave();
    await saving;
  },
  async landSave(world, pick) {
    const { slowSaves } = world.tavern.server;
    const save = slowSaves[pick % slowSaves.length];
    if (!save) return;
    if (pick % 7 === 0) save.fail();
    else save.land();
    if (world.tavern.read(save.id).messages.length < world.truth.get(save.id)!.length) world.hazards.late++;
    await quiet();
    world.checkFiles();
  },
  /** Another device sends, this tab works on with its older copy, and then it reloads the chat. */
  async secondWriter(world, pick) {
    const { tavern } = world;
    // A save that is on its way while another device writes is the one race that cannot be closed.
    while (tavern.server.slowSaves.length > 0) await STEPS.landSave(world, pick);
    const phone = tavern.secondTab();
    phone.messages.push(user(world.write(false)));
    await phone.hostSave();
    tavern.notices = [];
    await afterReply(tavern.app);
    await tavern.settled();
    await saveSomething(world, pick);
    await tavern.settled();
    if (tavern.notices.join().includes('another device')) world.hazards.refused++;
    world.texts.push(phone.messages.at(-1)!.mes);
    world.checkFiles();
    tavern.open(tavern.chat.id);
  },
  /** The user acts while a call of a compaction, a repair or a redo is under way. */
  async interrupt(world, pick) {
    const { tavern } = world;
    const { model } = tavern;
    const call = holdNextCall(tavern, pick % 2);
    const running = STEPS[['compact', 'repair', 'redo'][pick % 3]](world, pick);
    await Promise.race([call.called, running]);
    tavern.model = model;
    await STEPS[['edit', 'delete', 'switchChat', 'move', 'editRecap', 'cancel', 'fault'][pick % 7]](world, pick);
    call.release();
    await running;
  },
};

const OFTEN = ['send', 'sendMany', 'sendMany', 'sendMany', 'sendMany', 'edit', 'edit', 'interrupt', 'interrupt'];

test('through thousands of random steps there is no gap, no false recap, no story forgotten and no lost text', async () => {
  const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS), ...OFTEN), fc.nat(1000));
  const levels = new Set<string>();
  const hazards = { late: 0, refused: 0 };
  const seen = { corrections: 0, notes: 0 };
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 100, maxLength: 100 }),
    fc.boolean(),
    async (steps, isTight) => {
      const world = new World(isTight);
      for (const [name, pick] of steps) {
        await STEPS[name](world, pick);
        await world.tavern.app.store.restored(world.tavern.chat);
        await world.tavern.settled();
        await world.tavern.hostSave();
        world.check(await previewPlan(world.tavern.app.planner), false);
      }
      while (world.tavern.server.slowSaves.length > 0) await STEPS.landSave(world, 1);
      world.checkFiles();
      hazards.late += world.hazards.late;
      hazards.refused += world.hazards.refused;
      seen.corrections += world.seen.corrections;
      seen.notes += world.seen.notes;
      for (const level of world.levels) levels.add(level);
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 60, endOnFailure: true });
  expect([...levels].sort()).toEqual(['chapter', 'long_term', 'section']);
  expect(Math.min(hazards.late, hazards.refused, seen.corrections, seen.notes)).toBeGreaterThan(10);
}, 400_000);
