import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defuseMacros } from '../../src/core/macros';

const ELSE_MARKER = '\0\x1fELSE\x1f\0';
const MACRO = /\{\{|\}\}|<(user|bot|char|group|charifnotgroup)>/i;

/** What SillyTavern does to a text between two runs of its macros. */
const hostPass = (text: string): string =>
  text
    .replace(/\\([{}])/g, '$1')
    .replaceAll(ELSE_MARKER, '')
    .replaceAll('\r', '');

test('defused text holds no macro after any number of passes by the host, and reads the same', () => {
  const unit = fc.constantFrom('{', '}', 'a', '\\', '\r', '\n', ELSE_MARKER, '<', 'US', 'ER>', '<bot>', '<Group>');
  const property = fc.property(fc.string({ unit }), (text) => {
    const defused = defuseMacros(text);
    const passed = hostPass(hostPass(hostPass(defused)));
    expect(passed).not.toMatch(MACRO);
    expect(passed).toBe(defused.replaceAll('\r', ''));
    expect(defused.replaceAll('\u200b', '')).toBe(text);
  });
  fc.assert(property, { seed: 11, numRuns: 5000 });
});

test('text with no macro form is not changed', () => {
  const text = 'A {set} of <b>tags</b>,\r\nC:\\path and {"a": {"b": 1} }';
  expect(defuseMacros(text)).toBe(text);
});
