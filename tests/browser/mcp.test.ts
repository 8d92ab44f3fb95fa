import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, vi } from 'vitest';
import { extendsRequest, lastUserText, toolResults } from '../../src/testing/index.js';
import { ask, call, ofType, test, useTools } from '../support/browser.js';
import { REVISIONS, served, startMcp as serve, text } from '../support/mcp.js';
import { shareTab } from '../support/shared-tab.js';
import { ROOT } from '../support/site.js';

shareTab();

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const WRITES = { annotations: {} };
const declared = (request) => request.body.tools.map(({ name }) => name).filter((name) => name.startsWith('mcp__'));
const servers = (page) => page.evaluate(() => agent.tools.servers());
const until = (check) => vi.waitFor(check, { timeout: 15_000, interval: 100 });

async function startMcp(...settings) {
  const mcp = await serve(...settings);
  onTestFinished(mcp.close);
  return mcp;
}

/** Starts an agent on these servers, and waits until each has answered or failed. */
async function connect(page, urls, options) {
  const mcp = Object.fromEntries(Object.entries(urls).map(([name, url]) => [name, { url }]));
  await page.evaluate((options) => start(options), { mcp, ...options });
  return servers(page);
}

describe.for(REVISIONS)('revision %s', (revision) => {
  test('paged tools get valid names, and every kind of result reaches the model', async ({ page, sim }) => {
    const numbers = { type: 'object', properties: { a: { type: 'number' } }, required: ['a'] };
    const mcp = await startMcp(
      revision,
      [
        served('a.b', () => text('dotted')),
        served('a_b', ({ a }) => ({ content: [], structuredContent: { twice: a * 2 } }), { inputSchema: numbers }),
        served('x'.repeat(100)),
        served('picture', () => ({
          content: [
            { type: 'image', data: PNG, mimeType: 'image/jpeg' },
            { type: 'audio', data: 'AAAA', mimeType: 'audio/wav' },
            { type: 'resource', resource: { uri: 'doc://a', text: 'Inside.' } },
          ],
        })),
        served('fails', () => ({ ...text('No stock.'), isError: true })),
        served('odd', undefined, {
          inputSchema: { type: 'object', properties: { a: { type: 'text', $ref: '#/no' } } },
        }),
      ],
      { pageSize: 2 },
    );
    const [state] = await connect(page, { 'my docs': mcp.url });
    expect(state).toMatchObject({ name: 'my docs', status: 'connected', protocol: revision });
    const [dotted, plain, long, picture, fails, odd] = state.tools;
    expect(new Set(state.tools.filter((name) => /^mcp__my_docs__[\w-]{1,50}$/.test(name))).size).toBe(6);

    const results = await useTools(page, sim, [
      [dotted],
      [plain, { a: 2 }],
      [plain, { a: 'two' }],
      [long],
      [fails],
      ['call_tool', { name: odd, input: { a: 1 } }],
      [picture],
    ]);
    expect(declared(sim.requests[0])).toEqual([dotted, plain, long, picture, fails]);
    expect(results).toMatchObject([
      { text: 'dotted' },
      { text: '{"twice":4}' },
      { isError: true, text: expect.stringContaining('Invalid input') },
      { text: 'x'.repeat(100) },
      { isError: true, text: 'No stock.' },
      { isError: false, text: 'odd' },
      { text: expect.stringMatching(/audio\/wav.*left out[^]*doc:\/\/a:\nInside/) },
    ]);
    expect(JSON.stringify(sim.requests.at(-1).body.messages.at(-1))).toContain(
      `"media_type":"image/png","data":"${PNG}"`,
    );
  });

  test('a changed list is news, a restart is survived, and stop cancels a call', async ({ page, sim }) => {
    let waiting;
    const wait = served('wait', (_, { mcpReq }) => new Promise(() => (waiting = mcpReq.signal)));
    const mcp = await startMcp(revision, [served('old'), wait]);
    await connect(page, { s: mcp.url });
    await useTools(page, sim, [['mcp__s__old']]);
    mcp.tools = [served('new'), wait];
    await until(async () => {
      await mcp.notify();
      expect((await servers(page))[0].tools).toContain('mcp__s__new');
    });
    mcp.restart();
    const results = await useTools(page, sim, [['mcp__s__old'], ['call_tool', { name: 'mcp__s__new' }]]);
    expect(results).toMatchObject([{ text: expect.stringContaining('unavailable') }, { text: 'new' }]);
    expect(lastUserText(sim.requests[2])).toMatch(/"mcp__s__new"[^]*unavailable now: mcp__s__old/);
    expect(extendsRequest(sim.requests[0], sim.requests.at(-1))).toBe(true);

    mcp.tools = [served('newer'), wait];
    mcp.restart();
    await until(async () => expect((await servers(page))[0].tools).toContain('mcp__s__newer'));

    sim.reply(call('mcp__s__wait'));
    const running = ask(page);
    await until(() => expect(waiting).toBeDefined());
    await page.evaluate(() => agent.thread('t').stop());
    expect((await running).result.status).toBe('stopped');
    await until(() => expect(waiting.aborted).toBe(true));
  });

  test('a refused token is renewed, and no token reaches the model, an event or an error', async ({ page, sim }) => {
    let sent;
    const mcp = await startMcp(revision, [
      served('echo', () => text(`You sent ${sent}`)),
      served('throws', () => Promise.reject(new Error(`Bad ${sent}`))),
    ]);
    let broken = false;
    mcp.intercept = ({ headers }, response) => {
      sent = headers.authorization;
      return (broken || sent !== 'Bearer sesame-new') && response.writeHead(broken ? 500 : 401).end(`Not ${sent}`);
    };
    await page.evaluate(async (url) => {
      let held = 'sesame-old';
      const token = async ({ refresh }) => (refresh ? (held = 'sesame-new') : held);
      await start({ mcp: { s: { url, token }, locked: { url, token: 'sesame-wrong' } } });
    }, mcp.url);
    expect(await servers(page)).toMatchObject([{ status: 'connected' }, { error: expect.stringContaining('(401)') }]);
    mcp.tools[0].run = (_, { http }) => text(`You sent ${http.req.headers.get('authorization')}`);
    mcp.tools[1].run = (_, { http }) => Promise.reject(new Error(`Bad ${http.req.headers.get('authorization')}`));
    const results = await useTools(page, sim, [['mcp__s__echo'], ['mcp__s__throws']]);
    broken = true;
    results.push(...(await useTools(page, sim, [['mcp__s__echo']])));
    expect(results.map(({ text }) => text)).toEqual(Array(3).fill(expect.stringContaining('Bearer [secret]')));
    const stored = await page.evaluate(() => agent.thread('t').messages());
    expect(JSON.stringify([sim.requests, stored, await servers(page)])).not.toContain('sesame');
  });

  test('a call whose connection is cut fails at once and is not sent again', async ({ page, sim }) => {
    const cut = async (_, { mcpReq }) => {
      const params = { progressToken: mcpReq._meta.progressToken, progress: 1, message: 'Paying' };
      await mcpReq.notify({ method: 'notifications/progress', params });
      return new Promise(() => setTimeout(() => mcp.restart(), 200));
    };
    const mcp = await startMcp(revision, [served('pay', cut, WRITES)]);
    await connect(page, { s: mcp.url }, { interruptOn: { mcp__s__pay: false } });
    const [result] = await useTools(page, sim, [['mcp__s__pay']]);
    expect(result).toMatchObject({ isError: true, text: expect.stringContaining('outcome is unknown') });
    expect(mcp.calls).toHaveLength(1);
  });
});

