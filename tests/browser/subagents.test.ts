import { expect } from 'vitest';
import { lastUserText, toolResults } from '../../src/testing/index.js';
import { ask, call, ofType, seed, test, textAt } from '../support/browser.js';

const isChild = (request) => request.system[0].text.includes('You are a subagent');
const taskOf = (request) => request.messages[0].content[0].text;
const steps = (request) => request.messages.filter(({ role }) => role === 'assistant').length;
const task = (description, more, id) => ({ name: 'task', input: { description, ...more }, id });
const mainRequests = (sim) => sim.requests.map(({ body }) => body).filter((body) => !isChild(body));
const childRequests = (sim) => sim.requests.map(({ body }) => body).filter(isChild);
const toolNames = (request) => (request.tools ?? []).map(({ name }) => name);

/** The main agent gives `main` in order, and `child` answers for every subagent. */
function script(sim, main, child) {
  sim.respond((request) => (isChild(request) ? child(request) : main.shift()));
}

test('a subagent has its own context, shares the files, and gives back only its answer', async ({ page, sim }) => {
  script(sim, [{ calls: [task('Write it', {}, 'T')] }, 'Done.'], (request) =>
    steps(request)
      ? 'It is written.'
      : { text: 'Private note.', ...call('write_file', { file_path: 'a', content: 'x' }, 'w') },
  );
  const { events, result } = await ask(page, 'Secret wish');
  expect(JSON.stringify(childRequests(sim))).not.toContain('Secret wish');
  expect(JSON.stringify(mainRequests(sim))).not.toContain('Private note');
  expect(toolResults(mainRequests(sim)[1])).toEqual([{ id: 'T', text: 'It is written.', isError: false }]);
  expect(await textAt(page, 'a')).toBe('x');
  expect(ofType(events, 'tool_result')[0]).toMatchObject({ callId: 'T/w', parentCallId: 'T' });
  expect(ofType(events, 'subagent').map(({ status }) => status)).toEqual(['running', 'done']);
  expect(result.usage.outputTokens).toBe(sim.requests.reduce((sum, { usage }) => sum + usage.output_tokens, 0));
  expect(await page.evaluate(async () => (await agent.threads()).length)).toBe(1);
});

test('a named subagent has its own prompt, tools, skills, model and format', async ({ page, sim }) => {
  const replies = [
    call('activate_skill', { name: 'own' }),
    call('write_file', { file_path: 'a', content: '' }),
    call('count'),
    'Three.',
    '{"n":3}',
  ];
  script(
    sim,
    [{ calls: [task('Count', { subagent_type: 'counter' }), task('x', { subagent_type: 'none' })] }, 'Done.'],
    () => replies.shift(),
  );
  await page.evaluate(async () => {
    const count = { name: 'count', description: '', readOnly: true, run: () => 3 };
    const skills = [{ files: { 'own/SKILL.md': '---\nname: own\ndescription: Counts well.\n---\nUse fingers.' } }];
    const responseFormat = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] };
    const counter = {
      name: 'counter',
      description: 'Counts.',
      systemPrompt: 'You count.',
      tools: ['ls', count],
      skills,
      model: 'claude-haiku-5-5',
      responseFormat,
    };
    await start({ subagents: [counter] });
    await agent.thread('t').send('Go').result;
  });
  const [first, ...later] = childRequests(sim);
  expect([first.model, toolNames(first)]).toEqual(['claude-haiku-5-5', ['ls', 'activate_skill', 'count']]);
  expect(first.system[0].text).toMatch(/^You count\.[^]*Counts well/);
  expect(later.slice(0, 3).map((request) => toolResults(request)[0].text)).toEqual([
    expect.stringContaining('Use fingers'),
    expect.stringContaining('no tool named write_file'),
    '3',
  ]);
  expect(JSON.stringify(mainRequests(sim)[0])).not.toContain('Counts well');
  expect(toolResults(mainRequests(sim)[1])).toMatchObject([
    { text: '{"n":3}' },
    { isError: true, text: expect.stringContaining('general-purpose, counter') },
  ]);
});

