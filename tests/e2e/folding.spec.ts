import { expect, test, userMessage, type Tavern } from '../support';
import { reply } from '../support/story';
import { openSettings, pattern } from './helpers';

const HP = '[HP: 3 | Mood: calm]';

/** Replies with a stale block. `shown` is what the reader then sees, with ▸ for a fold; without it, nothing folds. */
const CASES: Record<string, { mes: string; shown?: string }> = {
  paragraph: { mes: `One.\n\n${HP}\n\nTwo.`, shown: 'One. ▸ Two.' },
  italics: { mes: `*She waits ${HP} and sighs.*`, shown: 'She waits ▸ and sighs.' },
  bold: { mes: `One.\n**${HP}**\nTwo.`, shown: 'One. ▸ Two.' },
  speech: { mes: `"Look: ${HP}," she says, ${HP} and ${HP}.`, shown: '"Look: ▸," she says, ▸ and ▸.' },
  fence: { mes: 'One.\n\n```json\n{"hp": 3, "mood": "calm"}\n```', shown: 'One. ▸' },
  'all of a fence': { mes: `One.\n\n\`\`\`text\n${HP}\n\`\`\``, shown: 'One. ▸' },
  'part of a fence': { mes: `\`\`\`\nA sign.\n${HP}\n\`\`\`` },
  'paragraph and list': { mes: 'One.\n**Status**\n\n- HP 3\n- Calm\n\nTwo.', shown: 'One. ▸ Two.' },
  card: { mes: `<div style="border: 1px solid"><b>Inn</b><p>${HP}</p><p>Two.</p></div>`, shown: 'Inn ▸ Two.' },
  'all of a card': { mes: `One.\n\n<div style="display: flex"><div>${HP}</div></div>`, shown: 'One. ▸' },
  'cell of a grid': { mes: `<div style="display: grid"><div>Inn</div><div>${HP}</div></div>` },
  details: { mes: `One.\n\n<details><summary>Notes</summary>A secret. ${HP} Another.</details>` },
  comment: { mes: `One. <!-- A secret. ${HP} Another. -->` },
  hidden: { mes: `One. <div style="display: none">${HP}</div>` },
  'hidden by a script': { mes: 'One.\n\n[HP: unseen]' },
  'made a card by a script': { mes: 'One.\n\n[HP: fancy]', shown: 'One. ▸' },
};

const PATTERNS = [String.raw`\[HP: [^\]]*\]`, '```json[^`]*```', String.raw`\*\*Status\*\*\n(?:\n- .*)+`].map(
  (source) => pattern(source, { keep_latest: 0 }),
);

const displayScript = (findRegex: string, replaceString: string) => ({
  id: findRegex,
  scriptName: findRegex,
  findRegex,
  replaceString,
  trimStrings: [],
  placement: [2],
  markdownOnly: true,
});

const bodyOf = (tavern: Tavern, index: number) => tavern.page.locator(`.mes[mesid="${index}"] .mes_text`);
const words = (text: string) => text.replaceAll('Old block', '▸').replace(/\s/g, '');
const drawn = (tavern: Tavern) =>
  tavern.page.locator('#chat .mes_text').evaluateAll((bodies) => bodies.map(({ innerHTML }) => innerHTML));

test('blocks fold in what SillyTavern drew, or not at all, and follow its redraws', async ({ tavern }) => {
  const { page } = tavern;
  const cases = Object.entries(CASES);
  const indexOf = (name: string) => cases.findIndex(([each]) => each === name);
  const messages = [...cases.map(([, { mes }]) => reply(mes)), userMessage('Onward.')];
  const regex = [
    displayScript(String.raw`/\[HP: unseen\]/`, ''),
    displayScript(String.raw`/\[HP: fancy\]/`, '<div><hr><b>Health</b> full</div>'),
  ];
  await tavern.open({
    messages,
    winnow: { content_stripping: { global_patterns: PATTERNS } },
    settings: { extension_settings: { regex, disabledExtensions: [] } },
  });
  const plain = await drawn(tavern);
  const toggle = (await openSettings(tavern)).locator('#apply_to_display');
  const setFolding = (on: boolean) =>
    toggle.evaluate((box: HTMLInputElement, on) => box.checked !== on && box.click(), on);
  await page.locator('#extensions-settings-button > .drawer-toggle').click();
  await setFolding(true);

  // Messages are folded from the newest to the oldest.
  const folds = (index: number) => bodyOf(tavern, index).locator('.winnow-fold');
  await expect(folds(0)).toHaveCount(1);
  const folded = await drawn(tavern);
  for (const [index, [name, { shown }]] of cases.entries()) {
    if (shown) expect.soft(words(await bodyOf(tavern, index).innerText()), name).toBe(words(shown));
    else expect.soft(folded[index], name).toBe(plain[index]);
  }
  await expect(bodyOf(tavern, indexOf('italics')).locator('em')).toHaveCount(1);

  await folds(indexOf('paragraph and list')).locator('summary').click();
  await expect(bodyOf(tavern, indexOf('paragraph and list')).getByText('Calm')).toBeVisible();
  const code = folds(indexOf('fence'));
  await code.locator('summary').click();
  await expect(code.locator('.hljs-attr').first()).toBeVisible();
  await expect(code.locator('.code-copy')).toHaveCount(1);

  await setFolding(false);
  await expect.poll(() => drawn(tavern)).toEqual(plain);
  await setFolding(true);
  await expect(folds(0)).toHaveCount(1);

  const redraw = (index: number, changes: object) =>
    page.evaluate(
      ({ index, changes }) => {
        const host = window.probe.context() as unknown as {
          chat: object[];
          updateMessageBlock(index: number, message: object): void;
        };
        host.updateMessageBlock(index, Object.assign(host.chat[index]!, changes));
      },
      { index, changes },
    );
  const expectShown = (index: number, text: string) =>
    expect.poll(async () => words(await bodyOf(tavern, index).innerText())).toBe(words(text));
  await redraw(1, {});
  await expectShown(1, 'She waits ▸ and sighs.');
  await redraw(1, { extra: { display_text: `Elle attend. ${HP}` } });
  await expectShown(1, 'Elle attend. ▸');
  await redraw(1, { extra: { display_text: 'Elle attend. [PV: 3]' } });
  await page.locator('.mes[mesid="2"] .mes_edit').click();
  await expect(page.locator('.edit_textarea')).toHaveValue(CASES.bold!.mes);
  await page.locator('.mes[mesid="2"] .mes_edit_cancel').click();
  await expectShown(2, 'One. ▸ Two.');
  await expectShown(1, 'Elle attend. [PV: 3]');
  expect(tavern.pageErrors).toEqual([]);
});
