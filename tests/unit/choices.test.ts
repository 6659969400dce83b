import { describe, expect, test } from 'vitest';
import { billingOf } from '../../src/app/cost/terms';
import { afterReply } from '../../src/app/lifecycle';
import { isSent } from '../../src/core/context/entry';
import { applyMemoryChoice, MEMORY_CHOICES, memoryChoiceOf } from '../../src/core/stored/memoryChoice';
import { addProfile, bindingFor, boundProfile, deleteProfile, exportProfile } from '../../src/core/stored/profiles';
import { importProfile, profileInForce, renameProfile } from '../../src/core/stored/profiles';
import { openSettings } from '../../src/core/stored/settings';
import { estimateTokens, sum } from '../../src/core/tokens';
import { recapOf } from '../support/recaps';
import { FakeTavern, line, range, reply, user } from './support/fakeHost';
import { build, tokens } from './support/requests';

const defaults = () => openSettings(undefined).value;

describe('the choice between cost and memory', () => {
  test.each([0, 2000, 8000, 16_000, 128_000, 2_000_000])(
    'writes valid settings that name it, at a context of %i',
    (context) => {
      const settings = defaults();
      expect(memoryChoiceOf(settings, context)).toBe('balanced');
      const kept = MEMORY_CHOICES.map((choice) => {
        applyMemoryChoice(settings, choice, context);
        expect(openSettings(settings).damage).toEqual([]);
        expect(memoryChoiceOf(settings, context)).toBe(choice);
        return settings.keep_recent_messages;
      });
      expect(kept).toEqual(kept.toSorted((a, b) => a - b));
      settings.recall.enabled = false;
      expect(memoryChoiceOf(settings, context)).toBeUndefined();
    },
  );

  test.each([
    [300, 6000],
    [900, 9000],
  ])(
    '"cheapest" keeps a full 16k chat of %i-token replies under %i a turn, recaps included, with no gap',
    async (length, most) => {
      const prose = (n: number, size: number) => `${line(n)} `.repeat(90).slice(0, size * 4);
      const exchange = (n: number) => [user(prose(n, 40)), reply(`${prose(n + 1, length)}\n\n[HP: ${n}]`)];
      const tavern = new FakeTavern(
        range(0, 49).flatMap((n) => exchange(2 * n)),
        { auto_compact: true },
      );
      tavern.context = 16_084;
      tavern.card = tokens(1000);
      // A model that writes all the words that it is allowed.
      tavern.model = ({ prompt }) =>
        recapOf(prompt, 'Recap.', 5.5 * Number(/(?:at most|nearly) (\d+) words/.exec(prompt)![1]));
      applyMemoryChoice(tavern.app.store.settings(), 'cheapest', tavern.context);

      const turns = range(50, 199);
      let billed = 0;
      for (const n of turns) {
        await afterReply(tavern.app);
        await tavern.settled();
        const [asked, answered] = exchange(2 * n);
        tavern.messages.push(asked);
        const { entries, injections, recallBudget } = await tavern.send();
        expect(entries.filter((entry) => !isSent(entry) && entry.reason !== 'recap')).toEqual([]);
        const texts = [...entries.filter(isSent), ...injections.filter(({ key }) => key !== 'recall')];
        billed += estimateTokens(tavern.card) + recallBudget + sum(texts.map(({ text }) => estimateTokens(text) + 4));
        tavern.messages.push(answered);
      }
      billed += sum(tavern.requests.map(({ prompt }) => estimateTokens(prompt)));
      expect(billed / turns.length).toBeLessThan(most);
    },
    60_000,
  );

  test.each(['claude-opus-4-5', 'claude-sonnet-4-5'])(
    '"cheapest" is no dearer than "balanced" with the cache of %s, and with what the recaps write',
    async (model) => {
      const exchange = (n: number) => [user(line(n)), reply(`${`${line(n + 1)} `.repeat(16)}\n\n[HP: ${n}]`)];
      const billed = async (choice: 'cheapest' | 'balanced') => {
        const tavern = new FakeTavern(
          range(0, 19).flatMap((n) => exchange(2 * n)),
          { auto_compact: true },
        );
        Object.assign(tavern.connection, { source: 'claude', model });
        tavern.context = 16_000;
        tavern.model = ({ prompt }) => recapOf(prompt, 'Recap.', prompt.length * 0.15);
        applyMemoryChoice(tavern.app.store.settings(), choice, tavern.context, billingOf(tavern.app));
        for (const n of range(20, 79)) {
          await afterReply(tavern.app);
          await tavern.settled();
          const [asked, answered] = exchange(2 * n);
          tavern.messages.push(asked);
          await build(tavern);
          tavern.messages.push(answered);
        }
        return tavern.app.costs.spending.totals().billed;
      };
      expect(await billed('cheapest')).toBeLessThanOrEqual(await billed('balanced'));
    },
    60_000,
  );
});

describe('profiles', () => {
  test('a chat stays with its profile when the name is used again, and with none when it is deleted', () => {
    const settings = defaults();
    const add = (name: string) => {
      addProfile(settings, name, settings);
      return bindingFor(settings, name);
    };
    const first = add('Dark');
    renameProfile(settings, 'Dark', 'Night');
    const second = add('Dark');
    settings.character_profiles['a.png'] = 'Dark';
    const bound = () => [
      boundProfile(settings, first),
      boundProfile(settings, second),
      profileInForce(settings, 'a.png', ''),
    ];
    expect([first, ...bound()]).toEqual(['Dark', 'Night', 'Dark', 'Dark']);
    expect(bindingFor(settings, 'Dark')).toBe(second);

    renameProfile(settings, 'Dark', 'Dim');
    renameProfile(settings, 'Night', 'Dark');
    expect(bound()).toEqual(['Dark', 'Dim', 'Dim']);
    deleteProfile(settings, 'Dim');
    expect(boundProfile(settings, add('Dim'))).toBe('Dim');
    expect(bound()).toEqual(['Dark', '', '']);
  });

  test('an export is version 3, and none passes for the default settings', () => {
    const settings = defaults();
    settings.recall.max_tokens = 77;
    const file = exportProfile('Default', settings);
    expect(JSON.parse(file).version).toBe(3);
    expect(importProfile(settings, file)).toBe('Default (2)');
    expect(settings.profiles['Default (2)'].recall.max_tokens).toBe(77);
    expect(() => importProfile(settings, file.replace('"version": 3', '"version": 4'))).toThrow('newer Winnow');
  });
});
