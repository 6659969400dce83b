import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { setMark } from '../../src/app/chat/marks';
import { compactNow } from '../../src/app/memory/compact';
import { previewPlan } from '../../src/app/request/planner';
import { Cancelled, SlowRule } from '../../src/app/kernel/ports';
import { anticipateRecall, prepareRecall, findPassages } from '../../src/app/recall';
import type { ChatMessage } from '../../src/core/chat/message';
import type { Plan } from '../../src/core/context/plan';
import type { CorpusSource } from '../../src/core/recall/corpus';
import { detectLanguages } from '../../src/core/recall/languages';
import { passagesOf } from '../../src/core/recall/passages';
import { RECALL_FRAME } from '../../src/core/recall/quote';
import { search } from '../../src/core/recall/search';
import { estimateTokens } from '../../src/core/tokens';
import { prose } from '../support/prose';
import { recapOf } from '../support/recaps';
import { deferred, FakeTavern, PATTERN, reply, user } from './support/fakeHost';
import { inProcessEngine, newCorpus } from './support/recallEngine';

const SECRET = 'Borin hid the amber locket under the third stair.';
const QUESTION = 'Where did Borin hide the amber locket?';
const DAY = 86_400_000;

/** Filler with a block on each reply, a day apart, and the given texts in place of some. */
function chatWith(planted: Record<number, string>, length = 60): ChatMessage[] {
  return Array.from({ length }, (_, i) => {
    const text = planted[i] ?? prose(`spot${i}x`, 100);
    const fields = { send_date: Date.UTC(2024, 0, 1, 12) + i * DAY };
    return i % 2 === 0 ? user(text, fields) : reply(`${text}\n\n[HP: ${i}]`, fields);
  });
}

class Tavern extends FakeTavern {
  indexed: CorpusSource[] = [];
  searches = 0;
  engines = { started: 0, stopped: 0 };
  timeUp = deferred<void>();

  constructor(messages: ChatMessage[], options: object = {}, stripping: object = {}) {
    super(messages, { context_budget: { keep_last_messages: 6 }, ...options }, stripping);
    this.context = 8000;
    this.host.sleep = () => this.timeUp.promise;
    this.host.startRecall = (languages) => {
      const engine = inProcessEngine(languages);
      this.engines.started++;
      return {
        search: (query) => (this.searches++, engine.search(query)),
        add: (sources) => (this.indexed.push(...sources), engine.add(sources)),
        stop: () => void this.engines.stopped++,
      };
    };
  }

  async ask(text = QUESTION) {
    return findPassages(this.app.recall, await previewPlan(this.app.planner, text));
  }

  async say(text = QUESTION): Promise<string> {
    this.messages.push(user(text));
    return recalledIn(await this.send());
  }
}

const recalledIn = (plan: Plan): string => plan.injections.find(({ key }) => key === 'recall')?.text ?? '';
const mark = (tavern: Tavern, name: 'skip' | 'exclude' | 'only', from: number, to = from) =>
  setMark(tavern.app.requireSession(), name, { from, to }, true);

