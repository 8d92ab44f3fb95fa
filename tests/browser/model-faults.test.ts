import { expect, onTestFinished } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { ask, call, ofType, seed, test } from '../support/browser.js';
import { last, mediaOf, onBothAdapters, png, streamed } from '../support/providers.js';
import { shareTab } from '../support/shared-tab.js';
import { startSite } from '../support/site.js';

shareTab();

const refusal = (status, message, headers) => ({ fault: { type: 'status', status, message, headers } });
const read = (...paths) => ({ calls: paths.map((file_path) => ({ name: 'read_file', input: { file_path } })) });

onBothAdapters(
  'a failing endpoint',
  (provider) => {
    test.for(['error-event', 'drop', 'close', 'stall'])(
      'a stream that ends in %s is retried, and its call is not run',
      async (type, { page, sim }) => {
        sim.reply({ text: 'Lost', ...call('write_file', { file_path: 'a', content: 'x' }), fault: { type } }, 'Kept.');
        const { events, result } = await ask(page, 'Go', { model: type === 'stall' ? { timeoutMs: 1500 } : {} });
        // A busy browser drops the unread part of a broken connection, and then there is nothing to discard.
        const shown = type !== 'drop' || ofType(events, 'text')[0].delta.startsWith('L');
        expect(ofType(events, 'discard')).toHaveLength(shown ? 1 : 0);
        expect(await page.evaluate(async () => (await agent.thread('t').messages()).map(({ text }) => text))).toEqual([
          'Go',
          'Kept.',
        ]);
        expect(ofType(events, 'retry')).toMatchObject([{ attempt: 1 }]);
        expect([result.text, streamed(events)]).toEqual(['Kept.', 'Kept.']);
        expect(await page.evaluate(() => agent.files.list())).toEqual([]);
      },
    );

    test('waits as long as retry-after says, fails when retries run out, and resumes', async ({ page, sim }) => {
      const busy = { fault: { type: 'status', status: 429, headers: { 'retry-after-ms': '7' } } };
      sim.reply(busy, busy, busy, 'At last.');
      const { events, error } = await ask(page, 'Go', { limits: { retries: 2 } });
      expect(ofType(events, 'retry').map(({ delayMs }) => delayMs)).toEqual([7, 7]);
      expect(error).toMatchObject({ name: 'AgentError', code: 'rate_limited' });
      expect(await page.evaluate(() => agent.thread('t').state())).toMatchObject({
        status: 'failed',
        error: { code: 'rate_limited' },
      });
      expect((await page.evaluate(() => agent.thread('t').resume().result)).text).toBe('At last.');
      expect(last(sim).messages).toHaveLength(1);
    });

    test('a spend limit is not retried', async ({ page, sim }) => {
      sim.reply({
        fault: {
          type: 'status',
          status: 429,
          errorCode: provider === 'openai' ? 'insufficient_quota' : 'enforced_spend_limit_reached',
        },
      });
      expect((await ask(page)).error.message).toContain('spend limit');
      expect(sim.requests).toHaveLength(1);
    });

    test('an HTML page is named as such', async ({ page, sim }) => {
      sim.respond(() => ({ fault: { type: 'html' } }));
      expect((await ask(page)).error).toMatchObject({
        code: 'bad_response',
        message: expect.stringContaining('HTML page'),
      });
    });

    test('an endpoint that is down is told from one that lacks CORS', async ({ page, site }) => {
      const bare = (_, response) => response.end();
      const other = await startSite({ routes: { '/v1/messages': bare, '/v1/chat/completions': bare } });
      const options = { model: { baseURL: other.url }, limits: { retries: 0 } };
      const cors = await ask(page, 'Go', options);
      expect(cors.error).toMatchObject({ code: 'cors', message: expect.stringContaining(`do not allow ${site.url}`) });
      await other.close();
      const down = await ask(page, 'Go', options);
      expect(down.error).toMatchObject({ code: 'unreachable', message: expect.stringContaining('model.baseURL') });
    });

    test('529 and a request that is never answered are retried', async ({ page, sim }) => {
      sim.reply(refusal(529, 'Overloaded', { 'retry-after': '0.01' }), () => new Promise(() => {}), 'Through.');
      const { events, result } = await ask(page, 'Go', { model: { timeoutMs: 1500 } });
      expect(ofType(events, 'retry').slice(0, 2)).toMatchObject([
        { delayMs: 10, error: { code: 'overloaded' } },
        { error: { message: expect.stringContaining('model.timeoutMs') } },
      ]);
      expect(result.text).toBe('Through.');
    });

    test('a run waits while the browser is offline, and goes on when it is back', async ({ page, context, sim }) => {
      sim.reply('One.', 'Two.');
      await ask(page, 'First', { limits: { retries: 1 } });
      const exposed = await page.exposeFunction('reconnect', () => context.setOffline(false));
      onTestFinished(() => exposed.dispose());
      await context.setOffline(true);
      const { events, result } = await page.evaluate(() =>
        drain(agent.thread('t').send('Second'), ({ type }) => type === 'retry' && setTimeout(() => reconnect(), 700)),
      );
      expect(ofType(events, 'retry')).toMatchObject([{ error: { message: expect.stringContaining('offline') } }]);
      expect([result.text, streamed(events)]).toEqual(['Two.', 'Two.']);
    });
  },
  { dialect: 'openai' },
);

