import { describe, expect } from 'vitest';
import { test } from '../support/browser.js';
import { drop, folder, say, seen } from '../support/chat.js';

const refund = { name: 'refund', input: { id: '7' } };
const words = (count) => Array.from({ length: count }, (_, i) => `Paragraph ${i}.`).join('\n\n');
const replies = (page) => page.locator('[part~=assistant]');

/** Gives the page's chat, made if need be, a new agent with a `refund` tool. */
async function mount(page, options = {}, properties = {}) {
  await page.addScriptTag({ url: '/dist/embed.js' });
  await page.evaluate(
    async ([options, properties]) => {
      if (deeptab.load) window.deeptab = await deeptab.load();
      window.refunds = [];
      const run = ({ id }) => refunds.push(id);
      await start({ ...options, tools: [{ name: 'refund', description: 'Refunds.', input: { type: 'object' }, run }] });
      window.chat ??= document.body.appendChild(document.createElement('deeptab-chat'));
      await Object.assign(chat, properties, { agent }).updateComplete;
    },
    [options, properties],
  );
}

test('importing the chat in Node does not throw', async () => {
  expect((await import('../../dist/chat.js')).DeeptabChat).toBeTypeOf('function');
});

describe('replies', () => {
  test('Markdown is drawn, while HTML, unsafe links and images stay inert', async ({ page, sim }) => {
    await mount(page);
    sim.reply(
      '# Title\n\n**bold** &amp; `<b>`\n\n| a |\n|--:|\n| 1 |\n\n```js\nif (a < b) {}\n```\n\n<img src="/leak">\n\n' +
        '[good](https://shop.test/?a=1&amp;b) [bad](javascript:alert(1)) [data](data:text/html,x) ![cat](/leak)',
    );
    await say(page, '<i>hi</i>');
    await seen(page, 'Image: cat');
    const reply = replies(page);
    expect(await reply.getByRole('heading').innerText()).toBe('Title');
    expect(await reply.locator('td.right').innerText()).toBe('1');
    expect(await reply.locator('pre').innerText()).toBe('if (a < b) {}');
    expect(await reply.innerText()).toMatch(/bold & <b>[^]*<img src="\/leak">/);
    expect(await reply.locator('a').evaluateAll((all) => all.map((a) => a.href))).toEqual([
      'https://shop.test/?a=1&b',
      new URL('/leak', page.url()).href,
    ]);
    expect(await page.locator('img, i').count()).toBe(0);
  });

  test('a selection and a raised view survive the rest of the stream', async ({ page, sim }) => {
    await mount(page);
    sim.reply({ text: words(120), delayMs: 10 });
    await say(page, 'Go');
    await seen(page, 'Paragraph 40.');
    await page.getByText('Paragraph 0.').evaluate((p) => {
      getSelection().selectAllChildren(p);
      p.closest('.scroller').scrollTop = 30;
    });
    await page.locator('[role=log][aria-busy=false]').waitFor();
    expect(await page.evaluate(() => String(getSelection()).trim())).toBe('Paragraph 0.');
    expect(await page.locator('[part=transcript]').evaluate((view) => view.scrollTop)).toBe(30);
  });

  test('the text of a request that failed midway is not shown twice', async ({ page, sim }) => {
    await mount(page);
    sim.reply({ text: 'First attempt at an answer', fault: { type: 'drop' } }, 'Second');
    await say(page, 'Go');
    await seen(page, 'Second');
    expect(await replies(page).allInnerTexts()).toEqual(['Second']);
  });

  test('stop ends a run, and it can be continued', async ({ page, sim }) => {
    await mount(page);
    sim.reply({ text: 'Starting', fault: { type: 'stall' } }, 'Finished');
    await say(page, 'Go');
    await seen(page, 'Starting');
    await page.getByRole('button', { name: 'Stop' }).click();
    await page.getByRole('button', { name: 'Continue' }).click();
    await seen(page, 'Finished');
  });

  test('a failure is shown, and trying again does not repeat the message', async ({ page, sim }) => {
    await mount(page);
    sim.reply({ fault: { type: 'status', status: 401 } }, 'Better');
    await say(page, 'Go');
    expect(await page.getByRole('alert').innerText()).toMatch(/key/);
    await page.getByRole('button', { name: 'Try again' }).click();
    await seen(page, 'Better');
    expect(await page.locator('[part~=user]').allInnerTexts()).toEqual(['Go']);
    expect(await page.getByRole('alert').count()).toBe(0);
  });
});

