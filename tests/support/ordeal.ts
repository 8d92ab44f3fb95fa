import { expect } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { trackWorkers } from './shop.js';

/** A seeded source of whole numbers below `n`. */
export function seeded(seed) {
  let state = seed * 7919 + 1;
  return (n) => (state = (state * 48271) % 2147483647) % n;
}

const pay = (id) => ({ name: 'pay', input: { id } });
const task = (description, background) => ({ name: 'task', input: { description, background } });

/** One round of work: site tools behind approvals, file edits, a script, subagents of both kinds, and a compaction. */
const round = (n) => [
  { calls: [pay(`a${n}`), { name: 'write_file', input: { file_path: `f${n}.txt`, content: 'one' } }] },
  { calls: [task(`child b${n}`), task(`child c${n}`, true), { name: 'ls', input: {} }] },
  { calls: [{ name: 'execute', input: { command: `echo s${n} >> script.log` } }], usage: { input_tokens: 160_000 } },
  {
    calls: [
      { name: 'edit_file', input: { file_path: `f${n}.txt`, old_string: 'one', new_string: 'one+' } },
      pay(`d${n}`),
    ],
  },
];

/**
 * A model that works in rounds for as long as `more(round)` says, and a record, outside the browser, of what happened and
 * of what deeptab acknowledged. The model reads its place from the request, so it is the same after any crash.
 */
export function ordeal(sim, more) {
  const log = { paid: [], approved: [], messages: [], files: [], results: [], summaries: 0 };
  sim.respond((request) => {
    const all = JSON.stringify(request.messages);
    const step = Math.max(0, ...Array.from(all.matchAll(/<step (\d+)>/g), ([, n]) => Number(n)));
    if (JSON.stringify(request.messages.at(-1)).includes('context is nearly full')) {
      log.summaries++;
      return `Reached <step ${step}>. ${all.match(/note \d+;/g)?.join(' ')}`;
    }
    if (JSON.stringify(request.system).includes('You are a subagent'))
      return toolResults(request).length ? 'Paid.' : { thinking: 'Pay.', calls: [pay(/child (\w+)/.exec(all)[1])] };
    if (step % 4 === 0 && !more(step / 4)) return 'Done.';
    return { thinking: 'Next.', text: `<step ${step + 1}> ${'words '.repeat(40)}`, ...round(step >> 2)[step % 4] };
  });

  async function install(context) {
    await context.exposeFunction('record', (list, value) => void log[list].push(value));
    await context.addInitScript(trackWorkers);
    await context.addInitScript(() => {
      /** Starts an agent that approves all, and records what it is told. */
      window.boot = async (options) => {
        const run = ({ id }) => record('paid', id).then(() => 'Paid.');
        await start({ tools: [{ name: 'pay', description: 'Pay.', run }], limits: { steps: 1e6 }, ...options });
        const thread = (window.thread = agent.thread('t'));
        const inputs = new Map();
        thread.subscribe((event) => {
          const { type, callId, tool, input, message } = event;
          if (type === 'tool_call') inputs.set(callId, input);
          if (type === 'message' && message.role === 'user') void record('messages', message.text);
          if (type === 'tool_result' && !event.isError) void record('results', { tool, ...inputs.get(callId) });
          if (type === 'approval')
            void record('approved', input.id).then(() => failure(thread.decide(callId, { type: 'approve' })));
        });
      };
    });
  }

  /** Checks the promises, on a page whose run has ended. */
  async function check(page) {
    const { texts, files, status } = await page.evaluate(async () => {
      const paths = await agent.files.glob('**');
      const read = async (path) => [path.slice('/workspace/'.length), await agent.files.readText(path)];
      return {
        texts: (await thread.messages()).map(({ text }) => text),
        files: Object.fromEntries(await Promise.all(paths.map(read))),
        status: (await thread.state()).status,
      };
    });
    const twice = (list) => list.filter((item, at) => list.indexOf(item) !== at);
    const lines = files['script.log']?.trim().split('\n') ?? [];
    expect([status, texts.at(-1)]).toEqual(['done', 'Done.']);
    expect(sim.rejected).toEqual([]);
    expect(twice(log.paid), 'paid twice').toEqual([]);
    expect(twice(lines), 'a script ran twice').toEqual([]);
    expect(twice(texts.filter((text) => /^(<step|note)/.test(text))), 'stored twice').toEqual([]);
    expect(log.approved, 'paid unasked').toEqual(expect.arrayContaining(log.paid));
    expect(texts, 'a message was lost').toEqual(expect.arrayContaining(log.messages));
    expect(Object.keys(files), 'a file was lost').toEqual(expect.arrayContaining(log.files));
    const last = JSON.stringify(sim.requests.findLast(({ body }) => JSON.stringify(body).includes('<step')).body);
    expect(
      log.messages.filter((text) => text.startsWith('note') && !last.includes(text)),
      'never delivered',
    ).toEqual([]);
    for (const [name, text] of Object.entries(files)) if (/^f\d/.test(name)) expect(['one', 'one+']).toContain(text);
    for (const { tool, id, file_path: path, command } of log.results) {
      if (tool === 'pay') expect(log.paid).toContain(id);
      if (tool === 'write_file') expect(files).toHaveProperty([path]);
      if (tool === 'edit_file') expect(files[path]).toBe('one+');
      if (tool === 'execute') expect(lines).toContain(command.split(' ')[1]);
    }
  }

  return { log, install, check };
}
