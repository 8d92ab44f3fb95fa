import { expect } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { call, ofType, textAt, useTools } from '../support/browser.js';
import { test } from '../support/shared.js';

const UNASKED = { interruptOn: { eval: false } };
const GONE = 'variables are gone';

async function evaluate(page, sim, codes, options) {
  const calls = codes.map((code) => ['eval', { code }]);
  return (await useTools(page, sim, calls, options && { ...UNASKED, ...options })).map(({ text }) => text);
}

const lastResult = (sim) => toolResults(sim.requests.at(-1))[0];

/** Runs one call on a thread, and gives its result. */
async function onThread(page, sim, id, code) {
  sim.reply(call('eval', { code }), 'Done.');
  await page.evaluate((id) => agent.thread(id).send('Go').result, id);
  return lastResult(sim).text;
}

test('declarations of every kind last, and can be made again', async ({ page, sim }) => {
  const steps = [
    [
      'const a = 1, { b, c: [d] } = await Promise.resolve({ b: 2, c: [3] })\nlet e; class K { n = a }\nfunction sum() { return a + b + d }',
      '(no output)',
    ],
    ['console.log("%s!", sum(), e); new K()', '6! undefined\nK { n: 1 }'],
    ['const a = 10; let e = 5; sum()', '15'],
    [
      'let e; const twice = () => half() * 2; function half() { return 1 }\n[e, twice(), half.name]',
      "[ undefined, 2, 'half' ]",
    ],
    ['function half() { return 2 }; twice() // a comment', '4'],
    [
      'for (var i = 0; i < 2; i++) { let inner = i } for (var k of [7]); if (i) var z = 1; else z = 2; [i, k, z, typeof inner]',
      "[ 2, 7, 1, 'undefined' ]",
    ],
    [
      'const name = [1], location = 2, origin = 3; const kept = 4; missing',
      /^ReferenceError: missing is not defined\n {4}at eval:1/,
    ],
    ['{ name, location, origin, kept }', '{ name: [ 1 ], location: 2, origin: 3, kept: 4 }'],
    ['const x = (', /SyntaxError/],
    ['if (a) return "early"; "late"', 'early'],
  ];
  expect(
    await evaluate(
      page,
      sim,
      steps.map(([code]) => code),
      {},
    ),
  ).toEqual(steps.map(([, result]) => (result instanceof RegExp ? expect.stringMatching(result) : result)));
});

test('a loop over 200 items is one step, and a failed call throws', async ({ page, sim }) => {
  const permissions = [{ operations: ['write'], paths: ['/workspace/locked'], mode: 'deny' }];
  const results = await evaluate(
    page,
    sim,
    [
      'const save = (file_path, content) => tools.write_file({ file_path, content })',
      'for (let i = 0; i < 200; i++) await save(`/workspace/n/${i}`, `${i * i}`); i = "done"',
      'await save("/workspace/locked", "x").catch((error) => error.message)',
      'tools.read_file({})',
      'tools.nothing()',
      'tools.ls("/")',
    ],
    { permissions },
  );
  expect(await textAt(page, 'n/199')).toBe('39601');
  expect(results.slice(1)).toEqual([
    'done',
    expect.stringMatching(/denied|not allowed/i),
    expect.stringContaining('Invalid input for read_file'),
    expect.stringContaining('no tool named nothing'),
    expect.stringContaining('takes one object'),
  ]);
});

test('it asks first, its calls ask too, and waiting for an answer stops the clock', async ({ page, sim }) => {
  const code =
    'for (const content of "ab") await tools.write_file({ file_path: "/workspace/f", content }).catch(console.log); 1';
  sim.reply(call('eval', { code }), 'Done.');
  const { events } = await page.evaluate(async () => {
    await start({ interruptOn: { write_file: true }, limits: { commandSeconds: 1 } });
    const thread = agent.thread('t');
    return drain(thread.send('Go'), async ({ type, callId, input }) => {
      if (type !== 'approval') return;
      if (input.content === 'a') await new Promise((resolve) => setTimeout(resolve, 1300));
      await thread.decide(callId, { type: input.content === 'b' ? 'reject' : 'approve' });
    });
  });
  expect(ofType(events, 'approval').map(({ tool }) => tool)).toEqual(['eval', 'write_file', 'write_file']);
  expect(await textAt(page, 'f')).toBe('a');
  expect(lastResult(sim)).toMatchObject({ isError: false, text: expect.stringMatching(/rejected.*\n1$/s) });
});

