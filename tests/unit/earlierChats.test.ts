import { describe, expect, test } from 'vitest';
import { continueStory } from '../../src/app/arrival/continueStory';
import { setMark } from '../../src/app/chat/marks';
import { compactNow } from '../../src/app/memory/compact';
import { findPassages } from '../../src/app/recall';
import { linkChat, linkedNames, unlinkChat } from '../../src/app/recall/linking';
import { previewPlan } from '../../src/app/request/planner';
import type { ChatMessage } from '../../src/core/chat/message';
import { prose } from '../support/prose';
import { recapOf } from '../support/recaps';
import { FakeTavern, reply, user } from './support/fakeHost';

const QUESTION = 'Where did Borin hide the amber locket?';
const hiddenIn = (place: string) => `Borin hid the amber locket in the ${place}.`;

function chat(seed: string, planted: Record<number, string> = {}, length = 30, day = 1): ChatMessage[] {
  return Array.from({ length }, (_, i) => {
    const text = planted[i] ? hiddenIn(planted[i]) : prose(`${seed}${i}x`, 100);
    const fields = { send_date: Date.UTC(2024, 0, day, 0, i) };
    return i % 2 === 0 ? user(text, fields) : reply(`${text}\n\n[HP: ${i}]`, fields);
  });
}

class Saga extends FakeTavern {
  constructor(planted: Record<number, string> = { 11: 'chimney' }) {
    super(chat('one', planted), { keep_recent_messages: 4 });
    this.context = 8000;
    this.write('second', { messages: chat('two', {}, 6, 9), metadata: {} });
  }

  async ask(text = QUESTION) {
    return findPassages(this.app.recall, await previewPlan(this.app.planner, text));
  }

  async places(): Promise<string[]> {
    return Array.from((await this.ask()).text.matchAll(/locket in the (\w+)/g), ([, place]) => place);
  }

  async link(name: string, change = linkChat): Promise<string[]> {
    await change(this.app.requireSession(), this.app.recall.earlier, name);
    return linkedNames(this.app.requireSession());
  }

  /** Leaves the open chat, and opens another as its file is. */
  async turnTo(name: string): Promise<void> {
    await this.hostSave();
    this.open(name);
  }

  rename(from: string, to: string): void {
    this.server.copies.set(to, this.server.copies.get(from)!);
    this.server.copies.delete(from);
  }

  get prologue(): string[] {
    return this.app
      .requireSession()
      .state()
      .chapters.flatMap(({ prologue, text }) => (prologue ? text : []));
  }
}

describe('a continued chat', () => {
  test('recalls each part before it, without their blocks, and writes to none', async () => {
    const saga = new Saga();
    const before = saga.server.copies.get('main');
    const second = await continueStory(saga.app, '', true);
    saga.messages.push(...chat('more', { 5: 'orchard' }, 20, 2));
    await saga.ask();
    await saga.hostSave();
    await continueStory(saga.app, '', true);
    const { passages, text } = await saga.ask();
    expect(passages).toContainEqual({ chat: 'main', index: 11, text: hiddenIn('chimney') });
    expect(passages.find((passage) => passage.text.includes('orchard'))?.chat).toBe(second);
    expect(text).toMatch(/chimney[^]*orchard/);
    expect(text).not.toContain('[HP');
    expect(saga.server.copies.get('main')).toBe(before);
  });

  test('does not quote the original of a pin that is being sent', async () => {
    const saga = new Saga({ 11: 'chimney', 15: 'crypt' });
    await setMark(saga.app.requireSession(), 'pin', { from: 11, to: 11 }, true);
    await continueStory(saga.app, '', true);
    expect(await saga.places()).toEqual(['crypt']);
  });

  test('does not recall the exchange that it went on from, once that is replaced', async () => {
    const saga = new Saga({ 11: 'chimney', 29: 'privy' });
    await continueStory(saga.app, '', true);
    await saga.ask();
    saga.messages.splice(-1, 1, reply('She says nothing.'));
    await saga.turnTo(saga.chat.id);
    expect(await saga.places()).toEqual(['chimney']);
  });
});

