import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { replyReceived } from '../../src/app/stripping/rewrites';
import { stripContentFromMessages } from '../../src/app/stripping/strip';
import { undoStrips } from '../../src/app/stripping/undo';
import { beforeContinue, messageSwiped } from '../../src/app/stripping/rewrites';
import type { ChatMessage } from '../../src/core/chat/message';
import { markEdits, notesOf } from '../../src/core/chat/notes';
import { applyEdits, slotsOf, slotText, slotTranslation } from '../../src/core/chat/slots';
import { originalText } from '../../src/core/chat/cuts';
import { scanTexts } from '../../src/core/contentStripping/match';
import { stripEdit, undoEdits } from '../../src/core/contentStripping/savedStrip';
import { BLOCK, blocksSent, chatOf, FakeTavern, line, PATTERN, reply } from './support/fakeHost';

const RUNS = { seed: 11, numRuns: 2000 };

const spansIn = (text = '') => scanTexts([text], [PATTERN])[0].spans;

function stripped(message: ChatMessage): ChatMessage {
  applyEdits(
    slotsOf(message).map((slot) => stripEdit(slot, spansIn(slotText(slot)), 'hash', spansIn(slotTranslation(slot)))),
  );
  return message;
}

function undone(message: ChatMessage): ChatMessage {
  const loaded = JSON.parse(JSON.stringify(message)) as ChatMessage;
  applyEdits(undoEdits(loaded));
  return loaded;
}

const withSwipes = (...swipes: string[]) =>
  reply(swipes.at(-1)!, { swipes, swipe_id: swipes.length - 1, swipe_info: swipes.map(() => ({ extra: {} })) });

function setText(message: ChatMessage, text: string): void {
  message.mes = message.swipes![message.swipe_id!] = text;
}

/** What the host does for a new swipe. A stream that breaks off ends the generation, but is never announced as received. */
function swipeAnew(message: ChatMessage, text: string, received = true): void {
  message.swipe_info![message.swipe_id!] = { extra: structuredClone(message.extra) };
  const whole = originalText(message);
  message.swipe_id = message.swipes!.length;
  messageSwiped(message);
  if (notesOf(message.extra).take) expect(originalText(message)).toBe(whole);
  setText(message, text);
  message.swipe_info!.push({ extra: structuredClone(message.extra) });
  if (received) replyReceived(message, 'swipe');
}

/** The message as format 1 stored it. */
const unnumbered = (message: ChatMessage): ChatMessage =>
  JSON.parse(JSON.stringify(message), (key, value) => (key === 'take' ? undefined : value));

describe('an edit after a strip', () => {
  test.each([
    ['She left.\n\n[HP: 1]\n\nHe stayed.', 'She left.\n\nAlas. He stayed.', 'She left.\n\n[HP: 1]\n\nAlas. He stayed.'],
    [
      'She left.\n\n[HP: 1]\n\nHe stayed.',
      'She left. Ha.\n\nSo He stayed.',
      'She left. Ha.\n\n[HP: 1]\n\nSo He stayed.',
    ],
    ['She left.\n\n[HP: 1]\n\nHe stayed.', 'One.\n\nTwo.', 'One.\n\n[HP: 1]\n\nTwo.'],
    ['She left. [HP: 1]\nHe stayed.', 'She left. \nSo He stayed.', 'She left. [HP: 1]\nSo He stayed.'],
    ['She left.\n\n[HP: 1] He stayed.', 'She left.\n\nSo He stayed.', 'She left.\n\n[HP: 1]So He stayed.'],
    ['She left.\r\n\r\n[HP: 1]\r\n\r\nHe stayed.', 'She left.\n\nHe stayed.', 'She left.\n\n[HP: 1]\r\n\r\nHe stayed.'],
    ['She left.\n\n[HP: 1]', 'She left. And ran.\n\n[HP: 2]', 'She left. And ran.\n\n[HP: 1]\n\n[HP: 2]'],
    ['[HP: 1]\n\nShe left.\n\n[HP: 1]', '[HP: 1]\n\nShe left.', '[HP: 1]\n\nShe left.\n\n[HP: 1]'],
  ])('%j becomes %j', (before, edited, expected) => {
    const message = stripped(reply(before));
    message.mes = edited;
    expect(undone(message).mes).toBe(expected);
  });

  const word = fc.stringMatching(/^[a-z]{1,6}$/);
  const paragraph = fc.record({ words: fc.array(word, { minLength: 1, maxLength: 8 }), block: fc.boolean() });
  const paragraphs = fc.array(paragraph, { minLength: 2, maxLength: 5 });
  /** Each paragraph opens and closes with its number, so that no two read alike. */
  const proseOf = (parts: { words: string[] }[]) => parts.map(({ words }, i) => `P${i} ${words.join(' ')} ${i}.`);
  const withBlocks = (prose: string[], parts: { block: boolean }[]) =>
    prose.flatMap((text, i) => (parts[i].block ? [text, `[HP: ${i}]`] : [text])).join('\n\n');

  test('that adds words at either end of any paragraphs leaves each block between the same two', () => {
    const additions = fc.array(fc.tuple(fc.nat(4), fc.boolean(), fc.array(word, { minLength: 1, maxLength: 9 })), {
      maxLength: 6,
    });
    const property = fc.property(paragraphs, additions, (parts, edits) => {
      const prose = proseOf(parts);
      const message = stripped(reply(withBlocks(prose, parts)));
      for (const [pick, atStart, words] of edits) {
        const i = pick % prose.length;
        prose[i] = atStart ? `${words.join(' ')} ${prose[i]}` : `${prose[i]} ${words.join(' ')}`;
      }
      message.mes = prose.join('\n\n');
      expect(undone(message).mes).toBe(withBlocks(prose, parts));
    });
    fc.assert(property, RUNS);
  });

  test('that moves, drops or rewrites paragraphs keeps the edit, and every block in order on a line of its own', () => {
    const rewrite = fc.array(fc.oneof(fc.nat(4), word), { minLength: 1, maxLength: 6 });
    const property = fc.property(paragraphs, rewrite, fc.boolean(), (parts, picks, again) => {
      const prose = proseOf(parts);
      const before = withBlocks(prose, parts);
      const message = stripped(reply(before));
      const edited = picks.map((pick) => (typeof pick === 'number' ? prose[pick % prose.length] : `${pick}!`));
      message.mes = edited.join('\n\n');
      const lines = undone(again ? stripped(message) : message).mes.split(/\n+/);
      expect(lines.filter((text) => text.startsWith('['))).toEqual(before.match(BLOCK) ?? []);
      expect(lines.filter((text) => !text.startsWith('['))).toEqual(edited);
    });
    fc.assert(property, RUNS);
  });
});

