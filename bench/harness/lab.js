// Runs functions in new tabs, on sites that serve the built package and the contenders.
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { build } from 'esbuild';
import { runnerImport } from 'vite';
import { launch } from './browser.js';

/** The repository's folder. */
export const ROOT = join(import.meta.dirname, '../..');
const BENCH = join(ROOT, 'bench');
const SAMPLE_TIMEOUT_MS = 600_000;
const { startSite } = (await runnerImport(join(ROOT, 'tests/support/site.ts'))).module;

/** Has a contender take a package from `folder`, where the peers between them install more than one version of it. */
const takes = (contender, filter, folder) => ({
  name: contender,
  setup: (bundler) =>
    bundler.onResolve({ filter }, ({ path, kind, importer }) =>
      importer === fileOf(contender) ? bundler.resolve(path, { kind, resolveDir: folder }) : undefined,
    ),
});
const fileOf = (contender) => join(BENCH, 'contenders', `${contender}.js`);

/** Bundles a file of `contenders/` as a site would for production. */
const bundle = (name) =>
  build({
    entryPoints: { index: fileOf(name) },
    outdir: join(BENCH, 'dist', name),
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    logLevel: 'error',
    tsconfigRaw: {},
    define: { 'process.env.NODE_ENV': '"production"' },
    alias: {
      deeptab: join(ROOT, 'dist/index.js'),
      'node:async_hooks': fileOf('node-stubs'),
      'node:crypto': fileOf('node-stubs'),
      path: 'path-browserify',
    },
    external: ['node:*'],
    plugins: [
      takes('sdk', /^@anthropic-ai\/sdk/, ROOT),
      takes('pi-durable', /^@earendil-works\/pi-ai/, join(BENCH, 'node_modules/@earendil-works/pi-durable')),
    ],
  });

const html = (task, input) => `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body>
<script type="module">
  import * as helpers from '/helpers/page.js';
  helpers.report(() => (${task.toString()})(helpers, ${JSON.stringify(input).replaceAll('<', '\\u003c')}));
</script>`;

/** Starts the browser that all rows share. */
export async function startLab() {
  const browser = await launch();
  const bundles = new Map();
  const sites = [];

  /** A new origin, so empty storage and caches. `contender` is what `load()` gives in its pages. */
  async function site({ contender, routes = {}, folders = {} } = {}) {
    if (contender) await (bundles.get(contender) ?? bundles.set(contender, bundle(contender)).get(contender));
    const server = await startSite({
      routes,
      folders: {
        '/helpers/': import.meta.dirname,
        '/contender/': join(BENCH, 'dist', contender ?? ''),
        '/pyodide/': join(ROOT, 'node_modules/pyodide'),
        ...folders,
      },
    });
    sites.push(server);

    /**
     * Runs `task(helpers, input)` in a new tab and gives its result. The task is sent as text, so it sees nothing around
     * it: only the exports of page.js. `after(result, tab)` may replace the result while the tab is still open.
     */
    async function run(task, input = {}, after = (result) => result) {
      let timer;
      const reported = new Promise((resolve) => {
        timer = setTimeout(resolve, SAMPLE_TIMEOUT_MS, { error: 'The page gave no result in ten minutes.' }).unref();
        routes['/report'] = async (request, response) => (resolve(await json(request)), response.end());
      });
      routes['/'] = html(task, input);
      const tab = await browser.open(server.url);
      try {
        const { result, error } = await reported;
        if (error) throw new Error(error);
        return await after(result, tab);
      } finally {
        clearTimeout(timer);
        await tab.close();
      }
    }
    return { url: server.url, hits: server.hits, run };
  }

  const closeSites = () => Promise.all(sites.splice(0).map((server) => server.close()));
  return {
    version: browser.version,
    mainThreadTasks: browser.mainThreadTasks,
    site,
    closeSites,
    close: () => Promise.all([browser.close(), closeSites()]),
  };
}
