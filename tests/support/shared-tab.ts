import { afterAll, expect } from 'vitest';
import { helpers, test } from './browser.js';

/**
 * Has the tests of a file take turns in one tab, since opening one costs more than most tests do.
 * Each still has a simulator, a site and empty storage of its own.
 */
export function shareTab() {
  let tab;
  const errors = [];
  const scripts = [];

  async function open(browser) {
    const context = await browser.newContext();
    context.on('weberror', (error) => errors.push(error.error().message));
    const add = context.addInitScript.bind(context);
    context.addInitScript = async (...script) => void scripts.push(await add(...script));
    const page = await context.newPage();
    return { context, page, cdp: await context.newCDPSession(page) };
  }

  test.override({
    context: async ({ browser, sim }, use) => {
      const { context, page } = (tab ??= await open(browser));
      await context.addInitScript(helpers, sim.url);
      await use(context);
      await Promise.all([
        ...scripts.splice(0).map((script) => script.dispose()),
        ...context.pages().flatMap((other) => (other === page ? [] : other.close())),
        context.setOffline(false),
      ]);
      expect(errors.splice(0)).toEqual([]);
    },
    page: async ({ context, site }, use) => {
      await context.clearCookies();
      // A port may come round again.
      await tab.cdp.send('Storage.clearDataForOrigin', { origin: site.url, storageTypes: 'all' });
      await tab.page.goto(site.url);
      await use(tab.page);
      // A run that is left over must not reach the next test's servers.
      await tab.page.evaluate(() => window.agent?.close());
    },
  });
  afterAll(() => tab?.context.close());
}
