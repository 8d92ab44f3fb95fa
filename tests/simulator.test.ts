import Anthropic, { APIConnectionError, APIConnectionTimeoutError } from '@anthropic-ai/sdk';
import { afterAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { extendsRequest, lastUserText, startSimulator, toolResults } from '../src/testing/index.js';

const sim = await startSimulator();
const client = new Anthropic({ baseURL: sim.url, apiKey: 'key', maxRetries: 0 });
beforeEach(() => sim.reset());
afterAll(() => sim.close());

const user = (content) => ({ role: 'user', content });
const text = (text) => ({ type: 'text', text });
const ls = { name: 'ls', input_schema: { type: 'object' } };
const thinking = { type: 'adaptive', display: 'summarized' };
const base = { model: 'claude-sonnet-5-6', max_tokens: 100, thinking, tools: [ls], messages: [user('Hi')] };
const ask = (more, options) => client.messages.create({ ...base, ...more }, options);

async function events(reply, seen = [], options = {}) {
  sim.reply(reply);
  for await (const event of await client.withOptions(options).messages.create({ ...base, stream: true }))
    seen.push(event);
  return seen;
}
const deltas = (seen) => seen.filter(({ type }) => type === 'content_block_delta').map(({ delta }) => delta);

describe('scripting', () => {
  test('uses the queue in order, then the responder', async () => {
    sim.reply('one', async (request) => () => `echo ${lastUserText(request)}`);
    sim.respond(() => ({
      text: 'more',
      stop: 'refusal',
      stopDetails: { type: 'refusal' },
      usage: { input_tokens: 7 },
    }));
    expect(await ask()).toMatchObject({ content: [text('one')], stop_reason: 'end_turn' });
    expect((await ask()).content).toEqual([text('echo Hi')]);
    expect(await ask()).toMatchObject({ stop_reason: 'refusal', stop_details: { type: 'refusal' } });
    expect(sim.requests[2]).toMatchObject({ body: base, headers: { authorization: 'Bearer key' } });
    expect(sim.requests[2].usage).toMatchObject({ input_tokens: 7, output_tokens: 1 });
  });

  test('says so, without a retry, when the script is empty or throws', async () => {
    await expect(ask({}, { maxRetries: 2 })).rejects.toThrow('has no reply');
    sim.respond(() => Promise.reject(new Error('oops')));
    await expect(ask()).rejects.toThrow('oops');
    expect(sim.rejected).toMatchObject([{ status: 400, body: base }, { status: 400 }]);
  });

  test('takes back a turn that it paused, but no other prefill', async () => {
    const messages = [user('Hi')];
    const pauses = [{ text: 'So far ' }, { thinking: 'Hm.' }, { text: 'and more' }];
    sim.reply(...pauses.map((reply) => ({ ...reply, stop: 'pause_turn' })), 'Done');
    for (const _ of pauses) messages.push({ role: 'assistant', content: (await ask({ messages })).content });
    expect((await ask({ messages })).content).toEqual([text('Done')]);

    await expect(ask({ messages: [...messages, { role: 'assistant', content: 'Mine' }] })).rejects.toThrow('prefill');
    sim.reset();
    await expect(ask({ messages })).rejects.toThrow('prefill');
  });

  test('keeps the queued reply when a request is rejected', async () => {
    sim.reply('kept');
    await expect(ask({ messages: [] })).rejects.toMatchObject({ status: 400, type: 'invalid_request_error' });
    expect(sim.requests).toEqual([]);
    expect((await ask()).content).toEqual([text('kept')]);
  });
});

describe('streaming', () => {
  test('sends the events in order, with a ping', async () => {
    sim.reply({ thinking: 'Hm', text: 'Yes' });
    const wire = await (await ask({ stream: true }).asResponse()).text();
    expect(wire.match(/(?<=^event: ).*/gm).join(' ')).toBe(
      'message_start content_block_start ping content_block_delta content_block_delta content_block_stop ' +
        'content_block_start content_block_delta content_block_stop message_delta message_stop',
    );
  });

  test('adds up to the reply that is not streamed', async () => {
    const reply = {
      thinking: 'Hm',
      text: 'a😀b',
      calls: [{ id: 'a', name: 'ls', input: { path: '/😀' } }],
      chunkSize: 1,
    };
    sim.reply(reply, reply);
    const { content, usage } = await ask();
    expect(await client.messages.stream(base).finalMessage()).toMatchObject({
      content,
      usage,
      stop_reason: 'tool_use',
    });
    expect(deltas(await events({ text: 'a😀b', chunkSize: 1 })).map(({ text }) => text)).toEqual(['a', '😀', 'b']);
  });

  test('sends one empty delta for a call without arguments', async () => {
    expect(deltas(await events({ calls: [{ name: 'ls' }] }))).toEqual([{ type: 'input_json_delta', partial_json: '' }]);
  });

  test('never closes a call that max_tokens cut', async () => {
    const seen = await events({ calls: [{ name: 'ls' }, { name: 'ls', json: '{"a":"b' }], stop: 'max_tokens' });
    expect(seen.filter(({ type }) => type === 'content_block_stop')).toMatchObject([{ index: 0 }]);
    expect(deltas(seen).at(-1).partial_json).toBe('{"a":"b');
  });

  test('delivers a paced reply as it goes', async () => {
    sim.reply({ text: 'ab', chunkSize: 1, delayMs: 600_000 });
    let first;
    for await (const event of await client.messages.create({ ...base, stream: true })) if ((first = event.delta)) break;
    expect(first.text).toBe('a');
  });

  test('sends 20,000 deltas', async () => {
    expect(deltas(await events({ text: 'a'.repeat(20_000), chunkSize: 1 }))).toHaveLength(20_000);
  }, 30_000);
});

describe('faults', () => {
  const cut = (type, after) => ({ text: 'abcd', chunkSize: 1, fault: { type, after } });

  test('a status carries its code and headers', async () => {
    sim.reply({ fault: { type: 'status', status: 429, errorCode: 'enforced_spend_limit_reached' } });
    await expect(ask()).rejects.toMatchObject({ type: 'rate_limit_error', errorCode: 'enforced_spend_limit_reached' });
    sim.reply(
      { fault: { type: 'status', status: 400, headers: { 'x-should-retry': 'true', 'retry-after-ms': '1' } } },
      'ok',
    );
    expect((await ask({}, { maxRetries: 1 })).content).toEqual([text('ok')]);
    expect(sim.rejected).toEqual([]);
  });

  test.each([
    ['error-event', 'Overloaded', {}],
    ['drop', APIConnectionError, {}],
    ['stall', APIConnectionTimeoutError, { streamIdleTimeout: 500 }],
  ])('%s strikes after the given deltas', async (type, error, options) => {
    const seen = [];
    await expect(events(cut(type, 2), seen, options)).rejects.toThrow(error);
    expect(deltas(seen)).toHaveLength(2);
  });

  test('close ends without message_stop, and html gives no events', async () => {
    expect((await events(cut('close'))).at(-1).type).toBe('content_block_stop');
    expect(await events(cut('close', 0))).toMatchObject([{ type: 'message_start' }]);
    expect(await events({ fault: { type: 'html' } })).toEqual([]);
  });

  test.each(['error-event', 'drop', 'close'])('%s also fails a request that is not streamed', async (type) => {
    sim.reply(cut(type));
    await expect(ask()).rejects.toThrow();
    expect(sim.rejected).toEqual([]);
  });
});

test.for([
  [{}, 'x-a, x-b', expect.stringContaining('retry-after')],
  [{ exposeHeaders: false }, 'x-a, x-b', null],
  [{ cors: false }, null, null],
])('answers a preflight under %j', async ([options, allowed, exposed], { onTestFinished }) => {
  const own = await startSimulator(options);
  onTestFinished(() => own.close());
  const { headers } = await fetch(`${own.url}/v1/messages`, {
    method: 'OPTIONS',
    headers: { origin: 'http://127.0.0.1:1', 'access-control-request-headers': 'x-a, x-b' },
  });
  expect(headers.get('access-control-allow-headers')).toBe(allowed);
  expect(headers.get('access-control-expose-headers')).toEqual(exposed);
});

/** Three steps of a tool loop, each with thinking. The assistant's turns are messages 1, 3 and 5. */
async function converse(more) {
  sim.respond(() => ({ thinking: 'Hm', calls: [{ name: 'ls' }] }));
  const messages = [user('Hi')];
  for (let step = 0; step < 3; step++) {
    const { content } = await ask({ messages, ...more });
    messages.push(
      { role: 'assistant', content },
      user([{ type: 'tool_result', tool_use_id: content[1].id, content: 'a' }]),
    );
  }
  return structuredClone({ ...base, messages, ...more });
}

describe('thinking', () => {
  const BOUND = 'Invalid `signature` in `thinking` block. The block is bound to a different conversation.';
  const strip = (request, ...at) => at.forEach((i) => request.messages[i].content.shift());

  test.each([
    ['a new system prompt', (r) => (r.system = 'Today'), `messages.1.content.0: ${BOUND}`],
    ['a reworded tool', (r) => (r.tools[0].description = 'Lists'), `messages.1.content.0: ${BOUND}`],
    ['an edited result', (r) => (r.messages[2].content[0].content = 'b'), `messages.3.content.0: ${BOUND}`],
    ['trimmed turns', (r) => r.messages.splice(1, 2), `messages.1.content.0: ${BOUND}`],
    ['a block missing from the middle', (r) => strip(r, 3), `messages.5.content.0: ${BOUND}`],
    ['a forged signature', (r) => (r.messages[1].content[0].signature = 'x'), /`thinking` block(?!\. The)/],
    ['altered text in the last turn', (r) => (r.messages[5].content[0].thinking = 'x'), 'cannot be modified'],
    [
      'a turn that ends in thinking',
      (r) => (r.messages[5].content.pop(), (r.messages[6] = user('Go'))),
      'cannot be `thinking`',
    ],
  ])('is rejected after %s', async (_, change, error) => {
    const request = await converse();
    change(request);
    await expect(ask(request)).rejects.toThrow(error);
  });

  test.each([
    ['appending', (r) => r.messages.push(user('More'))],
    ['removing blocks from the front', (r) => strip(r, 1, 3)],
    ['removing them all and changing the prompt', (r) => (strip(r, 1, 3, 5), (r.system = 'Today'))],
    ['adding a deferred tool', (r) => r.tools.push({ ...ls, name: 'cat', defer_loading: true })],
    [
      'moving a cache marker',
      (r) => (r.messages[0].content = [{ ...text('Hi'), cache_control: { type: 'ephemeral' } }]),
    ],
    ['changing other parameters', (r) => (r.output_config = { effort: 'low' })],
  ])('stays valid after %s', async (_, change) => {
    const request = await converse();
    change(request);
    expect((await ask(request)).stop_reason).toBe('tool_use');
  });

  test('is not bound on older models', async () => {
    const request = await converse({ model: 'claude-opus-4-8' });
    expect((await ask({ ...request, system: 'Today' })).stop_reason).toBe('tool_use');
  });

  test('is dropped on request, and each drop is listed', async () => {
    const request = await converse();
    request.messages[2].content[0].content = 'b';
    request.thinking.block_binding = { prefix_mismatch_behavior: 'drop_block' };
    const reply = await client.beta.messages.create({ ...request, betas: ['thinking-binding-controls-2026-08-01'] });
    expect(reply.input_transformations).toMatchObject([
      { path: 'messages.3.content.0' },
      { path: 'messages.5.content.0' },
    ]);
  });

  test('is signed between other blocks, and hidden unless asked for', async () => {
    const thought = { type: 'thinking', thinking: 'Hm' };
    sim.reply({ content: [thought, text('a'), thought, text('b')] }, 'ok');
    const { content } = await ask({ thinking: undefined });
    expect(content[2]).toEqual({ type: 'thinking', thinking: '', signature: expect.any(String) });
    await ask({ messages: [user('Hi'), { role: 'assistant', content }, user('Go')] });
    expect(sim.requests).toHaveLength(2);
  });
});

describe('the cache', () => {
  const marker = { cache_control: { type: 'ephemeral' } };
  const system = [{ ...text('a'.repeat(4000)), ...marker }];
  const words = (length) => [user(Array.from({ length }, () => text('word')))];

  /** Tokens read, written and uncached. */
  async function split(more) {
    sim.reply('ok');
    const { usage } = await ask({ tools: [], system, ...marker, ...more });
    return [usage.cache_read_input_tokens, usage.cache_creation_input_tokens, usage.input_tokens];
  }

  test('reads what an earlier request wrote, up to 20 blocks back', async () => {
    expect(await split({ messages: words(1) })).toEqual([0, 1001, 0]);
    expect(await split({ messages: words(20) })).toEqual([1001, 19, 0]);
    expect(await split({ messages: words(40) })).toEqual([1000, 40, 0]);
  });

  test('looks back over a run of calls or results as one block', async () => {
    await split();
    sim.reply({ calls: Array.from({ length: 30 }, () => ({ name: 'ls' })) });
    const { content } = await ask();
    const results = content.map(({ id }) => ({ type: 'tool_result', tool_use_id: id }));
    expect((await split({ messages: [user('Hi'), { role: 'assistant', content }, user(results)] }))[0]).toBe(1001);
  });

  test('covers only marked prefixes that are long enough', async () => {
    expect(await split({ cache_control: null })).toEqual([0, 1000, 1]);
    expect(await split({ cache_control: null, system: system[0].text })).toEqual([0, 0, 1001]);
    expect(await split({ model: 'claude-opus-4-7' })).toEqual([0, 0, 1001]);
  });

  test('loses everything to a change of tools or model, and the messages to a change of effort', async () => {
    await split();
    expect((await split({ tools: [ls] }))[0]).toBe(0);
    expect((await split({ model: 'claude-opus-5-6' }))[0]).toBe(0);
    expect(await split({ output_config: { effort: 'low' } })).toEqual([1000, 1, 0]);
  });

  test('is not written by a failed request, and expires by its marker', async ({ onTestFinished }) => {
    const hour = { system: [{ ...system[0], cache_control: { type: 'ephemeral', ttl: '1h' } }] };
    sim.reply({ fault: { type: 'status', status: 529 } });
    await expect(ask({ tools: [], ...hour })).rejects.toThrow('Overloaded');
    await split(hour);
    expect(sim.requests[1].usage.cache_creation).toEqual({
      ephemeral_1h_input_tokens: 1000,
      ephemeral_5m_input_tokens: 1,
    });
    onTestFinished(() => vi.useRealTimers());
    vi.setSystemTime(Date.now() + 301_000);
    expect(await split(hour)).toEqual([1000, 1, 0]);
  });
});

test('the helpers read the trailing user turns and compare requests', async () => {
  const request = await converse();
  const [first, second] = sim.requests;
  expect(extendsRequest(first, second)).toBe(true);
  expect(extendsRequest(second, first)).toBe(false);
  expect(extendsRequest(first.body, { ...second.body, system: 'Today' })).toBe(false);
  expect(extendsRequest(first.body, { ...base, messages: [user('Ho')] })).toBe(false);
  expect(extendsRequest(first.body, { ...request, tools: [{ ...ls, cache_control: { type: 'ephemeral' } }] })).toBe(
    true,
  );
  request.messages.push(user('One'), user([text('Two')]));
  expect(lastUserText(request)).toBe('One\nTwo');
  expect(toolResults(request)).toEqual([{ id: request.messages[5].content[1].id, text: 'a', isError: false }]);
});
