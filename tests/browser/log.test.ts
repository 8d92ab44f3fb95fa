import fc from 'fast-check';
import { expect } from 'vitest';
import { apply, carriedOf, emptyState, summarise } from '../../src/agent/state.js';
import { test } from '../support/browser.js';
import { rawStorage } from '../support/raw.js';

const REPLIES = [
  { calls: [{ name: 'pay' }] },
  { calls: [{ name: 'write_file', input: { file_path: 'a', content: 'A' } }, { name: 'pay' }] },
  { calls: [{ name: 'write_todos', input: { todos: [{ content: 'x', status: 'pending' }] } }] },
  { calls: [{ name: 'task', input: { description: 'Help', background: true } }] },
  { calls: [{ name: 'ls' }], usage: { input_tokens: 160_000 } },
  { calls: [{ name: 'ls' }], usage: { input_tokens: 160_000 } },
  { text: 'Cut', stop: 'max_tokens' },
  { text: 'Done.' },
];
const COMMANDS = ['send', 'send', 'stop', 'approve', 'always', 'reject', 'resume', 'reload', 'reconfigure', 'fork'];

const exactly = (length, item) => fc.array(item, { minLength: length, maxLength: length });
const sequence = fc.tuple(
  exactly(30, fc.constantFrom(...REPLIES)),
  exactly(20, fc.tuple(fc.constantFrom(...COMMANDS), fc.nat(30))),
);

function fold(entries, from = 1, to = entries.length) {
  const state = emptyState();
  for (let seq = from; seq <= to; seq++) apply(state, entries[seq - 1], seq);
  return state;
}

test.for(fc.sample(sequence, { seed: 8, numRuns: Number(process.env.RUNS ?? 2) }))(
  'after any commands and reloads, a log folds to one state from its start and from its last epoch (%#)',
  async ([replies, commands], { page, sim }) => {
    sim.respond((request) => {
      if (JSON.stringify(request.messages.at(-1)).includes('context is nearly full')) return 'Summary.';
      if (JSON.stringify(request.system).includes('You are a subagent'))
        return request.messages.length === 1 ? REPLIES[0] : 'Paid.';
      return { thinking: 'Hm.', ...(replies.shift() ?? { text: 'Done.' }) };
    });
    await page.evaluate(rawStorage);
    const { stores } = await page.evaluate(async (commands) => {
      const options = { tools: [{ name: 'pay', description: '', run: () => 'Paid.' }], systemPrompt: 'Be brief.' };
      const thread = () => agent.thread('t');
      const decide = async (decision) => {
        for (const { callId } of (await thread().state()).approvals) await failure(thread().decide(callId, decision));
      };
      const steps = {
        async send() {
          for await (const { type } of thread().send('Go')) if (type === 'request' || type === 'waiting') break;
        },
        stop: () => thread().stop(),
        approve: () => decide({ type: 'approve' }),
        always: () => decide({ type: 'approve', always: true }),
        reject: () => decide({ type: 'reject' }),
        resume: () => void thread().resume(),
        reload: () => agent.close().then(() => start(options)),
        reconfigure: () => ((options.systemPrompt += '!'), steps.reload()),
        fork: async () => thread().fork((await thread().messages()).at(-1).id),
      };
      await start(options);
      for (const [name, pause] of [['send'], ...commands, ['stop'], ['reconfigure'], ['send']]) {
        await steps[name]();
        await new Promise((resolve) => setTimeout(resolve, pause));
      }
      await agent.close();
      return raw.dump();
    }, commands);

    const revive = (value) => JSON.parse(JSON.stringify(value, (_, item) => (item?.$undefined ? undefined : item)));
    for (const [id, record] of revive(stores.logs.records)) {
      const own = revive(stores.entries.records.filter(([[log]]) => log === id));
      const entries = own.map(([, entry]) => entry);
      expect(own.map(([[, seq]]) => seq)).toEqual(Array.from({ length: record.last }, (_, at) => at + 1));
      if (id === 't') expect(entries.filter(({ type }) => type === 'epoch').length).toBeGreaterThan(1);
      expect(fold(entries, record.epoch)).toEqual(fold(entries));
      expect(record.state).toEqual(summarise(fold(entries)));
      // An epoch drops nothing of what the entries before it came to. It tells the model its facts anew.
      entries.forEach(({ type, carried }, before) => {
        if (type === 'epoch') expect(carried).toEqual({ ...carriedOf(fold(entries, 1, before)), known: carried.known });
      });
    }
  },
);
