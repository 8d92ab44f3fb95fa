import { Agent } from '@earendil-works/pi-agent-core';
import { createModels } from '@earendil-works/pi-ai/models';
import { anthropicProvider } from '@earendil-works/pi-ai/providers/anthropic';
import { KEY, MODEL, SYSTEM, TOOL } from './task.js';

/** pi-agent-core, as in its quick start, with the imports that pi-ai advises for small bundles. */
export function open({ run }) {
  const models = createModels();
  models.setProvider(anthropicProvider());
  const look = {
    name: TOOL.name,
    label: TOOL.name,
    description: TOOL.description,
    parameters: TOOL.schema,
    execute: async (_id, input) => ({ content: [{ type: 'text', text: run(input) }], details: {} }),
  };
  const agent = new Agent({
    initialState: {
      systemPrompt: SYSTEM,
      model: { ...models.getModel('anthropic', MODEL), baseUrl: location.origin },
      tools: run ? [look] : [],
    },
    streamFn: models.streamSimple.bind(models),
    getApiKey: () => KEY,
  });
  let text;
  agent.subscribe(({ type, assistantMessageEvent: update }) => {
    if (type === 'message_update' && update.type === 'text_delta') text += update.delta;
  });
  return async (message) => {
    text = '';
    await agent.prompt(message);
    return agent.state.errorMessage ?? text;
  };
}
