import { expect } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { call, test } from '../support/browser.js';
import { drop, folder, say, seen, startDemo } from '../support/chat.js';

const skill = (name, description, body) => `---\nname: ${name}\ndescription: ${description}\n---\n${body}`;
const SKILLS = {
  'README.md': 'Our skills.',
  'skills/plant-care/SKILL.md': skill(
    'plant-care',
    'Advice on watering houseplants.',
    '# Care\nSee references/water.md.',
  ),
  'skills/plant-care/references/water.md': 'Water a fern twice a week.',
  'skills/invoices/SKILL.md': skill('invoices', 'Writes invoices.', 'Number them in order.'),
};

async function dropSkills(page, url) {
  await page.goto(url);
  await seen(page, 'What shall we work on?');
  await drop(page, folder(SKILLS));
  await seen(page, 'Installed 2 skills');
}

async function expectAllKept(page, reply, file, content) {
  await page.locator('[aria-busy=false]').getByText(reply).waitFor();
  const transcript = await page.getByRole('log').innerText();
  expect(transcript).toMatch(
    /Update the plan[^]*Load skill\s+plant-care[^]*Read\s+\S+water\.md[^]*Write\s+\/workspace/,
  );
  await page.reload();
  await seen(page, reply);
  expect(await page.getByRole('log').innerText()).toBe(transcript);
  await page.locator('#skills').getByText('plant-care').waitFor();
  await page.locator('#files').getByRole('button', { name: file }).click();
  expect(await page.locator('#viewer pre').innerText()).toContain(content);
}

test('with a model: drop a folder, ask, watch it plan, load, read and write, and find it all after a reload', async ({
  page,
  sim,
}) => {
  await dropSkills(page, await startDemo(sim, 'server-key'));
  sim.reply(
    call('write_todos', { todos: [{ content: 'Look up ferns', status: 'in_progress' }] }),
    call('activate_skill', { name: 'plant-care' }),
    call('read_file', { file_path: '/skills/plant-care/references/water.md' }),
    (request) => call('write_file', { file_path: '/workspace/fern.md', content: toolResults(request).at(-1).text }),
    'Saved your fern guide.',
  );
  await say(page, 'How often do I water a fern?');
  await page.locator('[part=plan]').getByText('Look up ferns').waitFor();
  await expectAllKept(page, 'Saved your fern guide.', 'fern.md', 'twice a week');

  const levels = ['Advice on watering', 'See references/water.md', 'twice a week', 'Number them'];
  const firstSent = (text) => sim.requests.findIndex(({ body }) => JSON.stringify(body).includes(text));
  expect(levels.map(firstSent)).toEqual([0, 2, 3, -1]);
});

test('with no model, the labelled tour does the same with the dropped skill', async ({ page, sim }) => {
  await dropSkills(page, await startDemo(sim));
  await seen(page, 'The replies are scripted');
  await say(page, 'When should I be watering my fern?');
  await expectAllKept(page, 'the work itself done', /plant-care-brief/, 'Water a fern twice a week.');
  await seen(page, '3 of 3');
});
