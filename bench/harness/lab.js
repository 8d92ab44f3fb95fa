// Runs functions in new tabs, on sites that serve the built package and the contenders.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, normalize } from 'node:path';
import { json } from 'node:stream/consumers';
import { build, runnerImport } from 'vite';
import { launch } from './browser.js';

/** The repository's folder. */
export const ROOT = join(import.meta.dirname, '../..');
const BENCH = join(ROOT, 'bench');
const SAMPLE_TIMEOUT_MS = 600_000;
const { startSite } = (await runnerImport(join(ROOT, 'tests/support/site.ts'))).module;

const fileOf = (name) => join(BENCH, 'contenders', `${name}.js`);

/** Has a contender take a package as `owner` would, where more than one version of it is installed. */
const takes = (contender, packageName, owner) => ({
  name: contender,
  enforce: 'pre',
  resolveId(id, importer) {
    if (id.startsWith(packageName) && normalize(importer) === fileOf(contender))
      return this.resolve(id, join(owner, 'package.json'));
  },
});

/** Bundles a file of `contenders/` as a site would for production. */
const bundle = (name, outDir) =>
  build({
    root: BENCH,
    base: './',
    configFile: false,
    logLevel: 'error',
    resolve: {
      alias: [
        { find: 'deeptab', replacement: join(ROOT, 'dist/index.js') },
        { find: 'path', replacement: 'path-browserify' },
        { find: /^node:(async_hooks|crypto)$/, replacement: fileOf('node-stubs') },
      ],
    },
    plugins: [
      takes('sdk', '@anthropic-ai/sdk', ROOT),
      takes('pi-durable', '@earendil-works/pi-ai', join(BENCH, 'node_modules/@earendil-works/pi-durable')),
    ],
    build: {
      outDir,
      emptyOutDir: false,
      reportCompressedSize: false,
      rolldownOptions: {
        input: fileOf(name),
        preserveEntrySignatures: 'allow-extension',
        output: { entryFileNames: 'index.js' },
      },
    },
  });

const html = (task, input) => `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body>
<script type="module">
  import * as helpers from '/helpers/page.js';
  helpers.report(() => (${task.toString()})(helpers, ${JSON.stringify(input).replaceAll('<', '\\u003c')}));
</script>`;

/** Starts the browser that all rows share. */
export async function startLab() {
  const browser = await launch();
  const built = mkdtempSync(join(tmpdir(), 'deeptab-bench-'));
  const bundles = new Map();
  const sites = [];

  /** A new origin, so empty storage and caches. `contender` is what `load()` gives in its pages. */
  async function site({ contender, routes = {}, folders = {} } = {}) {
    if (contender)
      await (bundles.get(contender) ??
        bundles.set(contender, bundle(contender, join(built, contender))).get(contender));
    const server = await startSite({
      routes,
      folders: {
        '/helpers/': import.meta.dirname,
        '/contender/': join(built, contender ?? ''),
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
  async function close() {
    await Promise.all([browser.close(), closeSites()]);
    rmSync(built, { recursive: true, force: true });
  }
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void close().then(() => process.exit(1)));

  return {
    version: browser.version,
    mainThreadTasks: browser.mainThreadTasks,
    site,
    closeSites,
    close,
  };
}
