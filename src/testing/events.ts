import type { Answer, Part } from './answer.js';
import type { Frame } from './deliver.js';
import { errorTypeOf } from './rejection.js';
import type { Block, Usage } from './types.js';

/** The fields of a reply other than its content and stop reason. */
export interface Envelope {
  id: string;
  model: string;
  usage: Usage;
  stop_details: object | null;
  input_transformations?: object[];
}

function frame(event: { type: string; [field: string]: unknown }, isDelta = false): Frame {
  return { text: `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`, isDelta };
}

/** Cuts `text` into pieces of `size` characters, never inside a surrogate pair. */
export function* pieces(text: string, size: number): Generator<string> {
  for (let start = 0, end; start < text.length; start = end) {
    end = start + Math.max(1, size);
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    yield text.slice(start, end);
  }
}

/** How a block opens, and the deltas that fill it. Kinds that have no deltas arrive whole. */
function split({ block, json }: Part, size: number): [Block, object[]] {
  const cut = (text = '') => [...pieces(text, size)];
  if (block.type === 'text')
    return [{ ...block, text: '' }, cut(block.text).map((text) => ({ type: 'text_delta', text }))];
  if (block.type === 'thinking')
    return [
      { ...block, thinking: '', signature: '' },
      cut(block.thinking).map((thinking) => ({ type: 'thinking_delta', thinking })),
    ];
  if (!block.type.endsWith('tool_use')) return [block, []];
  const input = json ?? JSON.stringify(block.input ?? {});
  const parts = json == null && input === '{}' ? [] : cut(input);
  return [
    { ...block, input: {} },
    (parts.length ? parts : ['']).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
  ];
}

/** The body of a reply that is not streamed. */
export function messageBody({ parts, stop }: Answer, envelope: Envelope): object {
  const content = parts.map(({ block }) => block);
  return { type: 'message', role: 'assistant', content, stop_reason: stop, stop_sequence: null, ...envelope };
}

/** The events of a stream, from its start to the end of its content. */
export function* contentFrames(answer: Answer, envelope: Envelope, chunkSize = 16): Generator<Frame> {
  const opening = {
    content: [],
    stop_reason: null,
    stop_details: null,
    usage: { ...envelope.usage, output_tokens: 1 },
  };
  yield frame({ type: 'message_start', message: { ...messageBody(answer, envelope), ...opening } });
  for (const [index, part] of answer.parts.entries()) {
    const [content_block, deltas] = split(part, chunkSize);
    const { type, signature } = part.block;
    yield frame({ type: 'content_block_start', index, content_block });
    if (index === 0) yield frame({ type: 'ping' });
    for (const delta of deltas) yield frame({ type: 'content_block_delta', index, delta }, true);
    if (type === 'thinking')
      yield frame({ type: 'content_block_delta', index, delta: { type: 'signature_delta', signature } });
    const wasCut = type === 'tool_use' && answer.stop === 'max_tokens' && index === answer.parts.length - 1;
    if (!wasCut) yield frame({ type: 'content_block_stop', index });
  }
}

/** The events that end a stream well. */
export function closingText({ stop }: Answer, { usage, stop_details }: Envelope): string {
  const delta = { stop_reason: stop, stop_sequence: null, stop_details };
  const totals = { ...usage, cache_creation: undefined };
  return frame({ type: 'message_delta', delta, usage: totals }).text + frame({ type: 'message_stop' }).text;
}

/** An error in the shape of the Messages API, for a response or a stream. By default its type follows from `status`. */
export function errorBody(status: number, message: string, type = errorTypeOf(status), details?: object) {
  return { type: 'error', error: { type, message, details } };
}

/** The event that ends a stream badly. */
export function errorText(message = 'Overloaded', type?: string): string {
  return frame(errorBody(529, message, type)).text;
}