test('no subagent gets more than its parent has, and depth is limited', async ({ page, sim }) => {
  await seed(page, { secret: 'x' });
  script(sim, [{ calls: [task('outer', { subagent_type: 'reader' })] }, 'Done.'], (request) => {
    if (steps(request)) return 'Over.';
    const tries = [
      { name: 'read_file', input: { file_path: 'secret' } },
      { name: 'delete', input: { file_path: 'secret' } },
      task('deeper'),
    ];
    return { calls: taskOf(request) === 'outer' ? [task('inner', { subagent_type: 'open' })] : tries };
  });
  const rule = (mode) => [{ operations: ['read'], paths: ['/workspace/secret'], mode }];
  await ask(page, 'Go', {
    subagents: [
      { name: 'reader', description: '', tools: ['read_file', 'task'], permissions: rule('deny') },
      { name: 'open', description: '', tools: ['read_file', 'delete', 'task'], permissions: rule('allow') },
    ],
  });
  expect(toolResults(childRequests(sim)[2]).map(({ text }) => text)).toEqual(
    ['Permission denied', 'no tool named delete', 'limits.subagentDepth'].map((text) => expect.stringContaining(text)),
  );
});

test('subagents run in parallel, four at once', async ({ page, sim }) => {
  const held = [];
  script(
    sim,
    [{ calls: [1, 2, 3, 4, 5, 6].map((n) => task(`job ${n}`)) }, 'Done.'],
    (request) => new Promise((resolve) => held.push(() => resolve(taskOf(request)))),
  );
  const run = ask(page);
  await expect.poll(() => held.length).toBe(4);
  held.splice(0, 1)[0]();
  await expect.poll(() => held.length).toBe(4);
  expect(childRequests(sim)).toHaveLength(5);
  held
    .splice(0)
    .reverse()
    .forEach((release) => release());
  await expect.poll(() => held.length).toBe(1);
  held[0]();
  await run;
  expect(toolResults(mainRequests(sim)[1]).map(({ text }) => text)).toEqual([1, 2, 3, 4, 5, 6].map((n) => `job ${n}`));
});

test('three parallel subagents each wait for an approval across a reload, and finish', async ({
  page,
  context,
  sim,
}) => {
  await context.addInitScript(() => {
    const run = ({ who }) => (localStorage.paid = (localStorage.paid ?? '') + who);
    window.bank = () => start({ tools: [{ name: 'pay', description: '', run }] });
  });
  await page.reload();
  script(sim, [{ thinking: 'Split.', calls: ['a', 'b', 'c'].map((who) => task(who)) }, 'All paid.'], (request) =>
    steps(request)
      ? `Paid ${taskOf(request)}.`
      : { thinking: 'Pay.', ...call('pay', { who: taskOf(request) }, 'same') },
  );
  await page.evaluate(() => bank().then(() => void agent.thread('t').send('Go')));
  await expect.poll(() => page.evaluate(async () => (await agent.thread('t').state()).approvals.length)).toBe(3);
  await page.reload();
  const { events, result } = await page.evaluate(async () => {
    await bank();
    const thread = agent.thread('t');
    await thread.decide((await thread.state()).approvals[0].callId, { type: 'approve' });
    return drain(
      thread.resume(),
      ({ type, callId }) => type === 'approval' && thread.decide(callId, { type: 'approve' }),
    );
  });
  expect([result.text, ofType(events, 'approval').length, childRequests(sim).length]).toEqual(['All paid.', 2, 6]);
  expect((await page.evaluate(() => localStorage.paid)).split('').sort()).toEqual(['a', 'b', 'c']);
});

test('a fork starts from the context of its parent', async ({ page, sim }) => {
  script(
    sim,
    [{ thinking: 'Hm.', ...call('ls') }, { calls: [task('Go on', { fork: true })] }, 'Done.'],
    () => 'Forked.',
  );
  await ask(page, 'The code word is fern');
  expect(childRequests(sim)[0].messages.map(({ content }) => content[0].text ?? content[0].type)).toEqual([
    'The code word is fern',
    'tool_use',
    'tool_result',
    'Go on',
  ]);
});

