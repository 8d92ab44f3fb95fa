import Anthropic from '@anthropic-ai/sdk';
import { KEY, MODEL, SYSTEM, TOOL } from './task.js';

/** A tool loop written by hand on the Anthropic SDK. It validates nothing and stores nothing. */
export function open({ run }) {
  const client = new Anthropic({ baseURL: location.origin, apiKey: KEY, dangerouslyAllowBrowser: true });
  const tools = run && [{ name: TOOL.name, description: TOOL.description, input_schema: TOOL.schema }];
  const messages = [];
  return async (message) => {
    let text = '';
    for (let content = message; content.length;) {
      messages.push({ role: 'user', content });
      const reply = await client.messages
        .stream({ model: MODEL, max_tokens: 16_000, system: SYSTEM, tools, messages })
        .on('text', (delta) => (text += delta))
        .finalMessage();
      messages.push({ role: 'assistant', content: reply.content });
      content = reply.content
        .filter(({ type }) => type === 'tool_use')
        .map(({ id, input }) => ({ type: 'tool_result', tool_use_id: id, content: run(input) }));
    }
    return text;
  };
}
