import { expect } from 'vitest';
import { extendsRequest, lastUserText, toolResults } from '../../src/testing/index.js';
import { ask, call, ofType, seed, test } from '../support/browser.js';
import { last, mediaOf, onBothAdapters, png, streamed } from '../support/providers.js';

onBothAdapters('a run', (provider) => {
  test('streams thinking and text, and totals the usage of a run that reads from the cache', async ({ page, sim }) => {
    const todos = [{ content: 'Greet', status: 'in_progress' }];
    sim.reply(
      { thinking: 'A plan first.', ...call('write_todos', { todos }) },
      { text: 'Hello, 🌱 world.', chunkSize: 3 },
    );
    const { events, result } = await ask(page);

    expect(result).toMatchObject({ status: 'done', text: 'Hello, 🌱 world.' });
    expect(streamed(events)).toBe('Hello, 🌱 world.');
    expect(streamed(events, 'thinking')).toBe('A plan first.');
    expect(ofType(events, 'todos')).toEqual([{ type: 'todos', todos }]);
    expect([events[0].type, events.at(-1).type]).toEqual(['start', 'end']);
    const sum = (key) => sim.requests.reduce((total, { usage }) => total + usage[key], 0);
    expect(result.usage).toEqual({
      inputTokens: sum('input_tokens'),
      outputTokens: sum('output_tokens'),
      cacheReadTokens: sum('cache_read_input_tokens'),
      cacheWriteTokens: sum('cache_creation_input_tokens'),
    });
    expect(result.usage.cacheReadTokens).toBeGreaterThan(500);
  });

  test('after a reload the transcript is there, and the next request extends the last', async ({ page, sim }) => {
    sim.reply(
      { thinking: 'Hm.', ...call('write_file', { file_path: 'a.txt', content: 'one' }, 'w') },
      'Written.',
      'Again.',
    );
    await ask(page, 'Write');
    await page.reload();
    await ask(page, 'More');

    expect(extendsRequest(sim.requests[1], sim.requests[2])).toBe(true);
    const messages = await page.evaluate(() => agent.thread('t').messages());
    expect(messages.map(({ role, text }) => `${role}:${text}`)).toEqual([
      'user:Write',
      'assistant:',
      'assistant:Written.',
      'user:More',
      'assistant:Again.',
    ]);
    expect(messages[1].parts[1]).toMatchObject({ type: 'tool', callId: 'w', result: { isError: false } });
    const earlier = await page.evaluate((before) => agent.thread('t').messages({ before, limit: 1 }), messages[2].id);
    expect(earlier).toEqual([messages[1]]);
    expect(await page.evaluate(() => agent.threads())).toMatchObject([{ id: 't', title: 'Write' }]);
  });

  test('a change of configuration starts an epoch without the earlier thinking', async ({ page, sim }) => {
    sim.reply({ thinking: 'Secret.', text: 'One.' }, 'Two.');
    await ask(page, 'First', { systemPrompt: 'You are A.' });
    await ask(page, 'Second', { systemPrompt: 'You are B.' });
    expect(last(sim).system[0].text).toMatch(/^You are B\./);
    expect(last(sim).messages[1].content).toMatchObject([{ type: 'text', text: 'One.' }]);
  });

  test('shows the model the images of results, after the results', async ({ page, sim }) => {
    await seed(page, { 'a.png': png(1), 'b.png': png(2) });
    const read = (file_path) => ({ name: 'read_file', input: { file_path } });
    sim.reply({ calls: [read('a.png'), read('none.txt'), read('b.png')] }, 'Seen.');
    expect((await ask(page)).result.text).toBe('Seen.');
    expect(toolResults(last(sim)).map(({ isError }) => isError)).toEqual([false, true, false]);
    expect(mediaOf(last(sim)).map(({ data }) => [...Buffer.from(data, 'base64')])).toEqual([png(1), png(2)]);
  });

  test('sends the site’s headers, limit and extra fields', async ({ page, sim }) => {
    sim.reply('Hi.');
    const model = {
      id: 'claude-opus-5-6',
      apiKey: 'sk-key',
      headers: { 'X-Shop': '7' },
      maxTokens: 99,
      extraBody: { service_tier: 'auto' },
    };
    const { events } = await ask(page, 'Go', { model });
    expect(sim.requests[0].headers).toMatchObject({ authorization: 'Bearer sk-key', 'x-shop': '7' });
    expect(sim.requests[0].raw).toMatchObject({ model: 'claude-opus-5-6', max_tokens: 99, service_tier: 'auto' });
    expect(ofType(events, 'request')).toEqual([{ type: 'request', provider, model: 'claude-opus-5-6' }]);
    expect(ofType(events, 'response')).toEqual([{ type: 'response', stop: 'end_turn' }]);
  });

  test('stop keeps the text so far, and the thread goes on', async ({ page, sim }) => {
    sim.reply({ thinking: 'Hm.', text: 'Partly said', fault: { type: 'stall' } }, 'Anew.');
    const { result } = await page.evaluate(async () => {
      await start();
      const thread = agent.thread('t');
      return drain(thread.send('Go'), (event) => event.type === 'text' && event.delta.endsWith('d') && thread.stop());
    });
    expect(result).toMatchObject({ status: 'stopped', text: 'Partly said' });
    expect((await ask(page)).result.text).toBe('Anew.');
    expect(last(sim).messages[1].content).toEqual([{ type: 'text', text: 'Partly said' }]);
  });
});

