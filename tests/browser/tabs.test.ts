import { describe, expect } from 'vitest';
import { deferred } from '../../src/protocol/async.js';
import { lastUserText, toolResults } from '../../src/testing/index.js';
import { call, ofType, test as base } from '../support/browser.js';
import { openShop, openTab, outcome, refund, shown } from '../support/shop.js';

const test = base.extend({
  host: '127.0.0.1',
  shop: [({ context }, use) => openShop(context).then(use), { auto: true }],
  open: ({ context, site, host }, use) =>
    use((name, options) => openTab(context, site.url.replace('127.0.0.1', host), name, options)),
});

const TRUSTING = { interruptOn: { refund: false } };
const STALL = { text: 'Half a thought that stalls', fault: { type: 'stall', after: 1 } };
const state = (tab) => tab.evaluate(() => thread.state());
const begin = (tab, text) => tab.evaluate((text) => begin(text), text);
const heard = (tab) => tab.evaluate(() => heard);
const texts = (tab) => tab.evaluate(async () => (await thread.messages()).map(({ text }) => text).filter(Boolean));

describe.each(['127.0.0.1', 'insecure.test'])('on %s', (host) => {
  test.override({ host });

  test('another tab shows a run live, and can stop it', async ({ open, sim }) => {
    const [a, b] = [await open('a'), await open('b')];
    sim.reply(STALL);
    await b.evaluate(() => listen());
    await begin(a, 'Go');
    await expect.poll(async () => shown(await heard(b))).toBe('Half a thought t');
    expect((await state(b)).status).toBe('running');
    await b.evaluate(() => thread.stop());
    expect((await outcome(a)).result.status).toBe('stopped');
    await expect
      .poll(async () => (await heard(b)).at(-1))
      .toMatchObject({ type: 'end', result: { status: 'stopped' } });
    expect(sim.requests).toHaveLength(1);
  });

  test('the tab that decides runs the tool, and the first still gets its result', async ({ open, sim, shop }) => {
    const [a, b] = [await open('a'), await open('b')];
    sim.reply(refund('1'), 'Done.');
    await begin(a, 'Go');
    await expect.poll(async () => (await state(b)).approvals).toHaveLength(1);
    expect(await b.evaluate(() => failure(thread.decide('nope', { type: 'approve' })))).toMatchObject({
      code: 'not_found',
    });
    await b.evaluate(() => thread.decide('refund_1', { type: 'approve' }));
    const { result, events } = await outcome(a);
    expect(result).toMatchObject({ status: 'done', text: 'Done.' });
    expect(ofType(events, 'tool_result')).toMatchObject([{ output: 'Refunded.' }]);
    expect(shop.refunds).toEqual(['b:1']);
  });

  test('a tab that sends takes over once the call in hand is stored', async ({ open, sim, shop }) => {
    const [a, b] = [await open('a', TRUSTING), await open('b', TRUSTING)];
    sim.reply(refund('slow'), refund('2'), 'Done.');
    await begin(a, 'Go');
    await expect.poll(() => shop.refunds).toEqual(['a:slow']);
    await begin(b, 'And order 2');
    expect((await state(b)).waiting).toMatchObject([{ text: 'And order 2' }]);
    shop.gate.resolve();
    for (const tab of [a, b]) expect((await outcome(tab)).result.text).toBe('Done.');
    expect(shop.refunds).toEqual(['a:slow', 'b:2']);
    expect(toolResults(sim.requests[1])).toMatchObject([{ text: 'Refunded.' }]);
    expect(lastUserText(sim.requests[1])).toContain('And order 2');
    expect((await state(a)).waiting).toEqual([]);
  });

  test('a tab that shows a run takes over when its driver closes, and no text shows twice', async ({ open, sim }) => {
    const [a, b] = [await open('a'), await open('b')];
    sim.reply(STALL, 'The whole thought.');
    await b.evaluate(() => listen());
    await begin(a, 'Go');
    await expect.poll(async () => shown(await heard(b))).not.toBe('');
    await a.close();
    await expect.poll(async () => (await heard(b)).at(-1).type).toBe('end');
    expect(shown(await heard(b))).toBe('The whole thought.');
  });

  test('a frozen tab loses its thread, and repeats nothing when it wakes', async ({ open, context, sim, shop }) => {
    const [a, b] = [await open('a', TRUSTING), await open('b', TRUSTING)];
    sim.reply(refund('slow'), refund('2'), 'Done.');
    await begin(a, 'Go');
    await expect.poll(() => shop.refunds).toHaveLength(1);
    const release = await freeze(a, context);
    await begin(b, 'Hello?');
    expect((await outcome(b)).result.text).toBe('Done.');
    shop.gate.resolve();
    await release();
    expect((await outcome(a)).result.text).toBe('Done.');
    expect(shop.refunds).toEqual(['a:slow', 'b:2']);
    expect(toolResults(sim.requests[1])[0].text).toContain('outcome is unknown');
    expect(sim.requests).toHaveLength(3);
    expect(await texts(a)).toEqual(['Go', 'Hello?', 'Done.']);
  });

  test('messages that three tabs send at once are each stored once, and answered', async ({ open, sim, shop }) => {
    const tabs = [await open('a', TRUSTING), await open('b', TRUSTING), await open('c', TRUSTING)];
    let orders = 0;
    sim.respond((request) => (toolResults(request).length ? 'Done.' : refund(String(++orders))));
    const sendFive = async () => {
      const runs = [];
      for (let n = 0; n < 5; n++) {
        runs.push(thread.send(`${location.hash}${n}`).result);
        await new Promise((resolve) => setTimeout(resolve, 30 * n));
      }
      return (await Promise.all(runs)).map(({ status }) => status);
    };
    expect((await Promise.all(tabs.map((tab) => tab.evaluate(sendFive)))).flat()).toEqual(Array(15).fill('done'));
    const sent = (await texts(tabs[0])).filter((text) => text.startsWith('#'));
    for (const name of 'abc')
      expect(sent.filter((text) => text[1] === name)).toEqual([0, 1, 2, 3, 4].map((n) => `#${name}${n}`));
    // Without Web Locks, the request of a tab that has lost the thread can arrive last.
    const bodies = sim.requests.map(({ body }) => JSON.stringify(body));
    expect(bodies.some((body) => sent.every((text) => body.includes(text)))).toBe(true);
    const ids = shop.refunds.map((entry) => entry.slice(2));
    expect(new Set(ids).size).toBe(ids.length);
  });
});

