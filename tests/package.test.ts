import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import webpack from 'webpack';
import { toolResults } from '../src/testing/index.js';
import { call, test } from './support/browser.js';
import { say, seen } from './support/chat.js';
import { ROOT } from './support/site.js';

const temp = mkdtempSync(join(tmpdir(), 'deeptab-package-'));
afterAll(() => rmSync(temp, { recursive: true, force: true }));

const readJson = (name) => JSON.parse(readFileSync(join(ROOT, name), 'utf8'));
const manifest = readJson('package.json');
const html = (script) => `<!doctype html><link rel="icon" href="data:,"><body>${script}`;

async function run(cwd, command, ...args) {
  const { stdout } = await promisify(execFile)(command, args, { cwd }).catch((error) => {
    throw new Error(error.message + error.stdout);
  });
  return stdout;
}

function copyRepository(name, without) {
  const filter = (path) => !['.git', 'node_modules', ...without].includes(relative(ROOT, path));
  cpSync(ROOT, join(temp, name), { recursive: true, filter });
  return join(temp, name);
}

/** A new project with deeptab installed. Our locked versions are the ones that npm's cache is sure to hold. */
async function install(name, spec) {
  const project = join(temp, name);
  mkdirSync(join(project, 'src'), { recursive: true });
  const locked = Object.entries(readJson('package-lock.json').packages).filter(([path, { dev }]) => path && !dev);
  const lock = { lockfileVersion: 3, packages: { '': {}, ...Object.fromEntries(locked) } };
  writeFileSync(join(project, 'package-lock.json'), JSON.stringify(lock));
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  await run(project, 'npm', 'install', '--offline', '--no-audit', '--no-update-notifier', spec);
  cpSync(join(ROOT, 'tests/fixtures/package/app.js'), join(project, 'src/index.js'));
  writeFileSync(join(project, 'index.html'), html('<script type="module" src="/src/index.js"></script>'));
  return project;
}

let project;
beforeAll(async () => {
  // npm 10 runs `prepare` even under --ignore-scripts, which would rebuild dist/ under the other tests.
  const copy = copyRepository('packed', []);
  writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  await run(copy, 'npm', 'pack', '--ignore-scripts', '--offline', '--no-update-notifier');
  project = await install('site', join(copy, `deeptab-${manifest.version}.tgz`));
  const peer = 'node_modules/@opentelemetry/api';
  cpSync(join(ROOT, peer), join(project, peer), { recursive: true });
});

/** The site's tool writes a file, and a search by regular expression, whose engine is a lazy chunk, finds it. */
async function converse(page, sim, url) {
  sim.reply(
    call('find_order', { id: '7' }),
    call('grep', { pattern: 'Order \\d+: a (fern|ivy)', output_mode: 'content' }),
    (request) => `Found ${toolResults(request)[0].text}`,
  );
  await page.goto(`${url}?endpoint=${sim.url}`);
  await say(page, 'Where is my order?');
  await seen(page, /^Found .*Order 7: a fern/s);
}

test('works in the dev server of Vite', async ({ page, sim }) => {
  const server = await vite.createServer({ root: project, logLevel: 'warn', server: { host: '127.0.0.1', port: 0 } });
  onTestFinished(() => server.close());
  await server.listen();
  await converse(page, sim, server.resolvedUrls.local[0]);
});

test('works in a build by Vite, which splits the lazy chunk off', async ({ page, sim, site }) => {
  await vite.build({ root: project, logLevel: 'warn' });
  site.folders['/'] = join(project, 'dist');
  await converse(page, sim, `${site.url}/index.html`);
  expect(site.hits).toContainEqual(expect.stringContaining('/assets/regex-'));
});

test('works in a build by webpack', async ({ page, sim, site }) => {
  const stats = await promisify(webpack)({
    context: project,
    mode: 'production',
    output: { path: join(project, 'webpack') },
  });
  const { errors, warnings } = stats.toJson('errors-warnings');
  // webpack remarks on large files even if they load on first need, as the sandbox's do. One for the entry would show.
  expect([...errors, ...warnings].filter(({ code }) => code !== 'WARN_WEBPACK_ASSETS_OVER_SIZE_LIMIT')).toEqual([]);
  site.folders['/out/'] = join(project, 'webpack');
  site.routes['/'] = html('<script src="/out/main.js"></script>');
  await converse(page, sim, `${site.url}/`);
});

async function bundle(project, site) {
  const options = { absWorkingDir: project, entryPoints: ['src/index.js'], bundle: true, outdir: 'esbuild' };
  expect((await esbuild.build(options)).warnings).toEqual([]);
  site.folders['/out/'] = join(project, 'esbuild');
  site.routes['/'] = html('<script src="/out/index.js"></script>');
}

test('works in a build by esbuild', async ({ page, sim, site }) => {
  await bundle(project, site);
  await converse(page, sim, `${site.url}/`);
});

const entries = Object.entries(manifest.exports).flatMap(([path, { types }]) =>
  types ? `deeptab${path.slice(1)}` : [],
);

test.for(entries)('%s can be imported in Node', async (entry) => {
  const code = `console.log(Object.keys(await import('${entry}')).length)`;
  expect(Number(await run(project, process.execPath, '--input-type=module', '-e', code))).toBeGreaterThan(0);
});

test('the deeptab command is installed', async () => {
  const output = await run(project, 'npx', '--offline', '--no', 'deeptab', 'validate', join(ROOT, 'public/skills'));
  expect(output).toContain('0 errors, 0 warnings');
});

test.for(['nodenext', 'preserve'])(
  'the types fit a site’s code and refuse wrong uses, with module %s',
  async (module) => {
    rmSync(join(project, 'node_modules/zod'), { force: true });
    symlinkSync(join(ROOT, 'node_modules/zod'), join(project, 'node_modules/zod'), 'junction');
    cpSync(join(ROOT, 'tests/fixtures/package/sample.ts'), join(project, 'sample.ts'));
    const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
    const flags = ['--noEmit', '--strict', '--target', 'es2022', '--module', module];
    expect(await run(project, process.execPath, tsc, ...flags, 'sample.ts')).toBe('');
  },
);

test('an install from a git URL builds the package', { timeout: 480_000 }, async ({ page, sim, site }) => {
  const repository = copyRepository('repository', ['dist']);
  const git = (...args) => run(repository, 'git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args);
  await git('init');
  await git('add', '.');
  await git('commit', '--no-gpg-sign', '--no-verify', '-m', 'Test');
  await bundle(await install('from-git', `git+${pathToFileURL(repository).href}`), site);
  await converse(page, sim, `${site.url}/`);
});
