import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { WHEELS } from '../../scripts/wheels.js';
import { startSimulator, toolResults } from '../../src/testing/index.js';
import { test as base, call, helpers, LOADER } from './browser.js';
import { ROOT, startSite } from './site.js';

export const PYODIDE = join(ROOT, 'node_modules/pyodide');

export const sha256 = (data) => createHash('sha256').update(data).digest('hex');

/** A small wheel: `{ file, data, hash }`. By default it has one module, named as it is, whose `VERSION` is its own. */
export function wheel(name, version, { requires = [] as string[], files, tag = 'py3-none-any' } = {}) {
  const metadata = [`Metadata-Version: 2.1`, `Name: ${name}`, `Version: ${version}`];
  const texts = {
    ...(files ?? { [`${name}/__init__.py`]: `VERSION = '${version}'` }),
    [`${name}-${version}.dist-info/METADATA`]: [
      ...metadata,
      ...requires.map((text) => `Requires-Dist: ${text}`),
      '',
    ].join('\n'),
  };
  const data = zipSync(Object.fromEntries(Object.entries(texts).map(([path, text]) => [path, strToU8(text)])));
  return { name, version, file: `${name}-${version}-${tag}.whl`, data, hash: sha256(data) };
}

/** Serves wheels at `/files/`, and lists them at `/simple/` in JSON and at `/html/` in HTML. */
export function publish(site, wheels) {
  for (const { name, file, data } of wheels) {
    const links = wheels.filter((other) => other.name === name);
    const files = links.map(({ file, hash, more }) => ({
      url: `../../files/${file}`,
      hashes: { sha256: hash },
      ...more,
    }));
    site.routes[`/files/${file}`] = data;
    site.routes[`/simple/${name}/`] = {
      headers: { 'content-type': 'application/vnd.pypi.simple.v1+json' },
      body: JSON.stringify({ files }),
    };
    site.routes[`/html/${name}/`] = links
      .map(({ file, hash }) => `<a href="/files/${file}#sha256=${hash}">x</a>`)
      .join('');
  }
}

/** Adds wheels to the list of the site's Pyodide. A wheel's `more` is added to its entry. */
export function distribute(site, wheels) {
  const lock = JSON.parse(readFileSync(join(PYODIDE, 'pyodide-lock.json'), 'utf8'));
  for (const { name, version, file, data, hash, more } of wheels) {
    site.routes[`/pyodide/${file}`] = data;
    lock.packages[name] = {
      version,
      file_name: file,
      sha256: hash,
      imports: [name],
      depends: [],
      install_dir: 'site',
      ...more,
    };
  }
  site.routes['/pyodide/pyodide-lock.json'] = JSON.stringify(lock);
}

/**
 * A page whose agent runs commands, on a site that hosts Pyodide and the real wheels. `start(options)` makes a new agent
 * on the same storage, and `keep(options)` only if they differ from the last.
 * `run(command)` gives `{ text, isError, events }`, and approves what is asked unless told not to.
 */
export async function openPython(browser) {
  const sim = await startSimulator();
  const site = await startSite({ routes: { ...LOADER }, folders: { '/pyodide/': PYODIDE, '/wheels/': WHEELS } });
  const context = await browser.newContext();
  await context.addInitScript(helpers, sim.url);
  const page = await context.newPage();
  await page.goto(site.url);
  let threads = 0;
  let started;

  async function start(options = {}) {
    started = JSON.stringify(options);
    const sandbox = { pyodideURL: '/pyodide/', ...options.sandbox };
    await page.evaluate(
      async (options) => {
        await window.agent?.close();
        await start(options);
      },
      { interruptOn: { execute: false }, ...options, sandbox },
    );
  }

  const keep = async (options) => started === JSON.stringify(options) || start(options);

  async function run(command, { thread = `t${threads++}`, decision = 'approve' } = {}) {
    sim.reply(call('execute', { command }), 'Done.');
    const { events, error } = await page.evaluate(
      ([id, type]) => {
        const thread = agent.thread(id);
        return drain(thread.send('Go'), (event) => event.type === 'approval' && thread.decide(event.callId, { type }));
      },
      [thread, decision],
    );
    if (error) throw new Error(error.message);
    return { ...toolResults(sim.requests.at(-1)).at(-1), events };
  }

  await start();
  const close = () => Promise.all([context.close(), site.close(), sim.close()]);
  return { page, site, sim, start, keep, run, close, output: async (...given) => (await run(...given)).text.trimEnd() };
}

/** The tests of a file share one browser profile, so that Python is downloaded and booted once. */
export const test = base.extend({
  python: [
    async ({ browser }, use) => {
      const python = await openPython(browser);
      await use(python);
      await python.close();
    },
    { scope: 'file' },
  ],
});
