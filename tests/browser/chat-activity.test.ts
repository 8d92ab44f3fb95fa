import { describe, expect, onTestFinished } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { call, test, textAt } from '../support/browser.js';
import { button, expectAccessible, idle, mount, say, seen } from '../support/chat.js';
import { REVISIONS, served, startMcp } from '../support/mcp.js';

const card = (page) => page.locator('[part=approval]');
const line = (page, text) => page.locator('[part=tool] > summary').filter({ hasText: text });
const lastResult = (sim) => toolResults(sim.requests.at(-1))[0].text;

describe('approvals', () => {
  test('each decision on the card does what it says', async ({ page, sim }) => {
    await mount(page);
    sim.reply(...['1', '2', '3', '4', '5', '6', '7'].map((id) => call('refund', { id, lines: [1] })), 'Finished');
    const next = (id) => card(page).getByText(id, { exact: true }).waitFor();
    await say(page, 'Refund them');
    await next('1');
    await page.evaluate(
      () => (chat.strings = { asks: { refund: ({ id }) => (id === '1' ? `Refund order ${id}?` : JSON.parse('{')) } }),
    );
    await seen(page, 'Refund order 1?');
    await expectAccessible(page);
    await button(page, 'Allow').click();
    await next('2');
    await seen(page, 'Allow “Refund”?');
    await button(page, 'Deny').click();
    await next('3');
    expect(lastResult(sim)).toMatch(/rejected/);

    await button(page, 'Edit input').click();
    await card(page).getByLabel('id').fill('33');
    await card(page).getByLabel('lines').fill('[1,');
    await button(page, 'Allow as edited').click();
    await seen(page, 'lines must be valid JSON.');
    await expectAccessible(page);
    await card(page).getByLabel('lines').fill('[2]');
    await button(page, 'Allow as edited').click();

    for (const [id, name, result] of [
      ['4', 'Reply', /answered instead: Not that/],
      ['5', 'Deny with this reason', /rejected[^]*They said: Not that/],
    ]) {
      await next(id);
      await button(page, 'Reply instead').click();
      await page.getByLabel('Your reply').fill('Not that');
      await button(page, name).click();
      await next(String(Number(id) + 1));
      expect(lastResult(sim)).toMatch(result);
    }
    await seen(page, 'covers every later use of “Refund”');
    await button(page, 'Allow for this chat').click();
    await seen(page, 'Finished');
    expect(await page.evaluate(() => refunds)).toEqual(['1', '33', '6', '7']);
    await page.locator('[part=input]:focus').waitFor();
  });

  test('a card and a message that waits behind it both outlast a reload', async ({ page, sim }) => {
    await mount(page);
    sim.reply(call('refund', { id: '7' }), 'Finished');
    await say(page, 'Refund it');
    await card(page).waitFor();
    await say(page, 'And hurry');
    const waiting = page.locator('[part=waiting]').getByText('And hurry');
    await waiting.waitFor();
    await page.evaluate(() => chat.thread.messages());
    await page.reload();
    await mount(page);
    await waiting.waitFor();
    await button(page, 'Allow').click();
    await seen(page, 'Finished');
    expect(await page.evaluate(() => refunds)).toEqual(['7']);
    expect(await page.locator('[part~=message]').allInnerTexts()).toEqual([
      'Refund it',
      'Refund\n7',
      'And hurry',
      'Finished',
    ]);
  });

  test('a tool of an MCP server names its server, and Escape leaves its form but not the chat', async ({
    page,
    sim,
  }) => {
    const mcp = await startMcp(REVISIONS[0], [served('close_ticket', undefined, { annotations: {} })]);
    onTestFinished(mcp.close);
    await mount(page, { mcp: { desk: { url: mcp.url } } }, { mode: 'floating', open: true });
    sim.reply(({ tools }) => call(tools.find(({ name }) => name.endsWith('close_ticket')).name, { id: 4 }), 'Finished');
    await say(page, 'Go');
    expect(await card(page).innerText()).toMatch(
      /close ticket”\?\s+This tool can change things through the server desk\.\s+id\s+4/i,
    );
    for (const name of ['Edit input', 'Reply instead']) {
      await button(page, name).click();
      await card(page).locator('textarea:focus').press('Escape');
    }
    expect(mcp.calls).toEqual([]);
    await button(page, 'Allow').click();
    await seen(page, 'Finished');
    expect(mcp.calls).toEqual([['close_ticket', { id: 4 }]]);
  });

  test('a request names the one origin that always covers, and a question takes an answer', async ({
    page,
    sim,
    site,
  }) => {
    await mount(page);
    sim.reply(
      call('fetch_url', { url: `${site.url}/a` }),
      call('ask_user', { question: 'Which?', options: ['Fern'] }),
      'Finished',
    );
    await say(page, 'Go');
    await seen(page, `covers every later request to ${site.url}.`);
    await button(page, 'Deny').click();
    await button(page, 'Fern').waitFor();
    await expectAccessible(page);
    await button(page, 'Fern').click();
    await seen(page, 'Finished');
    expect(lastResult(sim)).toBe('Fern');
  });
});