/** A worker that is stuck in a synchronous request hears nothing and keeps its locks, as a frozen one does. */
async function freeze(tab, context) {
  const held = deferred();
  await context.route('**/freeze', (route) => held.resolve(route));
  const stuck = tab.workers()[0].evaluate((url) => {
    const request = new XMLHttpRequest();
    request.open('GET', url, false);
    request.send();
  }, new URL('/freeze', tab.url()).href);
  const route = await held.promise;
  return () => route.fulfill({ body: '' }).then(() => stuck);
}

test('a decision that comes while its question is being stored also runs in the tab that made it', async ({
  open,
  sim,
  shop,
}) => {
  const [a, b] = [await open('a'), await open('b')];
  await a.evaluate(() => {
    // The predicate is the last thing before the question, whose commit it then holds up.
    async function refund() {
      await thread.state();
      const opening = indexedDB.open((await indexedDB.databases())[0].name);
      await new Promise((resolve) => (opening.onsuccess = resolve));
      const logs = opening.result.transaction('logs', 'readwrite').objectStore('logs');
      const hold = () => window.released || (logs.count().onsuccess = hold);
      hold();
      return (window.blocked = true);
    }
    return agent.close().then(() => shop({ interruptOn: { refund } }));
  });
  sim.reply(refund('1'), 'Done.');
  await begin(a, 'Go');
  await a.waitForFunction(() => window.blocked);
  const deciding = b.evaluate(() => {
    // It is refused until the question exists.
    const decide = () => thread.decide('refund_1', { type: 'approve' }).catch(decide);
    return decide();
  });
  await a.waitForTimeout(500);
  await a.evaluate(() => (window.released = true));
  await deciding;
  expect((await outcome(a)).result.text).toBe('Done.');
  expect(shop.refunds).toEqual(['b:1']);
});

