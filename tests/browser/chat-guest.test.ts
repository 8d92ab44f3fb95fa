import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { call, test } from '../support/browser.js';
import { button, expectAccessible, idle, mount, say, seen } from '../support/chat.js';
import { ROOT } from '../support/site.js';

const names = (page) => page.getByRole('button').evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel));

test('a first reply loads no lazy part, and one that fails to load can be tried again', async ({ page, sim, site }) => {
  await mount(page);
  await seen(page, 'How can I help?');
  await expectAccessible(page);
  sim.reply('# A **plain** reply', { fault: { type: 'status', status: 401 } });
  await say(page, 'Hi');
  await seen(page, 'plain');
  await say(page, 'Again');
  await page.getByRole('alert').waitFor();
  await expectAccessible(page);
  expect(site.hits.filter((path) => path.includes('/chunks/')).map((path) => /(\w+)-/.exec(path)[1])).toEqual([
    'start',
    'worker',
  ]);

  await page.route('**/panels-*', (route) => route.abort());
  await button(page, 'Menu').click();
  await seen(page, 'Part of the chat could not load');
  await page.unrouteAll();
  await page.getByRole('button', { name: 'Try again' }).last().click();
  await button(page, 'Memory').waitFor();
});

test('features choose the buttons', async ({ page }) => {
  await mount(page);
  expect(await names(page)).toEqual(['Chats', 'New chat', 'Menu', 'Attach files', 'Send']);
  await mount(page, {}, { features: 'none skill-install' });
  expect(await names(page)).toEqual(['Add a skills folder', 'Send']);
  await mount(page, {}, { features: 'no-threads,no-attachments' });
  expect(await names(page)).toEqual(['New chat', 'Menu', 'Send']);
});

test('on a phone it fills the screen, in Korean, right to left, whatever the page’s styles', async ({ page, sim }) => {
  await page.setViewportSize({ width: 375, height: 667 });
  await page.addStyleTag({ content: '* { font-size: 40px !important; letter-spacing: 9px; color: pink !important }' });
  await page.evaluate(() => Object.assign(document.documentElement, { lang: 'ko-KR', dir: 'rtl' }));
  await mount(page, {}, { mode: 'floating', strings: { tools: { refund: '환불' }, reject: '안 돼요' } });
  await button(page, '채팅 열기').click();
  sim.reply(call('refund', { id: 'x'.repeat(300) }));
  await page.getByRole('textbox', { name: '메시지' }).fill('y'.repeat(300));
  await page.keyboard.press('Enter');
  await seen(page, '‘환불’ 작업을 허용할까요?');
  await seen(page, '이 도구는 이 사이트의 내용을 변경할 수 있습니다.');
  await button(page, '안 돼요').waitFor();
  await expectAccessible(page);
  expect(await page.getByRole('dialog').boundingBox()).toEqual({ x: 0, y: 0, width: 375, height: 667 });
  expect((await button(page, '채팅 닫기').boundingBox()).x).toBeLessThan(30);
  const facts = await page.locator('[part=transcript]').evaluate((view) => {
    const { fontSize, letterSpacing } = getComputedStyle(view);
    return [fontSize, letterSpacing, view.scrollWidth];
  });
  expect(facts).toEqual(['15px', 'normal', 375]);

  sim.reply({ thinking: 'Hm', fault: { type: 'stall' } });
  await button(page, '안 돼요').click();
  await page.locator('[part=status] .in_progress').waitFor();
  const animations = () => page.evaluate(() => chat.shadowRoot.getAnimations().length);
  expect(await animations()).toBe(0);
  await page.emulateMedia({ reducedMotion: 'no-preference' });
  await expect.poll(animations).toBe(1);
});

test('Tab stays in a panel that fills the screen, and leaves one that does not', async ({ page }) => {
  const after = (key) => page.keyboard.press(key).then(() => page.locator('button:focus').getAttribute('aria-label'));
  await page.setViewportSize({ width: 375, height: 667 });
  await mount(page, {}, { mode: 'floating', open: true });
  await page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<button aria-label="Outside">x</button>'));
  await button(page, 'Send').focus();
  expect([await after('Tab'), await after('Shift+Tab')]).toEqual(['Chats', 'Send']);
  expect(await page.getByRole('dialog').getAttribute('aria-modal')).toBe('true');
  await button(page, 'Chats').press('Enter');
  await page.locator('.page').focus();
  expect(await after('Tab')).toBe('Back');
  await page.keyboard.press('Escape');
  await page.setViewportSize({ width: 800, height: 667 });
  await button(page, 'Send').focus();
  expect(await after('Tab')).toBe('Outside');
  expect(await page.getByRole('dialog').getAttribute('aria-modal')).toBe(null);
});

