import { APIError } from '@anthropic-ai/sdk/core/error';
import type { RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages/messages';
import type { ErrorType } from '@anthropic-ai/sdk/resources/shared';
import type { EventSourceMessage } from 'eventsource-parser';
import { NO_USAGE, type Block, type Delta, type ModelReply, type Usage } from '../protocol/content.js';
import { readEvents } from './events.js';
import { parseInput } from './json.js';

/** A block while it is streamed. It is kept whole, fields that we do not know included. */
interface OpenBlock {
  type: string;
  id?: string;
  text?: string;
  thinking?: string;
  signature?: string;
  input?: unknown;
  citations?: unknown[] | null;
}

type Counts = Partial<
  Record<'input_tokens' | 'output_tokens' | `cache_${'read' | 'creation'}_input_tokens`, number | null>
>;

/** Gathers a streamed message. Gives undefined if the stream ends before `message_stop`, and throws an error that it sends. */
export async function readMessage(
  response: Response,
  onDelta: (delta: Delta) => void,
  heard: () => void,
): Promise<ModelReply | undefined> {
  let blocks: OpenBlock[] = [];
  let inputs: string[] = [];
  let usage = NO_USAGE;
  let stop = null as string | null;
  let detail: string | undefined;
  let whole = false;

  function onEvent({ event: name, data }: EventSourceMessage): void {
    if (whole || name === 'ping') return;
    if (name === 'error') {
      const body = parseInput(data) as { error?: { type?: ErrorType } } | undefined;
      throw new APIError(undefined, body, body ? undefined : data, response.headers, body?.error?.type);
    }
    if (!data) return;
    const event = JSON.parse(data) as RawMessageStreamEvent;
    if (event.type === 'content_block_delta') {
      const { delta, index } = event;
      const block = blocks[index];
      if (!block) throw new Error('A delta came before its block.');
      if (delta.type === 'text_delta') {
        block.text += delta.text;
        onDelta({ type: 'text', delta: delta.text });
      } else if (delta.type === 'thinking_delta') {
        block.thinking += delta.thinking;
        onDelta({ type: 'thinking', delta: delta.thinking });
      } else if (delta.type === 'input_json_delta') inputs[index] = (inputs[index] ?? '') + delta.partial_json;
      else if (delta.type === 'signature_delta') block.signature = delta.signature;
      else if (delta.type === 'citations_delta') (block.citations ??= []).push(delta.citation);
    } else if (event.type === 'content_block_start') {
      const block: OpenBlock = (blocks[event.index] = event.content_block);
      if (block.text) onDelta({ type: 'text', delta: block.text });
    } else if (event.type === 'message_start') {
      blocks = [...(event.message.content ?? [])];
      inputs = [];
      stop = event.message.stop_reason;
      usage = overwrite(NO_USAGE, event.message.usage);
    } else if (event.type === 'message_delta') {
      stop = event.delta.stop_reason ?? stop;
      detail = event.delta.stop_details?.explanation ?? event.delta.stop_details?.category ?? detail;
      usage = overwrite(usage, event.usage);
    } else if (event.type === 'message_stop') whole = true;
  }
  await readEvents(response, onEvent, heard).catch((error) => whole || Promise.reject(error));
  if (!whole || !stop) return undefined;

  const malformed: string[] = [];
  blocks.forEach((block, index) => {
    const json = inputs[index];
    if (!json) return;
    const input = parseInput(json);
    block.input = input ?? {};
    if (!input) malformed.push(block.id!);
  });
  return { content: blocks.filter(Boolean) as Block[], stop, usage, detail, malformed };
}

/** Each count in a stream is a total so far. A null one leaves the earlier value. */
function overwrite(usage: Usage, counts: Counts = {}): Usage {
  return {
    inputTokens: counts.input_tokens ?? usage.inputTokens,
    outputTokens: counts.output_tokens ?? usage.outputTokens,
    cacheReadTokens: counts.cache_read_input_tokens ?? usage.cacheReadTokens,
    cacheWriteTokens: counts.cache_creation_input_tokens ?? usage.cacheWriteTokens,
  };
}
