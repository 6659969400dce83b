// Playwright cannot drive a stock Firefox, so this one test uses Puppeteer, with the same server and model.
import { writeFileSync } from 'node:fs';
import { launch, type Page } from 'puppeteer-core';
import { blocksIn, expect, proseOf, statusBlock, story, test } from '../support';
import { findFirefox } from '../support/browser';
import { readChat } from '../support/chatFiles';
import { UNRELATED_EXTENSIONS } from '../support/fixture';
import { installProbe } from '../support/probe';
import { seed } from '../support/seed';
import { readSettings } from '../support/settings';
import { recalled, texts, type Status } from './helpers';

const SECRET = 'Borin hid the amber locket in the chimney.';
const QUESTION = 'Where did Borin hide the amber locket?';

const opened = (page: Page, name: string) =>
  page.waitForFunction(
    (name) =>
      window.probe?.ready &&
      window.probe.loadedChat === name &&
      window.probe.context().onlineStatus !== 'no_connection',
    { polling: 50, timeout: 60_000 },
    name,
  );

const command = (page: Page, text: string): Promise<string> =>
  page.evaluate(async (text) => {
    const options = { handleParserErrors: false, handleExecutionErrors: false };
    return (await window.probe.context().executeSlashCommandsWithOptions(text, options)).pipe ?? '';
  }, text);

test('the main path works in Firefox: find blocks, send, compact, reload, recall, continue', async ({
  backend: { server, model },
}) => {
  const executablePath = findFirefox();
  test.skip(!executablePath, 'Firefox is not installed.');
  test.slow();
  const messages = story(41);
  messages[5].mes = SECRET;
  model.reset();
  const settings = { extension_settings: { disabledExtensions: UNRELATED_EXTENSIONS } };
  await seed(server, model.url, { messages, settings });
  // With no proxy and no name resolution, the browser can reach nothing but loopback.
  const extraPrefsFirefox = { 'network.dns.disabled': true, 'network.proxy.type': 0 };
  const defaultViewport = { width: 1280, height: 900 };
  const browser = await launch({ browser: 'firefox', executablePath, extraPrefsFirefox, defaultViewport });
  try {
    const page = await browser.newPage();
    const errors: string[] = [];
    page.on('pageerror', (error) => void errors.push(String((error as Error).stack)));
    await page.evaluateOnNewDocument(`globalThis.__name = (value) => value; (${installProbe.toString()})();`);
    const onDisk = (name = 'main') => readChat(server, 'Elara', name);
    const status = async () => JSON.parse(await command(page, '/recap-status quiet=true')) as Status;
    const send = async (text: string) => {
      const count = model.of('chat').length;
      await page.type('#send_textarea', text);
      await page.keyboard.press('Enter');
      const request = await model.waitFor('chat', count + 1);
      await expect.poll(() => page.evaluate(() => window.probe.context().chat.at(-1)?.mes)).toBe(request.reply);
      await expect.poll(() => page.evaluate(() => window.probe.busy())).toBe(false);
      return request;
    };
    await page.goto(server.url, { waitUntil: 'domcontentloaded' });
    await opened(page, 'main');

    await command(page, '/strip-detect quiet=true add=true');
    expect(blocksIn((await send('Onward.')).text)).toEqual([statusBlock(40)]);

    const unrecapped = onDisk();
    await command(page, '/recap-now quiet=true');
    const { chapters, cutoff } = await status();
    expect(cutoff).toBeGreaterThan(20);
    expect(onDisk().metadata.auto_recap).toMatchObject({ chapters: { length: chapters.length } });

    // Another device saves its older copy, so the recaps have to come from this browser's storage.
    await expect.poll(() => JSON.stringify(readSettings(server))).toContain('Treasury');
    writeFileSync(unrecapped.path, unrecapped.raw);
    const calls = model.of('recap').length;
    await page.reload({ waitUntil: 'domcontentloaded' });
    await opened(page, 'main');
    expect(await status()).toMatchObject({ chapters, cutoff });
    expect(await command(page, `/recall quiet=true ${QUESTION}`)).toContain(SECRET);
    const request = await send(QUESTION);
    expect(recalled(request)).toContain(SECRET);
    expect(request.text).toContain(chapters[0].text);
    expect(request.text.replace(recalled(request), '')).not.toContain(proseOf(messages[10]));
    expect(model.of('recap')).toHaveLength(calls);

    await command(page, '/recap-continue quiet=true name="Part two"');
    await opened(page, 'Part two');
    expect((await send('And then?')).text).toContain(chapters[0].text);
    expect(texts(onDisk().messages.slice(0, 41))).toEqual(texts(messages));
    expect(errors.filter((stack) => stack.includes('/winnow/'))).toEqual([]);
  } finally {
    await browser.close();
  }
});
