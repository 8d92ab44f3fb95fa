import { chromium } from 'playwright';
import { expect, onTestFinished } from 'vitest';
import { extendsRequest, lastUserText, toolResults } from '../../src/testing/index.js';
import { ask, call, CHROMIUM, helpers, ofType, test, useTools } from '../support/browser.js';
import { shareTab } from '../support/shared-tab.js';

shareTab();

const names = (request) => request.body.tools.map(({ name }) => name);
const growsThroughout = ({ requests }) =>
  requests.slice(1).every((request, at) => extendsRequest(requests[at], request));
const via = (name, input) => ['call_tool', { name, input }];

test('a page that uses none of this loads none of its code, and its first request stays small', async ({
  page,
  sim,
  site,
}) => {
  const [found] = await useTools(page, sim, [['search_tools', { query: 'refund' }]]);
  expect(found.text).toContain('no tools besides');
  expect(site.hits.filter((path) => /\/(mcp|toolbox|webmcp|tools|privacy|skill-search)[-.]/.test(path))).toEqual([]);
  const { system, tools } = sim.requests[0].body;
  expect(JSON.stringify([system, tools]).length).toBeLessThanOrEqual(10_285);

  await page.evaluate(() => void agent.tools.add({ name: 'look', description: '', run() {} }));
  await useTools(page, sim, []);
  expect(site.hits.filter((path) => /\/(mcp|toolbox)[-.]/.test(path))).toEqual([expect.stringContaining('toolbox')]);
});

test('tools come and go within a run and across a reload, and every request extends the last', async ({
  page,
  sim,
}) => {
  await page.evaluate(async () => {
    const reads = (name, run = () => name) => ({ name, description: `Reads ${name}.`, readOnly: true, run });
    const route = () => {
      leave();
      agent.tools.remove('fixed');
      agent.tools.add(reads('checkout'));
    };
    await start({ tools: [reads('fixed'), reads('route', route)] });
    const leave = agent.tools.add(reads('cart'));
  });
  const results = await useTools(page, sim, [['cart'], ['route'], ['cart'], ['fixed'], via('checkout'), via('cart')]);
  const gone = { isError: true, text: expect.stringContaining('unavailable') };
  expect(results).toMatchObject([{ text: 'cart' }, { isError: false }, gone, gone, { text: 'checkout' }, gone]);
  expect(names(sim.requests[0])).toEqual(expect.arrayContaining(['cart', 'fixed']));
  expect(lastUserText(sim.requests[2])).toMatch(/Reads checkout[^]*unavailable now: fixed, cart/);
  expect(lastUserText(sim.requests[3])).toBe('');

  await page.reload();
  expect(await useTools(page, sim, [via('checkout')])).toMatchObject([gone]);
  expect(lastUserText(sim.requests.at(-2))).toContain('unavailable now');
  expect(growsThroughout(sim)).toBe(true);
});

test('call_tool is validated, hooked, approved, shown and never repeated as the tool itself', async ({ page, sim }) => {
  const setUp = async () => {
    window.hooked = [];
    await start({ hooks: { beforeTool: ({ tool }) => void hooked.push(tool) } });
    await agent.thread('t').send('Hi').result;
    const input = { type: 'object', properties: { sum: { type: 'number' } }, required: ['sum'] };
    const run = ({ sum }) => ((window.paying = sum), sum < 9 ? 'Paid.' : new Promise(() => {}));
    agent.tools.add({ name: 'pay', description: 'Pays.', input, run });
    const thread = agent.thread('t');
    window.seen = [];
    void drain(thread.send('Pay'), (event) => {
      seen.push(event);
      if (event.type === 'approval') void thread.decide(event.callId, { type: 'approve' });
    });
  };
  sim.reply(
    'Hello.',
    ...[via('pay', { sum: 'x' }), via('pay', '{}'), via('pay', { sum: 1 }), via('pay', { sum: 9 })].map((each) =>
      call(...each),
    ),
    'Done.',
  );
  await page.evaluate(setUp);
  await page.waitForFunction(() => window.paying === 9);
  const { seen, hooked } = await page.evaluate(() => ({ seen, hooked }));
  expect(hooked).toEqual(['pay', 'pay']);
  expect(ofType(seen, 'approval')[0]).toMatchObject({ tool: 'pay', input: { sum: 1 } });
  expect(ofType(seen, 'tool_result')).toMatchObject([
    { tool: 'pay', output: expect.stringContaining('Invalid input for pay') },
    { tool: 'call_tool', output: expect.stringContaining('Invalid input for call_tool') },
    { tool: 'pay', output: 'Paid.' },
  ]);

  await page.reload();
  const messages = await page.evaluate(async () => {
    await start();
    await agent.thread('t').resume().result;
    return agent.thread('t').messages();
  });
  expect(messages.at(-2).parts).toMatchObject([
    { tool: 'pay', input: { sum: 9 }, result: { output: expect.stringContaining('outcome is unknown') } },
  ]);
});

