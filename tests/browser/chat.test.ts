import { describe, expect } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { call, test } from '../support/browser.js';
import { button, draftAfterReload, drop, folder, idle, mount, say, seen } from '../support/chat.js';

const users = (page) => page.locator('[part~=user]').allInnerTexts();
const lastSent = (sim) => JSON.stringify(sim.requests.at(-1).body.messages);
const words = (count) => Array.from({ length: count }, (_, i) => `Paragraph ${i}.`).join('\n\n');
const replies = (page) => page.locator('[part~=assistant]');

test('importing the chat in Node does not throw', async () => {
  expect((await import('../../dist/chat.js')).DeeptabChat).toBeTypeOf('function');
});

describe('replies', () => {
  test('Markdown is drawn, while HTML, unsafe links and images stay inert', async ({ page, sim }) => {
    await mount(page);
    sim.reply(
      '# Title\n\n**bold** &amp; &hearts;&#38;lt; `<b>`\n\n- one\n- two\n\n| a |\n|--:|\n| 1 |\n\n```js\nif (a < b) {}\n```\n\n<img src="/leak">\n\n' +
        '[good](https://shop.test/?a=1&amp;b) [bad](javascript:alert(1)) [data](data:text/html,x) ![cat](/leak)',
    );
    await say(page, '<i>hi</i>');
    await seen(page, 'Image: cat');
    await idle(page);
    const reply = replies(page);
    expect(await reply.getByRole('heading').innerText()).toBe('Title');
    expect(await reply.locator('td.right').innerText()).toBe('1');
    expect(await reply.locator('pre').innerText()).toBe('if (a < b) {}');
    expect(await reply.locator('pre .t-kwd').innerText()).toBe('if');
    expect(await reply.innerText()).toMatch(/bold & ♥&lt; <b>[^]*<img src="\/leak">/);
    expect(await reply.locator('a').evaluateAll((all) => all.map((a) => a.href))).toEqual([
      'https://shop.test/?a=1&b',
      new URL('/leak', page.url()).href,
    ]);
    expect(await page.locator('img, i').count()).toBe(0);
    expect(await page.locator('.announcer').textContent()).toMatch(/one\s+two\s+a\s+1/);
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
    await button(page, 'Go to the latest message').click();
    await button(page, 'Go to the latest message').waitFor({ state: 'detached' });
    expect(await page.locator('[part=transcript]').evaluate((view) => view.scrollTop)).toBeGreaterThan(1000);
  });

  test('a selection in the open paragraph survives, the reply is announced once, and Copy gives its source', async ({
    page,
    sim,
    context,
  }) => {
    await context.grantPermissions(['clipboard-read', 'clipboard-write']);
    await mount(page);
    await page.locator('.announcer').evaluate((region) => {
      window.announced = [];
      new MutationObserver(() => announced.push(region.textContent)).observe(region, { childList: true });
    });
    const text = `Alpha ${'word '.repeat(900)}**end**`;
    sim.reply({ text, chunkSize: 50, delayMs: 10 });
    await say(page, 'Go');
    await page.locator('.markdown p').evaluate((p) => {
      const node = document.createTreeWalker(p, NodeFilter.SHOW_TEXT).nextNode();
      getSelection().setBaseAndExtent(node, 0, node, 5);
    });
    await idle(page);
    expect(await page.evaluate(() => String(getSelection()))).toBe('Alpha');
    expect(await page.locator('.markdown p').allInnerTexts()).toEqual([text.replaceAll('*', '')]);
    expect(await page.evaluate(() => announced)).toEqual([text.slice(0, 4000)]);
    await replies(page).getByRole('button', { name: 'Copy' }).click();
    await button(page, 'Copied').waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(text);
    await seen(page, /\d+% of context · [\d.]+K tokens/);
  });

  test('an empty reply and a refusal each say so', async ({ page, sim }) => {
    await mount(page);
    sim.reply({ content: [] }, 'Here now', { content: [], stop: 'refusal' });
    await say(page, 'Go');
    await seen(page, 'The model gave no reply.');
    await button(page, 'Try again').click();
    await seen(page, 'Here now');
    await idle(page);
    await say(page, 'More');
    await seen(page, 'The model declined to answer.');
  });

  test('editing and regenerating go on in a copy, repeat no call, and keep the earlier version', async ({
    page,
    sim,
  }) => {
    await mount(page, { interruptOn: { refund: false } });
    sim.reply(call('refund', { id: '7' }), 'First', 'Second', 'Third');
    await say(page, 'Refund it');
    await page.getByRole('textbox').fill('Unsent');
    await button(page, 'Regenerate').click();
    await seen(page, 'Second');
    expect(toolResults(sim.requests.at(-1))).toHaveLength(1);
    expect(await page.evaluate(() => refunds)).toEqual(['7']);
    await button(page, 'Edit').click();
    const editor = page.locator('.editor textarea:focus');
    expect(await editor.evaluate((field) => field.selectionStart)).toBe('Refund it'.length);
    await editor.fill('Keep it');
    await page.keyboard.press('Enter');
    await seen(page, 'Third');
    expect(await users(page)).toEqual(['Keep it']);
    expect(lastSent(sim)).not.toContain('Refund it');
    const titles = await page.evaluate(async () => (await agent.threads()).map(({ title }) => title));
    expect(titles.sort()).toEqual(['Earlier version: Refund it', 'Earlier version: Refund it', 'Keep it']);
    expect(await draftAfterReload(page)).toBe('Unsent');
    await button(page, 'New chat').click();
    await seen(page, 'How can I help?');
    expect(await page.getByRole('textbox').inputValue()).toBe('');
  });

  test('a failure is shown, trying again repeats no message or text, and a stopped run can be continued', async ({
    page,
    sim,
  }) => {
    await mount(page);
    sim.reply(
      { fault: { type: 'status', status: 401 } },
      { text: 'First attempt at an answer', fault: { type: 'drop' } },
      'Better',
    );
    await say(page, 'Go');
    expect(await page.getByRole('alert').innerText()).toMatch(/key/);
    await page.evaluate(() => (chat.strings = { failure: ({ code }) => `Sorry: ${code}` }));
    await seen(page, 'Sorry: authentication');
    await page.getByRole('button', { name: 'Try again' }).click();
    await seen(page, 'Better');
    expect(await users(page)).toEqual(['Go']);
    expect(await replies(page).allInnerTexts()).toEqual(['Better']);
    expect(await page.getByRole('alert').count()).toBe(0);

    await idle(page);
    sim.reply({ text: 'Starting', fault: { type: 'stall' } }, 'Finished');
    await say(page, 'More');
    await seen(page, 'Starting');
    await page.getByRole('button', { name: 'Stop' }).click();
    await page.getByRole('button', { name: 'Continue' }).click();
    await seen(page, 'Finished');
  });
});

