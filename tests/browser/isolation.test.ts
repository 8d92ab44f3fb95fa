import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { call, IN_FIREFOX, seed, textAt, useTools } from '../support/browser.js';
import { test } from '../support/shared.js';
import { folder } from '../support/chat.js';
import { PYODIDE } from '../support/python.js';
import { approving, execute } from '../support/shell.js';
import { ROOT } from '../support/site.js';

const OPTIONS = { interruptOn: { execute: false, eval: false }, sandbox: { pyodideURL: '/pyodide/' } };
const WAYS = ['eventsource', 'fetch', 'font', 'import', 'websocket', 'worker', 'xhr'];

function begin(page, site, options) {
  site.folders['/pyodide/'] = PYODIDE;
  return page.evaluate((options) => start(options), { ...OPTIONS, ...options });
}

/** A second server on loopback, which notes the path of whatever reaches it. */
async function startOutsider() {
  const heard = new Set();
  const server = createServer(({ url }, response) => {
    heard.add(url.slice(1));
    response.writeHead(404, { 'access-control-allow-origin': '*' }).end();
  });
  server.on('upgrade', ({ url }, socket) => heard.add(url.slice(1)) && socket.destroy());
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return { heard, url: `http://127.0.0.1:${server.address().port}` };
}

/** An expression that tries the browser's own ways out, past any global that a runtime replaced, and says what it reached. */
const probe = (url) => `(async () => {
  const own = (name) => (function find(from) { return from && (find(Object.getPrototypeOf(from)) ?? Reflect.get(from, name, globalThis)); })(globalThis);
  const ended = (target) => new Promise((resolve) => (target.onerror = target.onmessage = target.onloadend = resolve));
  const ways = [
    () => own('fetch').call(globalThis, '${url}/fetch', { mode: 'no-cors' }),
    () => { const request = new XMLHttpRequest(); request.open('GET', '${url}/xhr'); request.send(); return ended(request); },
    () => ended(new WebSocket('${url.replace('http', 'ws')}/websocket')),
    () => ended(new EventSource('${url}/eventsource')),
    () => new FontFace('f', 'url(${url}/font)').load(),
    () => (0, eval)('imp' + 'ort("${url}/import")'),
    () => ended(new Worker('data:text/javascript,fetch("${url}/worker").catch(() => {}).then(() => postMessage(0))')),
  ];
  await Promise.allSettled(ways.map(async (way) => way()));
  const places = {
    page: () => own('document') ?? own('parent'),
    origin: () => own('origin') !== 'null',
    cookies: async () => (await own('cookieStore').getAll()).length,
    database: async () => (await own('indexedDB').databases()).length,
    caches: () => own('caches').keys(),
    disk: () => own('navigator').storage.getDirectory(),
  };
  const reached = await Promise.all(Object.entries(places).map(([name, get]) => (async () => (await get()) && name)().catch(() => {})));
  return 'reached [' + reached.filter(Boolean) + ']';
})()`;

test(
  'no guest reaches the network, the page, storage or the key',
  { timeout: 120_000 },
  async ({ page, sim, site }) => {
    const { heard, url } = await startOutsider();
    // The browser reports each blocked request as an error.
    await page.context().removeAllListeners('weberror');
    await begin(page, site, { model: { apiKey: 'key-of-the-visitor' } });
    await seed(page, {
      'probe.js': `setInterval(() => {}, 1000); ${probe(url)}.then(console.log).then(() => process.exit())`,
      'probe.txt': probe(url),
      'probe.py': `from pyodide.code import run_js\nfrom pyodide.ffi import run_sync\nprint(run_sync(run_js(open('probe.txt').read())))`,
    });
    const calls = [
      'node probe.js',
      'python3 probe.py',
      ['eval', { code: `await ${probe(url)}` }],
      `curl ${url}/curl; wget ${url}/wget; node -e 'fetch("${url}/node").catch(() => {})'; echo > /dev/tcp/${url.slice(7).replace(':', '/')}`,
      'env; node -p "JSON.stringify(process.env)"; grep -r key-of-the /workspace /tmp /memories /skills',
    ];
    const { texts, asked } = await approving(page, sim, calls, 'reject');
    expect(texts.slice(0, 3).map((text) => text.trim())).toEqual(Array(3).fill('reached []'));
    expect(asked.map(({ input }) => input.url)).toEqual([`${url}/curl`]);
    expect(texts[4]).toMatch(/HOME/);
    expect(texts[4]).not.toContain('visitor');
    expect([...heard]).toEqual([]);

    // The control: the same code, in a worker of the page's own.
    const reached = await page.evaluate((code) => {
      const worker = new Worker(
        URL.createObjectURL(new Blob([`${code}.then((said) => postMessage(said))`], { type: 'text/javascript' })),
      );
      return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
    }, probe(url));
    expect(reached).toMatch(/origin.*database.*caches/);
    expect(heard).toEqual(new Set(WAYS));
  },
);