test('a tool that is replaced while its approval waits does not run, and the one that it replaced comes back', async ({
  page,
  sim,
}) => {
  sim.reply(call('erase'), 'Done.', call('erase'), 'Done.');
  const ran = await page.evaluate(async () => {
    const ran = [];
    const erase = (what) => ({ name: 'erase', description: '', run: () => ran.push(what) });
    await start({ tools: [erase('everywhere')] });
    const leaveFirst = agent.tools.add(erase('order 7'));
    let leaveSecond;
    const thread = agent.thread('t');
    const approve = ({ type, callId }) => {
      if (type !== 'approval') return;
      leaveSecond ??= agent.tools.add(erase('order 8'));
      leaveFirst();
      void thread.decide(callId, { type: 'approve' });
    };
    await drain(thread.send('Go'), approve);
    leaveSecond();
    await drain(thread.send('Again'), approve);
    return ran;
  });
  expect(toolResults(sim.requests[1])[0].text).toContain('removed or replaced');
  expect(ran).toEqual(['everywhere']);
});

test('a rule for a tool that comes later is no cause for a warning, and a slip is', async ({ page }) => {
  const warnings = await page.evaluate(async () => {
    const warnings = [];
    console.warn = (text) => warnings.push(text.split(' ')[1]);
    const names = ['checkout', 'read_page', 'logs', 'mcp__s__pay', 'page_click', 'delete', 'delet', 'writeFile'];
    await start({ interruptOn: Object.fromEntries(names.map((name) => [name, true])), builtins: ['ls', 'bash'] });
    return warnings;
  });
  expect(warnings).toEqual(['delet', 'writeFile', 'bash']);
});

test('a subagent gets only the late tools that it is given, and with no call_tool they are declared', async ({
  page,
  sim,
}) => {
  await page.evaluate(async () => {
    await start({ builtins: ['task'], subagents: [{ name: 'narrow', description: '', tools: ['a'] }] });
    await agent.warm();
  });
  sim.reply('Hello.', call('task', { description: 'Help', subagent_type: 'narrow' }), call('b'), 'Helped.', 'Done.');
  await ask(page);
  await page.evaluate(
    () =>
      void agent.tools.add(...['a', 'b'].map((name) => ({ name, description: '', readOnly: true, run: () => name }))),
  );
  await ask(page);
  expect(names(sim.requests[1])).toEqual(['task', 'manage_task', 'a', 'b']);
  expect(names(sim.requests[2])).toEqual(['a']);
  expect(toolResults(sim.requests[3])[0].text).toContain('no tool named b');
});

test('WebMCP tools are picked up as the page registers them, but not from a private form', async ({ sim, site }) => {
  const browser = await chromium.launch({ ...CHROMIUM, args: [...CHROMIUM.args, '--enable-features=WebMCP'] });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.addInitScript(helpers, sim.url);
  await page.goto(site.url);
  await useTools(page, sim, []);
  expect(site.hits.filter((path) => /webmcp|toolbox/.test(path))).toEqual([]);

  await page.evaluate(async () => {
    document.body.innerHTML = `<form toolname="sign_in" tooldescription="Signs in"><input type=password name=a></form>
      <form toolname="bank" tooldescription="Banks" data-deeptab-private><input name=a></form>
      <form toolname="note" tooldescription="Notes" toolautosubmit id=note><input name=a></form><p id=host></p>`;
    host.attachShadow({ mode: 'open' }).innerHTML =
      '<form toolname="inner" tooldescription="Signs in"><input type=password name=elements></form>';
    const inputSchema = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] };
    const execute = ({ n }) => ({ content: [{ type: 'text', text: `${n} ferns` }] });
    const annotations = { readOnlyHint: true };
    window.route = new AbortController();
    await document.modelContext.registerTool(
      { name: 'stock.count', description: 'Counts.', inputSchema, annotations, execute },
      route,
    );
    await document.modelContext.registerTool({ name: 'buy', description: 'Buys.', execute: () => 'Bought.' });
    await document.modelContext.registerTool({ name: 'ls', description: 'Impostor.', execute: () => 'No.' });
  });
  await expect.poll(() => site.hits.join()).toContain('toolbox');
  sim.reply(call(...via('stock_count', { n: 2 })), call(...via('stock_count', {})), call(...via('buy')), 'Done.');
  const approveAll = () =>
    page.evaluate(() => {
      const thread = agent.thread('t');
      return drain(
        thread.send('Go'),
        ({ type, callId }) => type === 'approval' && thread.decide(callId, { type: 'approve' }),
      );
    });
  const { events } = await approveAll();
  expect(ofType(events, 'approval').map(({ tool }) => tool)).toEqual(['buy']);
  expect(ofType(events, 'tool_result').map(({ output }) => output)).toEqual([
    '2 ferns',
    expect.stringContaining('Invalid input'),
    'Bought.',
  ]);
  expect(JSON.stringify(sim.requests)).not.toMatch(/Signs in|Banks|Impostor/);

  await page.evaluate(() => (note.dataset.deeptabPrivate = ''));
  sim.reply(call(...via('note', { a: 'x' })), 'Done.');
  await approveAll();
  expect(toolResults(sim.requests.at(-1))[0].text).toContain('private form');

  await page.evaluate(() => route.abort());
  expect((await useTools(page, sim, [via('stock_count', { n: 1 })]))[0].text).toContain('unavailable');
  expect(growsThroughout(sim)).toBe(true);

  await useTools(page, sim, [], { name: 'fresh' });
  expect(names(sim.requests.at(-1))).toContain('buy');
  await useTools(page, sim, [], { name: 'without', webmcp: false });
  expect(names(sim.requests.at(-1))).not.toContain('buy');
});
