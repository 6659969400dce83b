import { unzipSync } from 'fflate';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { blocksIn, expect, statusBlock, story, test, type Tavern } from '../support';
import { recapOf } from '../support/recaps';
import { copyShipped } from '../support/shipped';
import { answer, compact, configure, range, sent, status, texts, topDialog, type Status } from './helpers';

/** The first release, as its users have it installed: the shipped files of f800459. */
const RELEASE = unzipSync(readFileSync(new URL('../fixtures/releases/1.0.0.zip', import.meta.url)));
const messages = story(241, { swipes: 2 });

function installRelease(userDir: string): void {
  for (const [name, bytes] of Object.entries(RELEASE).filter(([name]) => !name.endsWith('/'))) {
    const path = join(userDir, 'extensions', name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
  }
}

/** Every command of the release, in an order that leaves the chat as it was. */
const SCRIPT = [
  '/strip-preview quiet=true 0',
  '/strip-undo quiet=true 238',
  '/strip-clear-flags quiet=true',
  '/strip-content quiet=true force=true',
  '/strip-patterns quiet=true scope=chat name=Aside flags=g mode=line keep=0 add ^Aside:',
  '/strip-patterns quiet=true scope=chat remove Aside',
  '/strip-patterns quiet=true list',
  '/recap-now quiet=true',
  '/recap-status quiet=true',
  ...['recap-exclude', 'scene-break', 'context-pin', 'context-skip', 'context-only'].flatMap((name) => [
    `/${name} quiet=true 236`,
    `/${name} quiet=true off=true 236`,
  ]),
];

async function runScript(tavern: Tavern): Promise<unknown[]> {
  const results = [];
  for (const command of SCRIPT) results.push(await tavern.command(command));
  // A new pattern gets a new id, and token counts may be corrected.
  return JSON.parse(JSON.stringify(results, (key, value) => (key === 'id' || key === 'tokens' ? typeof value : value)));
}

/** What a script can reach: the controls by id and kind, the exported functions, and the keys of two results. */
async function surface(tavern: Tavern): Promise<string[]> {
  const report = await tavern.command<{ messages: object[]; tokens: object }>('/context-report quiet=true');
  await tavern.command('/strip-undo quiet=true');
  const [proposal] = await tavern.command<object[]>('/strip-detect quiet=true');
  await tavern.command('/strip-content quiet=true force=true');
  const inPage = await tavern.page.evaluate(async () => {
    const exported = await window.probe.module<object>('/scripts/extensions/third-party/winnow/dist/index.js');
    const controls = document.querySelectorAll<HTMLInputElement>('#winnow_settings :is(input, select, button)[id]');
    return [...Object.keys(exported), ...Array.from(controls, ({ id, type }) => `#${id} ${type}`)];
  });
  const keys = Object.entries({ report, message: report.messages[0], tokens: report.tokens, proposal });
  return [...inPage, ...keys.flatMap(([name, value]) => Object.keys(value).map((key) => `${name}.${key}`))];
}

const recapsOf = ({ chapters, sections, longTerm }: Status) => [
  ...chapters,
  ...sections,
  ...(longTerm ? [longTerm] : []),
];

test('what the first release stored opens whole, and what scripts used in it still answers', async ({ tavern }) => {
  test.slow();
  const { page } = tavern;
  tavern.model.on('recap', ({ text }, call) => recapOf(text, `Part ${call}.`, 600));
  await tavern.open({ messages, context: 3000, extension: false, prepare: installRelease });
  await tavern.command('/strip-patterns quiet=true preset status-line');
  await configure(tavern, {
    'content_stripping.apply_to_messages': true,
    'context_budget.max_prompt_tokens': 150,
    keep_recent_messages: 8,
  });
  const drawer = await tavern.openDrawer();
  await drawer.locator('details').evaluateAll((all) => all.forEach((each) => each.setAttribute('open', '')));
  await drawer.locator('#winnow_profile_save').click();
  await topDialog(tavern).locator('.popup-input').fill('Quiet');
  await answer(tavern);
  const download = page.waitForEvent('download');
  await drawer.locator('#winnow_profile_export').click();
  const profileFile = readFileSync(await (await download).path());
  for (const command of ['/context-pin 7', '/recap-exclude 9', '/scene-break 20', '/context-skip 237'])
    await tavern.command(command.replace(' ', ' quiet=true '));
  await tavern.command('/strip-content quiet=true');
  const before = await compact(tavern);
  expect(before).toMatchObject({ failed: [], longTerm: { valid: true } });
  const released = { results: await runScript(tavern), surface: await surface(tavern) };
  const exports = {
    patterns: await tavern.command<object[]>('/strip-patterns quiet=true export'),
    memory: await tavern.command<object>('/recap-export quiet=true'),
  };
  const stored = () => tavern.settingsFile().then((file) => file.extension_settings.auto_recap);
  await expect.poll(stored).toMatchObject({ version: 1, profiles: { Quiet: {} } });
  const settings = await stored();
  expect(
    blocksIn(
      texts((await tavern.chatFile()).messages)
        .map(({ mes }) => mes)
        .join(),
    ),
  ).toHaveLength(1);

  const folder = join(tavern.server.userDir, 'extensions/winnow');
  rmSync(folder, { recursive: true });
  copyShipped(folder);
  await tavern.reload();
  const calls = tavern.model.requests.length;

  const after = await status(tavern);
  expect(after).toMatchObject({ ...before });
  expect(recapsOf(after).filter(({ valid }) => !valid)).toEqual([]);
  expect(await runScript(tavern)).toMatchObject(released.results);
  expect(await surface(tavern)).toEqual(expect.arrayContaining(released.surface));
  expect(await tavern.command('/recap-export quiet=true')).toMatchObject({ ...exports.memory, version: 3 });
  expect(tavern.model.requests).toHaveLength(calls);

  const request = await tavern.send('Onward.');
  expect(blocksIn(request.text)).toEqual([statusBlock(240, 1)]);
  expect(sent(request, messages)).toEqual([7, ...range(before.cutoff, 240).filter((index) => index !== 237)]);
  expect(request.text).toContain(before.longTerm?.text);
  await tavern.command('/strip-undo quiet=true');
  expect(texts((await tavern.chatFile()).messages.slice(0, 241))).toEqual(texts(messages));

  // A control that is folded away still takes a script's click.
  await page.locator('#apply_to_display').evaluate((box: HTMLElement) => box.click());
  await page.locator('#winnow_profile_file').setInputFiles({ name: 'p.json', mimeType: '', buffer: profileFile });
  await expect.poll(stored).toMatchObject({
    ...(settings as object),
    version: 3,
    content_stripping: { global_patterns: exports.patterns, apply_to_messages: true, apply_to_display: true },
  });
  await expect.poll(async () => Object.keys(((await stored()) as { profiles: object }).profiles)).toHaveLength(2);
  const pipe = JSON.stringify(exports.patterns).replaceAll('|', '\\|');
  expect(await tavern.command(`/strip-patterns quiet=true scope=chat import ${pipe}`)).toMatchObject({ imported: 1 });
  expect((await tavern.toasts()).filter((toast) => /damaged|invalid|newer/i.test(toast))).toEqual([]);
  expect(tavern.pageErrors).toEqual([]);
});
