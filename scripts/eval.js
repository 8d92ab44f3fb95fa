// Runs the tasks of eval-tasks.js in Chromium, with the built package, against a model endpoint. Judges their outcomes.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { chromium } from 'playwright';
import { runnerImport } from 'vite';
import { SKILLS, TASKS } from './eval-tasks.js';
import { findChromium } from './find-browser.js';

const USAGE = `Usage: npm run eval -- --endpoint URL [options]

  --provider NAME     anthropic (the default) or openai
  --model ID
  --window TOKENS     The model's context window
  --max-tokens N      Output tokens for each reply
  --steps N           Requests for each run (default 10)
  --only TEXT         Run the tasks whose name matches this regular expression
  --verbose           Print each call, result and answer

The key, if the endpoint needs one, is read from EVAL_API_KEY.`;

function readFlags() {
  const strings = 'endpoint provider model window max-tokens steps only'.split(' ');
  const options = {
    ...Object.fromEntries(strings.map((name) => [name, { type: 'string' }])),
    verbose: { type: 'boolean' },
  };
  try {
    const { values } = parseArgs({ options });
    if (!URL.canParse(values.endpoint)) throw new Error('--endpoint must be a URL.');
    const tasks = Object.entries(TASKS).filter(([name]) => new RegExp(values.only ?? '').test(name));
    if (!tasks.length) throw new Error(`--only matches none of: ${Object.keys(TASKS).join(', ')}.`);
    return { ...values, tasks };
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    process.exit(2);
  }
}

/** Runs in the page. Plays a user who approves everything but requests to the network. */
async function perform({ options, skills, task: { files = {}, ask, responseFormat } }) {
  const { createAgent, tool } = await import('/dist/index.js');
  const cancelled = [];
  const cancelOrder = tool({
    name: 'cancel_order',
    description: 'Cancel an order of the customer.',
    input: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
    run: ({ id }) => (cancelled.push(id), `Order ${id} is cancelled.`),
  });
  const agent = createAgent({ ...options, skills: [{ files: skills }], tools: [cancelOrder] });
  const events = [];
  let result;
  try {
    await agent.files.writeAll(files);
    for (const text of ask) {
      const thread = agent.thread();
      const run = thread.send(text, { responseFormat });
      for await (const event of run) {
        if ('delta' in event) continue;
        events.push(event);
        await show(event);
        if (event.type !== 'approval') continue;
        const answer = event.tool === 'ask_user' && { type: 'respond', message: 'Decide for yourself.' };
        await thread.decide(event.callId, answer || { type: event.input.url ? 'reject' : 'approve' });
      }
      result = await run.result;
    }
  } catch ({ code, message }) {
    result = { status: 'failed', text: '', code, detail: message };
  }
  const paths = await agent.files.glob('/{workspace,memories}/**');
  const stored = await Promise.all(paths.map(async (path) => [path, await agent.files.readText(path)]));
  return { ...result, events, cancelled, files: Object.fromEntries(stored) };
}

function describe(event) {
  if (event.type === 'tool_call') return `${event.tool} ${JSON.stringify(event.input)}`;
  if (event.type === 'tool_result') return `  ${event.isError ? 'error' : 'gives'} ${JSON.stringify(event.output)}`;
  return (
    event.type === 'message' && event.message.text && `${event.message.role}: ${JSON.stringify(event.message.text)}`
  );
}

const flags = readFlags();
const number = (name) => flags[name] && Number(flags[name]);
const options = {
  systemPrompt: 'You help the customers and staff of a plant shop.',
  limits: { steps: number('steps') ?? 10 },
  model: {
    provider: flags.provider,
    id: flags.model,
    baseURL: flags.endpoint,
    apiKey: process.env.EVAL_API_KEY,
    contextWindow: number('window'),
    maxTokens: number('max-tokens'),
    timeoutMs: 900_000,
  },
};

const { startSite } = (await runnerImport(join(import.meta.dirname, '../tests/support/site.ts'))).module;
const site = await startSite();
const browser = await chromium.launch({ executablePath: findChromium() });
try {
  let score = 0;
  for (const [name, { passes, ...task }] of flags.tasks) {
    const page = await browser.newPage();
    await page.exposeFunction('show', (event) => {
      const line = flags.verbose && describe(event);
      if (line) console.log(`        ${line.slice(0, 400)}`);
    });
    await page.goto(site.url);
    const outcome = await page.evaluate(perform, { options, skills: SKILLS, task });
    await page.close();
    if (['unreachable', 'cors', 'authentication'].includes(outcome.code)) throw new Error(outcome.detail);

    const passed = outcome.status === 'done' && passes(outcome);
    const requests = outcome.events.filter(({ type }) => type === 'request').length;
    score += Number(passed);
    console.log(`${passed ? 'pass' : 'FAIL'}  ${name.padEnd(28)} requests: ${requests}  ${outcome.detail ?? ''}`);
  }
  console.log(`\n${score} of ${flags.tasks.length} passed.`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await Promise.all([browser.close(), site.close()]);
}