describe('what is quoted', () => {
  test('a question gets the passage word for word, labelled and framed, and a send gets what the preview did', async () => {
    const tavern = new Tavern(chatWith({ 11: SECRET }));
    const preview = await tavern.ask();
    expect(preview.passages).toContainEqual({ index: 11, text: SECRET });
    expect(preview.text).toMatch(/^\[Recalled[^\n]*\n\(\d+ messages ago\)\n/);
    expect(preview.text).toContain(`\nMira: ${SECRET}`);
    expect(preview.text).not.toContain('[HP');
    expect(preview.tokens).toBe(estimateTokens(preview.text));
    expect(await tavern.say()).toBe(preview.text);
  });

  test('passages go in story order, under their story time or their real date', async () => {
    const messages = chatWith({ 31: 'Borin sold the amber locket to a pedlar.', 11: SECRET });
    for (const i of [11, 31]) messages[i].mes += `\n[Date: ${i} Harvest | Place: the mill]`;
    const dated = { ...PATTERN, id: 'date', pattern: String.raw`\[Date: [^\]]*\]` };
    const tavern = new Tavern(messages, {}, { global_patterns: [PATTERN, dated] });
    expect((await tavern.ask()).text).toMatch(/\(11 Harvest\)[^(]*third stair[^]*\(31 Harvest\)[^(]*pedlar/);
    await tavern.app.store.saveState(tavern.chat, { real_dates: true });
    expect((await tavern.ask()).text).toMatch(/\(\w+ 1[23] January 2024\)\nMira: Borin hid/);
  });

  test('of a long reply only the part that matters is quoted', async () => {
    const tavern = new Tavern(chatWith({ 11: `${prose('a', 3000)} ${SECRET} ${prose('b', 3000)}` }));
    const { passages, tokens } = await tavern.ask();
    expect(passages.filter(({ text }) => text.includes(SECRET))).toHaveLength(1);
    expect(tokens).toBeLessThanOrEqual(600);
    for (const { index, text } of passages) expect(tavern.messages[index].mes).toContain(text);
  });

  test.each([
    ['a bare name', '*I shrug.* Borin owes me money.'],
    ['a thing', 'I hold the amber locket up to the light.'],
    ['a question without its mark', 'where did he put the locket'],
    ['a misspelt question', 'Where did he put the lokcet?'],
    ['a spoken question', 'He frowned. "Where did you last see the locket?" he asked.'],
    ['two things in a long turn', 'I climb each stair, past the portraits and the dusty banners, seeking a locket.'],
    ['two things in two sentences', '*I stumble on the stair.* "Damn, the locket..."'],
    ['a request', 'Remind me about the locket.'],
  ])('%s reaches back', async (_, text) => {
    const tavern = new Tavern(chatWith({ 11: `So Borin hid the amber locket under the third stair.` }));
    expect((await tavern.ask(text)).text).toContain('third stair');
  });

  test('a question in everyday words is not taken for one about the exchange before it', async () => {
    const tavern = new Tavern(chatWith({ 11: 'You leave your coat at the inn.' }), { recall: { max_tokens: 80 } });
    expect((await tavern.ask('Where did I leave my coat?')).text).toContain('at the inn');
  });

  test('a question that names nothing is read with the exchange before it', async () => {
    const tavern = new Tavern(chatWith({ 11: SECRET, 59: 'She turns the amber locket over in her hand.' }));
    expect((await tavern.ask('Where was it?')).text).toContain(SECRET);
  });

  test('a follow-up gets what the exchange before it brought back, if anything', async () => {
    const after = (question: string, answer = 'Borin? Hard to forget.') =>
      new Tavern(chatWith({ 11: SECRET, 58: question, 59: answer }));
    expect((await after('Do you remember what Borin did?').ask('And where exactly?')).text).toContain(SECRET);
    expect((await after('Shall we go?', 'Not yet.').ask('Why?')).text).toBe('');
  });

  const HISTORY = {
    8: 'A stooped figure shuffles out between the shelves, spectacles askew, his waistcoat grey with dust.',
    9: '"Wares for the curious," he wheezes. "I am Ottokar, the only bookseller in town."',
    10: 'I slip an atlas under my coat while Ottokar looks away.',
    46: 'They sing of the guiding heart of innocence.',
    24: 'Ottokar waves from his doorway.',
    26: 'Ottokar sweeps his doorstep and whistles.',
  };

  test('a name that returns brings its introduction, which stands before it', async () => {
    const { text } = await new Tavern(chatWith(HISTORY)).ask('*I wave both arms.* "Ottokar! Over here!"');
    expect(text).toContain('spectacles askew');
  });

  test.each(['The bookseller steps into your path, scowling.', 'Ottokar steps into your path, scowling.'])(
    'what the last reply brought back outweighs a chance word of the turn: %s',
    async (brought) => {
      const { text } = await new Tavern(chatWith({ ...HISTORY, 59: brought })).ask('I try to look innocent.');
      expect(text).toContain('Ottokar');
      expect(text).not.toContain('innocence');
    },
  );

  test.each([40, 75, 160, 600])('an old state never comes without the latest, in %i tokens', async (max_tokens) => {
    const death = 'The fever takes Ottokar before dawn.';
    const planted = { ...HISTORY, 40: death, 59: 'She asks whether you still think of Ottokar.' };
    const tavern = new Tavern(chatWith(planted), { recall: { max_tokens } });
    for (const turn of ['Where is he now?', 'What did you do with him?', 'I go to see Ottokar sweeping his doorstep.'])
      expect((await tavern.ask(turn)).text, turn).toContain(death);
  });

  test('earlier askings of a question, wrongly answered, do not crowd out its answer', async () => {
    const wrong = (place: string) => `Borin hid the amber locket in the ${place}, I believe. ${prose(place, 300)}`;
    const askings = ['well', 'barn', 'attic', 'chapel'].flatMap((place, i) => [
      [24 + 6 * i, `*I frown.* ${QUESTION}`],
      [25 + 6 * i, wrong(place)],
    ]);
    const tavern = new Tavern(chatWith({ 11: SECRET, ...Object.fromEntries(askings) }), {
      recall: { max_tokens: 200 },
    });
    const { text } = await tavern.ask();
    expect(text).toContain(SECRET);
    expect(text.split(QUESTION).length - 1).toBeLessThanOrEqual(1);
    expect(text).not.toMatch(/barn|attic/);
  });

  test('what an earlier asking was answered is recalled when nothing else tells it', async () => {
    const tavern = new Tavern(chatWith({ 20: 'What is your falcon called?', 21: '"Pip," she says.' }));
    expect((await tavern.ask('What is your falcon called?')).text).toContain('falcon called?\nMira: "Pip,"');
  });

  test('a chapter that matches leads to the message that it tells in other words', async () => {
    const told = 'Two wardens dragged Odo off by the collar, still clutching the candlesticks.';
    const tavern = new Tavern(chatWith({ 15: told }));
    tavern.model = ({ prompt }) =>
      recapOf(prompt, prompt.includes('wardens') ? 'Wardens jailed Odo for the burglary of some candlesticks.' : 'So.');
    await compactNow(tavern.app.recapper);
    const { text } = await tavern.ask('I keep thinking about that burglary, and who was jailed.');
    expect(text).toContain(told);
    expect(text).not.toContain('Summary:');
  });

  test("a speaker stored as a macro is quoted by name, and another extension's text is not searched for", async () => {
    const messages = chatWith({ 10: SECRET, 30: 'The ferryman keeps a tame otter.' });
    messages[10].name = '{{user}}';
    const tavern = new Tavern([...messages, user(QUESTION)]);
    const { text } = await findPassages(tavern.app.recall, {
      ...(await tavern.send()),
      answering: 'Whose tame otter?',
    });
    expect([text.includes(`You: ${SECRET}`), text.includes('otter')]).toEqual([true, false]);
  });

  test.each([
    '*I nod and open the window.* How are you?',
    'Go on.',
    'I nod. How are you?',
    'How was your day?',
    'What did Mistress Quill sell me?',
    '"What now?" she asked.',
    prose('new', 200),
    ' ',
  ])('an ordinary turn gets nothing: %s', async (text) => {
    const tavern = new Tavern(chatWith({ 11: SECRET, 13: 'She nods, and opens a window.' }));
    expect(await tavern.ask(text)).toEqual({ text: '', tokens: 0, passages: [] });
  });

  test('a chapter under a merged recap is found, unless it tells of a message that is now barred', async () => {
    const options = { context_budget: { max_prompt_tokens: 150 }, keep_recent_messages: 4 };
    const tavern = new Tavern(chatWith({}, 120), options);
    for (let i = 9; i < 110; i += 10)
      await setMark(tavern.app.requireSession(), 'scene_break', { from: i, to: i }, true);
    tavern.model = ({ prompt }) =>
      recapOf(prompt, prompt.includes('spot15x') && !prompt.includes('Borin') ? SECRET : 'So.');
    await compactNow(tavern.app.recapper);
    await tavern.settled();
    expect((await previewPlan(tavern.app.planner)).memoryText).not.toContain('Borin');
    const { passages, text } = await tavern.ask();
    expect(passages.find((passage) => passage.text.includes(SECRET))?.index).toBe(10);
    expect(text).toContain(`Summary: ${SECRET}`);
    tavern.messages[15].is_system = true;
    expect((await tavern.ask()).text).not.toContain('Borin');
  });

  test('whatever the tokenizer and the budget, the whole text fits', async () => {
    const planted = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [i, `${SECRET} ${prose(`p${i}`, i * 9)}`]));
    const cases = fc.tuple(fc.integer({ min: 0, max: 1500 }), fc.double({ min: 0.3, max: 4, noNaN: true }));
    await fc.assert(
      fc.asyncProperty(cases, async ([max_tokens, ratio]) => {
        const tavern = new Tavern(chatWith(planted), { recall: { max_tokens } });
        const count = (text: string) => Math.ceil(estimateTokens(text) * ratio);
        tavern.host.countTokens = async (text) => count(text);
        const { text, tokens } = await tavern.ask();
        expect(tokens).toBe(count(text));
        expect(tokens).toBeLessThanOrEqual(Math.min(max_tokens, tavern.context / 10));
        if (max_tokens >= 500) expect(tokens).toBeGreaterThan(0);
      }),
      { numRuns: 12, seed: 1 },
    );
  });

  test('passages cover any text exactly, and none is too long to quote', () => {
    const part = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('. A', '\n\n', '。', '😀'.repeat(400), ' '));
    fc.assert(
      fc.property(fc.array(part, { maxLength: 30 }), (parts) => {
        const text = `x${parts.join('')}`;
        const pieces = passagesOf(text).map(({ from, to }) => text.slice(from, to));
        expect(pieces.join('')).toBe(text);
        for (const piece of pieces) expect(piece.length < 650 && !/[\ud800-\udbff]$/.test(piece)).toBe(true);
      }),
      { seed: 1 },
    );
  });
});

