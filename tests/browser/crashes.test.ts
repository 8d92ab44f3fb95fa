// `npm run crashes` runs this at full length.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright';
import { expect } from 'vitest';
import { sleep } from '../../src/protocol/async.js';
import { CHROMIUM, helpers, test } from '../support/browser.js';
import { ordeal, seeded } from '../support/ordeal.js';

const FULL = import.meta.env.MODE === 'full';
const OPTIONS = { timeout: FULL ? 3_600_000 : 120_000 };

/** Runs before the worker's code. It ends the worker at commit number `at`, before anything hears that it was made. */
function dieAt(at) {
  let commits = 0;
  // oxlint-disable-next-line typescript/unbound-method
  const { transaction } = IDBDatabase.prototype;
  IDBDatabase.prototype.transaction = function (...args) {
    const tx = transaction.apply(this, args);
    if (args[1] !== 'readwrite') return tx;
    tx.addEventListener('complete', (event) => {
      if (++commits !== at) return;
      event.stopImmediatePropagation();
      postMessage({ crashed: true });
      close();
    });
    return tx;
  };
}

test('a run that dies at a commit boundary resumes, whichever it is', OPTIONS, async ({ browser, site, sim }) => {
  const worker = readFileSync('dist/assets/worker.js', 'utf8');
  const random = seeded(1);
  let at = 0;
  for (let crashed = true; crashed;) {
    at += FULL ? 1 : 4 + random(8);
    sim.reset();
    const { install, check, log } = ordeal(sim, (round) => round < 1);
    const context = await browser.newContext();
    await context.addInitScript(helpers, sim.url);
    await install(context);
    const page = await context.newPage();
    site.routes['/dist/assets/worker.js'] = `(${String(dieAt)})(${at});${worker}`;
    await page.goto(site.url);
    crashed = await page.evaluate(async () => {
      await boot({ assets: '/dist/' });
      return new Promise((resolve) => {
        void agent.warm().then(() => {
          workers[0].addEventListener('message', ({ data }) => data.crashed && resolve(true));
          return thread.send('Go').result.then(() => resolve(false));
        });
      });
    });
    await page.reload();
    await page.evaluate(() => boot().then(() => thread.resume().result));
    await check(page);
    expect(log.summaries).toBeGreaterThan(0);
    // A crash costs at most the calls that had started: one for each agent.
    expect(log.paid.length).toBeGreaterThanOrEqual(crashed ? 2 : 4);
    await context.close();
  }
  expect(at).toBeGreaterThan(30);
  if (FULL) console.log(`${at - 1} commit boundaries`);
});

/** Sends a message and writes a file without waiting for either, as a user might just before the end. */
function meddle(page, n) {
  return page.evaluate((n) => {
    thread.send(`note ${n};`).result.catch(() => {});
    const path = `site-${n}.txt`;
    agent.files.write(path, 'x'.repeat(n % 5 ? 10 : 1_100_000)).then(
      () => record('files', path),
      () => {},
    );
  }, n);
}

const revive = (page) => page.evaluate(() => boot().then(() => void thread.resume().result.catch(() => {})));
const finish = (page) => page.evaluate(() => thread.send('Finish').result);

test('seeded reloads and worker kills lose and repeat nothing', OPTIONS, async ({ context, site, sim }) => {
  let going = true;
  const { install, check, log } = ordeal(sim, (round) => going || round < 1);
  await install(context);
  const page = await context.newPage();
  await page.goto(site.url);
  await page.evaluate(() => boot().then(() => void thread.send('Go').result.catch(() => {})));
  const random = seeded(2);
  for (let kill = 0; kill < (FULL ? 200 : 8); kill++) {
    const before = sim.requests.length;
    await expect.poll(() => sim.requests.length, { interval: 5 }).toBeGreaterThan(before);
    await sleep(random(400));
    if (random(2)) await meddle(page, kill);
    await sleep(random(30));
    // A page whose worker dies again and again gives up on the run, so at most two kills come in a row.
    if (kill % 3 && random(4)) await page.evaluate(() => workers.at(-1).terminate());
    else await page.reload().then(() => revive(page));
  }
  going = false;
  await finish(page);
  await check(page);
  expect(log.paid.length).toBeGreaterThan(0);
  if (FULL) console.log(`${log.paid.length} payments, ${log.messages.length} messages, ${log.summaries} compactions`);
});

test('killing the browser on a disk profile loses and repeats nothing', OPTIONS, async ({ site, sim }) => {
  let going = true;
  const { install, check, log } = ordeal(sim, (round) => going || round < 1);
  const profile = mkdtempSync(join(tmpdir(), 'deeptab-profile-'));
  const random = seeded(3);
  for (let kill = 0; going; kill++) {
    const context = await chromium.launchPersistentContext(profile, CHROMIUM);
    await context.addInitScript(helpers, sim.url);
    await install(context);
    const page = await context.newPage();
    await page.goto(site.url);
    await revive(page);
    if (kill === (FULL ? 10 : 1)) {
      going = false;
      await finish(page);
      await check(page);
      await context.close();
      break;
    }
    const session = await context.browser().newBrowserCDPSession();
    const { processInfo } = await session.send('SystemInfo.getProcessInfo');
    const paid = log.paid.length;
    // Writes to files and to the log that never pause, so that the kill finds transactions open.
    await page.evaluate(() => {
      const churn = (work) => work().then(() => churn(work));
      void churn(() =>
        agent.files.writeAll({ '/churn/a': 'A', '/churn/b/c': 'C' }).then(() => agent.files.remove('/churn')),
      );
      void churn(() => thread.rename('Churn').catch(() => {}));
    });
    await meddle(page, kill * 2);
    await expect.poll(() => log.paid.length, { interval: 5 }).toBeGreaterThan(paid);
    await sleep(random(400));
    await meddle(page, kill * 2 + 1);
    await sleep(random(30));
    const closed = context.waitForEvent('close');
    for (const { id } of processInfo) if (id) process.kill(id, 'SIGKILL');
    await closed;
  }
  rmSync(profile, { recursive: true, maxRetries: 5 });
  expect(log.files.length).toBeGreaterThan(0);
});