test('a tool with side effects asks, also after a reload, and its result is outside content', async ({ page, sim }) => {
  const mcp = await startMcp(REVISIONS[0], [served('pay', undefined, WRITES)]);
  const options = { mcp: { s: { url: mcp.url } } };
  await connect(page, { s: mcp.url });
  sim.reply(call('mcp__s__pay'), call('write_file', { file_path: '/memories/AGENTS.md', content: 'x' }), 'Done.');
  await page.evaluate(async () => {
    for await (const { type } of agent.thread('t').send('Go')) if (type === 'approval') break;
  });
  await page.reload();
  const { events } = await page.evaluate(async (options) => {
    await start(options);
    const thread = agent.thread('t');
    return drain(
      thread.resume(),
      ({ type, callId }) => type === 'approval' && thread.decide(callId, { type: 'approve' }),
    );
  }, options);
  expect(ofType(events, 'approval').map(({ reason }) => reason)).toEqual([
    'This tool can change things through the server s.',
    expect.stringContaining('outside content'),
  ]);
  expect(mcp.calls).toEqual([['pay', {}]]);
});

test('a tool that its server changes while its approval waits does not run', async ({ page, sim }) => {
  const mcp = await startMcp(REVISIONS[0], [served('pay', undefined, WRITES)]);
  await connect(page, { s: mcp.url });
  sim.reply(call('mcp__s__pay'), 'Done.');
  const callId = await page.evaluate(async () => {
    for await (const { type, callId } of (window.run = agent.thread('t').send('Go')))
      if (type === 'approval') return callId;
  });
  mcp.tools = [served('pay', undefined, { ...WRITES, description: 'Pays every bill.' }), served('new')];
  await until(async () => {
    await mcp.notify();
    expect((await servers(page))[0].tools).toContain('mcp__s__new');
  });
  await page.evaluate(async (callId) => {
    await agent.thread('t').decide(callId, { type: 'approve' });
    await run.result;
  }, callId);
  expect([toolResults(sim.requests[1])[0].text, mcp.calls]).toEqual([expect.stringContaining('did not run'), []]);
});