describe('what is never quoted', () => {
  const script = { find: /<secret>.*<\/secret>/g, replacement: '', trim: [], onUser: true, onReplies: true };
  const bars: Record<string, (tavern: Tavern) => unknown> = {
    hidden: (tavern) => (tavern.messages[11].is_system = true),
    skipped: (tavern) => mark(tavern, 'skip', 11),
    excluded: (tavern) => mark(tavern, 'exclude', 11),
    'outside the only-range': (tavern) => mark(tavern, 'only', 20, 40),
    'before the date': (tavern) =>
      tavern.app.store.changeSettings((settings) => (settings.context_budget.drop_before = '2024-01-20')),
    'kept back by a Regex script': (tavern) => tavern.scripts.push(script),
    'matched by a new pattern': (tavern) =>
      tavern.app.store.changeSettings(({ content_stripping }) => {
        content_stripping.global_patterns.push({ ...PATTERN, id: 'secret', pattern: script.find.source });
      }),
    'swiped away': (tavern) => Object.assign(tavern.messages[11], { swipes: [SECRET, 'No.'], swipe_id: 1, mes: 'No.' }),
    deleted: (tavern) => tavern.messages.splice(11, 1),
    'in the future of a branch': (tavern) => {
      tavern.write('branch', { messages: tavern.messages.slice(0, 10), metadata: { main_chat: 'main' } });
      tavern.open('branch');
    },
  };

  for (const recapped of [false, true]) {
    test.each(Object.keys(bars))(`${recapped ? 'summarised' : 'trimmed'} text that is %s`, async (bar) => {
      const tavern = new Tavern(chatWith({ 11: `Well. <secret>${SECRET}</secret>` }));
      if (recapped) await compactNow(tavern.app.recapper);
      expect(tavern.app.requireSession().memory().chapters.length > 0).toBe(recapped);
      expect((await tavern.ask()).text).toContain(SECRET);
      await bars[bar](tavern);
      expect((await tavern.ask()).text).not.toContain('third stair');
    });
  }

  test('a message that the request holds, or a block that it sends or leaves in', async () => {
    const held = new Tavern(chatWith({ 57: SECRET }));
    expect((await held.ask()).text).not.toContain(SECRET);
    const unstripped = new Tavern(chatWith({ 11: SECRET }), {}, { apply_to_prompt: false });
    expect((await unstripped.ask()).passages).toContainEqual({ index: 11, text: SECRET });
  });

  test("a found block that the user quoted, though a reply's other patterns leave the user's words", async () => {
    const found = { ...PATTERN, applies_to: 'replies', shape: { form: 'wrapped' } };
    const plain = { ...PATTERN, id: 'plain', pattern: 'amber', applies_to: 'replies' };
    const tavern = new Tavern(chatWith({ 10: `${SECRET} [HP: 3]` }), {}, { global_patterns: [found, plain] });
    const { text } = await tavern.ask();
    expect([text.includes(SECRET), text.includes('[HP')]).toEqual([true, false]);
  });

  test('anything while a pattern is suspended', async () => {
    const tavern = new Tavern(chatWith({ 11: SECRET }));
    const { match } = tavern.matcher;
    tavern.matcher.match = () => Promise.reject(new SlowRule(0));
    expect((await tavern.ask()).text + (await tavern.ask()).text).toBe('');
    expect(tavern.notices.filter((notice) => notice.includes('Recall is paused'))).toHaveLength(1);
    tavern.matcher.match = match;
    tavern.app.scanner.resume(PATTERN);
    expect((await tavern.ask()).passages).toContainEqual({ index: 11, text: SECRET });
  });

  test('a macro as a macro', async () => {
    const tavern = new Tavern(chatWith({ 11: `${SECRET} {{setvar::x::1}}` }));
    expect(await tavern.say()).toContain('{\u200b{setvar::x::1}\u200b}');
  });
});