test.for([
  { who: 'the model', message: 'Please audit', main: [call('activate_skill', { name: 'audit' }), 'Done.'] },
  { who: 'the user', message: '/audit now', main: ['Done.'] },
])('a skill with context: fork runs in a subagent when $who starts it', async ({ message, main }, { page, sim }) => {
  script(sim, [...main], () => 'Audit passed.');
  const files = {
    'audit/SKILL.md': '---\nname: audit\ndescription: Audits.\ncontext: fork\nagent: Explore\n---\nCheck every pot.',
  };
  await ask(page, message, { skills: [{ files }] });
  expect(JSON.stringify(childRequests(sim)[0].messages)).toMatch(new RegExp(`(?=.*${message}).*Check every pot`));
  expect(JSON.stringify(mainRequests(sim))).not.toContain('Check every pot');
  expect(lastUserText(mainRequests(sim).at(-1))).toContain('Audit passed.');
});

test('a background subagent can be checked and messaged, outlives a reload, and wakes its parent', async ({
  page,
  sim,
}) => {
  const manage = (action, message) => call('manage_task', { task_id: 'B', action, message });
  let reloaded = false;
  script(
    sim,
    [
      { calls: [task('Dig', { background: true }, 'B')] },
      manage('check'),
      manage('message', 'Deeper'),
      'Waiting.',
      'Awake.',
    ],
    (request) => (reloaded ? `Heard: ${lastUserText(request)}` : { fault: { type: 'stall' } }),
  );
  await page.evaluate(() => start().then(() => void agent.thread('t').send('Go')));
  await expect.poll(() => page.evaluate(async () => (await agent.thread('t').messages()).at(-1).text)).toBe('Waiting.');
  expect(toolResults(mainRequests(sim)[2])[0].text).toContain('At work');
  await page.reload();
  reloaded = true;
  expect((await page.evaluate(() => start().then(() => agent.thread('t').resume().result))).text).toBe('Awake.');
  expect(lastUserText(mainRequests(sim).at(-1))).toMatch(/B has finished[^]*Deeper/);
});

test('cancelling a background subagent withdraws its approval', async ({ page, sim }) => {
  let asked;
  const cancel = new Promise(
    (resolve) => (asked = () => resolve(call('manage_task', { task_id: 'B', action: 'cancel' }))),
  );
  await page.exposeFunction('asked', asked);
  script(sim, [{ calls: [task('Dig', { background: true }, 'B')] }, cancel, 'Done.'], () =>
    call('write_file', { file_path: 'a', content: '' }),
  );
  const { events, result } = await page.evaluate(async () => {
    await start({ interruptOn: { write_file: true } });
    return drain(agent.thread('t').send('Go'), ({ type }) => type === 'approval' && asked());
  });
  expect(result.text).toBe('Done.');
  expect(ofType(events, 'decision')).toMatchObject([{ parentCallId: 'B', decision: { type: 'reject' } }]);
  expect(await page.evaluate(() => agent.files.list())).toEqual([]);
});

test('stop reaches subagents of both kinds, and a failed one is an error for its parent', async ({ page, sim }) => {
  script(
    sim,
    [{ calls: [task('a', { background: true }), task('b')] }, { calls: [task('fail')] }, 'Done.'],
    (request) =>
      taskOf(request) === 'fail' ? { fault: { type: 'status', status: 404 } } : { text: 'x', fault: { type: 'stall' } },
  );
  const { events, result } = await page.evaluate(async () => {
    await start();
    let speaking = 0;
    return drain(
      agent.thread('t').send('Go'),
      ({ type }) => type === 'text' && ++speaking === 2 && agent.thread('t').stop(),
    );
  });
  expect([
    result.status,
    ...ofType(events, 'subagent')
      .slice(2)
      .map(({ status }) => status),
  ]).toEqual(Array(3).fill('stopped'));
  expect((await ask(page)).result.text).toBe('Done.');
  expect(childRequests(sim)).toHaveLength(3);
  expect(toolResults(mainRequests(sim).at(-1))).toMatchObject([
    { isError: true, text: expect.stringContaining('did not finish') },
  ]);
});
