import { expect } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { call, test as base } from '../support/browser.js';
import { button, idle, say, seen } from '../support/chat.js';
import { startSite } from '../support/site.js';

const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern
  cdn: async ({}, use) => {
    const cdn = await startSite();
    await use(cdn);
    await cdn.close();
  },
});

const launcher = (page) => page.getByRole('button', { name: 'Open chat' });
const tag = (origin, attributes = '') => `<script src="${origin}/dist/embed.js" ${attributes}></script>`;
const endpoint = (sim) => `data-endpoint="${sim.url}"`;

async function open(page, site, html) {
  site.routes['/'] = `<!doctype html>${html}`;
  await page.reload();
}

test('a tag from another origin loads nothing until a hover, then gives a chat that a reload keeps', async ({
  page,
  sim,
  site,
  cdn,
}) => {
  const attributes = `${endpoint(sim)} data-model="claude-opus-5-6" data-user="ann" data-heading="Shop"`;
  await open(page, site, `<head>${tag(cdn.url, attributes).repeat(2)}</head>`);
  expect(await launcher(page).count()).toBe(1);
  expect(new Set(cdn.hits)).toEqual(new Set(['/dist/embed.js']));

  await Promise.all([page.waitForEvent('worker'), launcher(page).hover()]);
  await launcher(page).click();
  await page.getByRole('dialog', { name: 'Shop' }).locator('textarea:focus').waitFor();
  sim.reply('Hello from afar');
  await say(page, 'Hi');
  await page.locator('[aria-busy=false]').getByText('Hello from afar').waitFor();
  expect(sim.requests[0].body.model).toBe('claude-opus-5-6');
  expect(JSON.stringify(sim.requests[0].body.tools)).not.toContain('page_read');

  await page.keyboard.press('Escape');
  await page.locator('[part=launcher]:focus').waitFor();
  await page.reload();
  await launcher(page).click();
  await seen(page, 'Hello from afar');
});

test('a reload opens the panel again only while a run is unfinished', async ({ page, sim, site, cdn }) => {
  await open(page, site, `<body>${tag(cdn.url, `${endpoint(sim)} data-suggestions='["Hi"]'`)}</body>`);
  await launcher(page).click();
  sim.reply({ text: 'Half', fault: { type: 'stall' } }, 'Whole');
  await button(page, 'Hi').click();
  await seen(page, 'Half');
  await page.reload();
  await seen(page, 'Whole');
  await idle(page);
  await page.reload();
  await launcher(page).waitFor();
  expect(await page.locator('deeptab-chat').count()).toBe(0);
});

test('data-page lets the agent use the page once a card is answered, and with read only read it', async ({
  page,
  sim,
  site,
}) => {
  async function ask(attribute, ...replies) {
    await open(
      page,
      site,
      `<body><label>Email <input></label>${tag('', `${endpoint(sim)} data-mode=inline ${attribute}`)}`,
    );
    sim.reply(...replies);
    await say(page, 'Go');
  }
  const tools = () =>
    sim.requests
      .at(-1)
      .body.tools.map(({ name }) => name)
      .filter((name) => name.startsWith('page_'));
  const type = (request) =>
    call('page_type', { ref: /"Email" \[(\w+)/.exec(toolResults(request)[0].text)[1], text: 'a@b.c' });
  await ask('data-page', call('page_read'), type, 'Typed');
  await seen(page, 'Type “a@b.c” into the field “Email”.');
  expect(await page.locator('label > input').inputValue()).toBe('');
  await button(page, 'Edit input').click();
  // It is the one field: the control's reference is not the visitor's to edit.
  await page.locator('[part=approval] textarea').fill('d@e.f');
  await button(page, 'Allow as edited').click();
  await seen(page, 'Typed');
  expect(await page.locator('label > input').inputValue()).toBe('d@e.f');

  await ask('data-page=read data-user=b', 'Seen');
  await seen(page, 'Seen');
  expect(tools()).toEqual(['page_read']);
});

test('with none of its attributes it draws nothing, and load() gives the package', async ({ page, site, cdn }) => {
  await open(page, site, `<body>${tag(cdn.url, 'data-nscript="afterInteractive"')}</body>`);
  const loaded = await page.evaluate(async () => {
    const { createAgent, tool } = await deeptab.load();
    return [typeof createAgent, typeof tool, typeof customElements.get('deeptab-chat'), document.body.children.length];
  });
  expect(loaded).toEqual(['function', 'function', 'function', 1]);
});

test('self-hosted, it works under a strict policy with Trusted Types', async ({ page, sim, site }) => {
  const policy = `default-src 'self'; connect-src 'self' ${sim.url}; require-trusted-types-for 'script'; trusted-types lit-html deeptab`;
  await open(
    page,
    site,
    `<meta http-equiv="Content-Security-Policy" content="${policy}"><body>${tag('', endpoint(sim))}</body>`,
  );
  await page.evaluate(() => {
    window.violations = [];
    addEventListener('securitypolicyviolation', (event) => window.violations.push(event.violatedDirective));
  });
  await launcher(page).click();
  sim.reply(
    call('write_file', { file_path: 'a.html', content: '<h1>Framed</h1>' }),
    '| Strict |\n|:-:|\n| **enough** |\n\n```js\nif (a) b;\n```',
  );
  await say(page, 'Hi');
  await page.getByRole('cell', { name: 'enough' }).waitFor();
  await idle(page);
  await button(page, 'Preview a.html').click();
  await page.frameLocator('.sheet iframe').getByText('Framed').waitFor();
  expect((await page.getByRole('dialog').boundingBox()).width).toBe(410);
  expect(await page.evaluate(() => window.violations)).toEqual([]);
});

test('a blocked worker is named in the chat', async ({ page, sim, site, cdn }) => {
  await open(
    page,
    site,
    `<meta http-equiv="Content-Security-Policy" content="worker-src 'none'"><body>${tag(cdn.url, `${endpoint(sim)} data-mode="inline"`)}</body>`,
  );
  expect(await page.getByRole('alert').innerText()).toMatch(/worker-src/);
});

test('a failed download is reported, and the next click tries again', async ({ page, sim, site, cdn }) => {
  await open(page, site, `<body>${tag(cdn.url, endpoint(sim))}</body>`);
  await page.route('**/cdn/**', (route) => route.abort());
  await launcher(page).click();
  await seen(page, 'The chat could not load');
  await page.unrouteAll();
  await launcher(page).click();
  await seen(page, 'How can I help?');
});
