import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { zipSync } from 'fflate';
import { createServer } from 'vite';
import { expect, onTestFinished, vi } from 'vitest';
import { IN_FIREFOX } from './browser.js';
import { ROOT } from './site.js';

export const seen = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();

/** Types a message into the chat and presses Enter. */
export async function say(page, text) {
  await page.getByRole('textbox', { name: 'Message' }).fill(text);
  await page.keyboard.press('Enter');
}

/** A real folder with these files, for the length of the test. */
export function folder(files = {}) {
  const root = mkdtempSync(join(tmpdir(), 'deeptab-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

function dropZipped(page, path) {
  const names = readdirSync(path, { recursive: true }).filter((name) => statSync(join(path, name)).isFile());
  const zip = zipSync(Object.fromEntries(names.map((name) => [name, readFileSync(join(path, name))])));
  return page.locator('[part=panel]').evaluate((panel, bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], 'skills.zip'));
    panel.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true, composed: true }));
  }, Array.from(zip));
}

/** Drags a file or folder from the disk onto the chat, as the operating system would. Firefox's driver cannot, and drops it zipped. */
export async function drop(page, path) {
  if (IN_FIREFOX) return dropZipped(page, path);
  const { x, y, width, height } = await page.locator('[part=panel]').boundingBox();
  const cdp = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  // It comes in over the header and is let go at once in the middle, so the element there gets no dragover.
  for (const [type, down] of [
    ['dragEnter', 20],
    ['dragOver', 20],
    ['drop', height / 2],
  ]) {
    await cdp.send('Input.dispatchDragEvent', { type, x: x + width / 2, y: y + down, data });
  }
}

/** Serves the demo as `npm run demo` does, with a key or none, and with the simulator as its only upstream. */
export async function startDemo(sim, key = '') {
  vi.stubEnv('ANTHROPIC_API_KEY', key);
  vi.stubEnv('ANTHROPIC_BASE_URL', sim.url);
  const server = await createServer({
    configFile: join(ROOT, 'vite.config.ts'),
    cacheDir: folder(),
    logLevel: 'error',
    server: { port: 0, watch: null },
  });
  vi.unstubAllEnvs();
  onTestFinished(() => server.close());
  await server.listen();
  return server.resolvedUrls.local[0];
}

export const button = (page, name) => page.getByRole('button', { name, exact: true });

/** Waits until the run is over and all of it is drawn. */
export const idle = (page) => page.locator('[role=log][aria-busy=false]').waitFor({ state: 'attached' });

/** Gives the page's `chat`, made if need be, a new agent with a `refund` tool that notes its calls in `refunds`. */
export async function mount(page, options = {}, properties = {}) {
  // With no graphics card, a spinner keeps a core busy.
  await Promise.all([page.emulateMedia({ reducedMotion: 'reduce' }), page.addScriptTag({ url: '/dist/embed.js' })]);
  await page.evaluate(
    async ([options, properties]) => {
      if (deeptab.load) window.deeptab = await deeptab.load();
      window.refunds = [];
      const run = ({ id }) => refunds.push(id);
      await start({ ...options, tools: [{ name: 'refund', description: 'Refunds.', input: { type: 'object' }, run }] });
      window.chat ??= document.createElement('deeptab-chat');
      Object.assign(chat, properties, { agent });
      if (!chat.isConnected) document.body.append(chat);
      await chat.updateComplete;
    },
    [options, properties],
  );
}

/** The text of the message field once a reload has brought the chat back. */
export async function draftAfterReload(page) {
  // The worker answers in order, so what was written before this is stored.
  await page.evaluate(() => agent.preferences.get('any'));
  await page.reload();
  await mount(page);
  await idle(page);
  return page.locator('[part=input]').inputValue();
}

/** Fails if axe finds a violation in the chat as it now stands. */
export async function expectAccessible(page) {
  if (!(await page.evaluate(() => !!window.axe))) {
    await page.addScriptTag({ path: createRequire(import.meta.url).resolve('axe-core/axe.min.js') });
  }
  const { violations } = await page.evaluate(() =>
    axe.run('deeptab-chat', { iframes: false, resultTypes: ['violations'] }),
  );
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
}
