import { defineConfig } from 'vitest/config';
import { findFirefox } from './scripts/find-browser.js';

const main = { name: 'main', include: ['tests/**/*.test.ts'] };
/** What differs most between browsers runs again in Firefox, where there is one. */
const firefox = {
  name: 'firefox',
  include: ['tests/browser/{story,shell,isolation}.test.ts'],
  env: { TEST_BROWSER: 'firefox' },
};

export default defineConfig({
  test: {
    projects: (findFirefox() ? [main, firefox] : [main]).map((test) => ({ extends: true, test })),
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 20_000 } },
  },
});