describe('approvals', () => {
  test.for([
    ['Allow', ['7']],
    ['Deny', []],
  ])('%s answers the card', async ([name, refunds], { page, sim }) => {
    await mount(page);
    sim.reply({ calls: [refund] }, 'Over');
    await say(page, 'Refund it');
    await page.getByRole('button', { name, exact: true }).click();
    await seen(page, 'Over');
    expect(await page.evaluate(() => window.refunds)).toEqual(refunds);
    expect(await page.locator('[part=approval]').count()).toBe(0);
  });

  test('a run that a reload cut off goes on by itself', async ({ page, sim }) => {
    await mount(page);
    sim.reply({ calls: [refund] }, 'Over');
    await say(page, 'Refund it');
    await page.locator('[part=approval]').waitFor();
    await page.reload();
    await mount(page);
    await page.getByRole('button', { name: 'Allow', exact: true }).click();
    await seen(page, 'Over');
    expect(await page.evaluate(() => window.refunds)).toEqual(['7']);
  });
});

describe('input', () => {
  test('Enter does not send during a composition, and typing fires no shortcut of the page', async ({ page, sim }) => {
    await mount(page);
    await page.evaluate(() => addEventListener('keydown', () => (window.shortcut = true)));
    await page.getByRole('textbox').pressSequentially('a ');
    const cdp = await page.context().newCDPSession(page);
    await cdp.send('Input.imeSetComposition', { text: '한', selectionStart: 1, selectionEnd: 1 });
    await cdp.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
    await cdp.send('Input.insertText', { text: '한' });
    expect(await page.getByRole('textbox').inputValue()).toBe('a 한');
    sim.reply('Sent');
    await page.keyboard.press('Enter');
    await seen(page, 'Sent');
    expect(await page.locator('[part~=user]').allInnerTexts()).toEqual(['a 한']);
    expect(await page.evaluate(() => window.shortcut)).toBeUndefined();
  });

  test('by default a dropped file is attached and a dropped folder installs nothing', async ({ page, sim }) => {
    await mount(page);
    const path = folder({ 'SKILL.md': '---\nname: x\ndescription: X.\n---\nX', 'a.txt': 'attached' });
    await drop(page, path);
    await seen(page, 'A folder cannot be attached');
    await drop(page, `${path}/a.txt`);
    await page.getByRole('button', { name: 'Remove a.txt' }).waitFor();
    sim.reply('Got it');
    await page.getByRole('button', { name: 'Send' }).click();
    await seen(page, 'Got it');
    expect(await page.evaluate(() => window.chat.agent.files.readText('uploads/a.txt'))).toBe('attached');
    expect(await page.evaluate(() => window.chat.agent.skills.list())).not.toContainEqual(
      expect.objectContaining({ name: 'x' }),
    );
  });
});

test('a message that cannot be stored goes back to the field, with the cause', async ({ page }) => {
  await mount(page, { limits: { fileBytes: 4 } });
  await drop(page, `${folder({ 'big.txt': 'too large' })}/big.txt`);
  await say(page, 'Read this');
  expect(await page.getByRole('alert').innerText()).toMatch(/fileBytes/);
  await page.getByRole('button', { name: 'Remove big.txt' }).waitFor();
  expect(await page.getByRole('textbox').inputValue()).toBe('Read this');
});

describe('threads', () => {
  test('another user sees neither the transcript nor the unsent text', async ({ page, sim }) => {
    await mount(page, { user: 'ann' });
    sim.reply('For Ann');
    await say(page, 'Mine');
    await seen(page, 'For Ann');
    await page.getByRole('textbox').fill('Unsent');
    await mount(page, { user: 'bob' });
    await seen(page, 'How can I help?');
    expect(await page.locator('[part~=message]').count()).toBe(0);
    expect(await page.getByRole('textbox').inputValue()).toBe('');
    await mount(page, { user: 'ann' });
    await seen(page, 'For Ann');
  });

  test('a long thread opens at its end, and scrolling up loads the rest in place', async ({ page, sim }) => {
    await mount(page);
    sim.respond(() => 'Yes');
    await page.evaluate(async () => {
      const thread = window.chat.agent.thread('long');
      for (let i = 0; i < 30; i++) await thread.send(`Question ${i}.`).result;
      window.chat.threadId = 'long';
    });
    await seen(page, 'Question 29.');
    expect(await page.locator('[part~=message]').count()).toBe(50);
    await page.locator('[part=transcript]').evaluate((view) => (view.scrollTop = 0));
    await seen(page, 'Question 0.');
    expect(await page.locator('[part~=message]').count()).toBe(60);
    expect(await page.locator('[part=transcript]').evaluate((view) => view.scrollTop)).toBeGreaterThan(200);
  });

  test('a chat that is moved during a run shows the reply once, and New chat empties it', async ({ page, sim }) => {
    await mount(page, {}, { strings: { newChat: 'Neu' } });
    sim.reply({ text: words(20), delayMs: 10 });
    await say(page, 'Go');
    await seen(page, 'Paragraph 2.');
    await page.evaluate(() => document.body.prepend(window.chat));
    await page.locator('[role=log][aria-busy=false]').waitFor();
    expect(await replies(page).allInnerTexts()).toEqual([words(20)]);
    await page.getByRole('button', { name: 'Neu' }).click();
    await seen(page, 'How can I help?');
  });
});
