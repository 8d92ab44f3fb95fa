import { expect } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { ask, call, ofType, seed, test, useTools } from '../support/browser.js';

const isChild = (request) => JSON.stringify(request.system).includes('You are a subagent');
const counted = (tokens) => ({
  usage: { input_tokens: tokens, cache_creation_input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 0 },
});
const BUSY = { fault: { type: 'status', status: 529, headers: { 'retry-after-ms': '1' } } };

/** Has the model give `replies` on a new thread, and gives how the run ended. */
async function endOf(page, sim, ...replies) {
  sim.reset();
  sim.reply(...replies);
  const { events, result, error } = await page.evaluate(() => drain(agent.thread().send('Go')));
  return ofType(events, 'compaction').length ? 'summarised' : (error?.code ?? result.detail ?? result.status);
}

test('steps, retries, tokens and contextTokens hold at their edge', async ({ page, sim }) => {
  await page.evaluate(() => start({ limits: { steps: 3, retries: 2, tokens: 50_000, contextTokens: 20_000 } }));
  const ls = call('ls');
  const spending = (tokens) => ({ ...ls, ...counted(tokens) });
  expect(await endOf(page, sim, ls, ls, 'Done.')).toBe('done');
  expect(await endOf(page, sim, ls, ls, ls)).toContain('limits.steps (3)');
  expect(await endOf(page, sim, BUSY, BUSY, 'Done.')).toBe('done');
  expect(await endOf(page, sim, BUSY, BUSY, BUSY)).toBe('overloaded');
  // The call's result counts too, as some tens of tokens.
  expect(await endOf(page, sim, spending(19_900), 'Done.')).toBe('done');
  expect(await endOf(page, sim, spending(20_000), 'Summary.', 'Done.')).toBe('summarised');
  expect(await endOf(page, sim, spending(49_999), { text: 'Summary.', ...counted(0) }, 'Done.')).toBe('summarised');
  expect(await endOf(page, sim, spending(50_000))).toContain('limits.tokens (50000)');
});

test('subagents and subagentDepth hold at their edge', async ({ page, sim }) => {
  const task = { name: 'task', input: { description: 'Help' } };
  const results = [];
  sim.respond((request) => {
    if (!toolResults(request).length) return { calls: isChild(request) ? [task] : [task, task, task] };
    if (isChild(request)) results.push(toolResults(request)[0]);
    return 'Done.';
  });
  const { events } = await ask(page, 'Go', { limits: { subagents: 2, subagentDepth: 1 } });
  expect(results).toMatchObject(Array(3).fill({ isError: true }));
  const firstAnswer = events.findIndex(({ type, parentCallId }) => type === 'text' && parentCallId);
  expect(ofType(events.slice(0, firstAnswer), 'subagent')).toHaveLength(2);
});

test('fileBytes, downloadBytes, outputBytes, resultChars and commandSeconds hold at their edge', async ({
  page,
  site,
  sim,
}) => {
  const limits = { fileBytes: 9000, downloadBytes: 100, outputBytes: 60, resultChars: 4000, commandSeconds: 2 };
  await page.evaluate(
    ([limits, url]) => {
      const tools = [{ name: 'say', description: 'Say.', readOnly: true, run: ({ size }) => 'x'.repeat(size) }];
      return start({ limits, tools, network: { allow: [url] }, interruptOn: { eval: false } });
    },
    [limits, site.url],
  );
  for (const size of [100, 101]) site.routes[`/${size}.json`] = 'x'.repeat(size);
  const edges = [
    [9000, 'limits.fileBytes', (size) => ['write_file', { file_path: 'a', content: 'x'.repeat(size) }]],
    [100, 'limits.downloadBytes', (size) => ['fetch_url', { url: `${site.url}/${size}.json` }]],
    [4000, 'Too long to show', (size) => ['say', { size }]],
    [60, 'limits.outputBytes', (size) => ['eval', { code: `console.log('x'.repeat(${size - 1}))` }]],
    [
      0,
      'limits.commandSeconds',
      (over) => ['eval', { code: `await new Promise((r) => setTimeout(r, ${over ? 3000 : 500}))` }],
    ],
  ];
  const results = await useTools(
    page,
    sim,
    edges.flatMap(([most, , make]) => [make(most), make(most + 1)]),
  );
  edges.forEach(([, said], index) => {
    expect(results[2 * index]).toMatchObject({ isError: false, text: expect.not.stringContaining(said) });
    expect(results[2 * index + 1].text).toContain(said);
  });
});

const SLOW_GLOB = `${'{a,a?}'.repeat(7)}*${'a'.repeat(100)}b`;

test.for([
  ['grep', { pattern: '[ab]*a[ab]{1000}\\d' }],
  ['grep', { pattern: 'x', glob: SLOW_GLOB }],
  ['glob', { pattern: SLOW_GLOB }],
])('a stop reaches %s with a pattern that would take minutes (%#)', async ([name, input], { page, sim }) => {
  await page.evaluate(async (byName) => {
    await start();
    let state = 1;
    const line = () => Array.from({ length: 5000 }, () => ((state = (state * 48271) % 2147483647) & 64 ? 'a' : 'b'));
    const names = Array.from({ length: 500 }, (_, n) => [`${'a'.repeat(3000)}${n}`, '']);
    await agent.files.writeAll(byName ? new Map(names) : { text: `${line().join('')}\n`.repeat(3000) });
  }, Object.values(input).includes(SLOW_GLOB));
  sim.reply(call(name, input));
  const { events, result } = await page.evaluate(() => {
    const thread = agent.thread('t');
    return drain(thread.send('Go'), ({ type }) => type === 'tool_call' && void setTimeout(() => thread.stop(), 300));
  });
  expect(result.status).toBe('stopped');
  expect(ofType(events, 'tool_result')).toMatchObject([{ output: expect.stringContaining('stopped') }]);
});

test('grep answers a classic backtracking pattern, and refuses one that is too much for a line', async ({ page }) => {
  await seed(page, { text: `${'a'.repeat(400_000)}!` });
  expect(await page.evaluate(() => agent.files.grep('^(a+)+$'))).toEqual([]);
  expect(await page.evaluate(() => failure(agent.files.grep('[ab]*a[ab]{1000}\\d')))).toMatchObject({
    code: 'limit_exceeded',
  });
});
