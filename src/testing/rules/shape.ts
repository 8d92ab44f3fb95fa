import * as z from 'zod';
import { reject } from '../rejection.js';
import type { MessagesRequest } from '../types.js';

/** A field that is allowed and not looked into. */
const free = z.unknown().optional();
const freeFields = (names: string) => Object.fromEntries(names.split(' ').map((name) => [name, free]));
const dictionary = z.looseObject({});
const toolName = z.string().regex(/^[a-zA-Z0-9_-]{1,128}$/);
const callId = z.string().regex(/^[a-zA-Z0-9_-]+$/);
const cache_control = z.strictObject({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() }).nullish();

function kind<Shape extends z.ZodRawShape>(type: string, shape: Shape) {
  return z.strictObject({ type: z.literal(type), ...shape });
}

/** Kinds that pass with whatever fields they have. */
function opaque(types: string) {
  return z.looseObject({ type: z.enum(types.split(/\s+/)) });
}

function source(mediaTypes: string[], others: string) {
  const inline = kind('base64', { media_type: z.enum(mediaTypes), data: z.string() });
  return z.discriminatedUnion('type', [inline, opaque(others)]);
}

/** A list of blocks, or a string as shorthand for one text block. */
function content(block: z.ZodType) {
  return z.preprocess((value) => (typeof value === 'string' ? [] : value), z.array(block));
}

const text = kind('text', { text: z.string(), cache_control, citations: z.array(dictionary).nullish() });
const shared = [
  text,
  kind('image', {
    source: source(['image/jpeg', 'image/png', 'image/gif', 'image/webp'], 'url file'),
    cache_control,
    transformations: free,
  }),
  kind('document', {
    source: source(['application/pdf'], 'text content url file'),
    cache_control,
    ...freeFields('citations context title'),
  }),
  kind('search_result', {
    content: z.array(text),
    source: z.string(),
    title: z.string(),
    cache_control,
    citations: free,
  }),
] as const;

const block = z.discriminatedUnion('type', [
  ...shared,
  kind('thinking', { thinking: z.string(), signature: z.string() }),
  kind('redacted_thinking', { data: z.string() }),
  kind('tool_use', {
    id: callId,
    name: z.string().min(1),
    input: dictionary,
    cache_control,
    ...freeFields('caller toolset_name'),
  }),
  kind('tool_result', {
    tool_use_id: callId,
    content: content(z.discriminatedUnion('type', [...shared, opaque('tool_reference browser_state')])).optional(),
    is_error: z.boolean().optional(),
    status: z.enum(['running', 'completed', 'failed']).optional(),
    cache_control,
    toolset_name: free,
  }),
  opaque(`server_tool_use web_search_tool_result web_fetch_tool_result code_execution_tool_result
    bash_code_execution_tool_result text_editor_code_execution_tool_result tool_search_tool_result container_upload
    advisor_tool_result mcp_tool_use mcp_tool_result mcp_tool_listing compaction fallback tool_addition tool_removal`),
]);

const message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.enum(['user', 'assistant']), content: content(block) }),
  z.looseObject({ role: z.literal('system'), content: content(block) }),
]);

/** Tools that Anthropic defines have a dated type, such as `web_search_20260318`, and fields of their own. */
const tool = z.preprocess(
  (value) => {
    const type = (value as { type?: unknown } | null)?.type ?? 'custom';
    if (typeof type === 'string' && /_\d{8}$|^mcp_toolset$|^tool_search_tool_/.test(type)) return { type: 'defined' };
    return typeof value === 'object' ? { ...value, type } : value;
  },
  z.discriminatedUnion('type', [
    kind('custom', {
      name: toolName,
      description: z.string().optional(),
      input_schema: z.looseObject({ type: z.literal('object') }),
      cache_control,
      ...freeFields('allowed_callers defer_loading eager_input_streaming input_examples strict'),
    }),
    opaque('defined'),
  ]),
);

const shown = {
  display: z.enum(['summarized', 'omitted', 'updates', 'titles']).nullish(),
  block_binding: dictionary.nullish(),
};
const parallel = { disable_parallel_tool_use: z.boolean().optional() };

