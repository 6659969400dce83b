import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/unit/**/*.test.ts'],
    testTimeout: 120_000,
    // By default one core stays free, which on two doubles the time.
    maxWorkers: '100%',
    coverage: {
      include: ['src/core/**', 'src/app/**'],
      reporter: ['text'],
      thresholds: { 'src/core/**': { lines: 90 }, 'src/app/**': { lines: 90 } },
    },
  },
});
