// Times the built chat in Chromium: the longest task while a reply of 20,000 deltas is drawn, and opening a long thread.
import { join } from 'node:path';
import { chromium } from 'playwright';
import { runnerImport } from 'vite';
import { startSimulator } from '../dist/node/testing.js';
import { findChromium } from './find-browser.js';

const DELTAS = 20_000;
const DELTA_CHARS = 5;
const ROUNDS = 5;
const END = 'The end.';
/** How each kind of reply begins, what it repeats, and how it ends. */
const SHAPES = {
  'Mixed Markdown': [
    '',
    (n) =>
      `## Part ${n}\n\nSome **bold** text with \`code\`. ${'More words follow here. '.repeat(8)}\n\n- one\n- two\n\n\`\`\`js\nconst x = ${n};\n\`\`\`\n\n`,
    '',
  ],
  'Short paragraphs': ['', (n) => `Paragraph ${n} has a few words.\n\n`, ''],
  'One paragraph': ['', (n) => `word ${n} `, ''],
  'One list': ['', (n) => `- Item ${n} has a few words\n`, ''],
  'One code block': ['```js\n', (n) => `const value${n} = compute("${n}"); // why\n`, '```'],
  'One table': ['| Name | Count |\n|---|--:|\n', (n) => `| Item ${n} has a few words | ${n} |\n`, ''],
};

const { startSite } = (await runnerImport(join(import.meta.dirname, '../tests/support/site.ts'))).module;
const sim = await startSimulator();
const site = await startSite({
  routes: { '/': '<!doctype html><script src="/dist/embed.js"></script><deeptab-chat></deeptab-chat>' },
});
const browser = await chromium.launch({ executablePath: findChromium() });
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs in the page. Resolves in the frame after the one in which the chat's last message ends with `text`. */
function helpers() {
  window.drawn = async (text) => {
    const frame = () => new Promise(requestAnimationFrame);
    const root = document.querySelector('deeptab-chat').shadowRoot;
    while (!root.querySelector('[role=log][aria-busy=false] > :last-child')?.textContent.includes(text)) await frame();
    await frame();
  };
}

async function longTasks([start, repeated, end]) {
  let text = start;
  for (let n = 0; text.length < DELTAS * DELTA_CHARS; n++) text += repeated(n);
  sim.reply({ text: `${text}${end}\n\n${END}`, chunkSize: DELTA_CHARS });
  const page = await browser.newPage();
  await page.addInitScript(helpers);
  await page.goto(site.url);
  await browser.startTracing(page, { categories: ['disabled-by-default-devtools.timeline', 'blink.user_timing'] });
  const tasks = await page.evaluate(
    async ([baseURL, end]) => {
      const chat = document.querySelector('deeptab-chat');
      chat.agent = (await deeptab.load()).createAgent({ model: { baseURL } });
      await new Promise((resolve) => chat.addEventListener('deeptab-thread', () => setTimeout(resolve, 300)));
      const tasks = [];
      new PerformanceObserver((list) => tasks.push(...list.getEntries().map(({ duration }) => duration))).observe({
        type: 'longtask',
      });
      performance.mark('sent');
      chat.send('Go');
      await drawn(end);
      await new Promise((resolve) => setTimeout(resolve, 200));
      return tasks;
    },
    [sim.url, END],
  );
  // Other programs stretch a task on the clock, but not the processor time that it takes.
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const sent = traceEvents.find(({ name }) => name === 'sent');
  const own = traceEvents.filter(
    ({ name, pid, tid, ts }) => name === 'RunTask' && pid === sent.pid && tid === sent.tid && ts > sent.ts,
  );
  await page.close();
  return { long: tasks.length, busiest: Math.max(...own.map(({ tdur = 0 }) => tdur / 1000)) };
}

/** Runs in the page. Makes a thread of 50 messages by sending them, and repeats its stored entries up to `size`. */
async function fill(size) {
  for (let n = 0; n < 25; n++) await agent.thread('t').send(`Question ${n}`).result;
  const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const { name } = (await indexedDB.databases()).find(({ name }) =>
    new RegExp(`\\b${size}\\b`).test(decodeURIComponent(name)),
  );
  const tx = (await result(indexedDB.open(name))).transaction(['logs', 'entries'], 'readwrite');
  const entries = await result(tx.objectStore('entries').getAll());
  const record = await result(tx.objectStore('logs').get('t'));
  for (let copy = 1; copy < size / 50; copy++) {
    for (const entry of entries) tx.objectStore('entries').add(entry, ['t', ++record.last]);
  }
  tx.objectStore('logs').put(record);
  await new Promise((resolve) => (tx.oncomplete = resolve));
  const { length } = await agent.thread('t').messages();
  if (length !== Number(size)) throw new Error(`The thread has ${length} messages, not ${size}.`);
}

async function openTimes() {
  const page = await browser.newPage();
  await page.addInitScript(helpers);
  await page.goto(site.url);
  const start = async (name) => {
    const respond = ({ messages }) => ({
      content: [{ type: 'text', text: `Reply after ${messages.length}, with **some** Markdown.` }],
    });
    window.agent = (await deeptab.load()).createAgent({ name, model: { respond } });
    await agent.warm();
  };
  const times = { 50: [], 5000: [] };
  for (const size of Object.keys(times)) {
    await page.evaluate(start, size);
    await page.evaluate(fill, size);
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const size of Object.keys(times)) {
      await page.reload();
      await page.evaluate(start, size);
      const time = await page.evaluate(async () => {
        const from = performance.now();
        document.querySelector('deeptab-chat').agent = agent;
        await drawn('Reply after');
        return performance.now() - from;
      });
      times[size].push(time);
    }
  }
  return [median(times[50]), median(times[5000])];
}

try {
  const only = process.argv[2];
  for (const [name, shape] of only === 'open' ? [] : Object.entries(SHAPES)) {
    const runs = [];
    for (let round = 0; round < (Number(process.env.ROUNDS) || ROUNDS); round++) runs.push(await longTasks(shape));
    console.log(
      `${name.padEnd(18)} long tasks by run: ${runs.map(({ long }) => long).join(' ')}; processor time of the longest task: ${runs.map(({ busiest }) => busiest.toFixed(0)).join(' ')} ms`,
    );
  }
  if (only !== 'stream') {
    const [short, long] = await openTimes();
    console.log(
      `Open 50 messages: ${short.toFixed(0)} ms; 5,000: ${long.toFixed(0)} ms; ${(long / short).toFixed(2)}×`,
    );
  }
} finally {
  await Promise.all([browser.close(), sim.close(), site.close()]);
}