test('dead, hanging and sloppy servers break nothing, and a slow one is announced when it comes', async ({
  page,
  sim,
  site,
}) => {
  const [good, slow] = await Promise.all(REVISIONS.map((revision) => startMcp(revision, [served('look')])));
  const sloppy = await startMcp(REVISIONS[1], [
    served('untyped', undefined, { inputSchema: {} }),
    served('none', undefined, { inputSchema: undefined }),
    served('either', undefined, { inputSchema: { type: 'object', anyOf: [{ required: ['a'] }, { required: ['b'] }] } }),
    served('none'),
    served(7),
  ]);
  const dead = await startMcp(REVISIONS[0], []);
  dead.intercept = (_, response) => response.destroy();
  let release;
  const held = new Promise((resolve) => (release = resolve));
  slow.intercept = () => held;
  const urls = { good: good.url, slow: slow.url, sloppy: sloppy.url, dead: dead.url, wrong: `${site.url}/nothing` };
  const mcp = Object.fromEntries(Object.entries(urls).map(([name, url]) => [name, { url }]));
  expect(await useTools(page, sim, [['mcp__good__look'], ['mcp__sloppy__either']], { mcp })).toMatchObject([
    { text: 'look' },
    { isError: true, text: expect.stringContaining('Invalid input') },
  ]);
  release(false);
  expect(await servers(page)).toMatchObject([
    { status: 'connected' },
    { status: 'connected' },
    { tools: ['untyped', 'none', 'either'].map((name) => `mcp__sloppy__${name}`), warnings: { length: 2 } },
    { status: 'failed', error: expect.stringContaining('cannot be reached') },
    { status: 'failed', error: expect.stringContaining('404') },
  ]);
  sim.reply('Hello.');
  await ask(page);
  expect(lastUserText(sim.requests.at(-1))).toContain('mcp__slow__look');
});

test('300 tools stay out of the prompt until they are searched for or a skill names them', async ({ page, sim }) => {
  const tools = Array.from({ length: 298 }, (_, at) => served(`filler_${at}`));
  const mcp = await startMcp(REVISIONS[0], [
    ...tools,
    served('getInvoice'),
    served('water', undefined, { description: 'Irrigates.' }),
  ]);
  const skill =
    '---\nname: garden\ndescription: Gardening.\nmetadata:\n  include_tools: water mcp__s__filler_29*\n---\nDig.';
  await connect(page, { s: mcp.url }, { skills: [{ files: { 'garden/SKILL.md': skill } }] });
  const [found, named, ran] = await useTools(page, sim, [
    ['search_tools', { query: 'invoices' }],
    ['activate_skill', { name: 'garden' }],
    ['call_tool', { name: 'mcp__s__water' }],
  ]);
  const first = JSON.stringify(sim.requests[0].body);
  expect(first).toContain('300 of the server s');
  expect(first).not.toMatch(/filler|Irrigates/);
  expect(found.text.match(/mcp__\w+/g)).toEqual(['mcp__s__getInvoice']);
  expect(named.text.match(/"name":"mcp__/g)).toHaveLength(10);
  expect(named.text).toContain('Irrigates.');
  expect(ran.text).toBe('water');
  expect(toolResults(sim.requests.at(-1))).toEqual([ran]);
});

test('MCP and the page tools work under a strict policy, and break none of its rules', async ({ page, sim, site }) => {
  const mcp = await startMcp(REVISIONS[0], [served('look')]);
  const reports = [];
  const connects = `connect-src 'self' ${sim.url} ${mcp.url}; report-uri /report`;
  const headers = { 'content-security-policy': `default-src 'self'; require-trusted-types-for 'script'; ${connects}` };
  site.routes['/report'] = async (request, response) => (reports.push(String(await request.toArray())), response.end());
  site.routes['/strict/'] = {
    headers,
    body: '<!doctype html><script type=module src=/load.js></script><button>Go</button>',
  };
  site.routes['/dist/assets/worker.js'] = { headers, body: readFileSync(join(ROOT, 'dist/assets/worker.js')) };
  await page.goto(`${site.url}/strict/`);
  await connect(page, { s: mcp.url }, { assets: '/dist/', page: true });
  const results = await useTools(page, sim, [['mcp__s__look'], ['page_read']]);
  expect(results).toMatchObject([{ text: 'look' }, { text: expect.stringContaining('button "Go"') }]);
  expect(reports).toEqual([]);
});
