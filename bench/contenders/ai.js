import { createAnthropic } from '@ai-sdk/anthropic';
import { isStepCount, jsonSchema, tool, ToolLoopAgent } from 'ai';
import { KEY, MAX_STEPS, MODEL, SYSTEM, TOOL } from './task.js';

/** The Vercel AI SDK's `ToolLoopAgent`. The caller carries the history from message to message. */
export function open({ run }) {
  const look = tool({ description: TOOL.description, inputSchema: jsonSchema(TOOL.schema), execute: run });
  const agent = new ToolLoopAgent({
    model: createAnthropic({ baseURL: `${location.origin}/v1`, apiKey: KEY })(MODEL),
    instructions: SYSTEM,
    tools: run && { [TOOL.name]: look },
    stopWhen: isStepCount(MAX_STEPS),
  });
  const messages = [];
  return async (content) => {
    messages.push({ role: 'user', content });
    const result = await agent.stream({ messages });
    let text = '';
    for await (const delta of result.textStream) text += delta;
    messages.push(...(await result.responseMessages));
    return text;
  };
}
