// Reports the code that Chromium downloads from the built package, in gzip bytes, and fails if any of it is over budget.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { chromium } from 'playwright';
import { build, runnerImport } from 'vite';
import { startSimulator, toolResults } from '../dist/node/testing.js';
import { findChromium } from './find-browser.js';

const root = join(import.meta.dirname, '..');
const { startSite } = (await runnerImport(join(root, 'tests/support/site.ts'))).module;
const REPLY = 'Measured.';
const APP = `import { createAgent } from 'deeptab';
window.ask = async (options) => (await createAgent(options).thread().send('Hi').result).text;`;

const project = mkdtempSync(join(tmpdir(), 'deeptab-size-'));
const folders = { '/dist/': join(root, 'dist'), '/app/': join(project, 'dist') };
const sim = await startSimulator();
const cdn = await startSite({ folders });
const site = await startSite({ folders: { '/skills/': join(project, 'skills') } });
const browser = await chromium.launch({ executablePath: findChromium() });

/** Bundles a site that only talks to the agent. */
async function buildApp() {
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(root, join(project, 'node_modules/deeptab'), 'junction');
  writeFileSync(join(project, 'app.js'), APP);
  const rolldownOptions = { input: join(project, 'app.js'), output: { entryFileNames: 'app.js' } };
  await build({ root: project, base: './', configFile: false, logLevel: 'warn', build: { rolldownOptions } });
}

/** Opens a page in a new profile, acts on it, and weighs every file that the code's server was asked for. */
async function report(label, budget, html, act) {
  cdn.hits.length = 0;
  site.routes['/'] = `<!doctype html><link rel="icon" href="data:,"><body>${html}`;
  const page = await browser.newPage();
  await page.goto(site.url);
  await act(page);
  await page.close();

  const files = [...new Set(cdn.hits)].map((path) => {
    const [, prefix, rest] = path.match(/^(\/\w+\/)(.*)/);
    return {
      name: basename(rest).replace(/(-[\w-]{8})*\.js$/, ''),
      bytes: gzipSync(readFileSync(join(folders[prefix], rest))).length,
    };
  });
  const total = files.reduce((sum, { bytes }) => sum + bytes, 0);
  const kB = (bytes) => (bytes / 1000).toFixed(1);
  const verdict = budget ? `${total > budget ? 'OVER' : 'of'} ${budget / 1000}` : '';
  const parts = files.map(({ name, bytes }) => `${name} ${kB(bytes)}`).join(', ');
  console.log(`${label.padEnd(36)}${kB(total).padStart(6)} kB ${verdict.padEnd(9)} ${parts}`);
  if (budget && total > budget) process.exitCode = 1;
}

async function askApp(page, calls = []) {
  sim.reply(...calls.map((call) => ({ calls: [call] })), REPLY);
  const options = { model: { baseURL: sim.url }, skills: ['/skills/'] };
  const text = await page.evaluate((options) => window.ask(options), options);
  const failed = sim.requests.flatMap((request) => toolResults(request)).find(({ isError }) => isError);
  if (failed || text !== REPLY) throw new Error(`The run to measure failed: ${failed?.text ?? text}`);
}

async function askChat(page) {
  sim.reply(REPLY);
  await page.getByRole('button', { name: 'Open chat' }).click();
  await page.getByRole('textbox', { name: 'Message' }).fill('Hi');
  await page.keyboard.press('Enter');
  await page.locator('[aria-busy=false]').getByText(REPLY).waitFor();
}

try {
  await buildApp();
  execFileSync(process.execPath, ['dist/node/cli.js', 'index', 'public/skills', join(project, 'skills')], {
    cwd: root,
  });
  const app = `<script type="module" src="${cdn.url}/app/app.js"></script>`;
  const tag = `<script src="${cdn.url}/dist/embed.js" data-endpoint="${sim.url}" data-skills="/skills/"></script>`;
  await report('Launcher', 3_000, tag, (page) => page.waitForLoadState('networkidle'));
  await report('First reply, no UI', 65_000, app, askApp);
  await report('First reply, launcher and chat', 110_000, tag, askChat);
  await report('With a skill and a tool call, no UI', undefined, app, (page) =>
    askApp(page, [
      { name: 'activate_skill', input: { name: 'meeting-notes' } },
      { name: 'write_file', input: { file_path: 'notes.md', content: 'Notes' } },
    ]),
  );
} finally {
  await Promise.all([browser.close(), sim.close(), cdn.close(), site.close()]);
  rmSync(project, { recursive: true });
}
