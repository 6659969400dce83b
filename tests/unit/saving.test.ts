import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { continueStory } from '../../src/app/arrival/continueStory';
import { setMark } from '../../src/app/chat/marks';
import { stripContentFromMessages } from '../../src/app/stripping/strip';
import { holdSend } from '../../src/app/kernel/hold';
import { compactNow } from '../../src/app/memory/compact';
import { Cancelled } from '../../src/app/kernel/ports';
import { GuardedFile } from '../../src/app/saving/guardedFile';
import { hashText } from '../../src/core/hash';
import { copyOf, digestOf, parseCopy } from '../../src/core/saving/chatCopy';
import type { ChatState } from '../../src/core/stored/chatState';
import { chatOf, deferred, FakeTavern, user } from './support/fakeHost';
import { quiet } from './support/fakeServer';

const NEWER = 'changed in another tab or on another device';

async function opened(length = 20, options: object = {}): Promise<FakeTavern> {
  const tavern = new FakeTavern(chatOf(length), options, { apply_to_messages: true });
  await quiet();
  return tavern;
}

async function reloaded(tavern: FakeTavern, id?: string): Promise<ChatState> {
  tavern.reload(id);
  await quiet();
  return stateOf(tavern);
}

async function otherDevice(tavern: FakeTavern): Promise<FakeTavern> {
  const phone = tavern.secondTab();
  await quiet();
  return phone;
}

async function sendFrom(tavern: FakeTavern, text = 'Newer.'): Promise<void> {
  tavern.messages.push(user(text));
  await tavern.hostSave();
}

const stateOf = ({ app, chat }: FakeTavern) => app.store.state(chat);
const pin = (tavern: FakeTavern, index = 0) =>
  setMark(tavern.app.requireSession(), 'pin', { from: index, to: index }, true);
const textsOf = ({ messages }: { messages: { mes: string }[] }) => messages.map(({ mes }) => mes);

describe('a file that another tab has changed', () => {
  const CHANGES: Record<string, (phone: FakeTavern) => unknown> = {
    'a new message': ({ messages }) => messages.push(user('Newer.')),
    'an edit': ({ messages }) => (messages[3].mes = 'Edited.'),
    'a deletion': ({ messages }) => messages.pop(),
    'a hidden message': ({ messages }) => (messages[3].is_system = true),
    'a note': ({ chat }) => Object.assign(chat.metadata(), { note_prompt: 'A note.' }),
  };

  test.each(Object.keys(CHANGES))('by %s is not written, and the edits are taken back', async (name) => {
    const tavern = await opened();
    const phone = await otherDevice(tavern);
    CHANGES[name](phone);
    await phone.hostSave();
    await expect(stripContentFromMessages(tavern.app)).rejects.toThrow(NEWER);
    await expect(pin(tavern)).rejects.toThrow(NEWER);
    expect(tavern.server.uploads).toEqual([]);
    expect(tavern.messages).toEqual(chatOf(20));
    await reloaded(tavern);
    expect(await pin(tavern)).toBe(1);
  });

  test.each(Object.keys(CHANGES))('is not mistaken for %s of this tab, saved or not', async (name) => {
    const tavern = await opened();
    CHANGES[name](tavern);
    await pin(tavern, 0);
    CHANGES['a new message'](tavern);
    await tavern.hostSave();
    tavern.messages.splice(5, 10);
    await pin(tavern, 1);
    expect(tavern.read().messages).toEqual(tavern.messages);
  });

  test('is not continued in a new chat, which would lack the change, until it is reloaded', async () => {
    const tavern = await opened();
    await sendFrom(await otherDevice(tavern));
    await expect(continueStory(tavern.app, '', true)).rejects.toThrow(NEWER);
    expect([...tavern.server.copies.keys()]).toEqual(['main']);
    await reloaded(tavern);
    await continueStory(tavern.app, '', true);
    expect(textsOf(tavern)).toContain('Newer.');
  });

  test('only by the defaults that every tab fills in is written', async () => {
    const tavern = await opened();
    const phone = await otherDevice(tavern);
    for (const { messages } of [tavern, phone]) messages[19].swipe_id = 0;
    await phone.hostSave();
    expect(await pin(tavern)).toBe(1);
  });

  test('or deleted is not written again', async () => {
    const tavern = await opened();
    tavern.server.copies.delete('main');
    await expect(pin(tavern)).rejects.toThrow(NEWER);
  });

  test('gets what the user wrote after a reload', async () => {
    const tavern = await opened();
    const phone = await otherDevice(tavern);
    await phone.app.store.saveState(phone.chat, { facts: [{ id: 'a', text: 'From the phone.' }] });
    const saving = tavern.app.store.saveState(tavern.chat, { facts: [{ id: 'b', text: 'From the desk.' }] });
    await expect(saving).rejects.toThrow(NEWER);
    expect((await reloaded(tavern)).facts.map(({ id }) => id).sort()).toEqual(['a', 'b']);
  });
});