describe('swipes', () => {
  const TWIN = 'She left the mill at dawn.\n\n[HP: 1]';

  test('a twin keeps its block when it is edited', () => {
    const message = stripped(withSwipes(TWIN, TWIN));
    const old = unnumbered(message);
    setText(message, 'Rewritten.');
    expect(undone(message).swipes).toEqual([TWIN, 'Rewritten.\n\n[HP: 1]']);
    setText(old, 'She left the mill at dusk.');
    expect(undone(old).swipes).toEqual([TWIN, 'She left the mill at dusk.\n\n[HP: 1]']);
  });

  test('a new one after a strip of format 1 gets no block, however like the last it is', () => {
    const message = unnumbered(stripped(withSwipes(TWIN)));
    swipeAnew(message, 'She left the mill at dawn.');
    expect(undone(message).swipes).toEqual([TWIN, 'She left the mill at dawn.']);
  });

  test('through any strips, edits, deletions and new swipes, each comes back as it was written', () => {
    const text = fc.constantFrom('Same.\n\n[HP: 1]', 'Same.\n\n[HP: 2]', 'Same.', 'Other.\n\n[HP: 1]');
    const step = fc.tuple(fc.constantFrom('strip', 'strip', 'swipe', 'broken', 'edit', 'delete'), text, fc.nat());
    const property = fc.property(fc.array(step, { maxLength: 14 }), (steps) => {
      const truth = ['Same.\n\n[HP: 1]'];
      const message = withSwipes(...truth);
      for (const [kind, next, pick] of steps) {
        if (kind === 'strip') stripped(message);
        else if (kind === 'edit') {
          setText(message, `So. ${message.mes}`);
          truth.push(`So. ${truth.pop()}`);
        } else if (kind !== 'delete') {
          swipeAnew(message, next, kind === 'swipe');
          expect(originalText(message)).toBe(next);
          if (kind === 'broken') replyReceived(message);
          truth.push(next);
        } else if (truth.length > 1) {
          for (const list of [truth, message.swipes!, message.swipe_info!]) list.splice(pick % message.swipe_id!, 1);
          message.swipe_id!--;
        }
        expect(originalText(message)).toBe(truth.at(-1));
      }
      expect(undone(message).swipes).toEqual(truth);
    });
    fc.assert(property, RUNS);
  });

  test('a new one is neither skipped nor excluded, and the old one still is', () => {
    const message = withSwipes('First.');
    for (const mark of ['skip', 'exclude', 'only', 'scene_break'] as const) applyEdits(markEdits(message, mark, true));
    messageSwiped(message);
    expect(notesOf(message.extra).skip).toBe(true);
    swipeAnew(message, 'Second.');
    expect(message.swipe_info!.map((info) => notesOf(info!.extra))).toEqual([
      { v: 1, skip: true, exclude: true, only: true, scene_break: true },
      { v: 1, only: true, scene_break: true },
    ]);
  });
});

test('a stripped reply is continued as if it had never been stripped', async () => {
  const tavern = new FakeTavern(chatOf(7), {}, { apply_to_messages: true });
  await stripContentFromMessages(tavern.app);
  tavern.messages.length = 5;
  await beforeContinue(tavern.app);
  expect(blocksSent(await tavern.send('continue')).at(-1)).toBe('[HP: 4]');
  tavern.messages[4].mes += '\n\nMore.\n\n[HP: 5]';
  await stripContentFromMessages(tavern.app, { depth: 0, automatic: true });
  expect(tavern.messages[4].mes).toBe(`${line(4)}\n\nMore.`);
  await undoStrips(tavern.app);
  expect(tavern.messages[4].mes).toBe(`${line(4)}\n\n[HP: 4]\n\nMore.\n\n[HP: 5]`);
});

test('a translation is stripped and restored with its text, and a newer one is left as it is', () => {
  const before = reply('She left.\n\n[HP: 1]', { extra: { display_text: '[HP: 1]\n\nElle partit.' } });
  const message = stripped(stripped(structuredClone(before)));
  expect(message.extra!.display_text).toBe('Elle partit.');
  expect(undone(message)).toMatchObject(before);
  message.extra!.display_text = 'Sie ging.';
  expect(undone(message)).toMatchObject({ mes: before.mes, extra: { display_text: 'Sie ging.' } });
});