onBothAdapters(
  'an endpoint that wants a key and hides its headers',
  () => {
    test('a wrong key is named and not repeated, and a key function is asked again', async ({ page, sim }) => {
      const { error } = await ask(page, 'Go', { model: { apiKey: 'sk-wrong' } });
      expect(error).toMatchObject({ code: 'authentication', message: expect.stringContaining('model.apiKey') });
      expect(error.message).not.toContain('sk-wrong');
      sim.reply('In.');
      const result = await page.evaluate(async () => {
        const keys = ['expired', 'right\n'];
        await start({ model: { apiKey: async () => keys.shift() } });
        return agent.thread('t').resume().result;
      });
      expect(result.text).toBe('In.');
      expect(sim.rejected.splice(0).map(({ status }) => status)).toEqual([401, 401]);
    });

    test('a 429 whose retry-after cannot be read is retried after a wait of our own', async ({ page, sim }) => {
      sim.reply(refusal(429, 'Slow down', { 'retry-after': '3600' }), 'Through.');
      const { events, result } = await ask(page, 'Go', { model: { apiKey: 'right' } });
      expect(ofType(events, 'retry')[0].delayMs).toBeLessThanOrEqual(500);
      expect(result.text).toBe('Through.');
    });
  },
  { apiKey: 'right', exposeHeaders: false },
);

