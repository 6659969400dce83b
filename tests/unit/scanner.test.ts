import { describe, expect, test } from 'vitest';
import { Cancelled, SlowRule, WorkerUnavailable } from '../../src/app/kernel/ports';
import { PatternsSuspended, sourceOf } from '../../src/app/kernel/matching/scanner';
import { createPattern, editPattern, getPatternHash, type Pattern } from '../../src/core/contentStripping/pattern';
import { PRESETS } from '../../src/core/contentStripping/presets';
import { exportPatterns, importEntries, readEntries } from '../../src/core/contentStripping/transfer';
import { hashText } from '../../src/core/hash';
import { chatOf, deferred, FakeTavern, PATTERN, range, reply, user } from './support/fakeHost';

describe('applies_to, per_speaker and the shape', () => {
  const full = { ...PATTERN, applies_to: 'replies', per_speaker: true, shape: { labels: ['HP'] } } as const;

  test('leave the hash of a pattern without them as it was in 1.0', () => {
    const released = hashText(JSON.stringify([PATTERN.pattern, 'g', 'match']));
    expect(getPatternHash([PATTERN])).toBe(released);
    expect(getPatternHash([{ ...full, applies_to: 'all' }])).toBe(released);
    expect(getPatternHash([full])).not.toBe(released);
  });

  test('survive a copy, an export and an import', () => {
    const copy = { ...full, id: expect.any(String) };
    expect(createPattern(full)).toEqual(copy);
    expect(importEntries(readEntries(exportPatterns([full])), []).added).toEqual([copy]);
  });

  test('only another regex drops the shape', () => {
    expect(editPattern(full, { name: 'Health', keep_latest: 2, flags: 'g' }).shape).toBe(full.shape);
    expect(editPattern(full, { pattern: 'HP' })).not.toHaveProperty('shape');
    expect(editPattern(full, { flags: 'gi' })).not.toHaveProperty('shape');
    expect(editPattern(full, { pattern: 'MP', shape: { labels: ['MP'] } }).shape).toEqual({ labels: ['MP'] });
  });

  test('the same text is matched by role, and by every pattern when it has none', async () => {
    const text = 'A [HP: 1] (OOC)';
    const patterns: Pattern[] = [full, { ...PATTERN, pattern: 'OOC', applies_to: 'user' }];
    const sources = [sourceOf(reply(text)), sourceOf(user(text)), text];
    const { scans } = await new FakeTavern([]).app.scanner.scan(patterns, sources);
    expect(scans.map(({ hits }) => hits.map(({ rule }) => rule))).toEqual([[0], [1], [0, 1]]);
  });
});

describe('hanging patterns', () => {
  const hanging = range(1, 10).map((n) => ({ ...PATTERN, id: `h${n}`, name: `Hang ${n}`, pattern: `hang${n}` }));
  const texts = chatOf(3000).map(({ mes }) => mes);

  function tavernThatHangs() {
    const tavern = new FakeTavern(chatOf(3), {}, { global_patterns: [...hanging, PATTERN] });
    const { match } = tavern.matcher;
    const timeouts: string[] = [];
    tavern.matcher.match = async (batch, rules) => {
      const index = rules.findIndex(({ pattern }) => pattern.startsWith('hang'));
      if (index < 0) return match(batch, rules);
      timeouts.push(rules[index].pattern);
      throw new SlowRule(index);
    };
    return { tavern, timeouts, scan: () => tavern.app.scanner.scan([...hanging, PATTERN], texts) };
  }

  test('each is waited for once, however many scans overlap, and not again in another chat or after a reload', async () => {
    const { tavern, timeouts, scan } = tavernThatHangs();
    for (const { patterns, scans } of await Promise.all(range(1, 8).map(scan))) {
      expect(patterns).toEqual([PATTERN]);
      expect(scans.filter(({ hits }) => hits.length > 0)).toHaveLength(1500);
    }
    tavern.open('main');
    await scan();
    expect(tavern.notices).toHaveLength(10);
    tavern.reload();
    await scan();
    expect(timeouts).toEqual(hanging.map(({ pattern }) => pattern));
    expect(tavern.notices.slice(10).join()).toContain('"Hang 10"');

    tavern.app.scanner.resume(hanging[3]);
    await scan();
    expect(timeouts.slice(10)).toEqual(['hang4']);
  });

  test("one is suspended even when the settings are a newer Winnow's, which stay as they are", async () => {
    const { tavern, timeouts, scan } = tavernThatHangs();
    Object.assign(tavern.root.auto_recap!, { version: 99 });
    const before = JSON.stringify(tavern.root);
    await scan();
    await scan();
    expect(timeouts).toHaveLength(10);
    expect(JSON.stringify(tavern.root)).toBe(before);
  });

  test('a strict scan names what could not run, and passes over an invalid pattern', async () => {
    const { tavern } = tavernThatHangs();
    const strictly = (...patterns: Pattern[]) => tavern.app.scanner.scanStrictly(patterns, ['[HP: 1] <!-- x -->']);
    await expect(strictly(PATTERN, hanging[0])).rejects.toThrow('"Hang 1" is suspended');
    expect((await strictly(PATTERN, { ...PATTERN, pattern: '(' })).patterns).toEqual([PATTERN]);

    tavern.matcher.match = () => Promise.reject(new WorkerUnavailable());
    tavern.app.scanner.forget();
    await expect(strictly(PATTERN)).rejects.toThrow(PatternsSuspended);
    await expect(strictly(PATTERN)).rejects.toThrow('worker did not start');
    const { pattern, flags } = PRESETS.find(({ id }) => id === 'html-comments')!;
    expect((await strictly({ ...PATTERN, pattern, flags })).scans[0].hits).toHaveLength(1);
  });
});

describe('a slow scan', () => {
  const texts = chatOf(3001).map(({ mes }) => mes);

  /** The worker answers its first batch, and holds the second until it is released. */
  function slowTavern() {
    const tavern = new FakeTavern([]);
    const { match } = tavern.matcher;
    const [held, released] = [deferred<void>(), deferred<void>()];
    const seen: string[][] = [];
    tavern.matcher.match = async (batch, rules) => {
      if (seen.push(batch) === 2) await (held.resolve(), released.promise);
      return match(batch, rules);
    };
    return { tavern, seen, held: held.promise, release: released.resolve };
  }

  test('gives the newest texts when it is aborted, and the next matches only the rest', async () => {
    const { tavern, seen, held, release } = slowTavern();
    const skip = new AbortController();
    const work = tavern.app.scanner.scan([PATTERN], texts, skip.signal);
    await held;
    skip.abort();
    const { scans, unmatched } = await work;
    expect(unmatched).toEqual(range(0, 3000 - seen[0].length));
    expect([scans[0].hits.length, scans[3000].hits.length]).toEqual([0, 1]);

    release();
    const again = await Promise.all([1, 2].map(() => tavern.app.scanner.scan([PATTERN], texts)));
    expect(again.map((each) => each.unmatched)).toEqual([[], []]);
    expect(seen.flat()).toHaveLength(3001);
  });

  test('stops when its chat is left', async () => {
    const { tavern, seen, held, release } = slowTavern();
    const work = tavern.app.scanner.scan([PATTERN], texts);
    await held;
    tavern.open('main');
    release();
    await expect(work).rejects.toThrow(Cancelled);
    expect(seen).toHaveLength(2);
  });
});
