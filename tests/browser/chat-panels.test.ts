import { expect } from 'vitest';
import { IN_FIREFOX, seed, test, textAt } from '../support/browser.js';
import { button, expectAccessible, idle, mount, say, seen } from '../support/chat.js';

const PNG = [
  ...Buffer.from(
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
    'base64',
  ),
];
const sheet = (page) => page.locator('[part=sheet]');
const item = (page, text) => page.locator('.item').filter({ hasText: text });

async function openMenu(page, tab) {
  await button(page, 'Menu').click();
  await button(page, tab).click();
}

test('threads are renamed and deleted by keyboard, and Escape gives the focus back', async ({ page, sim }) => {
  await mount(page);
  sim.reply('Yes');
  await say(page, 'First');
  await seen(page, 'Yes');
  await button(page, 'Chats').press('Enter');
  for (const name of ['Delete First', 'Rename First']) {
    await button(page, name).press('Enter');
    await page.locator('[data-focus]:focus').press('Escape');
  }
  await button(page, 'Rename First').press('Enter');
  await page.locator('input:focus').fill('<i>Better</i>');
  await page.keyboard.press('Enter');
  await item(page, '<i>Better</i>').waitFor();
  await expectAccessible(page);
  await button(page, 'Delete <i>Better</i>').press('Enter');
  expect(await page.locator('button:focus').innerText()).toBe('Cancel');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await seen(page, 'Your chats will appear here.');
  await page.keyboard.press('Escape');
  await page.locator('[aria-label=Chats]:focus').waitFor();
  await seen(page, 'How can I help?');
  expect(await page.evaluate(() => agent.threads())).toEqual([]);
});

test('files are browsed and previewed, and a link in a reply opens its file', async ({ page, sim }) => {
  await mount(page);
  await seed(page, {
    'my notes.md': '# Notes',
    'data/A.CSV': '\ufeffname;note\r\nFern;"a;\r\nb"\r\n',
    'data/dot.png': PNG,
    'data/blob.bin': [1, 0, 2],
  });
  sim.reply('See [the notes](/workspace/my%20notes.md) or [this](sandbox:/workspace/gone.txt).');
  await say(page, 'Go');
  await button(page, 'the notes').click();
  await sheet(page).getByRole('heading', { name: 'Notes', exact: true }).waitFor();
  await button(page, 'Back').click();
  await button(page, 'this').click();
  expect(await page.getByRole('alert').innerText()).toContain('gone.txt');
  await button(page, 'Back').click();

  await openMenu(page, 'Files');
  await item(page, 'data').click();
  await item(page, 'A.CSV').click();
  await page.getByRole('cell', { name: 'Fern' }).waitFor();
  expect(await page.locator('th, td').allTextContents()).toEqual(['name', 'note', 'Fern', 'a;\r\nb']);
  await expectAccessible(page);
  for (const [name, shown] of [
    ['dot.png', page.getByRole('img', { name: 'dot.png' })],
    ['blob.bin', page.getByText('has no preview')],
  ]) {
    await button(page, 'Back').click();
    await item(page, name).click();
    await shown.waitFor();
  }
  await button(page, 'Back').click();
  await button(page, 'Delete blob.bin').click();
  await expectAccessible(page);
  await button(page, 'Delete').click();
  await seed(page, { 'data/new.txt': 'New' });
  await item(page, 'new.txt').waitFor();
  await expect.poll(() => page.locator('.item bdi').allInnerTexts()).toEqual(['A.CSV', 'dot.png', 'new.txt']);
});

test('HTML and SVG preview with no origin, script, link or request', async ({ page, site, context }) => {
  if (IN_FIREFOX) {
    // Firefox's driver reports what a policy blocks as an error of the page.
    const [note] = context.listeners('weberror');
    context
      .off('weberror', note)
      .on('weberror', (event) => /blocked the loading .*img-src/.test(event.error().message) || note(event));
  }
  await mount(page);
  const out = `${site.url}/out`;
  await seed(page, {
    'a.html': `<link rel=stylesheet href=${out}><meta http-equiv=refresh content="0;${out}"><body onload="document.body.remove()">
      <a href=${out} target=_self style="color:red;background:url(${out})">Inside</a><img src=${out}><iframe src=${out}></iframe>`,
    'b.svg': `<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"><image href="${out}"/><a xlink:href="${out}"><text y="20">Inside</text></a></svg>`,
  });
  await openMenu(page, 'Files');
  for (const name of ['a.html', 'b.svg']) {
    await item(page, name).click();
    const inside = sheet(page).frameLocator('iframe').getByText('Inside');
    await inside.click();
    expect(await inside.evaluate(() => [origin, location.href, document.querySelectorAll(':any-link').length])).toEqual(
      ['null', 'about:srcdoc', 0],
    );
    await button(page, 'Source').click();
    await seen(page, out);
    await button(page, 'Back').click();
  }
  expect(site.hits).not.toContain('/out');
});

