import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/unit/**/*.test.ts'],
    testTimeout: 120_000,
    coverage: {
      include: ['src/core/**', 'src/app/**'],
      reporter: ['text'],
      thresholds: { 'src/core/**': { lines: 90 }, 'src/app/**': { lines: 90 } },
    },
  },
});