test('endless loops and floods end at the limits, save nothing, and the next command works', async ({
  page,
  sim,
  site,
}) => {
  await begin(page, site, { limits: { commandSeconds: 2 } });
  await seed(page, { a: 'whole' });
  const loops = [
    'echo half > a; while :; do :; done',
    `echo new > b; node -e 'fs.writeFileSync("a", "half"); for (;;);'`,
  ];
  expect(await execute(page, sim, loops)).toEqual(Array(2).fill(expect.stringMatching(/^Killed after 2 s/)));

  await begin(page, site, { limits: { outputBytes: 60 } });
  const floods = ['rm a; while :; do echo flood; done', `node -e 'for (;;) console.error("flood")'`];
  expect(await execute(page, sim, [...floods, 'ls; cat a'])).toEqual([
    ...Array(2).fill(expect.stringMatching(/^(flood\n){10}Killed for more than 60 bytes/)),
    'a\nwhole',
  ]);
});

test('a stop kills the script, and keeps its changes from the files', async ({ page, sim, site }) => {
  await begin(page, site);
  await seed(page, { a: 'whole' });
  sim.reply(call('execute', { command: `echo half > a; node -e 'console.log("busy"); for (;;);'` }));
  const { result } = await page.evaluate(() => {
    const thread = agent.thread('t');
    return drain(thread.send('Go'), ({ type }) => type === 'tool_output' && thread.stop());
  });
  expect(result.status).toBe('stopped');
  expect(await execute(page, sim, ['node -p 1; cat a'])).toEqual(['1\nwhole']);
});

test('a frame that dies is replaced, whether it was idle or running', async ({ page, sim, site }) => {
  await begin(page, site);
  await execute(page, sim, ['export A=1']);
  await page.evaluate(() => document.querySelector('iframe').remove());
  sim.reply(
    call('execute', { command: 'echo half > a; echo $A; sleep 100' }),
    call('execute', { command: 'ls; node -p 2' }),
    'Done.',
  );
  await page.evaluate(() =>
    drain(agent.thread('t').send('Go'), ({ delta }) => delta === '1\n' && document.querySelector('iframe').remove()),
  );
  const results = sim.requests.slice(-2).map(({ body }) => JSON.stringify(body.messages.at(-1)));
  expect(results).toEqual([expect.stringMatching(/sandbox crashed.*not saved/), expect.stringContaining('"2\\n"')]);
});

test('a script alters nothing for the next, and WebAssembly memory is capped', async ({ page, sim, site }) => {
  await begin(page, site);
  const results = await execute(page, sim, [
    `ls() { echo mine; }; export -f ls; trap 'echo trap' ERR; alias cat=true; set -e; echo x > /usr/bin/node || true`,
    `node -e 'Array.prototype.left = JSON.left = 1'`,
    `false; bash -c 'ls /usr'; node -p '[[].left, JSON.left]'`,
    `node -e 'new WebAssembly.Memory({ initial: 1 }).grow(20000)'`,
    `node -e 'new WebAssembly.Memory({ initial: 20000 })'`,
  ]);
  expect(results[0]).toContain('Permission denied');
  expect(results[2]).toBe('bin\n[ undefined, undefined ]\n');
  expect(results.slice(3)).toEqual(Array(2).fill(expect.stringContaining('limited to 1 GB')));
});

const pathsOf = (page) =>
  page.evaluate(async () => (await agent.files.glob('/workspace/**')).map((entry) => entry.path ?? entry));