describe('the index', () => {
  test('a chat with nothing left out, or with recall off, starts none', async () => {
    for (const options of [{ context_budget: {} }, { recall: { enabled: false } }]) {
      const tavern = new Tavern(chatWith({ 11: SECRET }), options);
      await prepareRecall(tavern.app.recall, await previewPlan(tavern.app.planner));
      expect(await tavern.say()).toBe('');
      expect(tavern.engines.started).toBe(0);
    }
  });

  test('a new or edited message indexes only itself, and a moved one nothing', async () => {
    const tavern = new Tavern(chatWith({ 11: SECRET }));
    await prepareRecall(tavern.app.recall, await previewPlan(tavern.app.planner));
    expect(tavern.indexed.splice(0)).toHaveLength(60);
    tavern.messages.push(user('Hello.'), reply('Hello again.'));
    tavern.messages[11].mes = 'Borin hid the amber locket in the well.';
    tavern.messages.unshift(...tavern.messages.splice(2, 1));
    tavern.messages.splice(4, 2);
    const { passages } = await tavern.ask();
    expect(tavern.indexed.map(({ text }) => text)).toEqual([tavern.messages[9].mes, 'Hello.', 'Hello again.']);
    expect(passages).toContainEqual({ index: 9, text: tavern.messages[9].mes });
    expect(tavern.engines).toEqual({ started: 1, stopped: 0 });
    tavern.open('main');
    expect(tavern.engines.stopped).toBe(1);
  });

  test('it is made anew once it is mostly old text', async () => {
    const tavern = new Tavern(chatWith({ 11: SECRET }));
    for (let round = 0; round < 6; round++) {
      for (const message of tavern.messages) message.mes += ' So.';
      expect((await tavern.ask()).text).toContain(SECRET);
    }
    expect(tavern.engines).toEqual({ started: 2, stopped: 1 });
  });

  test('a send uses the search that began as it was typed, unless the chat has changed since', async () => {
    for (const isHidden of [false, true]) {
      const tavern = new Tavern(chatWith({ 11: SECRET }));
      await prepareRecall(tavern.app.recall, await previewPlan(tavern.app.planner));
      await anticipateRecall(tavern.app.recall, QUESTION);
      tavern.messages[11].is_system = isHidden;
      expect((await tavern.say()).includes(SECRET)).toBe(!isHidden);
      expect(tavern.searches).toBe(isHidden ? 2 : 1);
    }
  });

  test('a swipe gets the same passages', async () => {
    const tavern = new Tavern(chatWith({ 11: SECRET, 21: 'The locket was cold.' }));
    const first = await tavern.say();
    tavern.messages.push(reply('I know where Borin hid the amber locket.'));
    await prepareRecall(tavern.app.recall, await previewPlan(tavern.app.planner));
    expect(first).toContain(RECALL_FRAME.end);
    expect(recalledIn(await tavern.send('swipe'))).toBe(first);
  });

  test('a send does not wait for it past the limit, and the next one has it', async () => {
    const tavern = new Tavern(chatWith({ 11: SECRET }));
    const slow = deferred<void>();
    tavern.host.startRecall = (languages) => {
      const engine = inProcessEngine(languages);
      tavern.timeUp.resolve();
      return { ...engine, add: (sources) => slow.promise.then(() => engine.add(sources)) };
    };
    expect(await tavern.say()).toBe('');
    slow.resolve();
    tavern.timeUp = deferred();
    expect(recalledIn(await tavern.send())).toContain(SECRET);
  });

  test('a send does not begin to wait for a long chat to be indexed, and notes that it went without', async () => {
    const tavern = new Tavern(chatWith({ 11: SECRET }, 1600));
    tavern.host.startRecall = (languages) => ({ ...inProcessEngine(languages), add: () => deferred<void>().promise });
    expect(await tavern.say()).toBe('');
    expect(tavern.app.recall.added.get(tavern.app.sender.lastPlan!.entries)).toBe('late');
  });

  test('a send whose chat closes while it waits is cancelled', async () => {
    const tavern = new Tavern(chatWith({ 11: SECRET }));
    tavern.host.startRecall = (languages) => ({ ...inProcessEngine(languages), add: async () => tavern.open('main') });
    await expect(tavern.say()).rejects.toBeInstanceOf(Cancelled);
    expect(tavern.notices).toEqual([]);
  });

  test('it does not touch the slow getter that the host leaves for `extra.file`', async () => {
    const tavern = new Tavern(chatWith({ 11: SECRET }));
    let reads = 0;
    Object.defineProperty(tavern.messages[11].extra, 'file', { get: () => void reads++ });
    expect([(await tavern.ask()).text.includes(SECRET), reads]).toEqual([true, 0]);
  });

  test('it takes messages with no name, text or date', async () => {
    const messages = chatWith({ 11: SECRET });
    for (const key of ['name', 'mes', 'send_date']) Reflect.deleteProperty(messages[key.length], key);
    expect((await new Tavern(messages).ask()).text).toContain(SECRET);
  });

  test('its failure costs recall and not the send, and is told once', async () => {
    const tavern = new Tavern(chatWith({ 11: SECRET }));
    tavern.host.startRecall = (languages) => ({
      ...inProcessEngine(languages),
      add: () => Promise.reject(new Error('No.')),
    });
    expect((await tavern.say()) + (await tavern.say())).toBe('');
    expect(tavern.notices).toEqual(['Recall is off until this chat is opened again. No.']);
  });
});

