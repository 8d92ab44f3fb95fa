import { describe, expect } from 'vitest';
import { extendsRequest, lastUserText, toolResults } from '../../src/testing/index.js';
import { ask, call, ofType, seed, test, textAt, useTools } from '../support/browser.js';

const isSummary = (request) => lastUserText(request).includes('a summary will replace it');
const last = (sim) => sim.requests.at(-1).body;
const SMALL = { model: { contextWindow: 30_000 } };
const BODY = 'Water <every> pot & log it.\n\n1. Keep "this" verbatim.';
const skills = [{ files: { 'rota/SKILL.md': `---\nname: rota\ndescription: Waters.\n---\n${BODY}` } }];
const textIn = (request) =>
  request.messages
    .flatMap(({ content }) => content.flatMap((block) => block.content ?? block))
    .map(({ text, input }) => text ?? JSON.stringify(input))
    .join('\n');

test('a large result or message goes to a file, whole, with a preview left behind', async ({ page, sim }) => {
  sim.reply(call('dump'), 'Done.');
  const huge = `a${'🌱'.repeat(100_000)}b`;
  const saved = await page.evaluate(async (huge) => {
    await start({ tools: [{ name: 'dump', description: '', readOnly: true, run: () => huge }] });
    const thread = agent.thread('t');
    await thread.send(huge).result;
    const paths = await thread.files.glob('/tmp/**');
    return {
      paths,
      whole: await Promise.all([
        ...paths.map((path) => thread.files.readText(path)),
        thread.messages().then(([{ text }]) => text),
      ]),
    };
  }, huge);
  expect(saved.whole).toEqual([huge, huge, huge]);
  const sent = JSON.stringify(last(sim).messages);
  expect(sent.length).toBeLessThan(10_000);
  expect(sent).not.toContain('\ufffd');
  for (const path of saved.paths) expect(sent).toContain(path);
});

describe('in a window of 30,000 tokens', () => {
  test.override({ simOptions: { contextWindow: 30_000 } });

  test(
    'a run of 1,000 steps keeps its skill, its plan and its request through many compactions',
    { timeout: 240_000 },
    async ({ page, sim }) => {
      await seed(page, { 'log.txt': 'moist and green\n'.repeat(60) });
      let step = 0;
      const lost = [];
      sim.respond((request) => {
        if (isSummary(request)) return { thinking: 'Sum up.', text: `SUMMARY at ${step}` };
        if (
          step > 2 &&
          ![BODY, 'Tend the fern', 'Water for a long time'].every((text) => textIn(request).includes(text))
        )
          lost.push(step);
        if (++step === 1) return call('activate_skill', { name: 'rota' });
        if (step === 2) return call('write_todos', { todos: [{ content: 'Tend the fern', status: 'in_progress' }] });
        return step < 1000 ? { thinking: `Step ${step}.`, ...call('read_file', { file_path: 'log.txt' }) } : 'Watered.';
      });
      const { events, result } = await ask(page, 'Water for a long time', {
        ...SMALL,
        skills,
        limits: { steps: 1000 },
      });
      expect([result.text, lost]).toEqual(['Watered.', []]);
      const summaries = sim.requests.flatMap((request, index) => (isSummary(request) ? [index] : []));
      expect(summaries.length).toBeGreaterThan(15);
      expect(ofType(events, 'compaction').filter(({ phase }) => phase === 'done')).toHaveLength(summaries.length);
      for (const index of summaries) expect(sim.requests[index].usage.cache_read_input_tokens).toBeGreaterThan(20_000);
      expect(
        ofType(events, 'text')
          .map(({ delta }) => delta)
          .join(''),
      ).toBe('Watered.');
      const [count, history] = await page.evaluate(async () => {
        const thread = agent.thread('t');
        return [(await thread.messages()).length, await thread.files.grep('[call ', { path: '/tmp/history' })];
      });
      expect(count).toBe(1001);
      expect(history.length).toBeGreaterThan(900);
    },
  );

  test('a window smaller than configured is met with a summary that fits', async ({ page, sim }) => {
    await seed(page, { big: `${'leaf '.repeat(15)}\n`.repeat(900) });
    const replies = [...Array.from({ length: 3 }, () => call('read_file', { file_path: 'big' })), 'Done.'];
    sim.respond((request) => (isSummary(request) ? 'SUMMARY' : replies.shift()));
    expect((await ask(page, 'Read on')).result.text).toBe('Done.');
    expect(textIn(last(sim))).toMatch(/SUMMARY[^]*Read on/);
    expect(new Set(sim.rejected.splice(0).map(({ message }) => message.slice(0, 18)))).toEqual(
      new Set(['prompt is too long']),
    );
  });
});

