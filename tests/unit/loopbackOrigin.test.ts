import { expect, test } from 'vitest';
import { loopbackOrigin } from '../../bench/loopbackOrigin';

test('the local benchmark takes only a loopback address', () => {
  expect(['127.0.0.1:8080/v1', 'http://localhost:1', 'http://[::1]:2/'].map(loopbackOrigin)).toEqual([
    'http://127.0.0.1:8080',
    'http://localhost:1',
    'http://[::1]:2',
  ]);
  for (const address of [
    '',
    'model.invalid',
    'http://127.0.0.1.invalid',
    'http://localhost@model.invalid',
    'ftp://localhost',
  ])
    expect(() => loopbackOrigin(address), address).toThrow('not a loopback address');
});
