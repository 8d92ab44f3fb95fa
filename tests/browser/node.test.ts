import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { seed, textAt } from '../support/browser.js';
import { test } from '../support/shared.js';
import { inNode, inSandbox } from '../support/node.js';
import { execute, UNASKED } from '../support/shell.js';
import { CASES } from './node-cases.js';

test('programs print, exit and leave files as they do in Node', { timeout: 90_000 }, async ({ page, sim }) => {
  const skill = { 'check.mjs': readFileSync('public/skills/link-check/scripts/check.mjs') };
  for (const [name, [command, own = {}]] of Object.entries(CASES)) {
    const files = command.includes('check.mjs') ? { ...own, ...skill } : own;
    expect.soft(await inSandbox(page, sim, command, files), name).toEqual(inNode(command, files));
  }
});

async function startWith(page, files, options = {}) {
  await page.evaluate((options) => start(options), { ...UNASKED, ...options });
  await seed(page, files);
}

test('TypeScript runs under node, tsx and npx tsx, and ESM needs no declaration', async ({ page, sim }) => {
  await startWith(page, {
    'main.ts': `import { area, type Shape } from './shapes.js'; import { Unit } from './unit';
      const shape = { side: 2 } satisfies Shape;
      if (require.main === module) console.log(area(shape), Unit[Unit.Metre], __dirname, process.argv[2]);`,
    'shapes.ts':
      'export interface Shape { side: number }\nexport const area = <T extends Shape>(s: T): number => s.side! ** 2;',
    'unit/index.ts': 'export enum Unit { Metre }',
    'plain.js': 'import { sep } from "path"; export default sep',
  });
  const commands = ['node main.ts a', 'tsx main.ts a', 'npx -y tsx main.ts a', 'node --import tsx main.ts a'];
  expect(await execute(page, sim, [...commands, `node -p 'require("./plain.js").default'`])).toEqual([
    ...commands.map(() => '4 Metre /workspace a\n'),
    '/\n',
  ]);
});

test("an error names the script's own file, line and column", async ({ page, sim }) => {
  await startWith(page, {
    'a.js': '\nfunction read(x) {\n  return x.y;\n}\nread();',
    'b.mjs':
      'import {\n  sep } from "path";\nexport const c = await 1;\nexport default new Error("no");\n  throw new Error(sep);',
    'c.ts': 'interface A {\n  a: 1\n}\nthrow new Error("typed");',
    'd.js': 'const a = 1;\nconst b = (;',
    'e.ts': '\nlet a: = 1',
  });
  const [a, b, c, d, e] = await execute(page, sim, ['node a.js', 'node b.mjs', 'node c.ts', 'node d.js', 'node e.ts']);
  expect(a).toBe(
    "TypeError: Cannot read properties of undefined (reading 'y')\n    at read (/workspace/a.js:3:12)\n    at /workspace/a.js:5:1\nExit code 1.",
  );
  expect(b).toContain('Error: /\n    at file:///workspace/b.mjs:5:9');
  expect(c).toContain('/workspace/c.ts:4:7');
  expect(d).toContain('/workspace/d.js:2\nconst b = (;\n           ^\n\nSyntaxError');
  expect(e).toContain('/workspace/e.ts:2\nlet a: = 1\n       ^');
});

test('what cannot run fails at once and says why, even if the script hides the error', async ({ page, sim }) => {
  await startWith(page, {
    'addon.node': 'x',
    'late.mjs': 'import "./first.mjs"; import "left-pad"',
    'first.mjs': 'console.log("ran")',
  });
  const cases = {
    'node late.mjs': /^Error: Cannot find package 'left-pad'.*cannot be installed/s,
    [`node -e 'require("./addon")'`]: /native addon \/workspace\/addon.node is not available/,
    [`node -e 'http.createServer().listen(80)'`]: /cannot listen on a port.*Exit code 1/s,
    [`node -e 'try { child_process.execSync("ls") } catch {}'`]: /^node: child_process.execSync is not available/,
    [`node -e 'require("node:sqlite")'`]: /node:sqlite is not available/,
    'npx cowsay': /cowsay cannot run.*Exit code 127/s,
    'npm install': /cannot be installed.*Exit code 127/s,
    'node --watch a.js': /bad option: --watch/,
  };
  expect(await execute(page, sim, Object.keys(cases))).toEqual(
    Object.values(cases).map((text) => expect.stringMatching(text)),
  );
});

test('permissions hold, and a run leaves nothing for the next', async ({ page, sim }) => {
  const permissions = [{ operations: ['read', 'write'], paths: ['/workspace/secret'], mode: 'deny' }];
  await startWith(page, { secret: 'hidden' }, { permissions });
  const [read, write, , next] = await execute(page, sim, [
    `node -p 'fs.readFileSync("secret", "utf8")'`,
    `node -e 'fs.appendFileSync("secret", "more")'`,
    `node -e 'globalThis.left = fs.left = 1'`,
    `node -p '[globalThis.left, fs.left]'`,
  ]);
  expect(read).toMatch(/EACCES|ENOENT/);
  expect(write).toContain('Exit code 1');
  expect(await textAt(page, 'secret')).toBe('hidden');
  expect(next).toBe('[ undefined, undefined ]\n');
});

test('fetch and http go through the network policy', async ({ page, sim }) => {
  const server = createServer(async (request, response) => {
    let body = '';
    for await (const chunk of request) body += chunk;
    response
      .writeHead(201, { 'access-control-allow-origin': '*' })
      .end(JSON.stringify([request.method, request.url, body]));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const script = `fetch('${origin}/a', { method: 'POST', body: 'é' }).then(async (response) => {
    console.log(response.status, await response.json());
    require('http').get('${origin}/b?c', (answer) => answer.pipe(process.stdout));
  })`;
  await startWith(page, { 'main.js': script }, { network: { allow: [origin] } });
  expect(await execute(page, sim, ['node main.js'])).toEqual([`201 [ 'POST', '/a', 'é' ]\n["GET","/b?c",""]`]);
});
