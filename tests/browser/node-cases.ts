/** Programs that must do in the sandbox what they do in Node: a command line, and the files that it starts with. */
const js = String.raw;
const cjs = (source, files = {}) => ['node main.js', { 'main.js': source, ...files }];
const esm = (source, files = {}) => ['node main.mjs', { 'main.mjs': source, ...files }];

export const CASES = {
  '-p and -e': [
    `node -p '({ a: [1, { b: 2n }], p: path.extname("a.b") })'; node -e 'console.log(process.argv.slice(1))' a b`,
  ],
  'a program on stdin': [`echo 'console.log(1 + 1, process.argv.slice(1))' | node - x`],
  '--input-type=module': [`node --input-type=module -e 'import { sep } from "path"; console.log(await sep)'`],
  'arguments and environment': [
    `A='é ü' node main.js --flag 'two words' ''`,
    { 'main.js': 'process.env.B = 1; console.log(process.argv.slice(2), process.env.A, process.env.B, process.env.C)' },
  ],
  'a check of syntax': [
    'node --check good.js; echo $?; node -c bad.js',
    { 'good.js': 'console.log(1)', 'bad.js': 'a b' },
  ],
  'exit codes': [
    `node -e 'process.exitCode = 3'; echo $?; node -e 'throw 1'; echo $?; node -e 'Promise.reject(new Error("x"))'; echo $?; node -e 'setTimeout(() => a.b)'; echo $?; node missing.js`,
  ],
  'process.exit, even when caught': cjs(js`
    process.on('exit', (code) => console.log('exit', code));
    setTimeout(() => console.log('never'), 5);
    (async () => {
      try { await 0; process.exit(4) } catch { require('fs').writeFileSync('never', ''); console.log('never') }
    })().catch(() => process.exit(5));`),
  'handlers of uncaught errors': cjs(js`
    process.on('uncaughtException', (error) => console.log('caught', error.message));
    process.on('unhandledRejection', (error) => { console.log('rejected', error); setTimeout(() => { throw new Error('b') }) });
    process.once('beforeExit', () => setTimeout(() => console.log('once more')));
    Promise.reject('a');`),
  'the order of the event loop': cjs(
    js`
    const log = console.log;
    setTimeout(() => {
      setTimeout(() => log('timeout'));
      setImmediate(() => { log('immediate'); Promise.resolve().then(() => { process.nextTick(log, 'late tick'); queueMicrotask(() => log('micro')) }) });
      const start = Date.now(); process.nextTick(() => log('inner tick', Date.now() >= start));
    }, 5);
    Promise.resolve().then(() => log('promise'));
    process.nextTick(() => log('tick'));
    setInterval(() => {}, 10).unref();
    clearTimeout(+setTimeout(() => log('never'), 1));
    log('main');`.replace("setTimeout(() => log('timeout'));", "setTimeout(() => log('timeout'), 100);"),
  ),
  'intervals and promised timers': esm(js`
    import { setTimeout as wait } from 'node:timers/promises';
    let n = 0;
    await new Promise((done) => { const timer = setInterval(() => ++n === 3 && done(clearInterval(timer)), 1) });
    console.log(n, await wait(2, 'v'), await wait(1e5, 0, { signal: AbortSignal.abort() }).catch((error) => error.name));`),
  'an unsettled top-level await': esm('await new Promise(() => {})'),
  'the work of web APIs': cjs(js`(async () => {
    console.log(await new Response(new Blob(['a']).stream().pipeThrough(new CompressionStream('gzip')).pipeThrough(new DecompressionStream('gzip'))).text());
    console.log(Buffer.from(await crypto.subtle.digest('SHA-1', Buffer.from('a'))).toString('hex'), crypto.randomUUID().length, structuredClone(new Map([[1, 2]])));
  })()`),
  'console formatting': cjs(js`
    class Point { x = 1 } const loop = { s: Symbol('s'), f() {}, d: new Date(0), r: /a/g }; loop.loop = loop;
    console.log(new Point(), loop, new Set([1]), [, 1], Buffer.alloc(60), new Uint8Array(2), Object.create(null), Array.from({ length: 120 }, (_, i) => i));
    console.log('%s %d %j %o %%', 'a', 1.5, { a: 1 }, [1], 'rest', -0, { a: { b: { c: { d: 1 } } } });
    console.group('g'); console.log('a\nb'); console.groupEnd(); console.count(); console.dir({ a: { b: { c: { d: 1 } } } }, { depth: null });
    console.table([{ a: 1, b: 'x' }, { a: 22, c: [1] }]); console.table({ k: 1 }); console.table(new Map([['a', 1]]));`),
  CommonJS: cjs(
    js`#!/usr/bin/env node
    exports.early = 1;
    console.log(require('./lib'), require('./data'), require('./cycle'), require.main === module, this === exports, module.id);
    delete require.cache[require.resolve('./lib')];
    require('./lib');
    try { require('./none') } catch (error) { console.log(error.code) }
    import('./e.mjs').then((e) => console.log(e));
    return;`,
    {
      'lib/index.js':
        '\uFEFFconsole.log("loading", require.main === module);\r\nmodule.exports = require("path").basename(__dirname) // end',
      'data.json': '\uFEFF{"a":1}',
      'cycle.js': 'exports.saw = require("./main").early',
      'e.mjs': 'export const b = 1, a = 2; export default 3',
    },
  ),
  'ES modules': esm(
    js`
    console.log(count, typeof module, typeof __dirname, this);
    import anonymous, { count, add, renamed, all } from './a b.mjs';
    import common, { named } from './common.cjs';
    import data from './data.json' with { type: 'json' };
    import { createRequire } from 'node:module';
    import { fileURLToPath, pathToFileURL } from 'node:url';
    const require = createRequire(import.meta.url);
    add();
    console.log(count, anonymous(), renamed, Object.keys(all), common, named, data, require('./data.json'));
    console.log(fileURLToPath(import.meta.url) === process.argv[1], import.meta.url === pathToFileURL('main.mjs').href, import.meta.dirname === process.cwd());
    console.log((await import('./slow.mjs?again')).slow, await import('./none.mjs').catch((error) => error.code), { import(a) { return a } }.import('import(x)'));`,
    {
      'a b.mjs': `export let count = 0\nexport function add() { count++ }\nexport { slow as renamed } from './slow.mjs'\nexport * as all from './star.mjs'\nexport default function () { return 'anonymous' }\n[1].map(String)`,
      'slow.mjs':
        'export const { slow } = await new Promise((done) => setTimeout(done, 5, { slow: 1 })); console.log("slow")',
      'star.mjs': 'export * from "./slow.mjs"',
      'common.cjs': 'exports.named = 1',
      'data.json': '[1]',
    },
  ),
  'a cycle of ES modules': esm(`import { b } from './b.mjs'; export const a = () => 'a'; console.log(b())`, {
    'b.mjs': `import { a } from './main.mjs'; export const b = () => a() + 'b'`,
  }),
  'a missing export': esm(`import { nope } from 'node:fs'; console.log('never')`),
  packages: esm(
    `import a from 'a'; import sub from 'a/sub/x'; import b from '@s/b'; import own from '#own'; console.log(a, sub, b, own, await import('a/hidden.js').catch((error) => error.code))`,
    {
      'package.json': '{ "type": "module", "imports": { "#own": "./own.js" } }',
      'own.js': 'export default "own"',
      'node_modules/a/package.json':
        '{ "exports": { ".": { "browser": "./no.js", "import": "./i.mjs", "require": "./r.js" }, "./sub/*": "./lib/*.js" } }',
      'node_modules/a/i.mjs': 'export default "imported"',
      'node_modules/a/r.js': 'module.exports = "required"',
      'node_modules/a/lib/x.js': 'module.exports = "x"',
      'node_modules/@s/b/package.json': '{ "main": "lib/b" }',
      'node_modules/@s/b/lib/b.js': 'module.exports = require("a")',
    },
  ),
  'files, synchronously': cjs(js`
    const fs = require('fs');
    fs.mkdirSync('a/b', { recursive: true }); fs.writeFileSync('a/b/c', 'é'); fs.appendFileSync('a/b/c', Buffer.from([0, 255]));
    fs.cpSync('a', 'copy', { recursive: true }); fs.renameSync('a/b', 'a/d'); fs.copyFileSync('a/d/c', 'e'); fs.truncateSync('e', 2);
    console.log(fs.readdirSync('.', { recursive: true }).sort(), fs.readdirSync('a', { withFileTypes: true }).map((e) => [e.name, e.isDirectory()]));
    console.log(fs.readFileSync('a/d/c'), fs.readFileSync('e', 'utf8'), fs.statSync('e').size, fs.existsSync('no'), fs.statSync('no', { throwIfNoEntry: false }));
    fs.rmSync('a', { recursive: true }); fs.rmSync('no', { force: true }); process.chdir('copy'); fs.writeFileSync('here', '6869', 'hex');`),
  'errors of files': cjs(js`
    const fs = require('fs');
    fs.mkdirSync('d'); fs.writeFileSync('d/f', '');
    for (const work of [() => fs.readFileSync('no'), () => fs.readFileSync('d'), () => fs.writeFileSync('no/f', ''), () => fs.writeFileSync('d', ''),
      () => fs.writeFileSync('d/f', '', { flag: 'wx' }), () => fs.mkdirSync('d'), () => fs.mkdirSync('x/y'), () => fs.rmdirSync('d'), () => fs.readdirSync('d/f'),
      () => fs.statSync('d/f/g'), () => fs.renameSync('no', 'b'), () => fs.unlinkSync('no'), () => fs.accessSync('no'), () => fs.readFileSync(), () => fs.writeFileSync('f', 1), () => fs.closeSync(99)])
      try { work(); console.log('worked') } catch ({ code, message }) { console.log(code, message) }`),
  descriptors: cjs(js`
    const fs = require('fs');
    const fd = fs.openSync('f', 'w+');
    for (let i = 0; i < 2000; i++) fs.writeSync(fd, i + '\n');
    fs.writeSync(fd, 'X', 2); fs.renameSync('f', 'g'); fs.writeSync(fd, Buffer.from('abcd'), 1, 2);
    const buffer = Buffer.alloc(6);
    console.log(fs.readSync(fd, buffer, 0, 6, 0), buffer, fs.fstatSync(fd).size);
    fs.writeSync(1, 'out\n'); fs.writeFileSync('/dev/null', 'x');`),
  'files, with callbacks and promises': esm(js`
    import fs, { promises } from 'fs'; import { open, readFile, opendir } from 'fs/promises'; import { promisify } from 'util';
    await promises.writeFile('f', ['a\n', 'b\n']);
    console.log(await readFile(new URL('f', import.meta.url), 'utf8'), await promisify(fs.readFile)('f'), await readFile('no').catch((error) => error.message));
    const file = await open('f', 'r+'); await file.write('A', 0); console.log((await file.stat()).size, (await file.read(Buffer.alloc(2), 0, 2, 0)).buffer); await file.close();
    for await (const line of (await open('f')).readLines()) console.log(line);
    for await (const entry of await opendir('.')) if (entry.name === 'f') console.log(entry.isFile());
    fs.stat('no', (error) => console.log(error.code));`),
  streams: esm(js`
    import fs from 'fs'; import zlib from 'zlib'; import { Readable, Transform } from 'stream'; import { pipeline } from 'stream/promises'; import { once } from 'events';
    const upper = new Transform({ transform: (chunk, _, done) => done(null, String(chunk).toUpperCase()) });
    await pipeline(Readable.from(Array(3000).fill('line of forty characters, more or less\n')), upper, zlib.createGzip(), fs.createWriteStream('z'));
    await pipeline(fs.createReadStream('z'), zlib.createGunzip(), fs.createWriteStream('out')); fs.unlinkSync('z');
    const part = fs.createReadStream('out', { start: 5, end: 12, encoding: 'utf8' }); part.pipe(process.stdout); await once(part, 'close');
    fs.createReadStream('no').on('error', (error) => console.log(error.code));`),
  'stdin in each way': [
    `for way in sync events lines; do printf 'é1\\r\\n\\nlast' | node main.mjs $way; done`,
    {
      'main.mjs': js`import fs from 'fs'; import readline from 'readline';
      if (process.argv[2] === 'sync') console.log([fs.readFileSync(0, 'utf8')]);
      if (process.argv[2] === 'events') process.stdin.setEncoding('utf8').on('data', (text) => console.log([text])).on('end', () => console.log('end', process.stdin.isTTY));
      if (process.argv[2] === 'lines') for await (const line of readline.createInterface({ input: process.stdin })) console.log([line]);`,
    },
  ],
  'a question': [
    'echo Ada | node main.mjs',
    {
      'main.mjs': `import { createInterface } from 'readline/promises'; const rl = createInterface({ input: process.stdin, output: process.stdout }); console.log(await rl.question('Name? ')); rl.close()`,
    },
  ],
  'crypto, buffers and zlib': cjs(js`
    const crypto = require('crypto'), zlib = require('zlib');
    for (const name of ['md5', 'sha1', 'SHA256', 'sha512']) console.log(crypto.createHash(name).update('é').update(Buffer.from('b')).digest('base64url'));
    console.log(crypto.createHmac('sha256', 'k').update('a').digest('hex'), crypto.pbkdf2Sync('a', 'b', 2, 8, 'sha1'), crypto.randomBytes(70000).length, crypto.randomInt(1), /^[\da-f-]{14}4[\da-f-]{21}$/.test(crypto.randomUUID()));
    console.log(Buffer.from('_-8', 'base64url'), Buffer.from('€').toString('utf8', 0, 2), Buffer.byteLength('€'), JSON.stringify(Buffer.from('a')), Buffer.from('é', 'latin1'), Buffer.concat([new Uint8Array([65])]) + '');
    console.log(zlib.inflateRawSync(zlib.deflateRawSync('abc', { level: 9 })), zlib.gunzipSync(Buffer.from('H4sIAAAAAAAAA0tMSgYAwkEkNQMAAAA=', 'base64')));
    for (const bad of [Buffer.from('not gzip'), zlib.gzipSync('abc').subarray(0, 12)]) try { zlib.gunzipSync(bad) } catch (error) { console.log(error.message) }`),
  'path, url, util, events and assert': cjs(js`
    const path = require('path'), url = require('url'), util = require('util'), assert = require('assert/strict'), EventEmitter = require('events');
    console.log(path.parse('/a/b.c.d'), path.relative('/a/b', '/a/c'), path.posix.join('a', '../..', 'b/'), require('os').EOL, require('querystring').stringify({ a: [1, 2] }));
    console.log({ ...url.parse('https://u:p@a.example:8/b?c=1#d') }, url.format({ protocol: 'https', host: 'a.example', pathname: 'b', query: { c: 1 } }), url.pathToFileURL('/a b#c').href, new URL('https://a.example/b?c=1'), new URLSearchParams('a=1'));
    console.log(util.parseArgs({ args: ['-v', '--n=1', 'x'], options: { v: { type: 'boolean', short: 'v' }, n: { type: 'string' } }, allowPositionals: true }), util.isDeepStrictEqual([1], ['1']), util.types.isDate(new Date()));
    new (class extends EventEmitter {})().once('a', console.log).emit('a', 1);
    assert.deepEqual(new Map([[1, {}]]), new Map([[1, {}]])); assert.throws(() => assert.equal(1, '1'), { code: 'ERR_ASSERTION', name: 'AssertionError' }); assert.match('a', /a/);
    assert.rejects(Promise.reject(new Error('x')), /x/).then(() => assert(false, 'ends with 1'));`),
  'child processes': esm(js`
    import { exec, execFile, spawn } from 'child_process'; import fs from 'fs'; import { promisify } from 'util'; import { once } from 'events';
    fs.writeFileSync('in', 'b\n'); fs.appendFileSync('in', 'a\n');
    console.log({ ...(await promisify(exec)('sort in > out; echo $A; echo e >&2', { env: { ...process.env, A: 'x' } })) }, fs.readFileSync('out', 'utf8'));
    console.log((await promisify(execFile)(process.execPath, ['-p', '"it\'s $HOME"'])).stdout, await promisify(exec)('exit 3').catch((error) => error.code));
    const child = spawn('tr', ['a-z', 'A-Z']); child.stdout.pipe(process.stdout); child.stdin.end('abc\n'); console.log(await once(child, 'close'));
    await once(spawn('echo', ['inherited'], { stdio: 'inherit' }), 'exit');
    spawn('no-such-program').on('error', (error) => console.log(error.code));`),
  'node:test': [
    `node a.test.mjs | grep -E '^ *(ok|not ok|1..|# (tests|pass|fail|skipped|hook))'; node --test > /dev/null`,
    {
      'a.test.mjs': js`import test, { describe, it, beforeEach } from 'node:test'; import assert from 'node:assert';
      let count = 0;
      test('waits', async (t) => { await t.test('inner', (_, done) => setTimeout(done, 1)) });
      describe('suite', () => { beforeEach(() => count++); it('passes', () => assert.equal(count, 1)); it('fails', () => assert.equal(count, 1)); it.skip('skipped') });`,
    },
  ],
  'the link-check skill': [
    'node check.mjs docs | sed "s|$PWD||"',
    {
      'docs/a.md':
        '\uFEFF# Héllo `x`\r\n[ok](#héllo-x) [b](sub/b.md#set-up) [moved](b.md) [typo](sub/b.md#setup) `[code](no.md)`\r\n```\r\n[fenced](no.md)\r\n```\r\n[web](https://a.example)',
      'docs/sub/b.md': 'Set up\n---\n![gone](gone.png)',
    },
  ],
};