test('a question from running code is answered from another tab without ending that code', async ({
  open,
  sim,
  shop,
}) => {
  const options = { interruptOn: { eval: false } };
  const [a, b] = [await open('a', options), await open('b', options)];
  sim.reply(call('eval', { code: 'await tools.refund({ id: "1" })' }), refund('2'), 'Done.');
  await begin(a, 'Go');
  await expect.poll(async () => (await state(b)).approvals).toHaveLength(1);
  await b.evaluate(async () =>
    thread.decide((await thread.state()).approvals[0].callId, { type: 'approve', always: true }),
  );
  expect((await outcome(a)).result.text).toBe('Done.');
  expect(toolResults(sim.requests[1])[0].text).toContain('Refunded.');
  expect(shop.refunds).toEqual(['a:1', 'b:2']);
});

test('changes to threads and files reach the same user’s other tabs, and no one else', async ({ open, sim }) => {
  const [a, b, other] = [await open('a'), await open('b'), await open('c', { user: 'other' })];
  for (const tab of [b, other])
    await tab.evaluate(() => (listen(), void agent.onChange((change) => heard.push(change))));
  sim.reply(call('write_file', { file_path: 'a.txt', content: 'A' }), 'Done.');
  await a.evaluate(() => thread.send('Go').result.then(() => thread.rename(' Orders ')));
  await expect
    .poll(async () => (await heard(b)).map(({ type }) => type))
    .toEqual(expect.arrayContaining(['threads', 'files', 'end']));
  expect(await b.evaluate(() => agent.threads())).toMatchObject([{ title: 'Orders' }]);
  expect(await heard(other)).toEqual([]);
});

test('deleting a thread that another tab runs stops it there', async ({ open, sim }) => {
  const [a, b] = [await open('a'), await open('b')];
  sim.reply(STALL);
  await begin(a, 'Go');
  await expect.poll(() => sim.requests).toHaveLength(1);
  await b.evaluate(() => thread.delete());
  expect((await outcome(a)).result.status).toBe('stopped');
  expect(await a.evaluate(() => agent.threads())).toEqual([]);
});

test('a worker that dies is replaced, in a run or while idle', async ({ open, sim }) => {
  const a = await open('a');
  sim.reply(STALL, 'The whole thought.');
  await a.evaluate(() => agent.key.set('sk-visitor').then(listen));
  await begin(a, 'Go');
  await expect.poll(async () => shown(await heard(a))).not.toBe('');
  await a.evaluate(() => workers.at(-1).terminate());
  const { events, result } = await outcome(a);
  expect([result.status, shown(events)]).toEqual(['done', 'The whole thought.']);
  expect(sim.requests[1].headers.authorization).toBe('Bearer sk-visitor');
  await a.evaluate(() => workers.at(-1).terminate());
  expect(await texts(a)).toEqual(['Go', 'The whole thought.']);
  expect(await a.evaluate(() => workers.length)).toBe(3);
});

test('a worker that is only busy is left alone', async ({ open, context }) => {
  const a = await open('a');
  const release = await freeze(a, context);
  const listing = a.evaluate(() => agent.threads());
  await a.waitForTimeout(3500);
  await release();
  expect(await listing).toEqual([]);
  expect(await a.evaluate(() => workers.length)).toBe(1);
});
