// The chat: drawing a long reply, and opening a long thread.
import { endpoint, say } from '../harness/endpoint.js';

const END = 'The end.';
/** How each kind of reply begins, what it repeats, and how it ends. */
const SHAPES = {
  'mixed Markdown': [
    '',
    (n) =>
      `## Part ${n}\n\nSome **bold** text with \`code\`. ${'More words follow here. '.repeat(8)}\n\n- one\n- two\n\n\`\`\`js\nconst x = ${n};\n\`\`\`\n\n`,
    '',
  ],
  'short paragraphs': ['', (n) => `Paragraph ${n} has a few words.\n\n`, ''],
  'one paragraph': ['', (n) => `word ${n} `, ''],
  'one list': ['', (n) => `- Item ${n} has a few words\n`, ''],
  'one code block': ['```js\n', (n) => `const value${n} = compute("${n}"); // why\n`, '```'],
  'one table': ['| Name | Count |\n|---|--:|\n', (n) => `| Item ${n} has a few words | ${n} |\n`, ''],
};

/** Runs in the page. Gives the number of long tasks. */
async function draw({ time, sleep }, { end }) {
  const { chat, agent, drawn } = await (await import('/helpers/chat.js')).openChat();
  chat.agent = agent;
  await new Promise((resolve) => chat.addEventListener('deeptab-thread', resolve));
  await sleep(300);
  let count = 0;
  new PerformanceObserver((list) => (count += list.getEntries().length)).observe({ type: 'longtask' });
  await time(async () => {
    chat.send('Go');
    await drawn(end);
    await sleep(200);
  });
  return count;
}

async function drawSample(lab, [start, repeated, end]) {
  let text = start;
  for (let n = 0; text.length < 100_000; n++) text += repeated(n);
  const site = await lab.site({ routes: endpoint([say(`${text}${end}\n\n${END}`)]).routes });
  let long;
  const tasks = await lab.mainThreadTasks(async () => (long = await site.run(draw, { end: END })));
  return { long, longest: Math.max(...tasks) };
}

/** Runs in the page. Sends a thread's first 50 messages, and repeats their stored entries, which is far quicker. */
async function fill({ check }, { messages }) {
  const { agent } = await (await import('/helpers/chat.js')).openChat();
  for (let n = 0; n < 25; n++) await agent.thread('t').send(`Question ${n}`).result;
  const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const [{ name }] = await indexedDB.databases();
  const tx = (await result(indexedDB.open(name))).transaction(['logs', 'entries'], 'readwrite');
  const entries = await result(tx.objectStore('entries').getAll());
  const record = await result(tx.objectStore('logs').get('t'));
  for (let copy = 1; copy < messages / 50; copy++)
    for (const entry of entries) tx.objectStore('entries').add(entry, ['t', ++record.last]);
  tx.objectStore('logs').put(record);
  await new Promise((resolve) => (tx.oncomplete = resolve));
  check((await agent.thread('t').messages({ limit: messages + 1 })).length, messages, 'number of messages');
}

/** Runs in the page. */
async function open({ time }, { end }) {
  const { chat, agent, drawn } = await (await import('/helpers/chat.js')).openChat();
  const [ms] = await time(() => ((chat.agent = agent), drawn(end)));
  return ms;
}

function openSubject(lab, messages) {
  let site;
  return async () => {
    if (!site) {
      const replies = [...Array(24).fill(say('A reply with **some** Markdown.')), say(END)];
      site = await lab.site({ routes: endpoint(replies).routes });
      await site.run(fill, { messages });
    }
    return { ms: await site.run(open, { end: END }) };
  };
}

/** The rows of this file. */
export const chatRows = {
  'chat-draw': {
    rounds: 1,
    figures: {
      long: {
        title: 'Long tasks while the chat draws 20,000 deltas',
        unit: '',
        ratios: false,
        targets: Object.keys(SHAPES).map((subject) => ({ subject, most: 0 })),
      },
      longest: { title: 'Processor time of the longest task', unit: 'ms', ratios: false },
    },
    subjects: (lab) =>
      Object.fromEntries(Object.entries(SHAPES).map(([name, shape]) => [name, () => drawSample(lab, shape)])),
  },

  'chat-open': {
    figures: { ms: { title: 'Open a thread in the chat', unit: 'ms', targets: [{ most: 3, of: '50 messages' }] } },
    subjects: (lab) => ({ '5,000 messages': openSubject(lab, 5000), '50 messages': openSubject(lab, 50) }),
  },
};
