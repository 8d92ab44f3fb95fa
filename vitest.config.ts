import { defineConfig } from 'vitest/config';
import { findFirefox } from './scripts/find-browser.js';

const main = { name: 'main', include: ['tests/**/*.test.ts'] };
/** What differs most between browsers runs again in Firefox, where there is one. */
const firefox = {
  name: 'firefox',
  include: ['tests/browser/{story,shell,isolation,chunks}.test.ts'],
  env: { TEST_BROWSER: 'firefox' },
};

export default defineConfig(({ mode }) => ({
  test: {
    // A project does not inherit `--mode`, which `npm run crashes` and `npm run test:webkit` pass.
    projects: (findFirefox() ? [main, firefox] : [main]).map((test) => ({ extends: true, mode, test })),
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 20_000 } },
  },
}));
