import { expect } from 'vitest';
import { extendsRequest, toolResults } from '../../src/testing/index.js';
import { ask, call, ofType, test } from '../support/browser.js';
import { shareTab } from '../support/shared-tab.js';

shareTab();

/** `shop(options)` starts an agent with a `refund` tool whose uses are counted across reloads. `hang` makes it never end. */
test.beforeEach(({ context }) =>
  context.addInitScript(() => {
    window.refunds = () => JSON.parse(localStorage.refunds ?? '[]');
    window.shop = ({ hang, tools = [], ...options } = {}) => {
      const input = {
        type: 'object',
        properties: { id: { type: 'string' } },
        required: ['id'],
        additionalProperties: false,
      };
      const run = ({ id }, { signal }) => {
        localStorage.refunds = JSON.stringify([...refunds(), id]);
        signal.onabort = () => (window.aborted = true);
        return hang ? new Promise(() => {}) : { refunded: id };
      };
      return start({ tools: [{ name: 'refund', description: 'Refund an order.', input, run }, ...tools], ...options });
    };
    window.deciding = (run, ...decisions) =>
      drain(run, (event) => event.type === 'approval' && agent.thread('t').decide(event.callId, decisions.shift()));
  }),
);

const results = (sim) => toolResults(sim.requests.at(-1));
const refund = (id) => ({ name: 'refund', input: { id } });
const decide = (page, ...decisions) =>
  page.evaluate((decisions) => shop().then(() => deciding(agent.thread('t').send('Go'), ...decisions)), decisions);
const refunds = (page) => page.evaluate(() => refunds());

test('read-only calls run together, and their results keep the order of the calls', async ({ page, sim }) => {
  sim.reply({ calls: [0, 1, 2].map((n) => ({ name: 'meet', input: { n } })) }, 'Done.');
  await page.evaluate(async () => {
    const waiting = [];
    const run = ({ n }) =>
      new Promise((resolve) => {
        if (waiting.unshift(() => resolve(`call ${n}`)) === 3)
          waiting.forEach((release, index) => setTimeout(() => release(), index * 20));
      });
    await start({ tools: [{ name: 'meet', description: 'Waits for two others.', readOnly: true, run }] });
    await agent.thread('t').send('Go').result;
  });
  expect(results(sim).map(({ text }) => text)).toEqual(['call 0', 'call 1', 'call 2']);
});

test('bad input, an unknown tool and a throwing tool become errors that say what to do', async ({ page, sim }) => {
  const calls = [
    { name: 'refund', input: { id: 7, why: '' } },
    { name: 'refund', json: '{"id":' },
    { name: 'constructor' },
    { name: 'boom' },
    { name: 'quiet' },
  ];
  sim.reply({ calls }, 'Done.');
  const { events } = await page.evaluate(async () => {
    const tool = (name, run) => ({ name, description: '', readOnly: true, run });
    await shop({ tools: [tool('boom', () => Promise.reject(new Error('Out of stock'))), tool('quiet', () => {})] });
    return drain(agent.thread('t').send('Go'));
  });
  expect(results(sim)).toMatchObject([
    { isError: true, text: expect.stringMatching(/id: .*"string".* why: This property is not allowed/) },
    { isError: true, text: expect.stringContaining('not a valid JSON object') },
    { isError: true, text: expect.stringMatching(/no tool named constructor.*refund/) },
    { isError: true, text: 'boom failed: Out of stock' },
    { isError: false, text: '(no output)' },
  ]);
  expect(ofType(events, 'approval')).toEqual([]);
});

test('a Standard Schema declares, checks and transforms the input', async ({ page, site, sim }) => {
  site.folders['/zod/'] = new URL('../../node_modules/zod', import.meta.url).pathname;
  await page.addScriptTag({ type: 'module', content: 'import { z } from "/zod/index.js"; window.z = z;' });
  await page.waitForFunction(() => window.z);
  sim.reply(
    {
      calls: [
        { name: 'even', input: { n: 3 } },
        { name: 'even', input: { n: 4 } },
      ],
    },
    'Done.',
  );
  await page.evaluate(async () => {
    const input = z.object({
      n: z.number().refine((n) => n % 2 === 0, 'must be even'),
      unit: z.string().default('kg'),
    });
    await start({ tools: [{ name: 'even', description: '', input, readOnly: true, run: ({ n, unit }) => n + unit }] });
    await agent.thread('t').send('Go').result;
  });
  expect(sim.requests[0].body.tools.at(-1).input_schema).toMatchObject({ type: 'object', required: ['n'] });
  expect(results(sim)).toMatchObject([
    { isError: true, text: expect.stringContaining('n: must be even') },
    { text: '4kg' },
  ]);
});

test('options that would break every request, or protect nothing, are refused at once', async ({ page }) => {
  const codes = await page.evaluate(() => {
    const tool = { name: 'a', description: '', run() {} };
    const bad = [
      { tools: [{ ...tool, name: 'a b' }] },
      { tools: [tool, tool] },
      { tools: [{ ...tool, input: { type: 'string' } }] },
      { user: {} },
      { interruptOn: { a: 'yes' } },
      { permissions: [{ operations: ['delete'], paths: ['/a'], mode: 'deny' }] },
      { limits: { step: 1 } },
    ];
    return Promise.all(bad.map(async (options) => (await failure(start(options))).code));
  });
  expect(codes).toEqual(Array(7).fill('invalid_options'));
});