test('a broken source is told of, and skills are added, turned off, exported and removed', async ({ page, site }) => {
  site.routes['/rota/SKILL.md'] = '---\nname: rota\ndescription: <img src=x> plans.\n---\nPlan.';
  await mount(page, { skills: ['/missing/'] });
  await page.locator('[part=notice]').getByText('/missing/').waitFor();
  await expectAccessible(page);
  await openMenu(page, 'Skills');
  await sheet(page).getByText('1 problem').waitFor();
  expect(await page.getByLabel('Address of a skill').count()).toBe(0);

  await page.evaluate(() => (chat.features = 'skill-install'));
  await page.getByLabel('Address of a skill').fill(`${site.url}/rota/SKILL.md`);
  await button(page, 'Add').click();
  await seen(page, 'Installed 1 skill');
  const rota = () => page.evaluate(async () => (await agent.skills.list()).find(({ name }) => name === 'rota'));
  await page.getByRole('switch', { name: 'Enable rota' }).click();
  await expect.poll(rota).toMatchObject({ enabled: false });
  await page.locator('.skill-row summary').getByText('<img src=x> plans.').click();
  await expectAccessible(page);
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export').click()]);
  expect(download.suggestedFilename()).toBe('rota.skill');
  await button(page, 'Remove').click();
  await button(page, 'Delete').click();
  await expect.poll(rota).toBeUndefined();
});

test('memory is edited without losing a change made meanwhile, erasing leaves nothing, and an export brings all back', async ({
  page,
  sim,
}) => {
  const MEMORY = '/memories/AGENTS.md';
  await mount(page);
  sim.reply('Noted');
  await say(page, 'Private');
  await seen(page, 'Noted');
  await page.getByRole('textbox').fill('Unsent');
  await openMenu(page, 'Memory');
  await page.getByRole('textbox', { name: 'Memory' }).fill('Mine');
  await seed(page, { [MEMORY]: 'Theirs' });
  await button(page, 'Save').click();
  await seen(page, 'The memory changed');
  await expectAccessible(page);
  expect(await textAt(page, MEMORY)).toBe('Theirs');
  await button(page, 'Save').click();
  await seen(page, 'Saved.');
  expect(await textAt(page, MEMORY)).toBe('Mine');

  await button(page, 'Settings').click();
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export everything').click()]);
  const exported = Buffer.concat(await (await download.createReadStream()).toArray());
  expect(await button(page, 'Import').count()).toBe(0);
  await button(page, 'Erase everything').click();
  await seen(page, 'This cannot be undone.');
  await button(page, 'Erase everything').click();
  await seen(page, 'How can I help?');
  expect(await page.evaluate(() => chat.shadowRoot.innerHTML)).not.toMatch(/Private|Noted|Unsent|Mine/);
  expect(await page.evaluate(() => agent.threads())).toEqual([]);

  await page.evaluate(() => (chat.features = 'skill-install'));
  await openMenu(page, 'Settings');
  const pick = (buffer) =>
    sheet(page).locator('[type=file]').setInputFiles({ name: 'a.zip', mimeType: 'application/zip', buffer });
  await pick(exported.subarray(0, 100));
  await seen(page, 'Nothing was imported.');
  await pick(exported);
  await seen(page, /^Imported\.$/);
  expect(await textAt(page, MEMORY)).toBe('Mine');
  await button(page, 'Back').click();
  await button(page, 'Chats').click();
  await item(page, 'Private').click();
  await seen(page, 'Noted');
});

test('a visitor is asked for a key, and again when it is refused', async ({ page, sim }) => {
  // With no endpoint the key is missing. No message is sent that way.
  await mount(page, { model: { baseURL: undefined } });
  await page.getByLabel('API key').fill('sk-wrong');
  await expectAccessible(page);
  await button(page, 'Use this key').click();
  await page.getByLabel('API key').waitFor({ state: 'detached' });

  await mount(page);
  await page.evaluate(() => agent.key.set('sk-wrong'));
  sim.reply({ fault: { type: 'status', status: 401 } }, 'Welcome');
  await say(page, 'Hi');
  await page.getByLabel('API key').fill('sk-right');
  await page.getByLabel('Keep it on this device').check();
  await button(page, 'Use this key').click();
  await seen(page, 'Welcome');
  await idle(page);
  expect(JSON.stringify(sim.requests.at(-1).headers)).toContain('sk-right');
  await openMenu(page, 'Settings');
  await seen(page, 'Your key is kept on this device.');
  await button(page, 'Remove key').click();
  await expect.poll(() => page.evaluate(() => agent.key.status())).toBe('unneeded');
});
