import { expect } from 'vitest';
import { startSimulator } from '../../src/testing/index.js';
import { test as base, helpers, LOADER } from './browser.js';
import { startSite } from './site.js';

/** Runs after `helpers`. `start` then keeps the running agent if its options are the same, and closes it if not. */
function reuse() {
  const { start } = window;
  let kept;
  window.start = async (options = {}) => {
    const key = JSON.stringify(options);
    if (kept?.key !== key) {
      await kept?.agent.close();
      await start(options);
      kept = { key, agent };
    }
    window.agent = kept.agent;
  };
}

/** Removes the threads and the files that a test has left. */
async function tidy() {
  if (!window.agent) return;
  await Promise.all((await agent.threads()).map(({ id }) => agent.thread(id).delete()));
  await Promise.all((await agent.files.list('/workspace')).map(({ path }) => agent.files.remove(path)));
  window.agent = undefined;
}

/**
 * As the `test` of `browser.ts`, but a file's tests share one page, and so its sandbox and what Python has kept. Each
 * starts with no threads, files or routes.
 */
export const test = base.extend({
  shared: [
    async ({ browser }, use) => {
      const [sim, site, context] = await Promise.all([startSimulator(), startSite(), browser.newContext()]);
      await context.addInitScript(`(${helpers.toString()})(${JSON.stringify(sim.url)}); (${reuse.toString()})()`);
      const page = await context.newPage();
      await page.goto(site.url);
      await use({ sim, site, page });
      await Promise.all([context.close(), site.close(), sim.close()]);
    },
    { scope: 'file' },
  ],
  sim: async ({ shared: { sim } }, use) => {
    await use(sim);
    expect(sim.rejected.splice(0).map(({ message }) => message)).toEqual([]);
  },
  site: ({ shared: { site } }, use) => use(site),
  page: async ({ shared: { page, site } }, use) => {
    const errors = [];
    page.context().on('weberror', (error) => errors.push(error.error().message));
    Object.assign(site.routes, LOADER);
    await use(page);
    await page.evaluate(tidy);
    const hadOwnPage = '/' in site.routes;
    for (const path of Object.keys(site.routes)) delete site.routes[path];
    site.hits.length = 0;
    if (hadOwnPage) await page.reload();
    await page.context().removeAllListeners('weberror');
    expect(errors).toEqual([]);
  },
});
