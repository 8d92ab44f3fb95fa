// Times `python3` in the built package beside a stock boot of Pyodide, in turns, in one Chromium.
import { join } from 'node:path';
import { chromium } from 'playwright';
import { preview } from 'vite';
import { findChromium } from './find-browser.js';

const ROUNDS = 7;

/** Runs in the page. Gives each round's figures. */
async function measure(rounds) {
  const { createAgent } = await import('/dist/index.js');
  const PYODIDE = new URL('/node_modules/pyodide/', location.href).href;
  const PYTHON = 'python3 -c "print(6 * 7)";';
  const pause = () => new Promise((resolve) => setTimeout(resolve, 4000));

  async function stock() {
    const source = `import { loadPyodide } from '${PYODIDE}pyodide.mjs'; postMessage((await loadPyodide()).runPython('6 * 7'));`;
    const start = performance.now();
    const worker = new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })), { type: 'module' });
    await new Promise((onmessage, onerror) => Object.assign(worker, { onmessage, onerror }));
    worker.terminate();
    return performance.now() - start;
  }

  let replies = [];
  const agent = createAgent({
    model: { id: 'script', respond: async () => ({ content: [replies.shift()] }) },
    interruptOn: { execute: false },
    sandbox: { pyodideURL: PYODIDE },
  });

  /** The time of a whole run whose one command starts Python so many times, for each start. */
  async function python(count) {
    const call = {
      type: 'tool_use',
      id: crypto.randomUUID(),
      name: 'execute',
      input: { command: PYTHON.repeat(count) },
    };
    replies = [call, { type: 'text', text: 'Done.' }];
    const start = performance.now();
    const events = await Array.fromAsync(agent.thread('t').send('Go'));
    const time = performance.now() - start;
    const result = JSON.stringify(events.find(({ type }) => type === 'tool_result'));
    if (!result.includes('42\\n'.repeat(count))) throw new Error(`A result was wrong: ${result}`);
    return time / count;
  }

  const first = await python(1);
  await stock();
  const figures = [];
  for (let round = 0; round < rounds; round++) {
    await pause();
    const boot = await stock();
    await pause();
    figures.push({ 'A stock boot': boot, 'After a pause': await python(1), 'Back to back': await python(5) });
  }
  return { first, figures };
}

const server = await preview({
  configFile: false,
  logLevel: 'error',
  appType: 'mpa',
  build: { outDir: join(import.meta.dirname, '..') },
  preview: { host: '127.0.0.1', port: 0, cors: false },
});
const browser = await chromium.launch({ executablePath: findChromium() });
try {
  const page = await browser.newPage();
  await page.goto(`${server.resolvedUrls.local[0]}package.json`);
  const { first, figures } = await page.evaluate(measure, ROUNDS);
  const median = (of) => figures.map(of).sort((a, b) => a - b)[ROUNDS >> 1];
  console.log(`${'The first run'.padEnd(16)}${first.toFixed(0).padStart(6)} ms`);
  for (const name of Object.keys(figures[0])) {
    const [time, ratio] = [median((round) => round[name]), median((round) => round[name] / round['A stock boot'])];
    console.log(`${name.padEnd(16)}${time.toFixed(0).padStart(6)} ms  ${ratio.toFixed(2)}×`);
  }
} finally {
  await Promise.all([browser.close(), server.close()]);
}
