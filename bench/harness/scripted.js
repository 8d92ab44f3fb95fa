// An agent whose model is a function in the page, for rows that time a tool and not the model client.
import { check, load, time } from './page.js';

/** A block that calls a tool. */
export const use = (name, input) => ({ type: 'tool_use', id: crypto.randomUUID(), name, input });

/** Gives an agent, and `call(name, input)`: the time of a whole run that makes that one call, and the call's output. */
export async function scripted(options) {
  const replies = [];
  const respond = async () => ({ content: [replies.shift() ?? { type: 'text', text: 'Done.' }] });
  const agent = (await load()).createAgent({ model: { id: 'script', respond }, ...options });
  const thread = agent.thread();
  async function call(name, input) {
    replies.push(use(name, input));
    const [ms, events] = await time(() => Array.fromAsync(thread.send('Go')));
    const { output, isError } = events.find(({ type }) => type === 'tool_result');
    check(isError ? output : 'no error', 'no error', `outcome of ${name}`);
    return [ms, output];
  }
  return { agent, thread, call };
}
