import { join } from 'node:path';
import { createServer } from 'vite';
import { expect, onTestFinished, vi } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { call, test } from '../support/browser.js';
import { button, folder, idle, say, seen } from '../support/chat.js';
import { ROOT } from '../support/site.js';

/** Serves the examples as `npm run examples` does. Only in development does StrictMode run each effect twice. */
async function startExamples(sim) {
  vi.stubEnv('ANTHROPIC_API_KEY', 'server-key');
  vi.stubEnv('ANTHROPIC_BASE_URL', sim.url);
  vi.stubEnv('NODE_ENV', 'development');
  onTestFinished(() => void vi.unstubAllEnvs());
  const server = await createServer({
    configFile: join(ROOT, 'examples/vite.config.ts'),
    cacheDir: folder(),
    logLevel: 'error',
    server: { port: 0, watch: null },
  });
  onTestFinished(() => server.close());
  await server.listen();
  return server.resolvedUrls.local[0];
}

const reportOrders = (request) => `Orders of ${JSON.parse(toolResults(request)[0].text)[0].customer}.`;

test.for(['html', 'react'])(
  'in the %s example, an account switch and a log-out end the run and show nothing of the earlier user',
  async (example, { page, sim }) => {
    const field = page.getByRole('textbox', { name: 'Message' });
    const expectWorkers = (count) => expect.poll(() => page.workers().length).toBe(count);
    const stall = (text) => ({ text, fault: { type: 'stall' } });
    await page.goto(`${await startExamples(sim)}${example}/`);
    await seen(page, 'Log in to chat.');

    await button(page, 'Log in as ada').click();
    sim.reply(stall('Looking for the orchid'));
    await say(page, 'Where is my orchid?');
    await seen(page, 'Looking for the orchid');
    await field.fill('An unsent orchid');
    await expectWorkers(1);
    const [adasWorker] = page.workers();

    await button(page, 'Log in as grace').click();
    await seen(page, 'Help for grace');
    expect(await page.getByText('orchid').count()).toBe(0);
    expect(await field.inputValue()).toBe('');
    sim.reply(call('list_orders'), reportOrders, stall('Still thinking'));
    await say(page, 'What did I order?');
    await seen(page, 'Orders of grace.');
    await idle(page);
    expect(await page.getByText('orchid').count()).toBe(0);
    expect(sim.requests.map(({ body }) => JSON.stringify(body).includes('orchid'))).toEqual([true, false, false]);
    await expectWorkers(1);
    expect(page.workers()).not.toContain(adasWorker);

    await say(page, 'And now?');
    await seen(page, 'Still thinking');
    await button(page, 'Log out').click();
    await seen(page, 'Log in to chat.');
    await expectWorkers(0);
    expect(await page.getByText('Orders of').count()).toBe(0);
    expect(sim.requests).toHaveLength(4);

    sim.reply(call('list_orders'), reportOrders);
    await button(page, 'Log in as ada').click();
    await seen(page, 'Where is my orchid?');
    await seen(page, 'Orders of ada.');
    expect(await page.getByText('Orders of grace').count()).toBe(0);
  },
);