onBothAdapters('stop reasons', (provider) => {
  test('a call cut by max_tokens never runs', async ({ page, sim }) => {
    sim.reply(
      { calls: [{ name: 'write_file', json: '{"file_path":"a.txt","content":"hal' }], stop: 'max_tokens' },
      'Sorry.',
    );
    expect((await ask(page)).result.status).toBe('done');
    expect(toolResults(last(sim))).toMatchObject([{ isError: true, text: expect.stringContaining('output limit') }]);
    expect(await page.evaluate(() => agent.files.list())).toEqual([]);
  });

  test('text cut by max_tokens ends with limit, and resume continues it', async ({ page, sim }) => {
    sim.reply({ text: 'Half', stop: 'max_tokens' }, 'and the rest.');
    expect((await ask(page)).result).toMatchObject({ status: 'limit', text: 'Half' });
    expect(await page.evaluate(() => agent.thread('t').resume().result)).toMatchObject({ status: 'done' });
    expect(lastUserText(last(sim))).toContain('Continue');
  });

  test('a reply that is all thinking is asked for again with more room', async ({ page, sim }) => {
    sim.reply({ thinking: 'On and on', stop: 'max_tokens' }, 'Short.');
    expect((await ask(page)).result.text).toBe('Short.');
    expect(sim.requests.map(({ body }) => body.max_tokens)).toEqual([32_000, 64_000]);
  });

  test('a refusal discards its output and runs nothing', async ({ page, sim }) => {
    const write = call('write_file', { file_path: 'a', content: 'x' });
    sim.reply(
      {
        text: 'Sure',
        ...write,
        stop: 'refusal',
        stopDetails: { type: 'refusal', category: 'cyber', explanation: 'No.' },
      },
      'Fine.',
    );
    const { events, result } = await ask(page);
    expect(result).toMatchObject({
      status: 'refused',
      text: '',
      detail: provider === 'openai' ? 'The model declined this request.' : 'No.',
    });
    expect(streamed(events)).toBe('');
    expect(await page.evaluate(() => agent.files.list())).toEqual([]);
    expect((await ask(page, 'Other')).result.text).toBe('Fine.');
  });

  test.for(['schema_enforcement_failed', 'something_new', ...(provider === 'openai' ? [] : ['end_turn'])])(
    'no call runs after %s',
    async (stop, { page, sim }) => {
      sim.reply({ ...call('write_file', { file_path: 'a', content: 'x' }), stop });
      sim.respond(() => 'Next.');
      await ask(page);
      expect(await page.evaluate(() => agent.files.list())).toEqual([]);
      expect((await ask(page)).result.text).toBe('Next.');
    },
  );

  test('an empty reply, blank text, a repeated call id and a lone surrogate leave the thread usable', async ({
    page,
    sim,
  }) => {
    sim.reply({ content: [] }, { text: '\n', ...call('ls', {}, 'same') }, call('ls', {}, 'same'), 'Fine.');
    expect((await ask(page)).result).toMatchObject({ status: 'done', text: '' });
    expect(await page.evaluate(() => agent.thread('t').send('cut \ud83c and \\ud83c').result)).toMatchObject({
      text: 'Fine.',
    });
    expect(lastUserText(sim.requests[1])).toContain('cut \ufffd and \\ud83c');
  });
});

test('pause_turn is resent with no new message, but not for ever', async ({ page, sim }) => {
  const search = () => ({
    type: 'server_tool_use',
    id: `srvtoolu_${sim.requests.length}`,
    name: 'web_search',
    input: {},
  });
  sim.respond(() => ({ content: [search()], stop: 'pause_turn' }));
  expect((await ask(page)).result.status).toBe('limit');
  expect(sim.requests[1].body.messages.at(-1).role).toBe('assistant');
  expect(sim.requests).toHaveLength(10);
});

test('a worker that the page forbids names the policy, and self-hosted assets mend it', async ({ page, site, sim }) => {
  const headers = { 'content-security-policy': `default-src 'self'; connect-src 'self' ${sim.url}` };
  site.routes['/'] = { headers, body: '<!doctype html><title>Strict</title>' };
  await page.reload();
  expect((await ask(page)).error).toMatchObject({
    code: 'worker_blocked',
    message: expect.stringContaining('worker-src'),
  });
  expect((await ask(page, 'Go', { assets: '/missing/' })).error.message).toContain('/missing/');
  sim.reply(call('grep', { pattern: 'a+' }), 'Self-hosted.');
  expect((await ask(page, 'Go', { assets: '/dist' })).result.text).toBe('Self-hosted.');
  expect(toolResults(last(sim))).toMatchObject([{ text: 'No matches.' }]);
});

test('each name and user has threads and files of its own', async ({ page, sim }) => {
  sim.reply('Hi.');
  await ask(page, 'Mine', { name: 'a', user: 'b:c' });
  const seen = await page.evaluate(async () => {
    await agent.files.write('mine.txt', 'x');
    const counts = [];
    for (const options of [{ name: 'a:b', user: 'c' }, { name: 'a' }, { user: 'b:c' }, { name: 'a', user: 'b:c' }]) {
      await start(options);
      counts.push((await agent.threads()).length + (await agent.files.list()).length);
    }
    return counts;
  });
  expect(seen).toEqual([0, 0, 0, 2]);
});

test('deleting a thread stops it and erases it with its /tmp', async ({ page, sim }) => {
  sim.reply(call('write_file', { file_path: '/tmp/a', content: 'x' }), { text: 'Wait', fault: { type: 'stall' } });
  const after = await page.evaluate(async () => {
    await start();
    const thread = agent.thread('t');
    let before;
    await drain(thread.send('Go'), async (event) => {
      if (event.type !== 'text' || before) return;
      before = await thread.files.glob('/tmp/**');
      await thread.delete();
    });
    return [
      before,
      await thread.files.glob('/tmp/**'),
      await agent.threads(),
      await thread.messages(),
      (await thread.state()).status,
    ];
  });
  expect(after).toEqual([['/tmp/a'], [], [], [], 'new']);
});