describe('a linked chat', () => {
  test('keeps out what it keeps from the model, as its file is when the chat opens', async () => {
    const saga = new Saga({ 3: 'belfry', 7: 'cistern', 11: 'chimney', 15: 'crypt', 19: 'hayloft' });
    saga.messages[3].is_system = true;
    await setMark(saga.app.requireSession(), 'skip', { from: 7, to: 7 }, true);
    await setMark(saga.app.requireSession(), 'exclude', { from: 15, to: 15 }, true);
    await saga.turnTo('second');
    expect(await saga.link('main.jsonl')).toEqual(['main']);
    expect(await saga.places()).toEqual(['chimney', 'hayloft']);
    await saga.turnTo('main');
    saga.messages[11].mes = hiddenIn('icehouse');
    saga.messages[19].is_system = true;
    await saga.turnTo('second');
    expect(await saga.places()).toEqual(['icehouse']);
    saga.app.store.changeSettings((settings) => (settings.context_budget.drop_before = '2024-01-05'));
    expect(await saga.places()).toEqual([]);
  });

  test('leaves a message that the open chat has too to that copy', async () => {
    const saga = new Saga({ 11: 'chimney', 25: 'orchard' });
    saga.write('branch', { messages: saga.messages.slice(0, 14), metadata: { main_chat: 'main' } });
    saga.open('branch');
    await saga.link('main');
    saga.messages[11].is_system = true;
    expect(await saga.places()).toEqual(['orchard']);
  });

  test('brings its recaps once, and they stay when the link is taken away', async () => {
    const saga = new Saga();
    saga.model = ({ prompt }) => recapOf(prompt, `Chapter ${saga.requests.length}.`);
    await compactNow(saga.app.recapper);
    const written = saga.app
      .requireSession()
      .state()
      .chapters.map(({ text }) => text);
    await saga.turnTo('second');
    await saga.link('main');
    await saga.link('main');
    expect([written.length > 0, saga.prologue]).toEqual([true, written]);
    expect(await saga.link('main', unlinkChat)).toEqual([]);
    expect([await saga.places(), saga.prologue]).toEqual([[], written]);
  });

  test.each([{}, { integrity: 'a1' }])('is followed through a rename, and not into a branch: %o', async (metadata) => {
    const saga = new Saga();
    saga.write('main', { messages: saga.messages, metadata });
    saga.open('second');
    await saga.link('main');
    saga.write('branch', {
      messages: saga.read('main').messages.slice(0, 9),
      metadata: { ...metadata, main_chat: 'main' },
    });
    saga.rename('main', 'The manor');
    await saga.turnTo('second');
    expect((await saga.ask()).passages).toContainEqual({ chat: 'The manor', index: 11, text: hiddenIn('chimney') });
    expect([linkedNames(saga.app.requireSession()), saga.notices]).toEqual([['The manor'], []]);
  });

  test('whose file is gone is named once, and read again when it is back', async () => {
    const saga = new Saga();
    saga.open('second');
    await saga.link('main');
    const copy = saga.server.copies.get('main')!;
    // Another chat that opens in the same way is not taken for it.
    saga.write('twin', { messages: [...saga.read('main').messages.slice(0, 20), ...chat('twin')], metadata: {} });
    saga.server.copies.delete('main');
    for (let opening = 0; opening < 2; opening++) {
      saga.reload('second');
      expect(await saga.places()).toEqual([]);
      await expect.poll(() => saga.server.copies.get('second')).toContain('"gone":true');
    }
    expect(saga.notices).toEqual([expect.stringContaining('"main" is gone')]);
    saga.server.copies.set('main', copy);
    await saga.turnTo('second');
    expect(await saga.places()).toEqual(['chimney']);
  });

  test('that cannot be read costs only its own messages, and is not taken for gone', async () => {
    const saga = new Saga();
    saga.open('second');
    await saga.link('main');
    saga.host.ownChats.read = () => Promise.reject(new Error('the server answered 500'));
    await saga.turnTo('second');
    expect(await saga.places()).toEqual([]);
    expect(saga.notices).toEqual([expect.stringMatching(/"main" is left out.*500/)]);
  });

  test('cannot be the chat itself, one that does not exist, or one that leads back to it', async () => {
    const saga = new Saga();
    saga.write('third', { messages: chat('three', {}, 4, 20), metadata: {} });
    await expect(saga.link('main')).rejects.toThrow('itself');
    await expect(saga.link('../nowhere')).rejects.toThrow('no chat named "../nowhere"');
    await expect(saga.link('second', unlinkChat)).rejects.toThrow('not linked');
    saga.open('second');
    await saga.link('main');
    saga.open('third');
    expect(await saga.link('second')).toEqual(['main', 'second']);
    saga.rename('main', 'first');
    saga.open('first');
    await expect(saga.link('third')).rejects.toThrow('circle');
    expect(linkedNames(saga.app.requireSession())).toEqual([]);
  });
});
