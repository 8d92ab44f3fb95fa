// Times the page tools and MCP in Chromium, from the built package, against the simulator and servers on loopback.
import { join } from 'node:path';
import { chromium } from 'playwright';
import { runnerImport } from 'vite';
import { startSimulator } from '../dist/node/testing.js';
import { findChromium } from './find-browser.js';

const ROUNDS = 3;
const support = async (name) => (await runnerImport(join(import.meta.dirname, `../tests/support/${name}.ts`))).module;
const [{ startSite }, { startMcp, served, REVISIONS }] = await Promise.all([support('site'), support('mcp')]);

/** Eight elements. */
const row = (n) =>
  `<tr><td>Order ${n}<td><a href="/o/${n}">Open</a><td><input aria-label="Count" value="${n}"><td><button>Delete</button>`;
const table = (elements) => `<table>${Array.from({ length: elements / 8 }, (_, n) => row(n)).join('')}</table>`;
const inputSchema = { type: 'object', properties: { id: { type: 'string', description: 'Which record to use.' } } };
const tools = Array.from({ length: 300 }, (_, n) => served(`record_${n}`, undefined, { inputSchema }));

const sim = await startSimulator();
const site = await startSite({ routes: { '/load.js': 'export * from "/dist/index.js"' } });
const [many, hanging] = await Promise.all([startMcp(REVISIONS[0], tools), startMcp(REVISIONS[0], [])]);
hanging.intercept = () => true;
const browser = await chromium.launch({ executablePath: findChromium() });

/** Runs in the page. Gives the time of the run, and the longest task in it. */
async function run(options) {
  const { createAgent } = await import(`${location.origin}/load.js`);
  let [call, longest, called] = [0, 0, 0];
  new PerformanceObserver((tasks) => {
    longest = Math.max(longest, ...tasks.getEntries().map(({ duration }) => duration));
  }).observe({ type: 'longtask' });
  const hooks = {
    beforeTool: () => void (called = performance.now()),
    afterTool({ isError }) {
      call = isError ? NaN : performance.now() - called;
    },
  };
  const start = performance.now();
  const agent = createAgent({ ...options, hooks });
  await agent.thread().send('Go').result;
  return { run: performance.now() - start, call, longest };
}

const mcp = ({ url }) => ({ mcp: { s: { url } } });
const CASES = [
  ['First reply, no server', 'run', {}],
  ['First reply, 300 MCP tools', 'run', mcp(many)],
  ['First reply, a server that hangs', 'run', mcp(hanging)],
  ['First search of 300 tools', 'call', mcp(many), { name: 'search_tools', input: { query: 'record 7' } }],
  ['page_read, 10,000 elements', 'call', { page: true }, { name: 'page_read' }, 10_000],
  ['page_read, 40,000 elements', 'call', { page: true }, { name: 'page_read' }, 40_000],
];

try {
  const samples = CASES.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, [, , options, call, elements = 0]] of CASES.entries()) {
      site.routes['/'] = `<!doctype html><link rel="icon" href="data:,"><body>${table(Number(elements))}`;
      sim.reply(...(call ? [{ calls: [call] }] : []), 'Done.');
      const page = await browser.newPage();
      await page.goto(site.url);
      const before = sim.requests.length;
      const cdp = await page.context().newCDPSession(page);
      await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 200))));
      await cdp.send('Performance.enable', { timeDomain: 'threadTicks' });
      const figures = await page.evaluate(run, { ...options, model: { baseURL: sim.url } });
      const { system, tools } = sim.requests[before].body;
      const { metrics } = await cdp.send('Performance.getMetrics');
      const busy = metrics.find(({ name }) => name === 'TaskDuration').value * 1000;
      samples[at].push({ ...figures, busy, prompt: JSON.stringify([system, tools]).length });
      await page.close();
    }
  }
  for (const [at, [label, key]] of CASES.entries()) {
    const median = (name) => Math.round(samples[at].map((each) => each[name]).sort((a, b) => a - b)[ROUNDS >> 1]);
    const rest = `main thread: ${median('busy')} ms of CPU; longest task over 50 ms: ${median('longest') || 'none'}; prompt and tools: ${median('prompt')} characters`;
    console.log(`${label.padEnd(36)}${String(median(key)).padStart(6)} ms   ${rest}`);
  }
} finally {
  await Promise.all([browser, sim, site, many, hanging].map((each) => each.close()));
}
