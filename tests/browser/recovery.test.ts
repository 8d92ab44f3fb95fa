import { expect } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { call, test as base } from '../support/browser.js';
import { openShop, openTab, outcome, refund } from '../support/shop.js';

const test = base.extend({
  shop: [({ context }, use) => openShop(context).then(use), { auto: true }],
  open: ({ context, site }, use) => use((name, options) => openTab(context, site.url, name, options)),
});

const STALL = { text: 'Stalls', fault: { type: 'stall' } };
const approvals = (tab) => tab.evaluate(async () => (await thread.state()).approvals.map(({ callId }) => callId));

/** Leaves the site little storage, and gives a function that lifts the quota. */
async function withQuota(tab, context, site) {
  const cdp = await context.newCDPSession(tab);
  const set = (quotaSize) => cdp.send('Storage.overrideQuotaForOrigin', { origin: site.url, quotaSize });
  await set(600_000);
  // An open database goes by the room that it last heard of.
  await tab.evaluate(() => agent.clear());
  return () => set();
}

test('a worker that dies late in a run repeats neither the message nor its attachment', async ({ open, sim }) => {
  const a = await open('a');
  const many = Array.from({ length: 33 }, (_, id) => ({ name: 'refund', input: { id } }));
  sim.reply({ calls: many }, STALL, 'Done.');
  await a.evaluate(() => {
    const sent = thread.send('Go', { files: [new File(['A'], 'a.txt')] });
    window.run = drain(sent, ({ type, callId }) => type === 'approval' && thread.decide(callId, { type: 'reject' }));
  });
  await expect.poll(() => sim.requests).toHaveLength(2);
  await a.evaluate(() => workers.at(-1).terminate());
  expect((await outcome(a)).result.text).toBe('Done.');
  expect(await a.evaluate(() => agent.files.glob('**'))).toEqual(['/workspace/uploads/a.txt']);
  expect((await a.evaluate(() => thread.messages())).filter(({ role }) => role === 'user')).toHaveLength(1);
});

test('a resumed run that another tab stops while its worker is dead stays stopped', async ({ open, sim }) => {
  const [a, b] = [await open('a'), await open('b')];
  sim.reply(refund('1'), STALL, 'Went on.');
  await a.evaluate(() => drain(thread.send('Go'), ({ type }) => type === 'approval' && thread.stop()));
  await a.evaluate(() => (listen(), begin()));
  await expect.poll(() => a.evaluate(() => heard.some(({ type }) => type === 'text'))).toBe(true);
  await a.evaluate(() => workers.at(-1).terminate());
  await b.evaluate(() => thread.stop());
  expect((await outcome(a)).result.status).toBe('stopped');
  expect(sim.requests).toHaveLength(2);
});

test('a decision that does not fit in the quota ends the run, which resumes once there is room', async ({
  open,
  context,
  site,
  sim,
  shop,
}) => {
  const a = await open('a');
  const makeRoom = await withQuota(a, context, site);
  sim.reply(refund('1'), 'Done.');
  await a.evaluate(() => begin('Go'));
  await expect.poll(() => approvals(a)).toHaveLength(1);
  const refused = await a.evaluate(() => {
    const message = Array.from({ length: 100_000 }, () => crypto.randomUUID()).join();
    return failure(thread.decide('refund_1', { type: 'respond', message }));
  });
  expect(refused).toMatchObject({ code: 'storage_full' });
  await expect.poll(() => a.evaluate(() => thread.state())).toMatchObject({ status: 'unfinished' });
  expect((await outcome(a)).error).toMatchObject({ code: 'storage_full' });
  await makeRoom();
  const { result } = await a.evaluate(() =>
    drain(thread.resume(), ({ type, callId }) => type === 'approval' && thread.decide(callId, { type: 'approve' })),
  );
  expect([result.text, shop.refunds]).toEqual(['Done.', ['a:1']]);
});

test('a subagent’s reply that does not fit in the quota runs no call, and the thread goes on once there is room', async ({
  open,
  context,
  site,
  sim,
  shop,
}) => {
  const a = await open('a', { interruptOn: { refund: false } });
  const makeRoom = await withQuota(a, context, site);
  const text = Array.from({ length: 30_000 }, () => crypto.randomUUID()).join();
  sim.reply(call('task', { description: 'Refund.' }), { text, chunkSize: 500_000, ...refund('1') });
  sim.respond(() => 'Done.');
  await a.evaluate(() => drain(thread.send('Go')));
  await makeRoom();
  expect(await a.evaluate(() => thread.resume().result)).toMatchObject({ text: 'Done.' });
  expect(shop.refunds).toEqual([]);
});

test('subagents’ approvals are answered from either tab, and a limit counts across both', async ({
  open,
  sim,
  shop,
}) => {
  const options = { limits: { steps: 2 } };
  const [a, b] = [await open('a', options), await open('b', options)];
  const task = (id) => ({ name: 'task', input: { description: `order ${id}` }, id });
  sim.reply({ calls: [task('x'), task('y')] });
  sim.respond((request) => {
    if (!JSON.stringify(request.system).includes('You are a subagent')) return call('ls');
    return toolResults(request).length ? 'Refunded.' : refund(/order (\w)/.exec(JSON.stringify(request.messages))[1]);
  });
  await a.evaluate(() => begin('Go'));
  await expect.poll(() => approvals(b)).toHaveLength(2);
  await b.evaluate(() => thread.decide('x/refund_x', { type: 'approve' }));
  await expect.poll(() => shop.refunds).toEqual(['b:x']);
  await a.evaluate(() => thread.decide('y/refund_y', { type: 'approve' }));
  expect((await outcome(a)).result).toMatchObject({ status: 'limit', detail: expect.stringContaining('steps') });
  expect(shop.refunds).toEqual(['b:x', 'a:y']);
});

test('a tab that never lets go makes writes and clear fail in words, and both work once it does', async ({ open }) => {
  const [a, b] = [await open('a'), await open('b')];
  await a.evaluate(async () => {
    const name = 'deeptab:["default",""]';
    const db = await new Promise(
      (resolve) => (indexedDB.open(name).onsuccess = ({ target }) => resolve(target.result)),
    );
    await new Promise((held) => {
      const hold = () => new Promise((release) => held((window.wake = () => release(db.close()))));
      void navigator.locks.request(`${name}:files`, hold);
    });
  });
  const hasten = () => {
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    AbortSignal.timeout = () => ((AbortSignal.timeout = timeout), timeout(100));
  };
  await Promise.all([b, b.workers()[0]].map((realm) => realm.evaluate(hasten)));
  const refused = { code: 'storage_unavailable', message: expect.stringContaining('tab') };
  expect(await b.evaluate(() => failure(agent.files.write('a.txt', 'A')))).toMatchObject(refused);
  expect(await b.evaluate(() => failure(agent.clear()))).toMatchObject(refused);
  await a.evaluate(() => wake());
  await b.evaluate(() => agent.clear().then(() => agent.files.write('b.txt', 'B')));
  expect(await b.evaluate(() => agent.files.glob('**'))).toEqual(['/workspace/b.txt']);
});
