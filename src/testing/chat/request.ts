import * as z from 'zod';
import { reject } from '../rejection.js';
import { parseJson } from '../rules/shape.js';
import type { Block, Message, MessagesRequest } from '../types.js';

const free = z.unknown().optional();
const name = z.string().regex(/^[a-zA-Z0-9_-]{1,64}$/);
const text = z.strictObject({ type: z.literal('text'), text: z.string() });
const words = z.union([z.string(), z.array(text).min(1)]);
const part = z.discriminatedUnion('type', [
  text,
  z.strictObject({ type: z.literal('image_url'), image_url: z.strictObject({ url: z.string(), detail: free }) }),
  z.strictObject({ type: z.literal('file'), file: z.strictObject({ filename: z.string(), file_data: z.string() }) }),
]);
const call = z.strictObject({
  id: z.string().min(1).max(40),
  type: z.literal('function'),
  function: z.strictObject({ name: z.string().regex(/^[a-zA-Z0-9_-]+$/), arguments: z.string() }),
});

const message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.enum(['system', 'developer']), content: words, name: free }),
  z.strictObject({ role: z.literal('user'), content: z.union([z.string(), z.array(part).min(1)]), name: free }),
  z.strictObject({ role: z.literal('tool'), content: words, tool_call_id: z.string() }),
  z.strictObject({
    role: z.literal('assistant'),
    content: words.nullish(),
    tool_calls: z.array(call).min(1).optional(),
    reasoning: z.string().optional(),
    reasoning_content: z.string().optional(),
    reasoning_details: z
      .array(z.looseObject({ text: z.string().nullish(), signature: z.string().nullish() }))
      .optional(),
    name: free,
    refusal: free,
  }),
]);

const tool = z.strictObject({
  type: z.literal('function'),
  function: z.strictObject({
    name,
    description: z.string().optional(),
    parameters: z.looseObject({ type: z.literal('object'), properties: z.looseObject({}) }).optional(),
    strict: free,
  }),
});

const OTHER_FIELDS = `frequency_penalty logit_bias logprobs metadata n parallel_tool_calls presence_penalty prompt_cache_key
  response_format safety_identifier seed service_tier stop store temperature tool_choice top_logprobs top_p user verbosity`;

const request = z.strictObject({
  model: z.string().min(1),
  messages: z.array(message).min(1),
  tools: z.array(tool).min(1).max(128).optional(),
  max_tokens: z.int().min(1).nullish(),
  max_completion_tokens: z.int().min(1).nullish(),
  reasoning_effort: z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']).nullish(),
  stream: z.boolean().nullish(),
  stream_options: z.strictObject({ include_usage: z.boolean().optional() }).nullish(),
  ...Object.fromEntries(OTHER_FIELDS.split(/\s+/).map((field) => [field, free])),
});

/** The body of a chat completions request. */
export type ChatRequest = z.infer<typeof request>;
type ChatMessage = ChatRequest['messages'][number];

/** Parses the body, and checks that it has the fields of a request and no others. */
export function parseChat(json: string): ChatRequest {
  const { data, error } = request.safeParse(parseJson(json));
  if (data) return data;
  const { path, message } = error.issues[0]!;
  reject(`Invalid '${z.core.toDotPath(path) || 'body'}': ${message}`);
}

function toMedia(type: string, url: string): Block {
  const [start, media_type] = /^data:([\w/+.-]+);base64,/.exec(url) ?? [];
  return { type, source: start ? { type: 'base64', media_type, data: url.slice(start.length) } : { type: 'url' } };
}

function toBlocks(content: ChatMessage['content']): Block[] {
  if (!Array.isArray(content)) return content ? [{ type: 'text', text: content }] : [];
  return content.map((part) => {
    if (part.type === 'text') return part;
    return part.type === 'file' ? toMedia('document', part.file.file_data) : toMedia('image', part.image_url.url);
  });
}

function toMessage(message: ChatMessage): Message {
  const content = toBlocks(message.content);
  if (message.role === 'tool') {
    const is_error = content[0]?.text?.startsWith('Error: ') || undefined;
    return { role: 'user', content: [{ type: 'tool_result', tool_use_id: message.tool_call_id, content, is_error }] };
  }
  if (message.role !== 'assistant') return { role: message.role === 'user' ? 'user' : 'system', content };
  const thinking = message.reasoning ?? message.reasoning_content ?? message.reasoning_details?.[0]?.text;
  const calls = (message.tool_calls ?? []).map(({ id, function: { name, arguments: json } }) => ({
    type: 'tool_use',
    id,
    name,
    input: parseJson(json) as object,
  }));
  return { role: 'assistant', content: [...(thinking ? [{ type: 'thinking', thinking }] : []), ...content, ...calls] };
}

/** The same request in the shape of the Messages API. A result that starts with `Error: ` is an error. */
export function recast({ model, messages, tools, stream, ...rest }: ChatRequest): MessagesRequest {
  const turns = messages.map(toMessage);
  const system = turns[0]?.role === 'system' ? turns.shift()?.content : undefined;
  return {
    model,
    max_tokens: rest.max_completion_tokens ?? rest.max_tokens ?? 0,
    system,
    messages: turns,
    tools: tools?.map(({ function: { name, description, parameters } }) => ({
      name,
      description,
      input_schema: parameters,
    })),
    stream: stream ?? undefined,
  };
}
