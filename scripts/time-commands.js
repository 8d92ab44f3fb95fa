// Times commands of the built package in Chromium, for an agent with no files and one with many, in turn.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright';
import { preview } from 'vite';
import { startSimulator, toolResults } from '../dist/node/testing.js';
import { findChromium } from './find-browser.js';

const ROUNDS = 15;
const COMMANDS = [
  'echo 1 | tee out',
  `node -p 'fs.writeFileSync("out", "x"), 1'`,
  `python3 -c 'print(open("out", "w").write("x"))'`,
];

const sim = await startSimulator();
const server = await preview({
  configFile: false,
  root: join(import.meta.dirname, '..'),
  build: { outDir: '.' },
  logLevel: 'error',
  preview: { host: '127.0.0.1', port: 0 },
});
const profile = mkdtempSync(join(tmpdir(), 'deeptab-'));
const context = await chromium.launchPersistentContext(profile, { executablePath: findChromium() });

async function open(name) {
  const page = await context.newPage();
  await page.goto(`${server.resolvedUrls.local[0]}package.json`);
  await page.evaluate(
    async (options) => {
      const { createAgent } = await import('/dist/index.js');
      window.agent = createAgent(options);
      if (options.name === 'empty') return;
      const files = Array.from({ length: 10_000 }, (_, at) => [`many/${at % 100}/${at}`, 'x'.repeat(2000)]);
      await agent.files.writeAll({ ...Object.fromEntries(files), large: new Uint8Array(200e6) });
    },
    {
      name,
      model: { baseURL: sim.url },
      interruptOn: { execute: false },
      sandbox: { pyodideURL: '/node_modules/pyodide/' },
    },
  );
  return page;
}

/** The milliseconds from the start of the call to its result. */
async function time(page, command) {
  sim.reply({ calls: [{ name: 'execute', input: { command } }] }, 'Done.');
  const spent = await page.evaluate(async () => {
    const at = {};
    for await (const { type } of agent.thread().send('Go')) at[type] = performance.now();
    return at.tool_result - at.tool_call;
  });
  const [{ text }] = toolResults(sim.requests.at(-1));
  if (text !== '1\n') throw new Error(`${command} gave ${text}`);
  // Lets the runtime get its next guest ready, as it does while a model thinks.
  await page.waitForTimeout(command.startsWith('python') ? 1500 : 300);
  return Math.round(spent);
}

try {
  const pages = [await open('empty'), await open('full')];
  const rows = {};
  for (const command of COMMANDS) {
    const [empty, full] = [[], []];
    for (let round = 0; round <= ROUNDS; round++) {
      empty.push(await time(pages[0], command));
      full.push(await time(pages[1], command));
    }
    const median = (times) => times.slice(1).sort((a, b) => a - b)[ROUNDS >> 1];
    rows[command.split(' ')[0]] = {
      'first, empty': empty[0],
      'first, full': full[0],
      empty: median(empty),
      full: median(full),
    };
  }
  console.table(rows);
} finally {
  await Promise.all([context.close(), server.close(), sim.close()]);
  rmSync(profile, { recursive: true });
}
