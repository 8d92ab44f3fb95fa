import { expect } from 'vitest';
import { call, seed } from '../support/browser.js';
import { test } from '../support/shared.js';
import { approving, execute, UNASKED } from '../support/shell.js';

const begin = (page, options) => page.evaluate((options) => start(options), { ...UNASKED, ...options });

test('a file that needs approval is read only with it', async ({ page, sim }) => {
  await begin(page, { permissions: [{ operations: ['read'], paths: ['/workspace/diary'], mode: 'ask' }] });
  await seed(page, { diary: 'private', 'a.js': 'console.log(require("fs").readFileSync("diary", "utf8"))' });
  const commands = ['cat diary', 'node a.js diary', 'node a.js'];
  expect((await approving(page, sim, commands, 'reject')).texts.join()).not.toContain('private');
  const { texts } = await approving(page, sim, commands);
  expect(texts).toEqual(['private', 'private\n', expect.stringMatching(/EACCES.*name it on the command line/)]);
});

test('what others write while a script runs is kept, and the next script sees it', async ({ page, sim, site }) => {
  await begin(page, { network: { allow: [site.url] } });
  await seed(page, { read: 'old', untouched: 'old', gone: 'old', 'folder/a': 'old' });
  site.routes['/meanwhile'] = async (_, response) => {
    await seed(page, { read: 'new', untouched: 'new', 'folder/b': 'new' });
    await page.evaluate(() => agent.files.remove('gone'));
    response.end();
  };
  const script = `fs.copyFileSync("read", "copy"); fs.rmSync("folder", { recursive: true }); fetch("${site.url}/meanwhile")`;
  const show = `node -p 'fs.readdirSync(".", { recursive: true }).filter((name) => name !== "folder").map((name) => name + "=" + fs.readFileSync(name)).sort().join()'`;
  expect(await execute(page, sim, [`node -e '${script}'`, show])).toEqual([
    '(no output)',
    'copy=old,folder/b=new,read=new,untouched=new\n',
  ]);
});

test('a program reads part of a large file, and programs and tools see each other at once', async ({ page, sim }) => {
  await begin(page);
  await page.evaluate(() => agent.files.write('large', new Uint8Array(5e6).fill(7, -1)));
  const last = `node -p 'const byte = Buffer.alloc(1); fs.readSync(fs.openSync("large"), byte, 0, 1, 4999999); byte[0]'`;
  const { texts } = await approving(page, sim, [
    `${last} > a; node -e 'fs.appendFileSync("a", "node\\n")'; echo shell >> a`,
    ['edit_file', { file_path: '/workspace/a', old_string: 'node', new_string: 'tool' }],
    `node -p 'fs.readFileSync("a", "utf8")'`,
  ]);
  expect(texts[2]).toBe('7\ntool\nshell\n\n');
});

test("a thread's /tmp is its own", async ({ page, sim }) => {
  const list = `node -p 'fs.readdirSync("/tmp").join()'; ls /tmp`;
  expect(await execute(page, sim, ['echo > /tmp/mine', list])).toEqual(['(no output)', 'mine\nmine\n']);
  sim.reply(call('execute', { command: `${list}; echo end` }), 'Done.');
  await page.evaluate(() => agent.thread('other').send('Go').result);
  expect(JSON.stringify(sim.requests.at(-1).body.messages)).toContain('"\\nend\\n"');
});
