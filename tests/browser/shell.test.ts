import { expect } from 'vitest';
import { test, textAt } from '../support/browser.js';
import { execute } from '../support/shell.js';

test('runs commands on the files, in a directory and environment that last', async ({ page, sim }) => {
  const commands = ['mkdir -p out/é; cd out; export A=1', 'echo "é $A" > é/a.txt; pwd; cat é/*; exit 3'];
  expect(await execute(page, sim, commands)).toEqual(['(no output)', '/workspace/out\né 1\nExit code 3.']);
  expect(await textAt(page, 'out/é/a.txt')).toBe('é 1\n');
});