onBothAdapters('input that could ruin a thread', () => {
  test('results that are empty, enormous, cut inside a character or mislabelled are all sent', async ({
    page,
    sim,
  }) => {
    const kinds = ['empty', 'blank', 'nothing', 'enormous', 'cut', 'mislabelled'];
    sim.reply({ calls: kinds.map((kind) => ({ name: 'give', input: { kind } })) }, 'Fine.');
    const { result } = await page.evaluate(async (bytes) => {
      const mislabelled = new Blob([new Uint8Array(bytes)], { type: 'image/jpeg' });
      const values = { empty: '', blank: ' \n', enormous: 'x'.repeat(40e6), cut: 'a \ud83c', mislabelled };
      const run = ({ kind }) => values[kind];
      await start({ tools: [{ name: 'give', description: 'Gives.', input: { type: 'object' }, readOnly: true, run }] });
      return drain(agent.thread('t').send('Go'));
    }, png());
    expect(result.text).toBe('Fine.');
    const texts = toolResults(last(sim)).map(({ text }) => text);
    expect(texts.slice(3, 5)).toEqual([expect.stringContaining('40000000 characters'), 'a \ufffd']);
    expect(mediaOf(last(sim))).toMatchObject([{ media_type: 'image/png' }]);
  });

  test.for([
    ['corrupt', png().slice(0, 11)],
    ['oversized', png(9000)],
  ])('an image that is %s is removed, and an earlier one stays', async ([, bytes], { page, sim }) => {
    await seed(page, { 'good.png': png(), 'bad.png': bytes });
    sim.reply(read('good.png'), read('bad.png'), 'Fine.');
    expect((await ask(page)).result.text).toBe('Fine.');
    expect(sim.rejected.splice(0)).toHaveLength(1);
    expect(mediaOf(last(sim))).toHaveLength(1);
    expect(JSON.stringify(last(sim).messages.at(-1))).toContain('was removed');
  });

  test('with too many images the old ones go, and the new ones are seen', async ({ page, sim }) => {
    await seed(page, { 'old.png': png(3000), 'new.png': png(5) });
    sim.reply(read(...Array(20).fill('old.png')), read('new.png'), 'Fine.');
    expect((await ask(page)).result.text).toBe('Fine.');
    expect(sim.rejected.splice(0)).toHaveLength(1);
    expect(mediaOf(last(sim))).toMatchObject([{ data: Buffer.from(png(5)).toString('base64') }]);
  });

  test('too many images in the latest turn alone are removed too', async ({ page, sim }) => {
    await seed(page, { 'a.png': png() });
    sim.reply(read('a.png'), refusal(400, 'At most 0 image(s) may be provided in one prompt.'), 'Fine.');
    expect((await ask(page)).result.text).toBe('Fine.');
    expect(mediaOf(last(sim))).toEqual([]);
  });

  test.for([
    [500, 'image input is not supported - hint: if this is unexpected, you may need to provide the mmproj'],
    [404, 'No endpoints found that support image input'],
  ])('a model without eyes, which answers %i, goes on without the image', async ([status, words], { page, sim }) => {
    await seed(page, { 'a.png': png() });
    sim.reply(read('a.png'));
    sim.respond((request) => (mediaOf(request).length ? refusal(status, words) : 'Fine.'));
    const { events, result } = await ask(page);
    expect([result.text, ofType(events, 'retry')]).toEqual(['Fine.', []]);
  });

  test('rejected thinking is dropped', async ({ page, sim }) => {
    const thinks = ({ messages }) => JSON.stringify(messages).includes('Hm.');
    sim.reply({ thinking: 'Hm.', ...call('ls') });
    sim.respond((request) =>
      thinks(request) ? refusal(400, 'messages.1.content.0: Invalid `signature` in `thinking` block') : 'Fine.',
    );
    expect((await ask(page)).result.text).toBe('Fine.');
    expect(sim.requests).toHaveLength(3);
    expect(toolResults(last(sim))).toHaveLength(1);
  });

  test('a call with an impossible name or input is answered with an error', async ({ page, sim }) => {
    sim.reply({ calls: [{ name: 'tools.look up' }, { name: '' }, { name: 'ls', json: '[1]' }] }, 'Fine.');
    expect((await ask(page)).result.text).toBe('Fine.');
    expect(toolResults(last(sim)).map(({ isError }) => isError)).toEqual([true, true, true]);
  });

  test('a history that is refused for a reason of the server’s own is retold as text', async ({ page, sim }) => {
    await seed(page, { 'a.txt': 'The fern is 12.' });
    sim.reply(read('a.txt'));
    sim.respond((request) =>
      toolResults(request).length ? refusal(400, 'messages[2].id: must have 9 letters') : 'Fine.',
    );
    expect((await ask(page)).result.text).toBe('Fine.');
    expect(JSON.stringify(last(sim).messages)).toMatch(/I called read_file.*The fern is 12/);
  });

  test('a fault in a tool’s schema or in the options takes nothing out of the history', async ({ page, sim }) => {
    await seed(page, { 'a.png': png() });
    sim.reply(read('a.png'), refusal(400, "Invalid schema for function 'crop': 'image' is not valid."));
    expect((await ask(page)).error.code).toBe('request_rejected');
    sim.reply(refusal(400, 'This model does not support reasoning.'), 'Fine.');
    expect((await ask(page)).error.message).toContain('does not support reasoning');
    await ask(page);
    expect(mediaOf(last(sim))).toHaveLength(1);
  });
});
