import Anthropic from '@anthropic-ai/sdk';
import { expect, test } from 'vitest';
import { extendsRequest, startSimulator, toolResults } from '../src/testing/index.js';

test('carries a tool loop with thinking', async () => {
  const sim = await startSimulator();
  const client = new Anthropic({ baseURL: sim.url, apiKey: 'key', maxRetries: 0 });
  const tools = [{ name: 'ls', input_schema: { type: 'object' } }];
  const messages = [{ role: 'user', content: 'Hi' }];
  const params = {
    model: 'claude-sonnet-5-6',
    max_tokens: 1000,
    tools,
    messages,
    system: 'x'.repeat(4000),
    cache_control: { type: 'ephemeral' },
  };
  sim.reply({ thinking: 'Hm', text: 'Looking', calls: [{ name: 'ls' }] }, 'Done');
  const first = await client.messages.stream(params).finalMessage();
  messages.push(
    { role: 'assistant', content: first.content },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: first.content[2].id, content: 'a' }] },
  );
  expect((await client.messages.create(params)).content).toEqual([{ type: 'text', text: 'Done' }]);
  expect(toolResults(sim.requests[1].body)).toMatchObject([{ text: 'a', isError: false }]);
  expect(extendsRequest(sim.requests[0].body, sim.requests[1].body)).toBe(true);
  expect(sim.requests[1].usage.cache_read_input_tokens).toBeGreaterThan(1000);
  await sim.close();
});