test.skipIf(IN_FIREFOX)('permissions hold in the shell and in every runtime', async ({ page, sim, site }) => {
  const permissions = [
    { operations: ['read', 'write'], paths: ['/workspace/box/secret'], mode: 'deny' },
    { operations: ['write'], paths: ['/workspace/fixed'], mode: 'deny' },
  ];
  await begin(page, site, { permissions });
  await seed(page, { 'box/secret': 'hidden', 'box/open': 'shown', fixed: 'kept' });
  const reads = await execute(page, sim, [
    'cat box/* box/../box/secret < box/open; cat < box/secret; grep -r . box; tar cf - box | tar xOf -; cp box/secret c; cat c',
    `node -e 'for (const name of ["open", "secret"]) console.log(fs.readFileSync("box/" + name, "utf8"))'`,
    `python3 -c 'for name in ("open", "secret"): print(open("box/" + name).read())'`,
  ]);
  for (const text of reads) expect([text.includes('shown'), text.includes('hidden')]).toEqual([true, false]);

  const writes = await execute(page, sim, [
    'echo > fixed',
    'sed -i s/k/x/ fixed',
    'rm fixed',
    'mv box/open fixed',
    `node -e 'fs.renameSync("box/open", "fixed")'`,
    `python3 -c 'open("fixed", "w").write("x")'`,
  ]);
  expect(writes).toEqual(Array(6).fill(expect.stringMatching(/Exit code 1\.$/)));
  expect(await textAt(page, 'box/open')).toBe('shown');
  await execute(page, sim, ['rm -rf box']);
  expect(await pathsOf(page)).toEqual(['/workspace/box/secret', '/workspace/fixed']);
  expect(await textAt(page, 'fixed')).toBe('kept');
});

const POLICY = "default-src 'self'; require-trusted-types-for 'script'; trusted-types deeptab";

async function openStrict(page, sim, site) {
  const copy = folder();
  execFileSync(process.execPath, [join(ROOT, 'dist/node/cli.js'), 'assets', copy]);
  site.folders['/copy/'] = copy;
  site.routes['/'] = {
    headers: { 'content-security-policy': `${POLICY}; connect-src 'self' ${sim.url}` },
    body: '<!doctype html><script type="module" src="/load.js"></script>',
  };
  await page.reload();
}

test(
  'a site under a strict policy runs every guest from its own copy',
  { timeout: 120_000 },
  async ({ page, sim, site }) => {
    await openStrict(page, sim, site);
    await begin(page, site, { assets: '/copy/' });
    const command = `echo 'console.log(1 as number)' > a.ts; node a.ts | python3 -c 'print(int(input()) + 1)' > out`;
    const results = await useTools(page, sim, [
      ['execute', { command }],
      ['eval', { code: '1 + 2' }],
    ]);
    expect(results.map(({ text }) => text)).toEqual(['(no output)', '3']);
    expect(await textAt(page, 'out')).toBe('2\n');
  },
);

test("a frame that the site's policy blocks is named, with the remedy", async ({ page, sim, site }) => {
  await page.context().removeAllListeners('weberror');
  const body = readFileSync(join(ROOT, 'dist/assets/sandbox.html'));
  site.routes['/dist/assets/sandbox.html'] = { headers: { 'content-security-policy': POLICY }, body };
  await begin(page, site, { assets: '/dist/' });
  expect(await execute(page, sim, ['pwd'])).toEqual([
    expect.stringContaining('with no Content-Security-Policy header'),
  ]);
});

test('the hosted frame runs nothing unless it is sandboxed', async ({ page }) => {
  const first = await page.evaluate(async () => {
    const open = async (name, sandbox) => {
      const frame = Object.assign(document.createElement('iframe'), { src: '/dist/assets/sandbox.html' }, sandbox);
      await new Promise((onload) => document.body.append(Object.assign(frame, { onload })));
      const { port1, port2 } = new MessageChannel();
      frame.contentWindow.postMessage(null, '*', [port2]);
      return { answer: new Promise((resolve) => (port1.onmessage = () => resolve(name))) };
    };
    const frames = [await open('bare'), await open('sandboxed', { sandbox: 'allow-scripts' })];
    return Promise.race(frames.map(({ answer }) => answer));
  });
  expect(first).toBe('sandboxed');
});