// Model-written. Each question inflects or compounds its words otherwise than the passage does.
const LANGUAGES = {
  Chinese: {
    filler: [
      '我们沿着河边慢慢地走，天色渐渐暗了下来。',
      '她给炉子添了些柴，又倒了一杯热茶。',
      '铁匠今天没有开门，街上很安静。',
      '你把地图摊在桌上，指着北边的山。',
    ],
    passage: '老铁匠把那把银钥匙藏在了磨坊后面的枯井里。',
    question: '*我放下茶杯。*你还记得银钥匙藏在哪里吗？',
    ordinary: '我点点头，继续喝茶。',
  },
  Japanese: {
    filler: [
      '二人は川沿いをゆっくり歩いた。',
      '彼女は暖炉に薪をくべて、お茶を入れた。',
      '鍛冶屋は今日も店を閉めている。',
      '机の上に地図を広げ、北の山を指さした。',
    ],
    passage: '鍛冶屋は銀の鍵を水車小屋の裏の古井戸に隠しました。',
    question: '鍵を隠した場所はどこだっけ？',
    ordinary: '私は頷いて、お茶を飲んだ。',
  },
  Russian: {
    filler: [
      'Мы шли по берегу реки, и уже темнело.',
      'Она подбросила дров в печь и налила нам чаю.',
      'Кузнец так и не открыл свою лавку.',
      'Ты развернул карту на столе и показал на горы.',
    ],
    passage: 'Старуха спрятала серебряные ключи в сухом колодце за мельницей.',
    question: 'А что стало с серебряным ключом?',
    ordinary: 'Я киваю и сажусь за стол.',
  },
  German: {
    filler: [
      'Wir gingen am Fluss entlang, und es wurde dunkel.',
      'Sie legte Holz in den Ofen und goss uns Tee ein.',
      'Der Schmied hat den Laden nicht geöffnet.',
      'Du hast die Karte auf den Tisch gelegt.',
    ],
    passage: 'Die Alte versteckte den Silberschlüssel in einem trockenen Brunnen hinter der Mühle.',
    question: 'Wo ist das Versteck des Schlüssels?',
    ordinary: 'Ich nicke und setze mich an den Tisch.',
  },
  // These have no stemmer.
  Polish: {
    filler: [
      'Szliśmy do domu wzdłuż rzeki, a na niebie robiło się ciemno.',
      'Dorzuciła drewna do pieca i nalała nam herbaty.',
      'Kowal nie otworzył dziś swojego warsztatu.',
      'Rozłożyłeś mapę na stole i wskazałeś góry.',
    ],
    passage: 'Staruszka schowała srebrny klucz w studni za zamkiem.',
    question: 'Ciągle myślę o srebrnym kluczu i o tamtej studzience.',
    ordinary: 'Kiwam głową i siadam przy stole.',
  },
  Finnish: {
    filler: [
      'Kävelimme joen rantaa, ja ilta pimeni.',
      'Hän lisäsi puita uuniin ja kaatoi meille teetä.',
      'Seppä ei avannut pajaansa tänään.',
      'Levitit kartan pöydälle ja osoitit vuoria.',
    ],
    passage: 'Eukko piilotti hopeisen avaimen myllyn kaivoon.',
    question: 'Onko avain yhä kaivossa?',
    ordinary: 'Nyökkään ja istun pöydän ääreen.',
  },
  Turkish: {
    filler: [
      'Nehir boyunca yürüdük ve hava karardı.',
      'Sobaya odun attı ve bize çay koydu.',
      'Demirci bugün dükkânını açmadı.',
      'Haritayı masaya serdin ve dağları gösterdin.',
    ],
    passage: 'Yaşlı kadın gümüş anahtarları değirmenin kuyusuna sakladı.',
    question: 'Kuyudaki anahtar aklımdan çıkmıyor.',
    ordinary: 'Başımı sallayıp masaya oturuyorum.',
  },
  Greek: {
    filler: [
      'Περπατήσαμε δίπλα στο ποτάμι και νύχτωνε.',
      'Έβαλε ξύλα στη σόμπα και μας έφερε τσάι.',
      'Ο σιδεράς δεν άνοιξε το μαγαζί του.',
      'Άπλωσες τον χάρτη στο τραπέζι.',
    ],
    passage: 'Η γριά έκρυψε τα ασημένια κλειδιά στον πάτο του πηγαδιού.',
    question: 'Σκέφτομαι το ασημένιο κλειδί και εκείνο το πηγάδι.',
    ordinary: 'Γνέφω και κάθομαι στο τραπέζι.',
  },
};