test('nothing in the chat stretches the page or is cut off, however the page lays it out', async ({ page, sim }) => {
  const long = 'w'.repeat(200);
  const overflow = () =>
    page.locator('html, [part=transcript]').evaluateAll((all) => all.map((box) => box.scrollWidth - box.clientWidth));
  await page.setViewportSize({ width: 375, height: 667 });
  await mount(page, {}, { greeting: long, suggestions: long });
  await button(page, long).waitFor();
  expect(await overflow()).toEqual([0, 0]);
  sim.reply({
    text: `1998. Year\n\n[${long}](/workspace/a)\n\n~~~js title=${long}\n${long}\n~~~\n\n| ${long} |\n|-|`,
    calls: [{ name: 'ask_user', input: { question: long, options: [long] } }],
  });
  await button(page, long).click();
  await button(page, 'Skip').waitFor();
  for (const style of [
    'body { display: flex }',
    'body { display: grid }',
    'deeptab-chat { all: unset; display: revert }',
  ]) {
    await page.addStyleTag({ content: style });
    const { width, height } = await page.locator('[part=panel]').boundingBox();
    expect([...(await overflow()), width, Math.round(height / 10)], style).toEqual([0, 0, 359, 60]);
  }
  expect(await page.locator('ol').evaluate((list) => parseFloat(getComputedStyle(list).paddingLeft))).toBeGreaterThan(
    40,
  );
  expect(await page.locator('.label').evaluate((label) => label.scrollWidth - label.clientWidth)).toBe(0);
});

test('two chats keep their own threads, and one that is removed can be collected', async ({ page, sim }) => {
  await mount(page, {}, { id: 'a' });
  await page.evaluate(() =>
    document.body.append(Object.assign(document.createElement('deeptab-chat'), { id: 'b', agent })),
  );
  sim.respond(() => call('ls'));
  sim.reply('For a', call('ls'), 'For b');
  for (const id of ['a', 'b']) {
    await page.locator(`#${id}`).getByText('How can I help?').waitFor();
    await page.evaluate((id) => document.getElementById(id).send('Hi'), id);
    await page.locator(`#${id} [aria-busy=false]`).getByText(`For ${id}`).waitFor();
  }
  expect(await page.locator('[part~=user]').count()).toBe(2);
  await page.evaluate(() => {
    window.removed = new WeakRef(document.getElementById('b'));
    removed.deref().remove();
  });
  await idle(page);
  await expect
    .poll(() => page.requestGC().then(() => page.evaluate(() => !removed.deref())), { timeout: 10_000 })
    .toBe(true);
});

test('a second tab shows a run, and answers its approval', async ({ page, sim, context, site }) => {
  await mount(page);
  sim.reply(call('refund', { id: '7' }), 'Finished');
  await say(page, 'Refund it');
  await button(page, 'Allow').waitFor();
  const other = await context.newPage();
  await other.goto(site.url);
  await mount(other);
  await button(other, 'Allow').click();
  for (const tab of [page, other]) {
    await seen(tab, 'Finished');
    await idle(tab);
    expect(await tab.locator('[part~=message], [part=approval]').allInnerTexts()).toEqual([
      'Refund it',
      'Refund\n7',
      'Finished',
    ]);
  }
});

test('the manifest and the manual name every part and custom property that the source has', () => {
  const read = (path) => readFileSync(join(ROOT, path), 'utf8');
  const files = readdirSync(join(ROOT, 'src/chat'), { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith('.ts'),
  );
  const source = files.map((path) => read(`src/chat/${path}`)).join();
  const found = (pattern) =>
    [...new Set(Array.from(source.matchAll(pattern), ([, all]) => all.split(' ')).flat())].sort();
  const parts = [...found(/ part="([\w ]+?)(?:"| \$)/g), 'user', 'assistant'].sort();
  const properties = found(/var\((--deeptab-[\w-]+)/g);
  const [element] = JSON.parse(read('dist/custom-elements.json')).modules[0].declarations;
  expect(element.cssParts.map(({ name }) => name).sort()).toEqual(parts);
  expect(element.cssProperties.map(({ name }) => name).sort()).toEqual(properties);
  expect([...parts, ...properties].filter((name) => !read('docs/theming.md').includes(`\`${name}\``))).toEqual([]);
});
