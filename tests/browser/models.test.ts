import { describe, expect } from 'vitest';
import { extendsRequest, lastUserText, toolResults } from '../../src/testing/index.js';
import { ask, call, ofType, seed, test } from '../support/browser.js';
import { last, mediaOf, png, streamed, useProvider } from '../support/providers.js';
import { shareTab } from '../support/shared-tab.js';

shareTab();

const write = (file_path, content = 'x') => ({ name: 'write_file', input: { file_path, content } });

describe.for([
  ['openai', {}],
  ['openrouter', { reasoning_details: [{ type: 'reasoning.text', text: 'First, a look at the files.' }] }],
  ['ollama', { reasoning: 'First, a look at the files.' }],
  ['llama.cpp', { reasoning_content: 'First, a look at the files.' }],
  ['vllm', { reasoning: 'First, a look at the files.' }],
])('the chat completions of %s', ([dialect, echo]) => {
  useProvider('openai', { dialect, contextWindow: 9000 });

  test('reasoning is shown once and goes back as it came; a PDF and an overflow are got past', async ({
    page,
    sim,
  }) => {
    await seed(page, { 'a.pdf': '%PDF-1.4\n1 0 obj<</Type/Page>>endobj\n%%EOF' });
    sim.reply({ thinking: 'First, a look at the files.', ...call('ls') }, 'word '.repeat(3500));
    const { events } = await ask(page);
    expect(streamed(events, 'thinking')).toBe(dialect === 'openai' ? '' : 'First, a look at the files.');
    expect(sim.requests[1].raw.messages[2]).toMatchObject({ role: 'assistant', content: null, ...echo });

    sim.reply(call('read_file', { file_path: 'a.pdf' }), 'Read.');
    expect((await ask(page)).result.text).toBe('Read.');
    expect(mediaOf(last(sim))).toHaveLength(dialect.startsWith('open') ? 1 : 0);

    sim.respond((request) => (lastUserText(request).includes('Write the summary') ? 'A summary.' : 'Fine.'));
    const long = await ask(page, 'more '.repeat(2500));
    expect([long.result.text, ofType(long.events, 'compaction').at(-1).phase]).toEqual(['Fine.', 'done']);
    for (const { message } of sim.rejected.splice(0)) expect(message).toMatch(/context|limit|type|format/);
  });
});