const request = z.strictObject({
  model: z.string(),
  max_tokens: z.int().min(0),
  messages: z.array(message).max(100_000),
  system: content(text).optional(),
  tools: z.array(tool).optional(),
  tool_choice: z
    .discriminatedUnion('type', [
      kind('auto', parallel),
      kind('any', parallel),
      kind('tool', { name: z.string(), ...parallel }),
      kind('none', {}),
    ])
    .optional(),
  thinking: z
    .discriminatedUnion('type', [
      kind('adaptive', shown),
      kind('enabled', { budget_tokens: z.int().min(1024), ...shown }),
      kind('disabled', {}),
      kind('between_tools', {}),
    ])
    .optional(),
  output_config: z
    .strictObject({
      effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).nullish(),
      format: kind('json_schema', { schema: dictionary }).nullish(),
      task_budget: free,
    })
    .optional(),
  stream: z.boolean().optional(),
  stop_sequences: z.array(z.string()).optional(),
  cache_control,
  ...freeFields('container diagnostics inference_geo metadata service_tier speed temperature top_k top_p'),
  ...freeFields('billing_policy compaction context_management fallback_credit_token fallbacks mcp_servers'),
  ...freeFields('output_format resumption server_timeout_minutes thread'),
});

const TYPE_NAMES: Record<string, string> = { object: 'dictionary', array: 'list', int: 'integer', number: 'integer' };

/** Says what is wrong as the service's validator does. */
function describe(issue: z.core.$ZodIssue): string {
  if (issue.input === undefined) return 'Field required';
  switch (issue.code) {
    case 'unrecognized_keys':
      return 'Extra inputs are not permitted';
    case 'invalid_type':
      return `Input should be a valid ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `Input should be ${issue.values.map((value) => `'${String(value)}'`).join(' or ')}`;
    case 'invalid_format':
      return `String should match pattern '${issue.pattern?.slice(1, -1)}'`;
    case 'too_small':
      return issue.origin === 'string'
        ? `String should have at least ${issue.minimum} character`
        : `Input should be greater than or equal to ${issue.minimum}`;
    case 'too_big':
      return `${issue.origin === 'array' ? 'List should have at most' : 'Input should be at most'} ${issue.maximum}`;
    default:
      return 'Input does not match any of the expected tags';
  }
}

/** The service's paths name the kind of each block and tool on the way: `tools.0.custom.name`. */
function pathOf(issue: z.core.$ZodIssue, body: unknown): string {
  const keys = [...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
  const names: unknown[] = [];
  let value = body as Record<PropertyKey, unknown> | undefined;
  for (const [i, key] of keys.entries()) {
    value = value?.[key] as typeof value;
    names.push(key);
    const isTagged = typeof key === 'number' || key === 'source' || (i === 0 && key === 'thinking');
    const tag = value?.type ?? (keys[0] === 'tools' ? 'custom' : undefined);
    if (isTagged && tag && i < keys.length - 1 && keys[i + 1] !== 'type') names.push(tag);
  }
  return names.join('.') || 'body';
}

/** JavaScript parses an escaped half of a surrogate pair, and the service does not. */
function checkSurrogates(json: string): void {
  if (!/\\ud[89a-f]/i.test(json)) return;
  for (const match of json.matchAll(/\\(?:ud[89ab]..\\ud[c-f]..|ud([89a-f])..|.)/gi)) {
    if (!match[1]) continue;
    const fault = /[89ab]/i.test(match[1]) ? 'no low surrogate' : 'invalid high surrogate';
    const at = match.index + match[0].length;
    reject(`The request body is not valid JSON: ${fault} in string: line 1 column ${at + 1} (char ${at})`);
  }
}

/** Parses a body as strictly as the services do. */
export function parseJson(json: string): unknown {
  checkSurrogates(json);
  try {
    return JSON.parse(json);
  } catch (error) {
    reject(`The request body is not valid JSON: ${(error as Error).message}`);
  }
}

/** Parses the body, and checks that it has the fields of a request and no others. */
export function parseRequest(json: string): MessagesRequest {
  const body = parseJson(json);
  const issue = request.safeParse(body, { reportInput: true }).error?.issues[0];
  if (issue) reject(`${pathOf(issue, body)}: ${describe(issue)}`);
  return body as MessagesRequest;
}
