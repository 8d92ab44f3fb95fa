// The job of story.test.ts where the platform gives least: with the script tag, on plain http and in WebKitGTK.
import { strToU8, zipSync } from 'fflate';
import { expect } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { call, test } from '../support/browser.js';
import { openWebKit } from '../support/webkit.js';

const SKILLS = zipSync({
  'plant-care/SKILL.md': strToU8('---\nname: plant-care\ndescription: Advice on watering.\n---\nSee water.md.'),
  'plant-care/water.md': strToU8('Water a fern twice a week.\n'),
  'invoices/SKILL.md': strToU8('---\nname: invoices\ndescription: Writes invoices.\n---\nNumber them in order.'),
});

const html = (sim) => `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body>
  <script>
    const errors = [];
    onerror = (message) => void errors.push(message);
    onunhandledrejection = ({ reason }) => errors.push(String(reason));
    const chat = () => document.querySelector('deeptab-chat');
    const inChat = (selector) => chat()?.shadowRoot.querySelector(selector);
  </script>
  <script src="/dist/embed.js" data-endpoint="${sim.url}" data-mode="inline" data-features="skill-install"></script>`;

async function doMainJob(page, sim, site, url) {
  const textOf = (selector) => page.evaluate((selector) => inChat(selector)?.innerText ?? '', selector);
  const expectText = (selector, text) => expect.poll(() => textOf(selector), { timeout: 40_000 }).toMatch(text);
  site.routes['/'] = html(sim);
  await page.goto(url);
  await expectText('[part=empty]', /\S/);

  await page.evaluate((bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], 'skills.zip'));
    inChat('[part=panel]').dispatchEvent(new DragEvent('drop', { dataTransfer, cancelable: true }));
  }, Array.from(SKILLS));
  await expectText('[part=notice]', 'Installed 2 skills');

  sim.reply(
    call('write_todos', { todos: [{ content: 'Look up ferns', status: 'in_progress' }] }),
    call('activate_skill', { name: 'plant-care' }),
    call('read_file', { file_path: '/skills/plant-care/water.md' }),
    (request) => call('write_file', { file_path: 'fern.md', content: toolResults(request).at(-1).text }),
    call('execute', {
      command:
        'grep -o "twice a week" fern.md | node -p "fs.readFileSync(0).toString().toUpperCase().trim()" | tee sign.txt',
    }),
    'Saved your fern guide.',
  );
  await page.evaluate(() => chat().focus());
  await page.keyboard.type('how often do i water a fern\n');
  await expectText('[part=plan]', 'Look up ferns');
  await expectText('[part=approval]', 'sign.txt');
  await page.evaluate(() => inChat('[part=approval] button').click());
  await expectText('[role=log][aria-busy=false]', /Load skill\s+plant-care[^]*water\.md[^]*Saved your fern guide/);
  expect(toolResults(sim.requests.at(-1))[0].text).toContain('TWICE A WEEK');
  const transcript = await textOf('[role=log]');
  expect(await page.evaluate(() => errors)).toEqual([]);

  await page.reload();
  await expect.poll(() => textOf('[role=log]')).toBe(transcript);
  expect(await page.evaluate(() => chat().agent.files.readText('sign.txt'))).toBe('TWICE A WEEK\n');
  const skills = await page.evaluate(async () => (await chat().agent.skills.list()).map(({ name }) => name));
  expect(skills).toEqual(expect.arrayContaining(['invoices', 'plant-care']));
  expect(await page.evaluate(() => errors)).toEqual([]);

  const levels = ['Advice on watering', 'See water.md', 'Water a fern twice', 'Number them'];
  const firstSent = (text) => sim.requests.findIndex(({ body }) => JSON.stringify(body).includes(text));
  expect(levels.map(firstSent)).toEqual([0, 2, 3, -1]);
}

if (import.meta.env.MODE === 'webkit') {
  test('the main job works in WebKitGTK', { timeout: 180_000 }, async ({ sim, site }) => {
    await doMainJob(await openWebKit(), sim, site, site.url);
  });
} else {
  test('the main job works on a plain-http origin', async ({ page, sim, site }) => {
    await doMainJob(page, sim, site, site.url.replace('127.0.0.1', 'insecure.test'));
    expect(await page.evaluate(() => isSecureContext)).toBe(false);
  });
}
