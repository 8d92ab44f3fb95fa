import { chromium, firefox } from 'playwright';
import { test as base, expect } from 'vitest';
import { findChromium, findFirefox } from '../../scripts/find-browser.js';
import { startSimulator, toolResults } from '../../src/testing/index.js';
import { startSite } from './site.js';

/**
 * The first two load the address bar's own web pages in every new window, which costs more than most tests do.
 * The switch replaces Playwright's, so the rest repeat its list.
 */
const FEATURES_OFF =
  `WebUIOmniboxPopup WebUIOmniboxAimPopup AimEnabled AutoDeElevate AvoidCorsURLLoaderRestartOnRedirect
  AvoidUnnecessaryBeforeUnloadCheckSync BlockOriginHeaderModificationOnRedirect DestroyProfileOnBrowserClose
  DialMediaRouteProvider GlobalMediaControls HttpsUpgrades LensOverlay MediaRouter NetworkTimeServiceQuerying
  OptimizationHints PaintHolding ThirdPartyStoragePartitioning Translate`.split(/\s+/);

/** No name resolves, so a test can reach nothing but loopback. `insecure.test` is loopback as a plain-http origin. */
export const CHROMIUM = {
  executablePath: findChromium(),
  args: [
    '--disable-gpu',
    '--disable-quic',
    `--disable-features=${FEATURES_OFF.join()}`,
    '--host-resolver-rules=MAP insecure.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ],
};

/** Debian's own Firefox, driven over WebDriver BiDi. No name resolves in it either. */
const FIREFOX = {
  channel: 'moz-firefox',
  executablePath: findFirefox(),
  firefoxUserPrefs: { 'network.dns.disabled': true },
};

/** Whether this is the run of `vitest.config.ts`'s project `firefox`. */
export const IN_FIREFOX = process.env.TEST_BROWSER === 'firefox';

/**
 * Runs in every page before its own scripts.
 * `await start(options)` loads the built package as `deeptab` and makes `agent`, on the simulator.
 * `await drain(run, onEvent)` iterates a run and gives `{ events, result }` or `{ events, error }`.
 * `await failure(promise)` gives the `{ name, code, message }` that it rejects with.
 */
export function helpers(baseURL) {
  const plain = ({ name, code, message }) => ({ name, code, message });
  window.start = async (options = {}) => {
    // A script element, because Vitest would rewrite an import() here.
    const script = (more) => Object.assign(document.createElement('script'), { type: 'module', src: '/load.js' }, more);
    if (!window.deeptab) await new Promise((onload, onerror) => document.head.append(script({ onload, onerror })));
    window.agent = deeptab.createAgent({ ...options, model: { baseURL, ...options.model } });
  };
  window.failure = (promise) => promise.then(() => 'no failure', plain);
  window.drain = async (run, onEvent) => {
    const events = [];
    try {
      for await (const event of run) {
        events.push(event);
        await onEvent?.(event);
      }
      return { events, result: await run.result };
    } catch (error) {
      return { events, error: plain(error) };
    }
  };
}

export const LOADER = { '/load.js': 'import * as deeptab from "/dist/index.js"; window.deeptab = deeptab;' };

/**
 * Vitest's `test`, with a simulator (`sim`), a static `site`, a browser `context` with storage of its own, and a `page`
 * open on the site. A test fails if the page throws, or if the simulator rejects a request that it does not clear away.
 */
export const test = base.extend({
  browser: [
    // oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
    async ({}, use) => {
      const browser = await (IN_FIREFOX ? firefox.launch(FIREFOX) : chromium.launch(CHROMIUM));
      await use(browser);
      await browser.close();
    },
    { scope: 'file' },
  ],
  simOptions: {},
  sim: async ({ simOptions }, use) => {
    const sim = await startSimulator(simOptions);
    await use(sim);
    await sim.close();
    expect(sim.rejected.map(({ message }) => message)).toEqual([]);
  },
  // oxlint-disable-next-line no-empty-pattern
  site: async ({}, use) => {
    const site = await startSite({ routes: { ...LOADER } });
    await use(site);
    await site.close();
  },
  context: async ({ browser, sim }, use) => {
    const context = await browser.newContext();
    const errors = [];
    context.on('weberror', (error) => errors.push(error.error().message));
    await context.addInitScript(helpers, sim.url);
    await use(context);
    await context.close();
    expect(errors).toEqual([]);
  },
  page: async ({ context, site }, use) => {
    const page = await context.newPage();
    await page.goto(site.url);
    await use(page);
  },
});

/** A reply that makes one call. */
export const call = (name, input = {}, id) => ({ calls: [{ name, input, id }] });

/** Starts an agent with plain-data options, sends one message on the thread `t`, approves nothing, and drains the run. */
export function ask(page, text = 'Go', options) {
  return page.evaluate(
    async ([text, options]) => {
      if (options || !window.agent) await start(options);
      return drain(agent.thread('t').send(text));
    },
    [text, options],
  );
}

export const ofType = (events, type) => events.filter((event) => event.type === type);

/** Has the model make each call in a reply of its own, and gives their results as it got them: `{ text, isError }`. */
export async function useTools(page, sim, calls, options) {
  const before = sim.requests.length;
  sim.reply(...calls.map(([name, input]) => call(name, input)), 'Done.');
  expect((await ask(page, 'Go', options)).result?.text).toBe('Done.');
  return sim.requests.slice(before + 1).map((request) => toolResults(request)[0]);
}

/** Writes files as the site, starting an agent if there is none. An array of numbers stands for bytes. */
export function seed(page, files) {
  return page.evaluate(async (files) => {
    if (!window.agent) await start();
    const entries = Object.entries(files).map(([path, data]) => [
      path,
      Array.isArray(data) ? new Uint8Array(data) : data,
    ]);
    await agent.files.writeAll(Object.fromEntries(entries));
  }, files);
}

/** The text of a file, byte order mark included. */
export function textAt(page, path) {
  return page.evaluate(
    async (path) => new TextDecoder('utf-8', { ignoreBOM: true }).decode(await agent.files.read(path)),
    path,
  );
}
