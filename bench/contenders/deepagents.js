import './process.js';
import { ChatAnthropic } from '@langchain/anthropic';
import { tool } from '@langchain/core/tools';
import { MemorySaver } from '@langchain/langgraph';
import { createDeepAgent } from 'deepagents/browser';
import { KEY, MAX_STEPS, MODEL, SYSTEM, TOOL } from './task.js';

/** deepagents from its browser entry. Without checkpoints, the caller carries the history from message to message. */
export function open({ run, checkpoints }) {
  const agent = createDeepAgent({
    model: new ChatAnthropic({ model: MODEL, apiKey: KEY, anthropicApiUrl: location.origin }),
    systemPrompt: SYSTEM,
    tools: run ? [tool(run, TOOL)] : [],
    checkpointer: checkpoints ? new MemorySaver() : undefined,
  });
  const config = {
    streamMode: checkpoints ? ['messages'] : ['messages', 'values'],
    recursionLimit: MAX_STEPS,
    configurable: { thread_id: 'thread' },
  };
  let history = [];
  return async (content) => {
    let text = '';
    for await (const [mode, chunk] of await agent.stream(
      { messages: [...history, { role: 'user', content }] },
      config,
    )) {
      if (mode === 'values') history = chunk.messages;
      else if (chunk[0].type === 'ai') text += chunk[0].text;
    }
    return text;
  };
}