describe('chat completions', () => {
  useProvider('openai');

  test('the deltas of calls may take turns, and lack ids and indices', async ({ page, sim }) => {
    for (const callDeltas of ['interleaved', 'no-id', 'no-index']) {
      const calls = [
        write(`${callDeltas}-1`, '{"a":{}} 🌱'),
        write(`${callDeltas}-2`, 'two'),
        { name: 'ls' },
        { name: 'ls' },
      ];
      sim.reply({ calls, callDeltas, chunkSize: 3 }, 'Done.');
      const { events } = await ask(page);
      expect(ofType(events, 'tool_call').map(({ input }) => input)).toEqual(calls.map(({ input = {} }) => input));
      expect(toolResults(last(sim)).map(({ isError }) => isError)).toEqual([false, false, false, false]);
    }
  });

  test('odd streams give the calls that were meant', async ({ page, site }) => {
    const piece = (fields, name, json) => ({ ...fields, function: { name, arguments: json } });
    const streams = {
      'one index for all': [
        piece({ index: 0, id: 'a' }, 'ls', '{"path":"/1"}'),
        piece({ index: 0, id: 'b' }, 'ls', '{"path":"/2"}'),
      ],
      'one id for all': [
        piece({ index: 0, id: 'c' }, 'ls', '{"path":"/1"}'),
        piece({ index: 1, id: 'c' }, 'ls', '{"path":"/2"}'),
      ],
      'ids alone': [
        piece({ id: 'd' }, 'ls', '{"path":'),
        piece({ id: 'e' }, 'ls', '{"path":'),
        piece({ id: 'd' }, null, '"/1"}'),
        piece({ id: 'e' }, '', '"/2"}'),
      ],
      'the name in each piece, and a late id': [
        piece({ index: 1 }, 'ls', '{"path":'),
        piece({ index: 1, id: 'f' }, 'ls', '"/1"}'),
        piece({ index: 2, id: '' }, null, '{"path":'),
        piece({ index: 2 }, 'ls', '"/2"}'),
      ],
      'objects for text': [piece({}, 'ls', { path: '/1' }), piece({}, 'ls', { path: '/2' })],
    };
    const queue = [];
    site.routes['/odd/chat/completions'] = (_, response) => {
      const deltas = queue.shift()?.map((call) => ({ tool_calls: [call] })) ?? [{ content: 'Done.' }];
      const chunks = [
        { choices: [] },
        ...deltas.map((delta) => ({ choices: [{ delta }] })),
        { choices: [{ finish_reason: 'stop' }] },
      ];
      const frames = chunks.map((chunk) => `data:${JSON.stringify(chunk)}`);
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end([': busy', ...frames].join('\r\n\r\n'));
    };
    await page.evaluate(() => start({ model: { baseURL: '/odd/' } }));
    for (const [name, stream] of Object.entries(streams)) {
      queue.push(stream);
      const calls = ofType((await ask(page)).events, 'tool_call');
      expect(
        calls.map(({ input }) => input.path),
        name,
      ).toEqual(['/1', '/2']);
      expect(calls[0].callId, name).not.toBe(calls[1].callId);
    }
  });

  test('text and reasoning are told apart however a server packs them, and its words for the end are known', async ({
    page,
    site,
  }) => {
    const parts = [{ type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] }];
    const streams = [
      [Array.from('\n<think>a < b</think>\n\nUse <think>.'), 'eos_token', 'a < b', 'Use <think>.'],
      [['<think>One</think>Two'], 'STOP', 'One', 'Two'],
      [['<', 'thing>'], 'stop', '', '<thing>'],
      [['<th'], 'stop', '', '<th'],
      [[parts, [{ type: 'text', text: 'Yes' }], '.'], 'stop', 'Hm.', 'Yes.'],
    ];
    await page.evaluate(() => start({ model: { baseURL: '/odd/' } }));
    for (const [pieces, finish_reason, thinking, text] of streams) {
      const choices = [...pieces.map((content) => ({ delta: { content } })), { finish_reason }];
      site.routes['/odd/chat/completions'] = {
        headers: { 'content-type': 'text/event-stream' },
        body: choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join(''),
      };
      const { events, result } = await ask(page);
      expect([streamed(events, 'thinking'), streamed(events), result]).toMatchObject([
        thinking,
        text,
        { status: 'done', text },
      ]);
    }
  });

  test('a model that refuses max_tokens gets max_completion_tokens from then on', async ({ page, sim }) => {
    sim.reply(call('ls'), 'Done.');
    await ask(page, 'Go', { model: { id: 'gpt-5', maxTokens: 500, effort: 'low' } });
    expect(sim.rejected.splice(0)).toHaveLength(1);
    expect(sim.requests.map(({ raw }) => [raw.max_completion_tokens, raw.reasoning_effort])).toEqual([
      [500, 'low'],
      [500, 'low'],
    ]);
  });

  test('a default limit that is too high is dropped, but the site’s own never is', async ({ page, sim }) => {
    const message = 'max_tokens is too large: 32000. This model supports at most 16384 completion tokens.';
    sim.respond(({ max_tokens }) => (max_tokens ? { fault: { type: 'status', status: 400, message } } : 'Fine.'));
    expect((await ask(page)).result.text).toBe('Fine.');
    expect((await ask(page, 'Go', { model: { maxTokens: 32_000 } })).error.message).toContain('at most 16384');
  });
});

describe('a server that cannot read a pattern', () => {
  useProvider('openai', { dialect: 'llama.cpp' });

  test('gets the schema without it, and the input is still checked', async ({ page, sim }) => {
    sim.reply(call('find', { pattern: 'none' }), 'Done.');
    await page.evaluate(() => {
      const input = { type: 'object', properties: { pattern: { type: 'string', pattern: '\\d' } } };
      return start({ tools: [{ name: 'find', description: 'Finds.', input, readOnly: true, run: () => 'Ran.' }] });
    });
    expect((await ask(page)).result.text).toBe('Done.');
    expect(sim.rejected.splice(0)).toHaveLength(1);
    expect(last(sim).tools.at(-1).input_schema.properties).toEqual({ pattern: { type: 'string' } });
    expect(toolResults(last(sim))).toMatchObject([{ isError: true, text: expect.stringContaining('Invalid input') }]);
  });
});

