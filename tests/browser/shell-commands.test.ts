import { expect } from 'vitest';
import { seed, test } from '../support/browser.js';
import { inNode, inSandbox } from '../support/node.js';
import { execute, UNASKED } from '../support/shell.js';
import { CASES, FILES } from './shell-cases.js';

test.runIf(process.platform === 'linux')(
  'commands print, exit and leave files as they do in Bash',
  { timeout: 120_000 },
  async ({ page, sim }) => {
    for (const [name, command] of Object.entries(CASES)) {
      const given = ['LANG=C.UTF-8 bash .case < /dev/null', { ...FILES, '.case': command }];
      expect.soft(await inSandbox(page, sim, ...given), name).toEqual(inNode(...given));
    }
  },
);

test('zip, unzip, jq, bc and a log of the script itself', async ({ page, sim }) => {
  await page.evaluate((options) => start(options), UNASKED);
  await seed(page, { 'src/é': [255, 0, 200], 'src/b/c.log': 'log' });
  const results = await execute(page, sim, [
    `zip -qr a src -x '*.log' && unzip -Z1 a.zip && unzip -q a.zip -d out && cmp src/é out/src/é`,
    'unzip -q a.zip',
    `jq -nr '["é", 2] | @csv, @base64, @sh'`,
    `echo 'scale=3; -1/8; 2^70; sqrt(2); 0.9 > 0.8' | bc`,
    `bash -c 'exec > >(tee log) 2>&1; echo a >&2; echo b; exit 3'; echo $?; cat log`,
  ]);
  expect(results).toEqual([
    'src/\nsrc/b/\nsrc/é\n',
    'unzip: src/é exists, and was kept. Use -o to replace it.\nExit code 1.',
    `"é",2\nWyLDqSIsMl0=\n'é' 2\n`,
    '-.125\n1180591620717411303424\n1.414\n1\n',
    'a\nb\n3\na\nb\n',
  ]);
});