describe('a slow save', () => {
  async function withSlowStrip() {
    const tavern = await opened();
    tavern.server.isSlow = true;
    const stripping = stripContentFromMessages(tavern.app);
    await quiet();
    tavern.server.isSlow = false;
    return { tavern, stripping, save: tavern.server.slowSaves[0] };
  }

  test('holds no send, and the turn that it lands on is written again after a chat switch', async () => {
    const { tavern, stripping, save } = await withSlowStrip();
    await tavern.send();
    await sendFrom(tavern);
    expect(await stripping).toMatchObject({ modified: 10 });
    const newest = tavern.read();
    tavern.write('other', { messages: chatOf(3), metadata: {} });
    tavern.open('other');
    save.land();
    await quiet();
    expect([tavern.read('main'), tavern.read('other').messages]).toEqual([newest, chatOf(3)]);
  });

  test('is not repaired over what another device has written since', async () => {
    const { tavern, save } = await withSlowStrip();
    await sendFrom(tavern);
    const phone = await otherDevice(tavern);
    phone.messages.push(user('From the phone.'));
    save.land();
    await phone.hostSave();
    await quiet();
    expect(textsOf(tavern.read()).slice(20)).toEqual(['Newer.', 'From the phone.']);
  });

  test('gives a chat that loads before the repair the newer copy, without waiting', async () => {
    const { server, host, chat, messages } = await opened();
    const file = new GuardedFile(server.file('main'), host);
    const onDisk = async () => server.copies.get('main')!;
    file.loaded(onDisk());
    server.isSlow = true;
    messages[0].mes = 'Edited.';
    const saving = file.save(chat);
    await quiet();
    const newer = await copyOf({}, [...messages, user('Newer.')], host.pacer());
    file.hostWrote(newer, Promise.resolve(true));
    await saving;
    server.slowSaves[0].land();
    await quiet();
    expect([server.slowSaves.length, await onDisk()]).toEqual([1, expect.not.stringContaining('Newer.')]);
    expect(await file.copyToOpen(onDisk())).toBe(newer);
    const fromThePhone = await copyOf({}, [...messages, user('From the phone.')], host.pacer());
    expect(await file.copyToOpen(Promise.resolve(fromThePhone))).toBe(fromThePhone);
  });

  test('that cannot be repaired is reported', async () => {
    const { tavern, save } = await withSlowStrip();
    await sendFrom(tavern);
    tavern.savesFail = true;
    save.land();
    await quiet();
    expect(tavern.notices.join()).toContain('chat backups');
  });

  test('can be skipped, and then reports a failure by itself', async () => {
    const tavern = await opened();
    tavern.server.isSlow = true;
    tavern.host.waitOrSkip = quiet;
    expect(await pin(tavern)).toBe(1);
    tavern.server.slowSaves[0].fail();
    await quiet();
    expect(tavern.notices).toEqual([expect.stringContaining('the server answered 500')]);
  });

  test('is released by Cancel, and taken back from the file if it lands after all', async () => {
    const { tavern, stripping, save } = await withSlowStrip();
    tavern.app.queue.cancelAll();
    await expect(stripping).rejects.toThrow(Cancelled);
    expect([tavern.app.queue.list(), tavern.messages]).toEqual([[], chatOf(20)]);
    save.land();
    await quiet();
    expect(tavern.read().messages).toEqual(chatOf(20));
  });
});

test.each([200, 1000])('a catch-up of %i messages uploads and backs up a few times the file', async (length) => {
  const tavern = await opened(length);
  const size = tavern.server.copies.get('main')!.length;
  await compactNow(tavern.app.recapper);
  expect(tavern.requests.length).toBeGreaterThan(length / 100);
  expect(tavern.read().metadata.auto_recap).toEqual(stateOf(tavern));
  expect(tavern.server.uploads).toHaveLength(2);
  expect(tavern.server.uploads[0] + tavern.server.uploads[1]).toBeLessThan(size * 3);
  expect(tavern.browser.written).toBeLessThan(size);
});

test('an automatic strip makes no save of its own when the host has carried it', async () => {
  const tavern = await opened();
  tavern.host.sleep = (ms) => (ms < 1000 ? tavern.hostSave() : Promise.resolve());
  await stripContentFromMessages(tavern.app, { automatic: true });
  expect([tavern.server.uploads, tavern.read().messages]).toEqual([[], tavern.messages]);
  expect(tavern.messages).not.toEqual(chatOf(20));
});

test('a held send goes on when the work ends, fails or is skipped, and learns which', async () => {
  const { app, host } = await opened();
  expect(await holdSend(app, 'Why.', Promise.resolve())).toBe(true);
  expect(await holdSend(app, 'Why.', Promise.reject(new Error('failed')))).toBe(true);
  host.waitOrSkip = async () => undefined;
  expect(await holdSend(app, 'Why.', deferred().promise)).toBe(false);
});

test('a copy is split into its messages whatever their text holds', async () => {
  const pace = async () => undefined;
  const text = fc.string({ unit: fc.constantFrom('"', '\\', '{', '}', '[', ']', ',', 'a', '\n', '🙂') });
  const message = fc.record({ mes: text, extra: fc.dictionary(text, fc.oneof(text, fc.jsonValue())) });
  const property = fc.asyncProperty(fc.dictionary(text, text), fc.array(message), async (metadata, messages) => {
    const hashes = messages.map((each) => hashText(JSON.stringify(each)));
    const digest = await digestOf(await copyOf(metadata, messages, pace), pace);
    expect([digest.messages, [...digest.metadata.keys()]]).toEqual([hashes, Object.keys(metadata)]);
    expect(JSON.stringify(await parseCopy(await copyOf(metadata, messages, pace), pace))).toBe(
      JSON.stringify({ metadata, messages }),
    );
    expect((await digestOf(JSON.stringify(messages), pace)).messages).toEqual(hashes);
  });
  await fc.assert(property, { seed: 9 });
});
