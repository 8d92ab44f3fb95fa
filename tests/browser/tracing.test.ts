import { build } from 'esbuild';
import { beforeAll, beforeEach, expect } from 'vitest';
import { call, test } from '../support/browser.js';
import { shareTab } from '../support/shared-tab.js';
import { ROOT } from '../support/site.js';

shareTab();

const APP = `
import { trace } from '@opentelemetry/api';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { traceAgent } from 'deeptab/otel';
const exporter = new InMemorySpanExporter();
let open = 0;
const counter = { onStart: () => open++, onEnd: () => open-- };
trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter), counter] }));
window.traceAgent = traceAgent;
window.report = () => ({
  open,
  spans: exporter.getFinishedSpans().map((span) => {
    const { name, kind, attributes, status, events, parentSpanContext } = span;
    return { ...span.spanContext(), parent: parentSpanContext?.spanId, name, kind, attributes, status, events };
  }),
});`;

let app;
beforeAll(async () => {
  const { outputFiles } = await build({ stdin: { contents: APP, resolveDir: ROOT }, bundle: true, write: false });
  app = outputFiles[0].text;
});
beforeEach(({ page }) => page.addScriptTag({ content: app }).then(() => {}));

/** Traces a run on each thread, approving everything, and gives the spans. None may be left open. */
async function traced(page, { options, tracing, threads = ['t'], stopAt }) {
  const { spans, open } = await page.evaluate(
    async ([options, tracing, threads, stopAt]) => {
      await start({ ...options, model: { apiKey: 'sk-private' } });
      traceAgent(agent, tracing);
      const runs = threads.map((id) => {
        const thread = agent.thread(id);
        return drain(thread.send('A private question'), ({ type, callId, parentCallId }) => {
          if (type === stopAt && parentCallId) return thread.stop();
          return type === 'approval' && thread.decide(callId, { type: 'approve' });
        });
      });
      await Promise.all(runs);
      return report();
    },
    [options, tracing, threads, stopAt],
  );
  expect(open).toBe(0);
  return spans;
}

/** The spans as indented lines, each with its error's type. */
function outline(spans, parent, indent = '') {
  return spans
    .filter((span) => span.parent === parent)
    .flatMap(({ name, spanId, attributes }) => [
      `${indent}${name.replace(' claude-sonnet-5-6', '')} ${attributes['error.type'] ?? ''}`.trimEnd(),
      ...outline(spans, spanId, `${indent}  `),
    ]);
}

const busy = { fault: { type: 'status', status: 529, message: 'private', headers: { 'retry-after-ms': '1' } } };
const story = [
  busy,
  call('task', { description: 'A private task' }),
  call('read_file', { file_path: 'private.txt' }),
  'A private finding',
  call('write_file', { file_path: 'a.txt', content: 'private words' }),
  { thinking: 'A private thought', text: 'A private answer' },
];

test('nests requests, calls and subagents in a run, with their tokens and no content', async ({ page, sim }) => {
  sim.reply(...story);
  const spans = await traced(page, { options: { interruptOn: { write_file: true } }, tracing: { name: 'shop' } });
  expect(outline(spans)).toEqual([
    'invoke_agent shop',
    '  chat overloaded',
    '  chat',
    '  execute_tool task',
    '    invoke_agent general-purpose',
    '      chat',
    '      execute_tool read_file tool_error',
    '      chat',
    '  chat',
    '  execute_tool write_file',
    '  chat',
  ]);
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);
  const { usage } = sim.requests.at(-1);
  expect(spans.at(-2)).toMatchObject({
    kind: 2,
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'anthropic',
      'gen_ai.request.model': 'claude-sonnet-5-6',
      'gen_ai.conversation.id': 't',
      'gen_ai.response.finish_reasons': ['end_turn'],
      'gen_ai.usage.input_tokens':
        usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
      'gen_ai.usage.output_tokens': usage.output_tokens,
    },
  });
  expect(spans.at(-3).events.map(({ name }) => name)).toEqual(['deeptab.approval', 'deeptab.decision']);
  expect(JSON.stringify(spans)).not.toContain('private');
});

test('records content when asked to, but never the key', async ({ page, sim }) => {
  sim.reply(...story);
  const spans = await traced(page, { tracing: { content: true } });
  const read = (span, name) => JSON.parse(span.attributes[`gen_ai.${name}`]);
  expect(read(spans.at(-1), 'input.messages')).toEqual([
    { role: 'user', parts: [{ type: 'text', content: 'A private question' }] },
  ]);
  expect(read(spans.at(-2), 'output.messages')[0]).toMatchObject({
    parts: [{ type: 'reasoning' }, { type: 'text', content: 'A private answer' }],
    finish_reason: 'end_turn',
  });
  expect(read(spans.at(-3), 'tool.call.arguments').content).toBe('private words');
  expect(JSON.stringify(spans)).not.toContain('sk-private');
});

test('keeps threads apart, and marks a run that failed', async ({ page, sim }) => {
  sim.reply('Fine.', { fault: { type: 'status', status: 400 } });
  const spans = await traced(page, { threads: ['a', 'b'] });
  expect(new Set(spans.map(({ traceId, attributes }) => traceId + attributes['gen_ai.conversation.id'])).size).toBe(2);
  expect(outline(spans).sort()).toEqual([
    '  chat',
    '  chat request_rejected',
    'invoke_agent deeptab',
    'invoke_agent deeptab request_rejected',
  ]);
});

test('a stop ends the spans of a background subagent', async ({ page, sim }) => {
  sim.reply(call('task', { description: 'Wait', background: true }));
  sim.respond(() => ({ text: 'Working', fault: { type: 'stall' } }));
  const spans = await traced(page, { stopAt: 'text' });
  expect(outline(spans).join('\n')).toContain('  execute_tool task\n    invoke_agent general-purpose\n      chat');
  const statuses = spans.flatMap(({ attributes }) => attributes['deeptab.status'] ?? []);
  expect(statuses).toEqual(['stopped', 'stopped']);
});

test('a summary, and a call that code makes, have spans in their place', async ({ page, sim }) => {
  const overflow = { fault: { type: 'status', status: 400, message: 'prompt is too long' } };
  sim.reply(call('eval', { code: 'await tools.ls({})' }), overflow, 'A summary.', 'Done.');
  expect(outline(await traced(page, {}))).toEqual([
    'invoke_agent deeptab',
    '  chat',
    '  execute_tool eval',
    '    execute_tool ls',
    '  chat context_overflow',
    '  compact',
    '    chat',
    '  chat',
  ]);
});
