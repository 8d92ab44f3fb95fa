import { afterAll, describe, expect, test } from 'vitest';
import { startSimulator } from '../src/testing/index.js';

const sim = await startSimulator();
sim.respond(() => 'ok');
afterAll(() => sim.close());

const user = (...content) => ({ role: 'user', content });
const assistant = (...content) => ({ role: 'assistant', content });
const text = (text, more) => ({ type: 'text', text, ...more });
const call = (id, more) => ({ type: 'tool_use', id, name: 'ls', input: {}, ...more });
const result = (id, more) => ({ type: 'tool_result', tool_use_id: id, content: 'ok', ...more });
const tool = (more) => ({ name: 'ls', input_schema: { type: 'object' }, ...more });
const hi = user(text('Hi'));
const yes = assistant(text('Yes'));
const note = { role: 'system', content: 'Be brief.' };
const search = { type: 'server_tool_use', id: 'srv_1', name: 'web_search', input: {} };
const mark = (ttl) => ({ cache_control: { type: 'ephemeral', ttl } });
const turns = (...messages) => ({ messages });
const says = (...blocks) => turns(user(...blocks));
const answered = (...blocks) => turns(hi, assistant(call('a')), user(...blocks));
const schema = (more) => ({ tools: [tool({ input_schema: { type: 'object', ...more } })] });
const on = (model, more) => ({ model: `claude-${model}`, ...more });
const effort = (effort) => ({ output_config: { effort } });
const thinks = (type, more) => ({ thinking: { type, ...more } });
const budget = (budget_tokens) => thinks('enabled', { budget_tokens });
const beta = (name) => ({ headers: { 'anthropic-beta': name } });
const old = { headers: { 'anthropic-version': '2023-06-01' } };
const many = (length, make) => Array.from({ length }, (_, i) => make(i));
const media = (type, media_type, bytes) => ({
  type,
  source: { type: 'base64', media_type, data: Buffer.from(bytes).toString('base64') },
});
const pdf = (body) => media('document', 'application/pdf', body);
const pages = (count) => pdf(`%PDF-1.4 /Type /Pages ${'<< /Type /Page >>'.repeat(count)}`);

function png(width = 1, { type = 'image/png', bytes = 33 } = {}) {
  const data = Buffer.alloc(bytes);
  data.write('89504e470d0a1a0a0000000d49484452', 'hex');
  data.writeUInt32BE(width, 16);
  data.writeUInt32BE(1, 20);
  return media('image', type, data);
}

async function post({ headers, raw, ...fields }, to = sim) {
  const all = Object.entries({ 'anthropic-version': '2026-10-21', ...headers }).filter(([, value]) => value);
  const response = await fetch(`${to.url}/api/claude/v1/messages?beta=true`, {
    method: 'POST',
    headers: all,
    body: raw ?? JSON.stringify({ model: 'claude-sonnet-5-6', max_tokens: 4096, messages: [hi], ...fields }),
  });
  const body = await response.text();
  return { status: response.status, ...(response.ok ? {} : JSON.parse(body).error) };
}

const cited = says(text('a', { citations: [{ type: 'char_location' }] }));
const shown = turns(hi, assistant(pages(1)), hi);
const binding = thinks('adaptive', { block_binding: { prefix_mismatch_behavior: 'drop_block' } });
const running = [hi, assistant(call('a')), user(result('a', { status: 'running' })), yes, user(result('a'))];
const origin = { origin: 'http://127.0.0.1:1' };
const four = many(4, () => text('a', mark()));