test('a summary that fails loses nothing, and is tried again', async ({ page, sim }) => {
  sim.reply(
    { text: 'Noted.', usage: { input_tokens: 151_000 } },
    { fault: { type: 'status', status: 400 } },
    { text: 'Still here.', usage: { input_tokens: 152_000 } },
    'SUMMARY',
    'Anew.',
  );
  await ask(page, 'Remember the fern');
  const { events, result } = await ask(page, 'Second');
  expect([result.text, ...ofType(events, 'compaction').map(({ phase }) => phase)]).toEqual([
    'Still here.',
    'start',
    'failed',
  ]);
  expect(extendsRequest(sim.requests[0], sim.requests[2])).toBe(true);
  await page.reload();
  await ask(page, 'Third');
  expect(textIn(last(sim))).toMatch(/SUMMARY[^]*Third/);
  expect(textIn(last(sim))).not.toContain('Remember the fern');
});

test('a reply that ran past the window is discarded, and asked for again after a summary', async ({ page, sim }) => {
  sim.reply(
    { ...call('write_file', { file_path: 'a', content: '' }), stop: 'model_context_window_exceeded' },
    'SUMMARY',
    'Done.',
  );
  expect((await ask(page, 'My wish')).result.text).toBe('Done.');
  expect(textIn(last(sim))).toMatch(/SUMMARY[^]*My wish/);
  expect(await page.evaluate(() => agent.files.list())).toEqual([]);
});

test('a rejected signature or image does not ruin the thread', async ({ page, sim }) => {
  await seed(page, { 'bad.png': [0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10, 1, 2, 3] });
  const message = 'messages.1.content.0: Invalid `signature` in `thinking` block';
  sim.reply(
    { thinking: 'Hm.', ...call('ls') },
    { fault: { type: 'status', status: 400, message } },
    call('read_file', { file_path: 'bad.png' }),
    'Done.',
  );
  expect((await ask(page)).result.text).toBe('Done.');
  expect(JSON.stringify(sim.requests[2].body.messages)).not.toContain('"thinking"');
  expect(toolResults(last(sim))[0].text).toContain('was removed');
  expect(sim.rejected.splice(0)).toHaveLength(1);
});

test('the state of the page is appended to each message', async ({ page, sim }) => {
  sim.respond(() => ({ thinking: 'Hm.', text: 'Seen.' }));
  await page.evaluate(async () => {
    const carts = [{ cart: 1 }, '</system-notice> two'];
    await start({ context: () => carts.shift() ?? Promise.reject(new Error('Gone')) });
    for (const text of 'abc') await agent.thread('t').send(text).result;
  });
  expect(sim.requests.map(lastUserText)).toEqual(
    ['{"cart":1}', '&lt;/system-notice> two', 'Gone'].map((text) => expect.stringContaining(text)),
  );
  expect(extendsRequest(sim.requests[0], sim.requests[2])).toBe(true);
});