test('a command is shown whole, its output streams, and the file that it makes has a card that lasts', async ({
  page,
  sim,
}) => {
  await page.emulateMedia({ colorScheme: 'dark' });
  await mount(page, { permissions: [{ operations: ['write'], paths: ['/workspace/**'], mode: 'ask' }] });
  sim.reply(call('execute', { command: 'echo early; echo made > out.txt # \u202eunseen' }), 'Finished');
  await say(page, 'Go');
  await seen(page, 'Run this command?');
  expect(await card(page).locator('pre').innerText()).toBe('echo early; echo made > out.txt # \\u{202e}unseen');
  await button(page, 'Allow').click();
  await seen(page, 'This step asks for more access.');
  expect(await page.locator('[part=output]').innerText()).toBe('early');
  expect(await button(page, 'Edit input').count()).toBe(0);
  await expectAccessible(page);
  await button(page, 'Allow').click();
  await idle(page);
  await page.reload();
  await mount(page);
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download out.txt').click()]);
  expect(download.suggestedFilename()).toBe('out.txt');
  expect(String(Buffer.concat(await (await download.createReadStream()).toArray()))).toBe('made\n');
});

test('the plan, the skill, thinking, a diff, memory and a subagent each show', async ({ page, sim }) => {
  await page.emulateMedia({ colorScheme: 'dark' });
  await mount(page);
  sim.reply(
    {
      thinking: 'Pondering',
      calls: [
        { name: 'write_todos', input: { todos: [{ content: 'Fix the list', status: 'in_progress' }] } },
        { name: 'activate_skill', input: { name: 'save-as-skill' } },
        { name: 'write_file', input: { file_path: '/memories/AGENTS.md', content: 'fern\nivy' } },
      ],
    },
    call('edit_file', { file_path: '/memories/AGENTS.md', old_string: 'fern\nivy', new_string: 'fern\nmoss' }),
    call('task', { description: 'Look into it' }),
    call('refund', { id: '9' }),
    call('task', { description: 'Write it down' }),
    call('write_file', { file_path: 'deep.md', content: 'Deep' }),
    'Written',
    'Inner answer',
    'Finished',
  );
  await say(page, 'Go');
  await card(page).waitFor();
  expect(await page.locator('.glimpse').innerText()).toBe('Refund\n9');
  expect(await page.locator('[part=plan]').textContent()).toMatch(/0 of 1[^]*Using save-as-skill[^]*Fix the list/);
  expect(await page.getByText('Pondering').isVisible()).toBe(false);
  await line(page, 'Update memory').last().click();
  expect(await page.locator('[part=diff]').innerText()).toBe('  fern\n- ivy\n+ moss');
  await expectAccessible(page);
  await button(page, 'Allow').click();
  await idle(page);
  expect(await textAt(page, '/memories/AGENTS.md')).toBe('fern\nmoss');
  await button(page, 'Preview deep.md').waitFor();

  await page.reload();
  await mount(page);
  await button(page, 'Preview deep.md').waitFor();
  await line(page, 'Look into it').click();
  await page.locator('.nested').getByText('Inner answer').waitFor();
  await line(page, 'Refund').click();
  await page.locator('.nested .inside').getByText('Result').waitFor();
  await expectAccessible(page);
});

test('a retry and a compaction are noted', async ({ page, sim }) => {
  await mount(page, { limits: { contextTokens: 20_000 } });
  await page.getByRole('status').evaluate((status) => {
    window.notes = new Set();
    const options = { childList: true, subtree: true, characterData: true };
    new MutationObserver(() => notes.add(status.textContent.trim())).observe(status, options);
  });
  sim.reply({ fault: { type: 'status', status: 529 } }, { text: 'long '.repeat(20_000), chunkSize: 5000 });
  sim.respond(() => 'Short');
  await say(page, 'One');
  await button(page, 'Regenerate').waitFor();
  await say(page, 'Two');
  await seen(page, 'Earlier messages were summarised');
  expect(await page.evaluate(() => [...notes])).toContainEqual(expect.stringMatching(/^Trying again\. .*529/));
});

test('a renderer draws its tool, its text stays text, and one that throws leaves the usual line', async ({
  page,
  sim,
}) => {
  await mount(page, { interruptOn: { refund: false } });
  await page.evaluate(() => {
    chat.renderers = {
      refund: ({ input, result }) => `<b>Order ${input.id}</b> ${result ? 'refunded' : 'pending'}`,
      ls: () => JSON.parse('{'),
    };
  });
  sim.reply(call('refund', { id: '7' }), call('ls'), call('constructor'), 'Finished');
  await say(page, 'Go');
  await seen(page, 'Finished');
  expect(await page.locator('[part=tool]').allInnerTexts()).toEqual(['<b>Order 7</b> refunded', 'List', 'Constructor']);
});
