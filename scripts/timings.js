// Times the built package in Chromium through its public API, against a scripted endpoint that does next to no work.
// The page runs with no debugger attached, and posts its figures back.
import { spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { findChromium } from './find-browser.js';

const ROUNDS = 3;
const frame = (type, data) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
const stream = (block, deltas, stop_reason) =>
  frame('message_start', { message: { content: [], usage: { input_tokens: 10 } } }) +
  frame('content_block_start', { index: 0, content_block: block }) +
  deltas.map((delta) => frame('content_block_delta', { index: 0, delta })).join('') +
  frame('content_block_stop', { index: 0 }) +
  frame('message_delta', { delta: { stop_reason }, usage: { output_tokens: 1 } }) +
  frame('message_stop');
const say = (count) =>
  stream({ type: 'text', text: '' }, Array(count).fill({ type: 'text_delta', text: 'word ' }), 'end_turn');
const use = (id, name, input) =>
  stream(
    { type: 'tool_use', id: `call_${id}`, name, input: {} },
    JSON.stringify(input)
      .match(/.{1,40}/g)
      .map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    'tool_use',
  );

/** Replies by the first part of the path, and by how many requests that path has had. */
const [DELTAS, LARGE] = [say(20_000), use(0, 'look', { text: 'x'.repeat(200_000) })];
const SCRIPTS = {
  hello: () => say(1),
  deltas: () => DELTAS,
  input: (step) => (step ? say(1) : LARGE),
  look: (step) => (step < 200 ? use(step, 'look', {}) : say(1)),
  write: (step) => (step < 200 ? use(step, 'write_file', { file_path: `f${step}`, content: 'x' }) : say(1)),
};

/** Runs in the page. */
async function measure({ createAgent }, round) {
  const figures = {};
  const time = async (name, work, per = 1) => {
    const start = performance.now();
    await work();
    figures[name] = (performance.now() - start) / per;
  };
  const check = (ok) => ok || Promise.reject(new Error('A result was wrong.'));
  const tools = [{ name: 'look', description: 'Looks.', readOnly: true, run: () => 'Seen.' }];
  const open = (script) =>
    createAgent({
      name: `${script}${round}`,
      tools,
      limits: { steps: 201 },
      model: { baseURL: `/${script}/${round}` },
    });
  const send = async (agent) => check((await agent.thread('t').send('Go').result).status === 'done');

  let agent = open('hello');
  await time('Cold start to a first reply', () => send(agent));
  for (const [script, name, per] of [
    ['look', 'A step with a read-only site tool, of 200', 200],
    ['write', 'A step with write_file, of 200', 200],
    ['deltas', '20,000 text deltas'],
    ['input', '200 kB of tool input'],
  ]) {
    await agent.close();
    agent = open(script);
    await agent.warm();
    await time(name, () => send(agent), per);
  }

  const files = (from, count) =>
    Object.fromEntries(
      Array.from({ length: count }, (_, n) => [
        `d${n % 50}/${from + n}`,
        `${'some plain words\n'.repeat(120)}id${from + n};`,
      ]),
    );
  const first = files(0, 2000);
  await time('Store 2,000 files of 2 kB', () => agent.files.writeAll(first));
  await agent.files.writeAll(files(2000, 8000));
  await agent.close();
  agent = open('input');
  await agent.warm();
  await time('Cold grep of 10,000 such files', async () => check((await agent.files.grep('id777;')).length === 1));
  await time('The same with a regular expression', async () => check((await agent.files.grep('id7{3};')).length === 1));
  const large = new Uint8Array(100e6);
  await time('Write a file of 100 MB', () => agent.files.write('large', large));
  await time('Read it', async () => check((await agent.files.read('large')).length === 100e6));
  await agent.close();
  return figures;
}

const PAGE = `<script type="module">
  import * as deeptab from '/dist/index.js';
  const rounds = [];
  try {
    for (let round = 0; round < ${ROUNDS}; round++) rounds.push(await (${measure.toString()})(deeptab, round));
    fetch('/done', { method: 'POST', body: JSON.stringify(rounds) });
  } catch (error) {
    fetch('/failed', { method: 'POST', body: error.message });
  }
</script>`;

const steps = new Map();
const server = createServer(async (request, response) => {
  const { url } = request;
  const [, first] = url.split('/');
  const body = await text(request);
  if (first === 'done' || first === 'failed') return finish(first === 'done', body);
  if (first === 'dist')
    return response
      .setHeader('content-type', 'text/javascript')
      .end(readFileSync(join(import.meta.dirname, '..', url)));
  if (!SCRIPTS[first]) return response.setHeader('content-type', 'text/html').end(PAGE);
  steps.set(url, (steps.get(url) ?? -1) + 1);
  response.setHeader('content-type', 'text/event-stream').end(SCRIPTS[first](steps.get(url)));
});
await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));

const profile = mkdtempSync(join(tmpdir(), 'deeptab-'));
const flags = [
  '--headless',
  '--disable-gpu',
  '--no-first-run',
  '--disable-background-networking',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];
if (process.getuid?.() === 0) flags.push('--no-sandbox');
const browser = spawn(
  findChromium(),
  [...flags, `--user-data-dir=${profile}`, `http://127.0.0.1:${server.address().port}/`],
  { stdio: 'ignore' },
);

function finish(ok, body) {
  if (ok) {
    const rounds = JSON.parse(body);
    for (const name of Object.keys(rounds[0])) {
      const sorted = rounds.map((figures) => figures[name]).sort((a, b) => a - b);
      console.log(
        `${name.padEnd(44)}${sorted[ROUNDS >> 1].toFixed(1).padStart(8)} ms  (${sorted[0].toFixed(1)} to ${sorted.at(-1).toFixed(1)})`,
      );
    }
  } else console.error(body);
  browser.on('exit', () => {
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
    process.exit(ok ? 0 : 1);
  });
  browser.kill();
}
