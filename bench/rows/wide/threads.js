// Long threads, many threads and many subagents. Functions that take `{ size }` run in the page.
import assert from 'node:assert/strict';
import { call, endpoint, resultsIn, say } from '../../harness/endpoint.js';
import { atTwoSizes, inTabs } from './sizes.js';

async function runSteps({ load, time, check }, { size }) {
  const agent = (await load()).createAgent({
    model: { baseURL: location.origin },
    tools: [{ name: 'look', description: 'Looks.', readOnly: true, run: () => 'Seen.' }],
    limits: { steps: size + 1 },
  });
  await agent.warm();
  const [run, { text }] = await time(() => agent.thread('t').send('Go').result);
  check(text, 'Done.', 'reply');
  return { run };
}

async function reopen({ load, time, check }, { size }) {
  const agent = (await load()).createAgent({ model: { baseURL: location.origin } });
  await agent.warm();
  const thread = agent.thread('t');
  const [page, last] = await time(() => thread.messages({ limit: 50 }));
  check(last.at(-1).text, 'Done.', 'last message');
  const [next, { text }] = await time(() => thread.send('Again').result);
  check(text, 'Done.', 'reply');
  const [fork, copy] = await time(() => thread.fork(last.at(-1).id));
  check((await copy.messages({ limit: size * 2 })).length, size + 2, 'messages in the fork');
  return { page, next, fork };
}

/** Runs the tasks against a model that makes `size` calls, one a step. */
const stepping =
  (nth, ...tasks) =>
  async (lab, size) => {
    const model = endpoint([...Array.from({ length: size }, (_, n) => nth(n)), say('Done.'), say('Done.')]);
    const times = await inTabs(...tasks)(lab, size, { routes: model.routes });
    assert.equal(resultsIn(model.body()).length, size);
    return times;
  };

async function countFiles({ load, check }, { size }) {
  check((await (await load()).createAgent().files.glob('*.txt')).length, size, 'number of files');
}

async function makeThreads({ time, check }, { size }) {
  const { agent } = await (await import('/helpers/scripted.js')).scripted();
  await agent.warm();
  const [make] = await time(async () => {
    for (let n = 0; n < size; n++) check((await agent.thread(`t${n}`).send(`Hi ${n}`).result).text, 'Done.', 'reply');
  });
  return { make };
}

async function listThreads({ time, check }, { size }) {
  const { agent } = await (await import('/helpers/scripted.js')).scripted();
  await agent.warm();
  const [list, threads] = await time(() => agent.threads());
  check(threads.length, size, 'number of threads');
  const [another, { text }] = await time(() => agent.thread().send('Hi').result);
  check(text, 'Done.', 'reply');
  return { list, another };
}

async function delegate({ load, time, check }, { size }) {
  const { use } = await import('/helpers/scripted.js');
  let looks = 0;
  async function respond({ messages }) {
    const isChild = JSON.stringify(messages[0]).includes('Errand ');
    const replies = messages.filter(({ role }) => role === 'assistant').length;
    if (isChild && replies < 5) return { content: [use('look', {})] };
    if (isChild || replies) return { content: [{ type: 'text', text: 'Done.' }] };
    return { content: Array.from({ length: size }, (_, n) => use('task', { description: `Errand ${n}` })) };
  }
  const tools = [{ name: 'look', description: 'Looks.', readOnly: true, run: () => `${++looks}` }];
  const agent = (await load()).createAgent({ model: { id: 'script', respond }, tools });
  await agent.warm();
  const [run, { text }] = await time(() => agent.thread().send('Go').result);
  check(`${text} ${looks}`, `Done. ${size * 5}`, 'reply and number of calls');
  return { run };
}

/** The rows of this file. */
export const threadRows = {
  steps: atTwoSizes(
    200,
    'steps',
    {
      run: 'A run with a read-only site tool',
      page: 'Its last 50 messages, in a new tab',
      next: 'Its next reply, in that tab',
      fork: 'Fork it',
    },
    stepping(() => call('look', {}), runSteps, reopen),
  ),
  writes: atTwoSizes(
    20,
    'steps',
    { run: 'A run with `write_file`' },
    stepping((n) => call('write_file', { file_path: `${n}.txt`, content: 'x' }), runSteps, countFiles),
  ),
  threads: atTwoSizes(
    100,
    'threads',
    { make: 'Make threads of one exchange', list: 'List them, in a new tab', another: 'A reply in one more' },
    inTabs(makeThreads, listThreads),
  ),
  subagents: atTwoSizes(8, 'subagents', { run: 'Subagents of five calls each' }, inTabs(delegate)),
};
