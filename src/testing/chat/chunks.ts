import type { Part } from '../answer.js';
import { pieces } from '../events.js';
import type { ScriptedReply, Usage } from '../types.js';
import type { Dialect } from './dialects.js';
import { signatureOf } from './rules.js';

const FINISH: Record<string, string> = {
  end_turn: 'stop',
  stop_sequence: 'stop',
  tool_use: 'tool_calls',
  max_tokens: 'length',
  refusal: 'content_filter',
};

/** A reply in the terms of chat completions. */
interface Completion {
  reasoning: string;
  text: string;
  calls: { id?: string; type: 'function'; function: { name?: string; arguments: string } }[];
  finish: string;
}

/** A reply in the terms of Chat Completions. Its thinking is dropped for a dialect that has no field for it. */
export function toCompletion(parts: Part[], stop: string | undefined, dialect: Dialect): Completion {
  const joined = (type: 'text' | 'thinking') => parts.map(({ block }) => block[type] ?? '').join('');
  const calls = parts
    .filter(({ block }) => block.type === 'tool_use')
    .map(({ block: { id, name, input }, json = JSON.stringify(input) }) => ({
      id,
      type: 'function' as const,
      function: { name, arguments: json },
    }));
  stop ??= calls.length ? 'tool_use' : 'end_turn';
  return {
    reasoning: dialect.reasoning ? joined('thinking') : '',
    text: joined('text'),
    calls,
    finish: FINISH[stop] ?? stop,
  };
}

/** Usage as Chat Completions reports it, where `prompt_tokens` includes the cached ones. */
export function chatUsage(usage: Usage): object {
  const prompt_tokens = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
  return {
    prompt_tokens,
    completion_tokens: usage.output_tokens,
    total_tokens: prompt_tokens + usage.output_tokens,
    prompt_tokens_details: { cached_tokens: usage.cache_read_input_tokens },
  };
}

/** The message of a reply that is not streamed. */
export function chatMessage({ reasoning, text, calls }: Completion, dialect: Dialect): object {
  return {
    role: 'assistant',
    content: text || null,
    ...(reasoning && { [dialect.reasoning!]: reasoning }),
    tool_calls: calls.length ? calls : undefined,
  };
}

/** The deltas of a stream, after the one that opens it. */
export function* chatDeltas(
  { reasoning, text, calls }: Completion,
  dialect: Dialect,
  { chunkSize = 16, callDeltas }: ScriptedReply,
): Generator<object> {
  const details = (fields: object) =>
    dialect.signs && { reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] };
  for (const piece of pieces(reasoning, chunkSize)) yield { [dialect.reasoning!]: piece, ...details({ text: piece }) };
  if (reasoning && dialect.signs) yield { ...details({ signature: signatureOf(reasoning) }) };
  for (const content of pieces(text, chunkSize)) yield { content };

  const steps = calls.flatMap(({ id, type, function: { name, arguments: json } }, at) => {
    const index = callDeltas === 'no-index' ? undefined : at;
    const opening = {
      index,
      id: callDeltas?.startsWith('no-') ? undefined : id,
      type,
      function: { name, arguments: '' },
    };
    const rest = Array.from(pieces(json, chunkSize), (piece) => ({ index, function: { arguments: piece } }));
    return [opening, ...rest].map((call, step) => ({ call, step }));
  });
  if (callDeltas === 'interleaved') steps.sort((a, b) => a.step - b.step);
  for (const { call } of steps) yield { tool_calls: [call] };
}