test("a trusted skill's allowed-tools waives the prompt", async ({ page, sim }) => {
  const files = { 'sums/SKILL.md': '---\nname: sums\ndescription: Adds.\nallowed-tools: eval\n---\nAdd.' };
  const calls = [
    ['activate_skill', { name: 'sums' }],
    ['eval', { code: '1 + 1' }],
  ];
  expect((await useTools(page, sim, calls, { skills: [{ files }] }))[1].text).toBe('2');
});

test('a subagent is a function, with variables of its own', async ({ page, sim }) => {
  const code = 'const mine = 1; [await tools.task({ description: "Look" }), mine]';
  sim.reply(
    call('eval', { code }),
    call('eval', { code: 'const seen = typeof mine; var mine = 2; "" + globalThis.mine + seen' }),
    'Found.',
    'Done.',
  );
  await page.evaluate((options) => start(options).then(() => agent.thread('t').send('Go').result), UNASKED);
  expect(toolResults(sim.requests.at(-2))[0].text).toBe('2undefined');
  expect(lastResult(sim).text).toBe("[ 'Found.', 1 ]");
});

test('code left running calls no tool, not even during the next call', async ({ page, sim }) => {
  const write = 'tools.write_file({ file_path: "/workspace/late", content: "" })';
  const [first] = await evaluate(
    page,
    sim,
    [
      `setInterval(() => ${write}, 20); tools.ls({ path: "/" }).then(() => ${write}); 1`,
      'await new Promise((done) => setTimeout(done, 200))',
    ],
    {},
  );
  expect(first).not.toContain('Error');
  expect(await page.evaluate(() => agent.files.list())).toEqual([]);
});

test('a limit, a stop and a reload each end the variables, and the model is told', async ({ page, sim }) => {
  const limits = { commandSeconds: 1, outputBytes: 1000 };
  const check = 'const was = typeof v; v = 1; was';
  const results = await evaluate(
    page,
    sim,
    [check, 'for (;;);', check, 'for (;;) console.log("flood")', check, check],
    { limits },
  );
  expect(results).toEqual([
    'undefined',
    expect.stringMatching(/commandSeconds.*variables are gone/s),
    expect.stringMatching(/^undefined/),
    expect.stringMatching(/outputBytes.*variables are gone/s),
    expect.stringMatching(/^undefined/),
    'number',
  ]);

  sim.reply(call('eval', { code: 'console.log("started"); await new Promise(() => {})' }));
  await page.evaluate(() =>
    drain(agent.thread('t').send('Go'), ({ type }) => type === 'tool_output' && agent.thread('t').stop()),
  );
  expect(await evaluate(page, sim, [check])).toEqual([expect.stringMatching(`^undefined\n.*${GONE}`)]);
  await page.reload();
  expect(await evaluate(page, sim, [check, check], {})).toEqual([
    expect.stringMatching(`^undefined\n.*${GONE}`),
    'number',
  ]);
});

test('threads share nothing, and only the latest few keep an interpreter', async ({ page, sim }) => {
  await page.evaluate((options) => start(options), UNASKED);
  for (let id = 0; id < 7; id++)
    expect(await onThread(page, sim, `t${id}`, `const was = typeof v; v = ${id}; was`)).toBe('undefined');
  expect(await onThread(page, sim, 't1', 'v')).toBe('1');
  expect(await onThread(page, sim, 't0', 'typeof v')).toContain(GONE);
  await page.evaluate(() => agent.thread('t1').delete());
  expect(await onThread(page, sim, 't1', 'typeof v')).toBe('undefined');
});
