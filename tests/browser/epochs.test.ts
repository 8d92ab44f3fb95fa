import fc from 'fast-check';
import { expect } from 'vitest';
import { extendsRequest } from '../../src/testing/index.js';
import { test } from '../support/browser.js';

const CALLS = {
  look: { name: 'look' },
  pay: { name: 'pay' },
  write: { name: 'write_file', input: { file_path: '/memories/AGENTS.md', content: 'Likes ferns.' } },
  plan: { name: 'write_todos', input: { todos: [{ content: 'x', status: 'pending' }] } },
  skill: { name: 'activate_skill', input: { name: 'rota' } },
  task: { name: 'task', input: { description: 'Help' } },
  background: { name: 'task', input: { description: 'Help', background: true } },
  unknown: { name: 'nothing' },
};

const replies = fc.array(fc.array(fc.constantFrom(...Object.keys(CALLS)), { maxLength: 3 }), {
  minLength: 25,
  maxLength: 25,
});
const action = fc.constantFrom(
  'send',
  'send',
  'stop',
  'approve',
  'approve',
  'reject',
  'skill',
  'unskill',
  'restart',
  'resume',
);
const actions = fc.array(fc.tuple(action, fc.nat(40)), { minLength: 20, maxLength: 20 });

test.for(
  fc
    .sample(fc.tuple(replies, actions), { seed: 4, numRuns: Number(process.env.RUNS ?? 8) })
    .map((sample, index) => [index, ...sample]),
)(
  'mix %i: each request extends the last, no message is lost and no payment is made twice',
  async ([, replies, actions], { page, sim }) => {
    const isChild = (request) => request.system[0].text.includes('You are a subagent');
    sim.respond((request) => {
      const calls = isChild(request) ? (request.messages.length === 1 ? ['pay'] : []) : (replies.shift() ?? []);
      return { thinking: 'Hm.', text: 'On it.', calls: calls.map((name) => CALLS[name]), delayMs: 1 };
    });

    const { paid, approved, sent, status } = await page.evaluate(async (actions) => {
      const [paid, approved, sent] = [[], [], []];
      const tools = [
        { name: 'look', description: '', readOnly: true, run: () => 'Seen.' },
        { name: 'pay', description: '', run: (_, { callId }) => paid.push(callId) },
      ];
      const thread = () => agent.thread('t');
      const decide = (callId, type) => {
        if (type === 'approve') approved.push(callId);
        return failure(thread().decide(callId, { type }));
      };
      const decideOne = async (type) => {
        const [approval] = (await thread().state()).approvals;
        if (approval) await decide(approval.callId, type);
      };
      const steps = {
        async send() {
          sent.push(`message ${sent.length};`);
          for await (const { message } of thread().send(sent.at(-1))) if (message?.text === sent.at(-1)) break;
        },
        stop: () => thread().stop(),
        resume: () => void thread().resume(),
        approve: () => decideOne('approve'),
        reject: () => decideOne('reject'),
        skill: () =>
          agent.skills.add({
            files: { 'rota/SKILL.md': `---\nname: rota\ndescription: Version ${sent.length}.\n---\nWater.` },
          }),
        unskill: () => failure(agent.skills.remove('rota')),
        restart: () => agent.close().then(() => start({ tools })),
      };
      await start({ tools });
      await steps.send();
      for (const [name, pause] of actions) {
        await new Promise((resolve) => setTimeout(resolve, pause));
        await steps[name]();
      }
      const { result, error } = await drain(
        thread().resume(),
        ({ type, callId }) => type === 'approval' && decide(callId, 'approve'),
      );
      return { paid, approved, sent, status: result?.status ?? error };
    }, actions);

    expect(status).toBe('done');
    expect(new Set(paid).size).toBe(paid.length);
    expect(approved).toEqual(expect.arrayContaining(paid));
    const main = sim.requests.map(({ body }) => body).filter((body) => !isChild(body));
    expect(main.slice(1).filter((request, index) => !extendsRequest(main[index], request))).toEqual([]);
    expect(JSON.stringify(main.at(-1)).match(/message \d+;/g)).toEqual(sent);
  },
);
