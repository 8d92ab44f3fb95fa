import OpenAI from 'openai';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { startSimulator, toolResults } from '../src/testing/index.js';

const sim = await startSimulator({ apiKey: 'key' });
const { completions } = new OpenAI({ baseURL: `${sim.url}/v1`, apiKey: 'key', maxRetries: 0 }).chat;
beforeEach(() => sim.reset());
afterAll(() => sim.close());

const hi = { role: 'user', content: 'Hi' };
const calling = (id, name = 'ls') => ({
  role: 'assistant',
  content: null,
  tool_calls: [{ id, type: 'function', function: { name, arguments: '{}' } }],
});
const answer = (tool_call_id, content = 'ok') => ({ role: 'tool', tool_call_id, content });
const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,bm90IGFuIGltYWdl' } };
const tool = (fields) => ({ tools: [{ type: 'function', function: { name: 'ls', ...fields } }] });

test('the official client gathers a stream of interleaved calls into the reply that is not streamed', async () => {
  const calls = ['a', 'b'].map((id) => ({ id, name: 'ls', input: { path: `/🌱/${id}` } }));
  sim.respond(() => ({ text: 'Looking.', calls, callDeltas: 'interleaved', chunkSize: 2 }));
  const request = { model: 'any', messages: [hi, calling('c'), answer('c', 'Error: no')] };
  const streamed = await completions
    .stream({ ...request, stream_options: { include_usage: true } })
    .finalChatCompletion();
  const { choices, usage } = await completions.create(request);

  expect(choices[0].message.tool_calls.map((call) => JSON.parse(call.function.arguments))).toEqual(
    calls.map(({ input }) => input),
  );
  expect(streamed).toMatchObject({ choices, usage });
  expect((await completions.stream(request).finalChatCompletion()).usage).toBeUndefined();
  expect(toolResults(sim.requests[0])).toEqual([{ id: 'c', text: 'Error: no', isError: true }]);
});

test.for([
  ['an unknown field', { thinking: {} }, 'thinking'],
  ['max_tokens for a reasoning model', { model: 'o3', max_tokens: 9 }, 'max_completion_tokens'],
  ['an empty list of tools', { tools: [] }, "'tools'"],
  ['a long tool name', tool({ name: 'a'.repeat(65) }), 'function.name'],
  ['a schema without properties', tool({ parameters: { type: 'object' } }), 'properties'],
  ['an unanswered call', { messages: [hi, calling('a'), hi] }, 'did not have response messages: a'],
  ['an answer to no call', { messages: [hi, answer('a')] }, 'must be a response'],
  ['a call with a bad name', { messages: [hi, calling('a', 'a b'), answer('a')] }, 'tool_calls[0].function.name'],
  ['an image in a result', { messages: [hi, calling('a'), answer('a', [image])] }, 'messages[2].content'],
  ['a corrupt image', { messages: [{ role: 'user', content: [image] }] }, 'Could not process image'],
  ['two user turns', { messages: [hi, hi] }, 'must alternate'],
  ['an empty reply', { messages: [hi, { role: 'assistant', content: null }, hi] }, 'got null'],
  [
    'reasoning of another dialect',
    { messages: [hi, { role: 'assistant', content: 'A', reasoning: 'B' }, hi] },
    'Unknown parameter',
  ],
  ['a lone surrogate', { messages: [{ role: 'user', content: '\ud83c' }] }, 'surrogate'],
])('chat completions refuse %s', async ([, fields, words]) => {
  sim.reply('Accepted.');
  await expect(completions.create({ model: 'any', messages: [hi], ...fields })).rejects.toMatchObject({
    status: 400,
    message: expect.stringContaining(words),
  });
});