test('each decision does what it says', async ({ page, sim }) => {
  sim.reply({ calls: ['1', '2', '3', '4', '5', '6'].map(refund) }, 'Done.');
  const { events } = await decide(
    page,
    { type: 'approve' },
    { type: 'reject', message: 'Too late.' },
    { type: 'edit', input: { id: '33' } },
    { type: 'respond', message: 'Did it myself.' },
    { type: 'approve', always: true },
  );
  expect(ofType(events, 'approval')[0]).toMatchObject({ tool: 'refund', input: { id: '1' } });
  expect(await refunds(page)).toEqual(['1', '33', '5', '6']);
  expect(results(sim).slice(0, 4)).toMatchObject([
    { isError: false, text: '{"refunded":"1"}' },
    { isError: true, text: expect.stringContaining('Too late.') },
    { isError: false, text: expect.stringContaining('changed the input to {"id":"33"}') },
    { isError: false, text: expect.stringContaining('Did it myself.') },
  ]);
});

test('a bad decision is refused and leaves the approval open; a second one is refused too', async ({ page, sim }) => {
  sim.reply({ calls: [refund('1')] }, 'Done.');
  const codes = await page.evaluate(async () => {
    await shop();
    const thread = agent.thread('t');
    const codes = [];
    await drain(thread.send('Go'), async ({ type, callId }) => {
      if (type !== 'approval') return;
      for (const decision of [
        { type: 'yes' },
        { type: 'edit', input: { id: 5 } },
        { type: 'reject' },
        { type: 'approve' },
      ]) {
        codes.push((await failure(thread.decide(callId, decision))).code);
      }
    });
    return codes;
  });
  expect(codes).toEqual(['invalid_input', 'invalid_input', undefined, 'not_found']);
  expect(await refunds(page)).toEqual([]);
});

test('a rejected call is not put to the user again until they speak', async ({ page, sim }) => {
  sim.reply({ calls: [refund('1')] }, { calls: [refund('1')] }, 'Giving up.', { calls: [refund('1')] }, 'Done.');
  expect(ofType((await decide(page, { type: 'reject' })).events, 'approval')).toHaveLength(1);
  await decide(page, { type: 'approve' });
  expect(await refunds(page)).toEqual(['1']);
});

test('interruptOn waives, asks by input, and denies when its predicate throws', async ({ page, sim }) => {
  sim.reply({ calls: [...['small', 'large', 'odd'].map(refund), { name: 'ls' }] }, 'Done.');
  const { events } = await page.evaluate(async () => {
    await shop({ interruptOn: { ls: true, refund: ({ id }) => (id === 'odd' ? id.no.such : id === 'large') } });
    return deciding(agent.thread('t').send('Go'), { type: 'reject' }, { type: 'approve' });
  });
  expect(ofType(events, 'approval').map(({ tool, input }) => input.id ?? tool)).toEqual(['large', 'ls']);
  expect(await refunds(page)).toEqual(['small']);
  expect(results(sim)[2]).toMatchObject({ isError: true, text: expect.stringContaining('blocked') });
});

test('a pending approval survives a reload, and its sibling does not run twice', async ({ page, sim }) => {
  sim.reply({ thinking: 'Both.', calls: [refund('1'), refund('2')] }, 'Done.');
  await page.evaluate(async () => {
    await shop();
    for await (const event of agent.thread('t').send('Go')) {
      if (event.type !== 'approval') continue;
      if (event.input.id === '2') return;
      await agent.thread('t').decide(event.callId, { type: 'approve' });
    }
  });
  await page.reload();
  const state = await page.evaluate(() => shop().then(() => agent.thread('t').state()));
  expect(state).toMatchObject({ status: 'unfinished', approvals: [{ input: { id: '2' } }] });
  const { result } = await page.evaluate(() => deciding(agent.thread('t').resume(), { type: 'approve' }));
  expect(result.text).toBe('Done.');
  expect(await refunds(page)).toEqual(['1', '2']);
});

test('a call that a reload cut off is never repeated, and a tool that is gone stays declared', async ({
  page,
  sim,
}) => {
  sim.reply({ thinking: 'Hm.', calls: [refund('1')] }, call('refund', { id: '2' }), 'Done.');
  await page.evaluate(() =>
    shop({ hang: true, interruptOn: { refund: false } }).then(() => void agent.thread('t').send('Go')),
  );
  await expect.poll(() => refunds(page)).toEqual(['1']);
  await page.reload();
  await page.evaluate(() => start().then(() => agent.thread('t').resume().result));
  expect(toolResults(sim.requests[1])[0].text).toMatch(/interrupted.*unknown/);
  expect(results(sim)[0].text).toContain('unavailable');
  expect(extendsRequest(sim.requests[0], sim.requests[2])).toBe(true);
});

test('stop reaches a tool that never ends, and runs none after it', async ({ page, sim }) => {
  sim.reply({ calls: [refund('1'), refund('2')] }, 'Next.');
  await page.evaluate(async () => {
    await shop({ hang: true, interruptOn: { refund: false } });
    window.stopper = new AbortController();
    window.run = agent.thread('t').send('Go', { signal: stopper.signal });
  });
  await expect.poll(() => refunds(page)).toEqual(['1']);
  expect(await page.evaluate(() => (stopper.abort(), run.result))).toMatchObject({ status: 'stopped' });
  expect(await page.evaluate(() => window.aborted)).toBe(true);
  await ask(page);
  expect(results(sim).map(({ text }) => text)).toEqual([
    expect.stringContaining('unknown'),
    expect.stringContaining('Not run'),
  ]);
});