describe('changing the model', () => {
  test.override({ simOptions: { dialect: 'openrouter' } });

  test('a thread goes from one provider to the other and back, with its calls and images', async ({
    page,
    site,
    sim,
  }) => {
    await seed(page, { 'a.png': png() });
    const turn = (id) => [
      { thinking: `Thought ${id}`, ...call('read_file', { file_path: 'a.png' }, id) },
      `Answer ${id}`,
    ];
    for (const [id, model] of Object.entries({ a: {}, b: { provider: 'openai' }, c: { id: 'claude-opus-5-6' } })) {
      expect(site.hits.some((path) => path.includes('openai'))).toBe(id === 'c');
      sim.reply(...turn(id));
      expect((await ask(page, 'Look', { model })).result.text).toBe(`Answer ${id}`);
      expect(JSON.stringify(last(sim)).match(/Thought \w/g)).toEqual([`Thought ${id}`]);
      expect(extendsRequest(sim.requests.at(-2), sim.requests.at(-1))).toBe(true);
    }
    expect(mediaOf(last(sim))).toHaveLength(3);
  });

  test('a subagent can use another provider than its parent', async ({ page, sim }) => {
    sim.reply(call('task', { description: 'Count', subagent_type: 'local' }), 'Seven.', 'It is seven.');
    const model = { provider: 'openai', id: 'small', baseURL: `${sim.url}/v1` };
    await ask(page, 'Go', {
      model: { apiKey: 'sk-main' },
      subagents: [{ name: 'local', description: 'Small.', model }],
    });
    expect(sim.requests.map(({ raw, headers }) => [raw.model, headers.authorization])).toEqual([
      ['claude-sonnet-5-6', 'Bearer sk-main'],
      ['small', undefined],
      ['claude-sonnet-5-6', 'Bearer sk-main'],
    ]);
  });
});

describe('a model on the page', () => {
  test('streams, calls tools, counts tokens and is told of a stop', async ({ page, sim }) => {
    const { first, second, aborted } = await page.evaluate(async () => {
      let aborted = Promise.resolve(false);
      async function respond({ messages, tools }, { emit, signal }) {
        const [block] = messages.at(-1).content;
        if (block.text === 'Go') {
          const input = { file_path: 'a.txt', content: tools.some(({ name }) => name === 'write_file') ? 'abc' : '' };
          return { content: [{ type: 'tool_use', name: 'write_file', input }], usage: { inputTokens: 5 } };
        }
        const text = block.content?.[0].text ?? 'Half';
        for (const delta of text) emit({ type: 'text', delta });
        if (!block.content) await (aborted = new Promise((resolve) => (signal.onabort = () => resolve(true))));
        return { content: [{ type: 'text', text }], usage: { inputTokens: 6 } };
      }
      await start({ model: { respond } });
      const thread = agent.thread('t');
      const first = await drain(thread.send('Go'));
      const second = await drain(thread.send('More'), ({ delta }) => delta?.endsWith('f') && thread.stop());
      return { first, second, aborted: await aborted };
    });
    expect(streamed(first.events)).toBe('Wrote 3 bytes to /workspace/a.txt.');
    expect(first.result.usage.inputTokens).toBe(11);
    expect([second.result.status, second.result.text, aborted]).toEqual(['stopped', 'Half', true]);
    expect(sim.requests).toEqual([]);
  });

  test('one that throws or returns nonsense fails the run, and the thread goes on', async ({ page }) => {
    const outcomes = await page.evaluate(async () => {
      const replies = [
        () => Promise.reject(new Error('No GPU')),
        () => 'text',
        () => ({ content: [{ type: 'text' }] }),
      ];
      await start({ model: { respond: () => replies.shift()?.() ?? { content: [{ type: 'text', text: 'Fine.' }] } } });
      const outcomes = [];
      for (let turn = 0; turn < 4; turn++) outcomes.push(await drain(agent.thread('t').send('Go')));
      return outcomes.map(({ error, result }) => error?.message ?? result.text);
    });
    expect(outcomes).toEqual([
      expect.stringContaining('No GPU'),
      expect.stringContaining('must return { content }'),
      expect.stringContaining('must return blocks'),
      'Fine.',
    ]);
  });
});