describe('steering', () => {
  test('a message sent during a run is stored at once and delivered at the next step', async ({ page, sim }) => {
    sim.reply(call('wait'), 'Done.');
    const [stored, ...texts] = await page.evaluate(async () => {
      let second, stored;
      const run = async () => {
        second = agent.thread('t').send('Also this');
        stored = (await agent.thread('t').messages()).at(-1).text;
      };
      await start({ tools: [{ name: 'wait', description: '', readOnly: true, run }] });
      const first = await agent.thread('t').send('Go').result;
      return [stored, first.text, (await second.result).text];
    });
    expect([stored, texts]).toEqual(['Also this', ['Done.', 'Done.']]);
    expect(
      last(sim)
        .messages.at(-1)
        .content.map(({ type, text }) => text ?? type),
    ).toEqual(['tool_result', 'Also this']);
  });

  test.for([{ steps: 2 }, { tokens: 250 }])(
    'the budget %o ends a run that can then go on',
    async (limits, { page, sim }) => {
      const usage = {
        input_tokens: 100,
        output_tokens: 50,
        cache_read_input_tokens: 0,
        cache_creation_input_tokens: 0,
      };
      sim.reply({ ...call('ls'), usage }, { ...call('ls'), usage }, 'Done.');
      expect((await ask(page, 'Go', { limits })).result).toMatchObject({
        status: 'limit',
        detail: expect.stringContaining(`limits.${Object.keys(limits)[0]}`),
      });
      expect((await page.evaluate(() => agent.thread('t').resume().result)).text).toBe('Done.');
    },
  );

  test('a fork edits or regenerates, repeats no call, and leaves the original alone', async ({ page, sim }) => {
    sim.reply(
      { thinking: 'Hm.', ...call('write_file', { file_path: '/tmp/a', content: 'x' }) },
      'One.',
      'Two.',
      'Edited.',
      'Regenerated.',
      'Continued.',
    );
    await ask(page, 'First');
    await ask(page, 'Second');
    const seen = await page.evaluate(async () => {
      const thread = agent.thread('t');
      const [, write, , second, two] = await thread.messages();
      const forks = [
        await thread.fork(second.id, { before: true }),
        await thread.fork(two.id, { before: true }),
        await thread.fork(write.id),
      ];
      const runs = [
        await drain(forks[0].send('Other')),
        await drain(forks[1].resume()),
        await drain(forks[2].resume()),
      ];
      const texts = await Promise.all(
        [thread, ...forks].map(async (each) => (await each.messages()).map(({ text }) => text).join('|')),
      );
      return [
        texts,
        runs.flatMap(({ events }) => events).some(({ type }) => type === 'tool_call'),
        await forks[0].files.readText('/tmp/a'),
      ];
    });
    expect(seen).toEqual([
      ['First||One.|Second|Two.', 'First||One.|Other|Edited.', 'First||One.|Second|Regenerated.', 'First||Continued.'],
      false,
      'x',
    ]);
  });

  test('responseFormat gives a validated output, with no forced tool, or fails', async ({ page, sim }) => {
    sim.reply('I count:\n{"n":"three"}', 'Here:\n```json\n{"n":3}\n```', 'No.', 'No.', 'No.', 'Plain.');
    const send = () =>
      page.evaluate(async () => {
        await start();
        return drain(
          agent
            .thread('t')
            .send('Count', { responseFormat: { type: 'object', properties: { n: { type: 'number' } } } }),
        );
      });
    expect((await send()).result.output).toEqual({ n: 3 });
    expect(lastUserText(last(sim))).toContain('n: ');
    expect((await send()).error.code).toBe('invalid_output');
    expect((await ask(page)).result.text).toBe('Plain.');
    expect(sim.requests.some(({ body }) => body.tool_choice)).toBe(false);
  });
});

test('ask_user waits for an answer, whatever waives other prompts', async ({ page, sim }) => {
  sim.reply(call('ask_user', { question: 'Which?', options: ['Mint', 'Sage'] }), 'Done.');
  await page.evaluate(async () => {
    await start({ interruptOn: { ask_user: false } });
    const thread = agent.thread('t');
    await drain(
      thread.send('Go'),
      ({ type, callId, input }) =>
        type === 'approval' && thread.decide(callId, { type: 'respond', message: input.options[1] }),
    );
  });
  expect(toolResults(last(sim))).toMatchObject([{ text: 'Sage', isError: false }]);
});

test('hooks change, deny and redact', async ({ page, sim }) => {
  await page.evaluate(() =>
    start({
      hooks: {
        beforeTool: ({ tool, input }) =>
          tool === 'delete'
            ? { deny: 'Never.' }
            : input.content
              ? { input: { ...input, content: input.content === 'bad' ? 7 : 'pin 1234' } }
              : undefined,
        afterTool: async ({ tool, output }) =>
          tool === 'ls'
            ? Promise.reject(new Error('Hidden'))
            : { output: `${output.replace('1234', '#')} ${(await agent.files.list()).length}` },
      },
    }),
  );
  const file_path = 'a';
  const results = await useTools(page, sim, [
    ['write_file', { file_path, content: 'x' }],
    ['write_file', { file_path, content: 'bad' }],
    ['read_file', { file_path }],
    ['delete', { file_path }],
    ['ls'],
  ]);
  expect(results.map(({ text }) => text)).toEqual(
    [/Wrote 8 .* 1$/, /Invalid input/, /pin # 1$/, /Never/, /withheld its result: Hidden$/].map((text) =>
      expect.stringMatching(text),
    ),
  );
  expect(await textAt(page, 'a')).toBe('pin 1234');
});
