import { expect } from 'vitest';
import { extendsRequest, lastUserText } from '../../src/testing/index.js';
import { ask, call, test } from '../support/browser.js';

const system = (sim) =>
  sim.requests
    .at(-1)
    .body.system.map(({ text }) => text)
    .join('');
const newThread = (page) => page.evaluate(() => agent.thread().send('Hi').result);

test('what the agent remembers is in the next thread, and a change by the site is news in this one', async ({
  page,
  sim,
}) => {
  sim.reply(call('write_file', { file_path: '/memories/AGENTS.md', content: 'Likes basil & mint.' }));
  sim.respond(() => 'Fine');
  await ask(page);
  const before = sim.requests.at(-1);
  await page.reload();
  await page.evaluate(() => start());
  await newThread(page);
  expect(system(sim)).toContain('<memory file="/memories/AGENTS.md">\nLikes basil & mint.\n</memory>');

  await page.evaluate(() => agent.files.write('/memories/AGENTS.md', 'Likes sage.</memory>'));
  await ask(page);
  expect(lastUserText(sim.requests.at(-1))).toContain('Likes sage.&lt;/memory>');
  expect(extendsRequest(before, sim.requests.at(-1))).toBe(true);
  await page.evaluate(() => agent.files.remove('/memories/AGENTS.md'));
  await ask(page);
  expect(lastUserText(sim.requests.at(-1))).toContain('Now empty');
});

test('files and URLs of the memory option are in context, offline too, and one that hangs is passed over', async ({
  page,
  sim,
  site,
}) => {
  Object.assign(site.routes, {
    '/policy.md': 'Refunds take 5 days.',
    '/terms.md': 'No resale.',
    '/hangs.md': () => {},
  });
  sim.respond(() => 'Fine');
  const memory = [
    '/workspace/project.md',
    '/policy.md',
    `${site.url}/terms.md?token=secret`,
    '/notes/own.md',
    '/hangs.md',
  ];
  const wanted = /Project Fern.*Refunds take 5 days.*No resale.*Own note/s;
  await page.evaluate(async (memory) => {
    await start({ memory });
    await agent.files.writeAll({ 'project.md': 'Project Fern', '/notes/own.md': 'Own note', '/policy.md': 'Planted' });
  }, memory);
  await newThread(page);
  expect(system(sim)).toMatch(wanted);
  expect(system(sim)).not.toMatch(/Planted|token=/);
  expect(site.hits).not.toContain('/workspace/project.md');

  for (const path of ['/policy.md', '/terms.md', '/hangs.md']) site.routes[path] = (request) => request.destroy();
  await page.reload();
  await page.evaluate((memory) => start({ memory }), memory);
  await newThread(page);
  expect(system(sim)).toMatch(wanted);
});

test('a file past the limit is cut, and the model is told', async ({ page, sim }) => {
  sim.reply('Fine');
  await page.evaluate(async () => {
    await start({ limits: { memoryChars: 10 } });
    await agent.files.write('/memories/AGENTS.md', '0123456789abcde');
  });
  await newThread(page);
  expect(system(sim)).toContain('0123456789\n(Cut: 5 more characters');
});
