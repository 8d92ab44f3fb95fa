import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import axe from 'axe-core';
import { build } from 'vite';
import { afterAll, beforeAll, expect, vi } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { test as base, call } from '../support/browser.js';
import { say, seen } from '../support/chat.js';
import { ROOT } from '../support/site.js';

const KEY = 'sk-test-secret';
const HOME = '/docs/demo/';
const outDir = mkdtempSync(join(tmpdir(), 'deeptab-'));

beforeAll(async () => {
  vi.stubEnv('ANTHROPIC_API_KEY', KEY);
  await build({ configFile: join(ROOT, 'vite.config.ts'), logLevel: 'error', build: { outDir } });
  vi.unstubAllEnvs();
}, 60_000);
afterAll(() => rmSync(outDir, { recursive: true }));

/** The built demo, on a static site under a sub-path. It may ask for nothing outside that, but for a model that the visitor connects. */
const test = base.extend({
  demo: async ({ context, site, sim }, use) => {
    site.folders[HOME] = outDir;
    site.routes[HOME] = readFileSync(join(outDir, 'index.html'));
    const page = await context.newPage();
    await page.emulateMedia({ reducedMotion: 'reduce' });
    const urls = [];
    page.on('request', (request) => urls.push(request.url()));
    await page.goto(site.url + HOME);
    await seen(page, 'tokens saved');
    await use(page);
    expect(
      urls.filter((url) => url.startsWith('http') && !url.startsWith(site.url + HOME) && !url.startsWith(sim.url)),
    ).toEqual([]);
  },
});

const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const tokens = (page) => page.locator('.levels .tokens').allInnerTexts();
const tokensIn = (path) => String(Math.round(statSync(join(ROOT, 'public/skills', path)).size / 4));

test('the files hold no key', () => {
  const files = readdirSync(join(outDir, 'assets')).map((name) => join(outDir, 'assets', name));
  expect(files.length).toBeGreaterThan(0);
  expect(files.filter((file) => readFileSync(file).includes(KEY))).toEqual([]);
});

test('the shop refunds only once approved, while the levels fill and outlast a reload', async ({ demo }) => {
  const monstera = demo.locator('#shop li', { hasText: 'Monstera' });
  const [catalog, ...rest] = await tokens(demo);
  expect(rest).toEqual(['0', '0']);
  const levels = [catalog, tokensIn('returns/SKILL.md'), tokensIn('returns/references/policy.md')];

  await demo.getByRole('button', { name: 'My monstera arrived damaged' }).click();
  await seen(demo, 'Refund order 1042 in full?');
  await press(demo, 'Deny');
  await seen(demo, 'You said no');
  expect(await monstera.innerText()).toContain('Delivered');
  await expect.poll(() => tokens(demo)).toEqual(levels);

  await say(demo, 'Refund the monstera');
  await press(demo, 'Reply instead');
  const card = demo.locator('[part~=approval]');
  await card.getByRole('textbox').fill('Send a new one');
  await card.getByRole('button', { name: 'Reply', exact: true }).click();
  await seen(demo, 'You replied instead');

  await say(demo, 'Please refund order 1042');
  await press(demo, 'Allow');
  await seen(demo, 'That tool ran in this page');
  await demo.reload();
  await expect.poll(() => tokens(demo), { timeout: 20_000 }).toEqual(levels);
  expect(await monstera.innerText()).toContain('Refunded');
  await press(demo, 'Reset the shop');
  expect(await monstera.innerText()).toContain('Delivered');
});

test('the tour runs the JavaScript skill and the Python skill', async ({ demo }) => {
  await demo.getByRole('button', { name: 'broken links' }).click();
  await demo.locator('[aria-busy=false]').getByText('No server ran it').waitFor();
  expect(await demo.getByRole('log').innerText()).toMatch(/did you mean \S*light[^]*Broken: 2/);
  await say(demo, 'Profile the sample CSV file with Python');
  await press(demo, 'Allow');
  await demo.getByRole('cell', { name: '8.0 to 3400.0, median 12.5' }).waitFor({ timeout: 120_000 });
  expect((await tokens(demo))[2]).toBe('0');
}, 180_000);

test('on a phone, light and dark, nothing overflows and axe finds no fault', async ({ demo }) => {
  await demo.setViewportSize({ width: 375, height: 700 });
  await demo.evaluate(axe.source);
  for (const colorScheme of ['light', 'dark']) {
    await demo.emulateMedia({ colorScheme });
    expect(await demo.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    const violations = await demo.evaluate(
      async () => (await window.axe.run({ resultTypes: ['violations'] })).violations,
    );
    expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`))).toEqual([]);
  }
});

test('a visitor’s key outlives a reload only if they keep it', async ({ demo, sim }) => {
  for (const keep of [false, true]) {
    await press(demo, 'Connect a model');
    await demo.getByLabel('API key').fill(`${KEY}-${keep}`);
    await demo.getByLabel('Endpoint').fill(sim.url);
    await demo.getByLabel('Keep these').setChecked(keep);
    await press(demo, 'Connect');
    await seen(demo, 'Real model');
    sim.reply(`Connected ${keep}`);
    await say(demo, 'Hi');
    await seen(demo, `Connected ${keep}`);
    expect(sim.requests.at(-1).headers.authorization).toBe(`Bearer ${KEY}-${keep}`);
    await demo.reload();
    await seen(demo, keep ? 'Real model' : 'This is a tour');
    expect(await demo.evaluate(() => localStorage.length)).toBe(Number(keep));
  }
});

test('the snippet, pasted into a page, is a chat whose refund asks first', async ({ demo, page, site, sim }) => {
  const snippet = await demo.locator('#snippet pre').innerText();
  Object.assign(site.folders, { '/deeptab/': join(ROOT, 'dist'), '/skills/': join(outDir, 'skills') });
  site.routes['/mine/'] = `<!doctype html><meta charset="utf-8">${snippet.replace('/api/claude', sim.url)}`;
  site.routes['/api/refunds/7'] = { headers: { 'content-type': 'text/plain' }, body: 'Paid back' };
  await page.goto(`${site.url}/mine/`);
  sim.reply(call('refund_order', { id: 7 }), 'All settled.');
  await say(page, 'Refund order 7');
  await press(page, 'Allow');
  await seen(page, 'All settled.');
  expect(toolResults(sim.requests[1])[0].text).toContain('Paid back');
  expect(JSON.stringify(sim.requests[0].body)).toContain('csv-profile');
});
