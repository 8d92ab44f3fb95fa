import { createAgent } from 'deeptab';
import { KEY, MAX_STEPS, MODEL, SYSTEM, TOOL } from './task.js';

/** deeptab with its defaults, but that the tool asks for no approval. `warm` does what a hover on the launcher does. */
export async function open({ run, readOnly, warm, skills }) {
  const agent = createAgent({
    model: { id: MODEL, baseURL: location.origin, apiKey: KEY },
    systemPrompt: SYSTEM,
    tools: run ? [{ name: TOOL.name, description: TOOL.description, input: TOOL.schema, readOnly, run }] : [],
    interruptOn: run && { [TOOL.name]: false },
    limits: { steps: MAX_STEPS },
    skills,
  });
  if (warm) await agent.warm();
  const thread = agent.thread();
  return async (message) => {
    let text = '';
    for await (const event of thread.send(message)) if (event.type === 'text') text += event.delta;
    return text;
  };
}
