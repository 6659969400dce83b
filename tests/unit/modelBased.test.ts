import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compactNow } from '../../src/app/memory/compact';
import { afterReply, replyReceived } from '../../src/app/handlers/lifecycle';
import { setMark } from '../../src/app/handlers/marks';
import { stripContentFromMessages } from '../../src/app/handlers/strip';
import { undoStrips } from '../../src/app/handlers/undo';
import { previewPlan } from '../../src/app/planner';
import type { ChatMessage } from '../../src/core/chat/message';
import { originalText } from '../../src/core/contentStripping/cuts';
import { isSent } from '../../src/core/context/entry';
import type { Plan } from '../../src/core/context/plan';
import { describeReason } from '../../src/core/context/reasons';
import { BLOCK, blocksSent, deferred, FakeTavern, line, reply, user } from './support/fakeHost';

const FAULTS = [
  '',
  '<think>hm',
  '<html>502</html>',
  "I'm sorry, but I can't help.",
  new Error('Internal Server Error'),
];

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
  serial = 0;
  fault: string | Error | undefined;
  levels = new Set<string>();

  constructor() {
    this.tavern.model = ({ prompt }) => {
      if (this.fault instanceof Error) throw this.fault;
      if (this.fault !== undefined) return this.fault;
      if (prompt.includes('sceneBreakAt')) return `{"sceneBreakAt": ${/from (\d+) to/.exec(prompt)![1]}}`;
      expect(prompt).not.toMatch(BLOCK);
      const name = `R${this.sources.size};`;
      this.sources.set(name, this.recapped(prompt));
      return prompt.includes('<scene>') ? `${name} and so it went` : name;
    };
  }

  get texts(): string[] {
    return this.truth.get(this.tavern.chat.id)!;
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

  check(plan: Plan, real: boolean): void {
    const { messages } = this.tavern;
    expect(messages.map(originalText)).toEqual(this.texts);

    const numberOf = (text: string) => Number(/<(\d+)>/.exec(text)![1]);
    const present = this.texts.map(numberOf);
    const remembered = this.recapped(plan.memory);
    expect(remembered.filter((n) => !present.includes(n))).toEqual([]);
    expect(new Set(remembered).size).toBe(remembered.length);
    if (real) expect(this.tavern.injected).toBe(plan.memory);
    for (const { recap } of plan.recaps) this.levels.add(recap.level);

    const gaps = plan.entries.filter((entry) => {
      const n = present[entry.index];
      if (entry.state === 'summarised') return !remembered.includes(n);
      if (entry.reason === 'block_only')
        return !plan.recaps.some(({ from, to }) => from <= entry.index && entry.index <= to);
      if (isSent(entry)) return !entry.text.includes(line(n));
      const swiped = real && entry.index === messages.length - 1;
      return (
        describeReason(entry.reason) === '' ||
        !(entry.message.is_system || entry.reason.startsWith('unread:') || swiped)
      );
    });
    expect(gaps).toEqual([]);

    const offered = plan.entries.filter(({ message, reason }) => !message.is_system && reason !== 'absent');
    expect(blocksSent(plan)).toEqual(offered.flatMap(({ index }) => this.texts[index].match(BLOCK) ?? []).slice(-1));
  }
}

type Step = (world: World, pick: number) => unknown;

/** Runs a step on the message that `pick` chooses, if the chat has any. */
const onMessage =
  (step: (world: World, index: number) => unknown): Step =>
  (world, pick) =>
    world.texts.length > 0 && step(world, pick % world.texts.length);

const send: Step = async (world, pick) => {
  world.add(user(world.write(false)));
  world.check(await world.tavern.send(), true);
  const text = world.write(pick % 5 !== 0);
  world.add(reply(text, { swipes: [text], swipe_id: 0, swipe_info: [{ extra: {} }] }));
  await world.tavern.chat.save();
  await afterReply(world.tavern.app);
};

const STEPS: Record<string, Step> = {
  send,
  async sendMany(world, pick) {
    for (let i = 0; i < 4; i++) await send(world, pick + i);
  },
  async swipe(world) {
    const last = world.tavern.messages.at(-1);
    if (!last?.swipes || last.is_system) return;
    world.check(await world.tavern.send('swipe'), true);
    last.swipe_id = last.swipe_info!.push({ extra: structuredClone(last.extra) }) - 1;
    world.setText(world.texts.length - 1, world.write(true));
    replyReceived(last);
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
    for (const list of [world.tavern.messages, world.texts] as unknown[][])
      list.splice(index, 0, ...list.splice(index + 1, 1));
  }),
  hide: onMessage(({ tavern }, index) => (tavern.messages[index].is_system = !tavern.messages[index].is_system)),
  pin: onMessage(({ tavern }, index) => setMark(tavern.app, 'pin', { from: index, to: index }, index % 2 === 0)),
  exclude: onMessage(({ tavern }, index) =>
    setMark(tavern.app, 'exclude', { from: index, to: index }, index % 3 !== 0),
  ),
  branch: onMessage(({ tavern, truth, texts }, index) => {
    const id = `branch ${truth.size}`;
    const { messages, metadata } = tavern.read();
    tavern.write(id, { messages: messages.slice(0, index + 1), metadata: { ...metadata, main_chat: tavern.chat.id } });
    truth.set(id, texts.slice(0, index + 1));
    tavern.open(id);
  }),
  strip: ({ tavern }, pick) => stripContentFromMessages(tavern.app, { depth: pick % 3, force: pick % 2 === 0 }),
  async undo({ tavern, texts }) {
    await undoStrips(tavern.app);
    expect(tavern.read().messages.map(({ mes }) => mes)).toEqual(texts);
  },
  compact: ({ tavern }) => tavern.app.attempt(() => compactNow(tavern.app)),
  reload: ({ tavern }) => tavern.reload(),
  switchChat: ({ tavern, truth }, pick) => tavern.open([...truth.keys()][pick % truth.size]),
  fault: (world, pick) => (world.fault = pick % 2 === 0 ? FAULTS[pick % FAULTS.length] : undefined),
  async interruptCompaction(world, pick) {
    const { tavern } = world;
    const { model } = tavern;
    const [called, answered] = [deferred<void>(), deferred<void>()];
    tavern.model = async (request) => {
      called.resolve();
      await answered.promise;
      return model(request);
    };
    const compacting = tavern.app.attempt(() => compactNow(tavern.app));
    await Promise.race([called.promise, compacting]);
    tavern.model = model;
    await STEPS[['edit', 'delete', 'switchChat', 'move'][pick % 4]](world, pick);
    answered.resolve();
    await compacting;
  },
};

test('through thousands of random steps there is no gap, no false recap and no lost text', async () => {
  const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS), 'send', 'sendMany', 'sendMany'), fc.nat(1000));
  const levels = new Set<string>();
  const property = fc.asyncProperty(fc.array(step, { minLength: 100, maxLength: 100 }), async (steps) => {
    const world = new World();
    for (const [name, pick] of steps) {
      await STEPS[name](world, pick);
      await world.tavern.settled();
      await world.tavern.chat.save();
      world.check(await previewPlan(world.tavern.app, world.tavern.chat), false);
    }
    for (const [id, texts] of world.truth) expect(world.tavern.read(id).messages.map(originalText)).toEqual(texts);
    for (const level of world.levels) levels.add(level);
  });
  await fc.assert(property, { seed: 20, numRuns: 60, endOnFailure: true });
  expect([...levels].sort()).toEqual(['chapter', 'long_term', 'section']);
});
