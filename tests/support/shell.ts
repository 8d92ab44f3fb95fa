import { toolResults } from '../../src/testing/index.js';
import { call, ofType, useTools } from './browser.js';

/** Options under which commands run without asking. */
export const UNASKED = { interruptOn: { execute: false } };

/** Has the model run each command in a call of its own, and gives the text of each result. Starts an agent if given `options`. */
export async function execute(page, sim, commands, options) {
  const started = await page.evaluate(() => !!window.agent);
  const calls = commands.map((command) => ['execute', { command }]);
  const results = await useTools(page, sim, calls, options || !started ? { ...UNASKED, ...options } : undefined);
  return results.map(({ text }) => text);
}

/**
 * Has the model make each call, approves whatever is asked, and gives `{ asked, texts }`: the approvals that were raised,
 * and the text of each result. A call is `[name, input]`, or a command for `execute`.
 */
export async function approving(page, sim, calls, type = 'approve') {
  const before = sim.requests.length;
  sim.reply(
    ...calls.map((one) => (typeof one === 'string' ? call('execute', { command: one }) : call(...one))),
    'Done.',
  );
  const { events } = await page.evaluate((type) => {
    const thread = agent.thread('t');
    return drain(thread.send('Go'), (event) => event.type === 'approval' && thread.decide(event.callId, { type }));
  }, type);
  return {
    asked: ofType(events, 'approval'),
    texts: sim.requests.slice(before + 1).map((request) => toolResults(request)[0].text),
  };
}
