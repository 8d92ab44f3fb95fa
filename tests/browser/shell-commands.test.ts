import { expect } from 'vitest';
import { seed } from '../support/browser.js';
import { test } from '../support/shared.js';
import { inNode, inSandbox } from '../support/node.js';
import { execute, UNASKED } from '../support/shell.js';
import { CASES, FILES } from './shell-cases.js';
import { mutations } from './shell-mutations.js';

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

test('jq changes what a filter selects, and reads files, variables and the environment', async ({ page, sim }) => {
  const results = await execute(page, sim, [
    `echo '[{"n":"c","v":1},{"n":"b","v":2}]' > j; jq -c 'del(.[] | select(.v > 1)), ((.[] | select(.n == "b")).v |= 9), (map(.n) | unique)' j`,
    `echo '" \\(env.A) \\($b) \\($c[0][1].v)"' > f; A=é jq -jnf f --arg b j --slurpfile c j`,
    `jq -e '.[2]' < j; jq '.[0].n + 1' j`,
  ]);
  expect(results).toEqual([
    '[{"n":"c","v":1}]\n[{"n":"c","v":1},{"n":"b","v":9}]\n["b","c"]\n',
    ' é j 2',
    expect.stringMatching(/^null\n.*cannot be added\nExit code 5\.$/),
  ]);
});

test('scripts for awk and sed may have a byte order mark and CRLF', async ({ page, sim }) => {
  await page.evaluate((options) => start(options), UNASKED);
  await seed(page, { p: '\ufeffBEGIN { print "a" }\r\n', s: '\ufeffs/a/b/\r\n' });
  expect(await execute(page, sim, ['awk -f p | sed -f s'])).toEqual(['b\n']);
});

test('an endless program ends once head has enough, and keeps its files', async ({ page, sim }) => {
  const endless = `node -e 'fs.writeFileSync("a", "kept"); for (;;) console.log("y".repeat(999))' 2>/dev/null`;
  expect(await execute(page, sim, [`${endless} | head -c 2; ${endless} | head | wc -l; cat a`])).toEqual([
    'yy10\nkept',
  ]);
});

test('zip, unzip, jq, bc, rg, column, refusals and a log of the script itself', async ({ page, sim }) => {
  await page.evaluate((options) => start(options), UNASKED);
  await seed(page, { 'src/é': [255, 0, 200], 'src/b/c.log': 'log' });
  const results = await execute(page, sim, [
    `zip -qr a src -x '*.log' && unzip -Z1 a.zip && unzip -q a.zip -d out && cmp src/é out/src/é`,
    'unzip -q a.zip',
    `jq -nr '["é", 2] | @csv, @base64, @sh'`,
    `echo 'scale=3; -1/8; 2^70; sqrt(2); 0.9 > 0.8' | bc`,
    `bash -c 'exec > >(tee log) 2>&1; echo a >&2; echo b; exit 3'; echo $?; cat log`,
    `printf 'a,,c\\n日本,b,A\\n' | tee t | column -ts,; rg a < t; rg -o '\\w+' t | tail -3; rg a nope; echo $?; cp t t.txt; file -b t.txt`,
    'rm -rf "$unset/"; touch -d yesterday t; stat -c %i t; find t -atime 1; ls t',
  ]);
  expect(results).toEqual([
    'src/\nsrc/b/\nsrc/é\n',
    'unzip: src/é exists, and was kept. Use -o to replace it.\nExit code 1.',
    `"é",2\nWyLDqSIsMl0=\n'é' 2\n`,
    '-.125\n1180591620717411303424\n1.414\n1\n',
    'a\nb\n3\na\nb\n',
    'a        c\n日本  b  A\na,,c\n日本\nb\nA\nrg: nope: No such file or directory\n2\nUnicode text, UTF-8 text\n',
    expect.stringMatching(/^rm: refusing to remove '\/'\n(.* is not supported here\n){3}t\n$/),
  ]);
});

test("a damaged program or pattern gets the command's own complaint, and never one of JavaScript's", async ({
  page,
  sim,
}) => {
  const [complaints] = await execute(page, sim, [mutations(1, 240)]);
  expect(complaints).toMatch(/^awk: .*^sed: .*^end\n$/ms);
  expect(complaints).not.toMatch(/undefined|not a function|not iterable|Cannot read|Invalid regular|BigInt|call stack/);
});