// Each row: the rule, the service's words, a request that breaks it, the nearest that does not, and the status.
// prettier-ignore
const RULES = {
  headers: [
    ['no version', 'anthropic-version: header is required', { headers: { 'anthropic-version': '' } }, old],
    ['an unknown version', 'not a valid version', { headers: { 'anthropic-version': '2025-01-01' } }, old],
    ['an unknown beta', 'Unexpected value(s) `nope` for', beta('compact-2026-09-04, nope'), beta('compact-2026-09-04')],
    ['a browser that does not say so', 'CORS requests must set', { headers: origin }, { headers: { ...origin, 'anthropic-dangerous-direct-browser-access': 'true' } }, 401],
  ],
  body: [
    ['broken JSON', 'The request body is not valid JSON', { raw: '{' }, {}],
    ['a body that is no object', 'Input should be a valid dictionary', { raw: 'null' }, {}],
    ['a lone high surrogate', 'no low surrogate in string: line 1 column', says(text('😀'.slice(0, 1))), says(text('😀 \\ud83d'))],
    ['a lone low surrogate', 'invalid high surrogate', says(text('😀'.slice(1))), { raw: '{"model":"claude-opus-5","max_tokens":1,"messages":[{"role":"user","content":"\\ud83d\\ude00"}]}' }],
    ['an unknown field', 'seed: Extra inputs are not permitted', { seed: 1 }, { metadata: { user_id: 'u' } }],
    ['an unknown field of a block', 'messages.0.content.0.text.id: Extra inputs', says(text('a', { id: 1 })), says(text('a', { citations: null }))],
    ['an unknown kind of block', 'messages.0.content.0.type: Input does not match', says({ type: 'video' }), turns({ role: 'user', content: 'a' })],
    ['a missing field', 'max_tokens: Field required', { max_tokens: undefined }, { max_tokens: 1 }],
    ['over 32 MB', 'Request exceeds the maximum size', { raw: ' '.repeat(33 << 20) }, says(png(1, { bytes: 7e6 }), png(1, { bytes: 7e6 })), 413],
    ['a prompt over the window', 'prompt is too long: 200001 tokens > 200000 maximum', on('haiku-4-5', says(text('a'.repeat(800_001)))), on('haiku-4-5', says(text('a'.repeat(800_000))))],
  ],
  parameters: [
    ['an unknown model', 'model: claude-sonnet-4-5', on('sonnet-4-5'), on('sonnet-4-6'), 404],
    ...['temperature', 'top_p', 'top_k'].map((name) => [name, `${name}: Extra inputs`, { [name]: 1 }, { [name]: 1, ...old }]),
    ['max_tokens over the cap', 'max_tokens: 64001 > 64000', on('haiku-4-5', { max_tokens: 64_001 }), { max_tokens: 128_000 }],
    ['streaming no tokens', 'max_tokens: must be greater than 0', { max_tokens: 0, stream: true }, { max_tokens: 0 }],
    ['a thinking type that the model lacks', '"thinking.type.disabled" is not supported for this model.', thinks('disabled'), on('opus-4-8', thinks('disabled'))],
    ['adaptive thinking on 4.5', '"thinking.type.adaptive" is not supported', on('haiku-4-5', thinks('adaptive')), thinks('adaptive')],
    ['no thinking at high effort', "at effort 'max'", on('opus-5', { ...thinks('disabled'), ...effort('max') }), on('opus-5', { ...thinks('disabled'), ...effort('high') })],
    ['a small budget', 'thinking.enabled.budget_tokens: Input should be greater than or equal to 1024', on('haiku-4-5', budget(1023)), on('haiku-4-5', budget(1024))],
    ['a budget that fills max_tokens', '`max_tokens` must be greater than', on('haiku-4-5', budget(4096)), on('haiku-4-5', budget(4095))],
    ['an effort that the model lacks', "does not support effort level 'xhigh'. Supported levels: high, low, max, medium.", on('opus-4-6', effort('xhigh')), on('opus-4-7', effort('xhigh'))],
    ['effort on Haiku 4.5', 'does not support the effort parameter', on('haiku-4-5', effort('low')), on('opus-4-5', effort('low'))],
    ['block_binding without its beta', 'block_binding: Extra inputs', binding, { ...binding, ...beta('thinking-binding-controls-2026-08-01') }],
    ['context editing without its beta', 'context_management: Extra inputs', { context_management: {} }, { context_management: {}, ...beta('context-management-2025-06-27') }],
    ['forced tool choice', 'type "tool" and "any" are not supported', { tools: [tool()], tool_choice: { type: 'any' } }, on('haiku-5-5', { tools: [tool()], tool_choice: { type: 'any' } })],
    ['forcing an undeclared tool', "Tool 'cat' not found", on('opus-5', { tools: [tool()], tool_choice: { type: 'tool', name: 'cat' } }), on('opus-5', { tools: [tool()], tool_choice: { type: 'tool', name: 'ls' } })],
  ],
  tools: [
    ['a bad name', "tools.0.custom.name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'", { tools: [tool({ name: 'a.b' })] }, { tools: [tool({ name: 'a-b' })] }],
    ['a long name', 'String should match pattern', { tools: [tool({ name: 'a'.repeat(129) })] }, { tools: [tool({ name: 'a'.repeat(128) })] }],
    ['an unknown field', 'tools.0.custom.readOnly: Extra inputs', { tools: [tool({ readOnly: true })] }, { tools: [tool({ strict: false })] }],
    ['a repeated name', 'tools: Tool names must be unique.', { tools: [tool({ name: 'web_search' }), { type: 'web_search_20260318', name: 'web_search' }] }, { tools: [tool(), { type: 'web_search_20260318', name: 'web_search' }] }],
    ['a root that is no object', "tools.0.custom.input_schema.type: Input should be 'object'", schema({ type: 'string' }), schema()],
    ['a union at the root', 'does not support oneOf, allOf, or anyOf at the top level', schema({ anyOf: [{}] }), schema({ properties: { a: { anyOf: [{}] } } })],
    ['an invalid schema', 'JSON schema is invalid', schema({ properties: { a: { type: 'int' } } }), schema({ $schema: 'http://json-schema.org/draft-07/schema#', properties: { a: { type: 'integer', nullable: true } } })],
    ['a bad property name', 'Property keys should match pattern', schema({ properties: { 'a[]': {} } }), schema({ properties: { 'a.b': {} } })],
    ['only deferred tools', 'All tools have defer_loading set', { tools: [tool({ defer_loading: true })] }, { tools: [tool({ defer_loading: true }), tool({ name: 'cat' })] }],
  ],
  pairing: [
    ['an unanswered call', 'messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: b.', turns(hi, assistant(call('a'), call('b')), user(result('a'))), turns(hi, assistant(call('a'), call('b')), user(result('b')), user(result('a')))],
    ['text ahead of the results', 'were found without `tool_result`', answered(text('a'), result('a')), answered(result('a'), text('a'))],
    ['a result with no call', 'messages.2.content.1: unexpected `tool_use_id` found in `tool_result` blocks: b.', answered(result('a'), result('b')), answered(result('a'))],
    ['two results for a call', 'Found multiple `tool_result` blocks with id: a', answered(result('a'), result('a')), answered(result('a'))],
    ['a repeated call id', 'messages.3.content.0: `tool_use` ids must be unique', turns(hi, ...['a', 'a'].flatMap((id) => [assistant(call(id)), user(result(id))])), turns(hi, ...['a', 'b'].flatMap((id) => [assistant(call(id)), user(result(id))]))],
    ['a call id repeated in one turn, under the older version', '`tool_use` ids must be unique', { ...old, ...turns(hi, assistant(call('a'), call('a')), user(result('a'))) }, { ...old, ...turns(hi, ...['a', 'a'].flatMap((id) => [assistant(call(id)), user(result(id))])) }],
    ['a bad call id', 'messages.1.content.0.tool_use.id: String should match pattern', turns(hi, assistant(call('a:1')), user(result('a:1'))), turns(hi, assistant(call('a-1')), user(result('a-1')))],
    ['input that is no object', 'tool_use.input: Input should be a valid dictionary', turns(hi, assistant(call('a', { input: [] })), user(result('a'))), answered(result('a'))],
    ['a call from the user', 'can only be in `assistant` messages', says(call('a')), answered(result('a'))],
    ['an empty error', 'tool_result: content cannot be empty if `is_error` is true', answered(result('a', { content: [], is_error: true })), answered(result('a', { content: undefined }))],
    ['an image in an error', 'all content must be type `text`', answered(result('a', { content: [png()], is_error: true })), answered(result('a', { content: [png()] }))],
    ['status with is_error', 'cannot be sent together', answered(result('a', { status: 'failed', is_error: true })), answered(result('a', { status: 'failed' }))],
    ['a running call without the wait tool', 'requires the `wait_20261101` tool', turns(...running), { ...turns(...running), tools: [tool(), { type: 'wait_20261101', name: 'wait' }] }],
    ['text while a server call is open', 'without a corresponding `web_search_tool_result` block', turns(hi, assistant(search, call('a')), user(result('a'), text('a'))), turns(hi, assistant(search, call('a')), user(result('a')))],
  ],
  messages: [
    ['none', 'messages: at least one message is required', turns(), turns(yes, hi, hi)],
    ['over 100,000', 'List should have at most 100000', { messages: many(100_001, () => ({ role: 'user', content: 'a' })) }, { messages: many(1000, () => hi) }],
    ['empty text', 'messages: text content blocks must be non-empty', says(text('')), says(text('a'))],
    ['empty text in a result', 'must be non-empty', answered(result('a', { content: [text('')] })), answered(result('a', { content: '' }))],
    ['empty system text', 'system: text content blocks must be non-empty', { system: [text('')] }, { system: '' }],
    ['whitespace alone', 'must contain non-whitespace text', says(text(' \n')), says(text(' a\n'))],
    ['an empty message', 'messages.0: user messages must have non-empty content', says(), turns(hi, assistant())],
    ['an empty assistant message', 'messages.1: assistant messages must have', turns(hi, assistant(), hi), turns(hi, yes, hi)],
    ['prefill', 'does not support assistant message prefill', turns(hi, yes), turns(hi, assistant(text('Searching'), search))],
    ['prefill ending in a space', 'cannot end with trailing whitespace', on('haiku-4-5', turns(hi, assistant(text('Yes ')))), on('haiku-4-5', turns(hi, yes))],
    ['a tool loop without its thinking', 'Expected `thinking` or `redacted_thinking`, but found `tool_use`', on('haiku-4-5', { ...budget(1024), ...answered(result('a')) }), on('haiku-4-5', { ...budget(1024), ...turns(hi, assistant({ type: 'redacted_thinking', data: 'x' }, call('a')), user(result('a'))) })],
    ['a system message on an old model', "role 'system' is not supported on this model", on('opus-4-7', turns(hi, note)), turns(hi, note)],
    ['a system message first', "role 'system' must follow", turns(note, hi), turns(hi, note, yes, hi)],
    ['a user message after a system one', "role 'system' must be last or precede", turns(hi, note, hi), turns(hi, note)],
    ["an assistant's document", '`document` blocks are not permitted', shown, { ...shown, ...old }],
    ["a user's citations", 'citations are not permitted', cited, { ...cited, ...old }],
  ],
  'cache markers': [
    ['five, the top-level one included', 'A maximum of 4 blocks with cache_control may be provided. Found 5.', { system: four, ...mark() }, { system: four }],
    ['an hour after five minutes', "a ttl='1h' cache_control block must not come after", { tools: [tool(mark())], ...mark('1h') }, { tools: [tool(mark('1h'))], ...mark() }],
    ['one on empty text', 'cache_control cannot be set for empty text blocks', says(text('', mark())), says(text('a', mark()))],
    ['one on thinking', 'thinking.cache_control: Extra inputs', turns(hi, assistant({ type: 'thinking', thinking: '', signature: 's', ...mark() }, text('a')), hi), turns(hi, assistant(text('a', mark())), hi)],
    ['one inside a result', 'may not be specified within `tool_result.content`', answered(result('a', { content: [text('a', mark())] })), answered(result('a', mark()))],
  ],
  media: [
    ['SVG', "source.base64.media_type: Input should be 'image/jpeg' or", says(png(1, { type: 'image/svg+xml' })), says(png())],
    ['bytes of another type', 'does not match the provided media type image/jpeg', says(png(1, { type: 'image/jpeg' })), says(media('image', 'image/gif', 'GIF89a\x01\0\x01\0\0\0\0;'))],
    ['bytes that are no image', 'Could not process image', says(media('image', 'image/png', 'hello')), says({ type: 'image', source: { type: 'url', url: 'https://example.com/a.png' } })],
    ['a data URL', 'invalid base64 data', says({ type: 'image', source: { ...png().source, data: `data:image/png;base64,${png().source.data}` } }), says(png())],
    ['an image over 10 MB', 'image exceeds 10 MB maximum: 10485764 bytes > 10485760 bytes', says(png(1, { bytes: 7_864_321 })), says(png(1, { bytes: 7_864_320 }))],
    ['a side over 8,000 px', 'max allowed size: 8000 pixels', answered(result('a', { content: [png(8001)] })), says(png(8000))],
    ['a side over 2,000 px among 21', 'many-image requests: 2000 pixels', says(...many(21, () => png(2001))), says(...many(20, () => png(2001)))],
    ['too many images', '101 images > 100', on('haiku-4-5', says(...many(101, () => png()))), says(...many(600, () => png()))],
    ['bytes that are no PDF', 'The PDF specified was not valid', says(pdf('hello')), says(pages(1))],
    ['an encrypted PDF', 'password protected', says(pdf('%PDF-1.4 trailer << /Encrypt 5 0 R >>')), says(pdf('%PDF-1.4 (/Encrypt)'))],
    ['too many pages', 'A maximum of 600 PDF pages', says(pages(300), pages(301)), says(pages(600))],
  ],
};

