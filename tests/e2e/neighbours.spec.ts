import { blocksIn, expect, proseOf, story, test, type Message, type ModelRequest, type Tavern } from '../support';
import { writeLore } from '../support/lore';
import { serveEmbeddings, setNeighbours, writeNeighbours, type Interceptor } from '../support/neighbours';
import { compact, expectToast, range, report, sent, status, withSeason } from './helpers';

const HEADER = '[Compressed Conversation History]';
const times = ({ text }: ModelRequest, part: string): number => text.split(part).length - 1;

const stickyStarts = (tavern: Tavern): Promise<number[]> =>
  tavern.page.evaluate(() => {
    const { sticky } = window.probe.context().chatMetadata.timedWorldInfo as { sticky: object };
    return Object.values(sticky).map(({ start }: { start: number }) => start);
  });

/** As the tracker extensions do. */
const clonesAndInserts: Interceptor = (copies) => {
  copies.splice(0, Infinity, ...structuredClone(copies));
  copies.splice(-1, 0, { name: 'Tracker', is_user: true, mes: 'A sheet of its own.' });
};
const rebuilds: Interceptor = (copies) => {
  copies.splice(0, Infinity, ...copies.map(({ name, is_user, mes }) => ({ name, is_user, mes })));
};
const hidesAndDeletes: Interceptor = (_, chat) => {
  chat[33].is_system = true;
  chat.splice(35, 1);
};
const copiesTheChatAgain: Interceptor = (copies, chat) => {
  copies.splice(0, Infinity, ...structuredClone(chat.filter(({ is_system }) => !is_system)));
};
const reverses: Interceptor = (copies) => copies.reverse();

for (const [api, name] of [
  ['chat', 'Chat Completion @main'],
  ['text', 'Text Completion'],
] as const) {
  test(`other extensions' interceptors and macros cannot undo the plan: ${name}`, async ({ tavern }) => {
    const { page } = tavern;
    const messages = story(41);
    await tavern.open({
      api,
      messages,
      metadata: { world_info: 'lore' },
      prepare(userDir) {
        writeNeighbours(userDir);
        writeLore(userDir, [{ key: ['dragon'], sticky: 6, content: 'Dragons sleep.' }]);
      },
      winnow: withSeason({}, { recall: { enabled: false } }),
    });
    await tavern.command('/context-skip quiet=true 36-37');
    const escaped = String.raw`\{\{setvar::x::1\}\}`;
    await compact(tavern);
    await page.evaluate((text) => {
      const { auto_recap } = window.probe.context().chatMetadata as { auto_recap: { chapters: { text: string }[] } };
      auto_recap.chapters[0].text += text;
    }, ` ${escaped} {\r{setvar::x::2}\r}`);
    const first = (await report(tavern)).messages.findIndex(({ state }) => state !== 'summarised');
    expect(first).toBeGreaterThan(10);

    const check = (request: ModelRequest, leftOut: number[]) => {
      expect(sent(request, messages)).toEqual(range(first, 40).filter((index) => !leftOut.includes(index)));
      expect(blocksIn(request.text)).toEqual(blocksIn(messages[40].mes));
      expect(times(request, HEADER)).toBe(1);
      expect(request.text).not.toContain('\u2063');
    };
    await setNeighbours(page, { earlier: rebuilds, later: clonesAndInserts });
    const request = await tavern.send('A dragon!');
    check(request, [36, 37]);
    expect(request.text).toContain('A sheet of its own.');
    expect(request.text.replaceAll('\u200b', '')).toContain(escaped);
    expect(await tavern.command('/getvar x')).toBe('');
    // The chat's 42 messages and the sheet, as without Winnow.
    expect(await stickyStarts(tavern)).toEqual([43]);

    await setNeighbours(page, { earlier: clonesAndInserts, later: copiesTheChatAgain });
    check(await tavern.swipe(), [36, 37]);
    await setNeighbours(page, { earlier: hidesAndDeletes, later: reverses });
    check(await tavern.regenerate(), [33, 35, 36, 37]);
    expect((await tavern.toasts()).join()).not.toMatch(/larger than Winnow expected|put it back/);

    await setNeighbours(page, {
      later: (_, chat) => {
        const host = window.probe.context() as unknown as { setExtensionPrompt(...values: unknown[]): void };
        host.setExtensionPrompt('neighbour', chat[35].mes, 1, 2);
      },
    });
    await tavern.regenerate();
    await expectToast(tavern, /put it back into the request: 35$/m);
    expect(tavern.pageErrors).toEqual([]);
  });
}

test("Vector Storage's hits come once, without old blocks, and only if the model may see them", async ({ tavern }) => {
  const messages: Message[] = story(41);
  const hits = { recapped: 4, nextToIt: 5, alsoNext: 6, skipped: 10, excluded: 14, recent: 32, recentExcluded: 34 };
  for (const index of Object.values(hits)) messages[index].mes = `The quince ${index}. ${messages[index].mes}`;
  for (const index of [hits.excluded, hits.recentExcluded]) messages[index].extra.winnow = { v: 1, exclude: true };
  messages[hits.skipped].extra.winnow = { v: 1, skip: true };
  const embeddings = await serveEmbeddings('quince');
  const vectors = {
    enabled_chats: true,
    source: 'vllm',
    vllm_model: 'scripted',
    use_alt_endpoint: true,
    alt_endpoint_url: embeddings.url,
    message_chunk_size: 0,
    insert: 10,
  };
  tavern.disabledExtensions = tavern.disabledExtensions.filter((name) => name !== 'vectors');
  await tavern.open({ messages, settings: { extension_settings: { vectors } }, winnow: withSeason() });
  await compact(tavern);
  expect((await status(tavern)).cutoff).toBeGreaterThan(hits.excluded);
  await tavern.page.evaluate(() => document.querySelector<HTMLElement>('#vectors_vectorize_all')?.click());
  const stored = () =>
    tavern.page.evaluate(async () => {
      const { getRequestHeaders } = await window.probe.module<{ getRequestHeaders(): HeadersInit }>('/script.js');
      const body = JSON.stringify({ collectionId: 'main', source: 'vllm', model: 'scripted' });
      const response = await fetch('/api/vector/list', { method: 'POST', headers: getRequestHeaders(), body });
      return ((await response.json()) as unknown[]).length;
    });
  await expect.poll(stored, { timeout: 30_000 }).toBe(messages.length);

  const request = await tavern.send('Do you remember what happened with the quince, near leaf-00004a?');
  await embeddings.close();
  const quoted = request.messages.find(({ content }) => content.startsWith('Past events:'))?.content ?? '';
  const inQuoted = Object.values(hits).filter((index) => quoted.includes(proseOf(messages[index])));
  expect(inQuoted).toEqual([hits.recapped, hits.nextToIt, hits.alsoNext, hits.recent]);
  const outsideMemory = { ...request, text: request.text.replace(/\[Compressed Conv[^]*\[End Compressed/, '') };
  expect(Object.values(hits).map((index) => times(outsideMemory, `The quince ${index}.`))).toEqual([
    1, 1, 1, 0, 0, 1, 1,
  ]);
  expect(blocksIn(request.text)).toEqual(blocksIn(messages[40].mes));
  expect((await tavern.toasts()).join()).not.toMatch(/larger than Winnow expected|put it back/);
});
