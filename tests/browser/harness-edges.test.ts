import { describe, expect } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { ask, call, seed, test, useTools } from '../support/browser.js';

const FULL = { input_tokens: 160_000 };
const isChild = (request) => JSON.stringify(request.system).includes('You are a subagent');
const isSummary = (request) => JSON.stringify(request.messages.at(-1)).includes('context is nearly full');
const steps = (request) => request.messages.filter(({ role }) => role === 'assistant').length;
const task = (description, more, id) => call('task', { description, ...more }, id);
const last = (sim) => JSON.stringify(sim.requests.at(-1).body.messages);
const VAULT = {
  name: 'web',
  description: 'Web.',
  permissions: [{ operations: ['read'], paths: ['/workspace/vault'], mode: 'deny' }],
};

test.beforeEach(({ context }) =>
  context.addInitScript(() => {
    window.paid = [];
    const input = { type: 'object', properties: { n: { type: 'number' } } };
    window.till = async (options) => {
      await window.agent?.close();
      await start({ tools: [{ name: 'pay', description: 'Pay.', input, run: ({ n }) => paid.push(n) }], ...options });
      window.thread = agent.thread('t');
    };
    window.untilAsked = async (run) => {
      for await (const { type } of run) if (type === 'approval') return;
    };
    window.answering = (run, decision) =>
      drain(run, ({ type, callId }) => type === 'approval' && thread.decide(callId, decision));
  }),
);

describe('a summary', () => {
  test('carries a message that arrived while it was written, once', async ({ page, sim }) => {
    const steer = () => page.evaluate(() => (agent.thread('t').send('Also pay Bob.'), agent.thread('t').state()));
    sim.reply({ ...call('ls'), usage: FULL }, () => steer().then(() => 'SUM'), call('ls'), 'Done.');
    await ask(page, 'Tidy up');
    expect(last(sim).split('Also pay Bob.')).toHaveLength(2);
  });

  test('does not bring back a request that the user stopped', async ({ page, sim }) => {
    sim.reply(call('pay'), { ...call('ls'), usage: FULL }, 'SUM', 'Done.');
    await page.evaluate(async () => {
      await till();
      await untilAsked(thread.send('Refund every order.'));
      await thread.stop();
      await thread.send('What files do I have?').result;
    });
    expect(last(sim)).toContain('What files do I have?');
    expect(last(sim)).not.toContain('Refund every order.');
  });

  test('leaves no history where a subagent with fewer rights can read it', async ({ page, sim }) => {
    await seed(page, { 'vault/k': 'KEY=hunter2' });
    const main = [
      { ...call('read_file', { file_path: 'vault/k' }), usage: FULL },
      task('x', { subagent_type: 'web' }),
      'Done.',
    ];
    const child = (request) =>
      steps(request) ? toolResults(request)[0].text : call('grep', { pattern: 'KEY=', path: '/' });
    sim.respond((request) => (isSummary(request) ? 'SUM' : isChild(request) ? child(request) : main.shift()));
    await ask(page, 'Go', { subagents: [VAULT] });
    expect(toolResults(sim.requests.at(-1))).toMatchObject([{ text: 'No matches.' }]);
  });
});

describe('a limit', () => {
  test('on tokens pauses a subagent, which resume takes up', async ({ page, sim }) => {
    const main = [task('job'), 'Done.'];
    const child = [{ ...call('ls'), usage: { input_tokens: 60_000 } }, 'Child finished.'];
    sim.respond((request) => (isChild(request) ? child : main).shift());
    expect((await ask(page, 'Go', { limits: { tokens: 50_000 } })).result.status).toBe('limit');
    await page.evaluate(() => agent.thread('t').resume().result);
    expect(toolResults(sim.requests.at(-1))).toMatchObject([{ text: 'Child finished.' }]);
  });

  test('waits for the side effect that a background subagent has begun', async ({ page, sim }) => {
    const main = [
      task('job', { background: true }),
      () => page.waitForFunction(() => window.begun).then(() => call('ls')),
    ];
    sim.respond((request) => (isChild(request) ? (steps(request) ? 'Paid.' : call('pay')) : main.shift()));
    const outcome = await page.evaluate(async () => {
      const run = async (_, { signal }) => {
        window.begun = true;
        await new Promise((resolve) => setTimeout(resolve, 700));
        paid.push(signal.aborted ? 'cut off' : 'whole');
      };
      await till({
        limits: { steps: 2 },
        interruptOn: { pay: false },
        tools: [{ name: 'pay', description: 'Pay.', run }],
      });
      return [(await thread.send('Go').result).status, ...paid];
    });
    expect(outcome).toEqual(['limit', 'whole']);
  });
});

