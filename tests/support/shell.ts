import { useTools } from './browser.js';

/** Options under which commands run without asking. */
export const UNASKED = { interruptOn: { execute: false } };

/** Has the model run each command in a call of its own, and gives the text of each result. Starts an agent if given `options`. */
export async function execute(page, sim, commands, options) {
  const started = await page.evaluate(() => !!window.agent);
  const calls = commands.map((command) => ['execute', { command }]);
  const results = await useTools(page, sim, calls, options || !started ? { ...UNASKED, ...options } : undefined);
  return results.map(({ text }) => text);
}