describe.each(Object.entries(RULES))('%s', (_, rules) => {
  test.for(rules)('rejects %s, and accepts the nearest valid request', async ([, words, bad, good, status = 400]) => {
    expect(await post(bad)).toMatchObject({ status, message: expect.stringContaining(words) });
    expect(sim.rejected.at(-1)).toMatchObject({ status, message: expect.stringContaining(words) });
    expect(await post(good)).toEqual({ status: 200 });
  });
});

test('names the images that are too large', async () => {
  expect((await post(says(png(), png(9000)))).details).toEqual({
    error_code: 'image_dimensions_too_large',
    paths: ['messages.0.content.1'],
  });
});

test('applies the key, window and model options', async ({ onTestFinished }) => {
  const own = await startSimulator({ apiKey: 'k', contextWindow: 10, models: { mine: 'claude-haiku-4-5' } });
  onTestFinished(() => own.close());
  own.respond(() => 'ok');
  const headers = { authorization: 'Bearer k' };
  expect(await post({}, own)).toMatchObject({ status: 401, type: 'authentication_error' });
  expect(await post({ headers: { authorization: 'Bearer j' } }, own)).toMatchObject({ status: 401 });
  expect(await post({ headers: { 'x-api-key': 'k' } }, own)).toEqual({ status: 200 });
  expect(await post({ headers, model: 'mine', ...budget(1024) }, own)).toEqual({ status: 200 });
  expect((await post({ headers, system: 'a'.repeat(40) }, own)).message).toContain('11 tokens > 10 maximum');
});