describe('input', () => {
  test('/ completes the skills that a visitor may start, by keyboard', async ({ page, sim }) => {
    const skill = (name, more = '') => [
      `${name}/SKILL.md`,
      `---\nname: ${name}\ndescription: <b>D</b>\n${more}---\nRule of ${name}.`,
    ];
    const files = Object.fromEntries([skill('pot'), skill('potting'), skill('pots', 'user-invocable: false\n')]);
    await mount(page, { skills: [{ files }] });
    await page.getByRole('textbox').fill('/po');
    await page.getByRole('listbox').waitFor();
    expect(await page.getByRole('option').allInnerTexts()).toEqual(['/pot\n<b>D</b>', '/potting\n<b>D</b>']);
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    expect(await page.getByRole('textbox').inputValue()).toBe('/potting ');
    sim.reply('Potted');
    await page.keyboard.press('Enter');
    await seen(page, 'Potted');
    expect(lastSent(sim)).toContain('Rule of potting.');
  });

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
    expect(await users(page)).toEqual(['a 한']);
    expect(await page.evaluate(() => window.shortcut)).toBeUndefined();
  });

  test('a pasted picture is attached, but not the one that comes with copied text', async ({ page }) => {
    await mount(page);
    await page.getByRole('textbox').evaluate((field) => {
      for (const text of ['Cells', '']) {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File(['x'], `${text || 'photo'}.png`));
        clipboardData.setData('text/plain', text);
        field.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
      }
    });
    expect(await page.locator('.chip').allInnerTexts()).toEqual(['photo.png']);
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
  test('a reload while attachments are being stored keeps the text, which goes once it is sent', async ({
    page,
    sim,
  }) => {
    const attach = () =>
      page.locator('[type=file]').setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('a') });
    await mount(page);
    await idle(page);
    await attach();
    // This message never gets as far as the store.
    await page.evaluate(
      () => (chat.thread.send = () => ({ [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) })),
    );
    await say(page, 'Read this');
    expect(await draftAfterReload(page)).toBe('Read this');
    await attach();
    sim.reply('Read');
    await button(page, 'Send').click();
    await button(page, 'Regenerate').waitFor();
    await button(page, 'New chat').click();
    expect(await draftAfterReload(page)).toBe('');
  });

  test('a reload brings back the open thread, even an empty one, and each thread keeps its draft', async ({
    page,
    sim,
  }) => {
    const field = page.getByRole('textbox');
    await mount(page);
    sim.reply('Old reply');
    await say(page, 'Old');
    await seen(page, 'Old reply');
    await field.fill('Old draft');
    await button(page, 'New chat').click();
    await seen(page, 'How can I help?');
    expect(await field.inputValue()).toBe('');
    await field.fill('New draft');
    await page.evaluate(() => agent.close());
    await page.reload();
    await mount(page);
    await seen(page, 'How can I help?');
    expect(await field.inputValue()).toBe('New draft');
    await button(page, 'Chats').click();
    await page.getByRole('button', { name: /^Old/ }).click();
    await seen(page, 'Old reply');
    expect(await field.inputValue()).toBe('Old draft');
  });

  test('another user sees neither the transcript nor the unsent text', async ({ page, sim }) => {
    await mount(page, { user: 'ann' });
    sim.reply('For Ann');
    await say(page, 'Mine');
    await seen(page, 'For Ann');
    await page.getByRole('textbox').fill('Unsent');
    await idle(page);
    await button(page, 'Chats').click();
    await page.getByRole('button', { name: /^Mine/ }).waitFor();
    await mount(page, { user: 'bob' });
    expect(await page.evaluate(() => chat.shadowRoot.innerHTML)).not.toMatch(/For Ann|Mine|Unsent/);
    await seen(page, 'How can I help?');
    expect(await page.getByRole('textbox').inputValue()).toBe('');
    await mount(page, { user: 'ann' });
    await seen(page, 'For Ann');
  });

  test('a long thread opens at its end, and scrolling up loads the rest in place', async ({ page, sim }) => {
    await mount(page);
    // Or the chat could take the long thread for the latest, and follow it as it grows.
    await page.waitForFunction(() => window.chat.thread);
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