describe('an approval', () => {
  test('meets today’s rules, after an edit or a reload', async ({ page, sim }) => {
    sim.reply(call('pay', { n: 60 }), 'Done.', call('pay', { n: 61 }, 'second'), 'Done.');
    const outcome = await page.evaluate(async () => {
      const pay = ({ n }) => n < 1000 || Promise.reject(new Error('Too much.'));
      await till({ interruptOn: { pay } });
      await answering(thread.send('Go'), { type: 'edit', input: { n: 5000 } });
      await untilAsked(thread.send('Again'));
      await till({ hooks: { beforeTool: () => ({ deny: 'Frozen.' }) } });
      const edit = await failure(thread.decide('second', { type: 'edit', input: { n: 'x' } }));
      await answering(thread.resume(), { type: 'approve' });
      return [edit.code, paid];
    });
    expect(outcome).toEqual(['invalid_input', []]);
    expect(last(sim)).toMatch(/Too much.*Frozen/);
  });

  test('with always covers one rule, not every one', async ({ page, sim }) => {
    const write = (file_path) => call('write_file', { file_path, content: 'x' });
    sim.reply(write('drafts/a'), write('drafts/b'), write('orders/a'), 'Done.');
    const asked = await page.evaluate(async () => {
      await till({
        permissions: ['drafts', 'orders'].map((name) => ({
          operations: ['write'],
          paths: [`/workspace/${name}`],
          mode: 'ask',
        })),
      });
      const { events } = await answering(thread.send('Go'), { type: 'approve', always: true });
      return events.flatMap(({ type, input }) => (type === 'approval' ? input.file_path : []));
    });
    expect(asked).toEqual(['drafts/a', 'orders/a']);
  });

  test('of a subagent whose kind is gone does not let it go on with more rights', async ({ page, sim }) => {
    const main = [task('job', { subagent_type: 'web' }), 'Done.'];
    sim.respond((request) => (isChild(request) ? call('pay') : main.shift()));
    await page.evaluate(async (kind) => {
      await till({ subagents: [kind] });
      await untilAsked(thread.send('Go'));
      await till({ subagents: [{ ...kind, name: 'other' }] });
      await answering(thread.resume(), { type: 'approve' });
    }, VAULT);
    expect(toolResults(sim.requests.at(-1))).toMatchObject([{ isError: true }]);
    expect(await page.evaluate(() => paid)).toEqual([]);
  });
});

test('stop does not wait for a site’s backend that never answers', async ({ page, sim }) => {
  sim.reply(call('write_file', { file_path: '/site/a', content: 'x' }));
  const status = await page.evaluate(async () => {
    const write = () => (void thread.stop(), new Promise(() => {}));
    await till({ mounts: { '/site': { list: () => [], read() {}, write, remove() {} } } });
    return (await thread.send('Go').result).status;
  });
  expect(status).toBe('stopped');
});

test('a message that waits is told of, until it is delivered', async ({ page, sim }) => {
  sim.reply(call('pay'), 'Done.');
  const { events, during } = await page.evaluate(async () => {
    await till();
    const run = thread.send('Go');
    await untilAsked(run);
    thread.send('Hurry');
    const during = await thread.state();
    return { ...(await answering(run, { type: 'approve' })), during };
  });
  expect(during).toMatchObject({ waiting: [{ text: 'Hurry' }], context: { limit: 150_000 } });
  expect(during.context.tokens).toBeGreaterThan(1000);
  expect(events.map(({ type }) => type).filter((type) => /waiting|decision|delivered/.test(type))).toEqual([
    'waiting',
    'decision',
    'delivered',
  ]);
});

test('file tools say where an encoding may hide a match, and refuse what cannot be meant', async ({ page, sim }) => {
  await seed(page, { 'old.csv': [...Buffer.from('Müller;3', 'latin1')], 'src/a.ts': 'needle', 'b.md': 'needle' });
  const results = await useTools(page, sim, [
    ['grep', { pattern: 'Müller' }],
    ['grep', { pattern: 'needle', glob: '!*.md' }],
    ['write_file', { file_path: 'out/', content: '' }],
    ['delete', { file_path: '.' }],
  ]);
  expect(results).toMatchObject([
    { text: expect.stringMatching(/Not UTF-8.*old\.csv/) },
    { text: '/workspace/src/a.ts:1: needle' },
    { isError: true },
    { isError: true },
  ]);
});

test('the site’s reads see its earlier writes, with the bytes as they were at the call', async ({ page }) => {
  const read = await page.evaluate(async () => {
    await start();
    const bytes = new Uint8Array([1, 2]);
    void agent.files.writeAll(new Map([['a', bytes]]));
    bytes.fill(9);
    return [...(await agent.files.read('a'))];
  });
  expect(read).toEqual([1, 2]);
});