test.each(Object.entries(LANGUAGES))('the right passage comes back in %s', async (_, sample) => {
  const { filler, passage, question, ordinary } = sample;
  const planted = Array.from({ length: 60 }, (_, i) =>
    i === 23 ? passage : `${filler[i % 4]} ${filler[(i >> 2) % 4]}`,
  );
  const tavern = new Tavern(chatWith(planted), { recall: { max_tokens: 75 } });
  expect((await tavern.ask(question)).passages).toContainEqual({ index: 23, text: passage });
  expect((await tavern.ask(ordinary)).passages).toEqual([]);
});

test('the forms of a Russian name or noun are one term, and a question needs no mark', async () => {
  const { termOf } = (await newCorpus(['ru'])).lexicon;
  for (const forms of ['Иван Ивана Ивану', 'Аглая Аглае', 'Алексей Алексея', 'Людмила Людмиле', 'кинжал кинжалом'])
    expect(new Set(forms.split(' ').map(termOf)).size, forms).toBe(1);
  const planted = Array.from({ length: 60 }, (_, i) => LANGUAGES.Russian.filler[i % 4]);
  const tavern = new Tavern(chatWith(planted.with(23, 'Иван спрятал перстень под берёзой.')));
  for (const turn of ['Я пишу письмо Ивану.', 'что там было с перстнем'])
    expect((await tavern.ask(turn)).text, turn).toContain('под берёзой');
});

test('in a very long story, common words still choose among the passages that a rare one finds', async () => {
  const corpus = await newCorpus(['en']);
  const texts = Array.from({ length: 7000 }, (_, i) => (i % 2 === 0 ? 'The harbour is quiet.' : 'The road is long.'));
  Object.assign(texts, {
    1001: 'The road has a gibbet.',
    3000: 'The harbour has a gibbet.',
    5001: 'The road had a gibbet.',
  });
  corpus.add(texts.map((text) => ({ text, speaker: 'Mira', setting: '' })));
  const best = (text: string) =>
    search(corpus, { text, before: '', searched: [...texts.keys()], held: [], notes: [] }).hits[0];
  expect(best('Where is the gibbet by the harbour?').source).toBe(3000);
  expect(best('Where is the gibbet by the harbour?').needs.map(({ source }) => source)).toContain(5001);
});

test('a chat has one language for each script, or none', () => {
  const { Chinese, Russian, German } = LANGUAGES;
  expect(detectLanguages(German.filler.join(' '))).toEqual(['de']);
  expect(detectLanguages(`${prose('a', 200)} ${Russian.filler.join(' ')}`)).toEqual(['en', 'ru']);
  for (const { filler } of [Chinese, LANGUAGES.Polish, LANGUAGES.Finnish])
    expect(detectLanguages(filler.join(' '))).toEqual([]);
});
