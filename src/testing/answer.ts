import { randomBytes } from 'node:crypto';
import type { Model } from './models.js';
import type { ThinkingChain } from './signing.js';
import { tokensOf } from './tokens.js';
import type { Block, Call, MessagesRequest, ScriptedReply } from './types.js';

/** A block of a reply. `json` is a call's input as it is streamed. */
export interface Part {
  block: Block;
  json?: string;
}

/** A scripted reply with its defaults filled in and its thinking signed. */
export interface Answer {
  parts: Part[];
  stop: string;
  outputTokens: number;
}

/** A random id such as `msg_…`, from the prefix without its underscore. */
export function newId(prefix: string): string {
  return `${prefix}_${randomBytes(12).toString('hex')}`;
}

function parseInput(json: string): object {
  try {
    return JSON.parse(json) as object;
  } catch {
    return {};
  }
}

function callPart({ name, input = {}, id = newId('toolu'), json }: Call): Part {
  const block = { type: 'tool_use', id, name, input: json == null ? input : parseInput(json) };
  return { block: { ...block, caller: { type: 'direct' } }, json };
}

/** A reply's blocks, before any signing. */
export function partsOf({ content, thinking, text, calls = [] }: ScriptedReply): Part[] {
  if (content) return content.map((block) => ({ block }));
  return [
    ...(thinking == null ? [] : [{ block: { type: 'thinking', thinking } }]),
    ...(text ? [{ block: { type: 'text', text } }] : []),
    ...calls.map(callPart),
  ];
}

/**
 * The blocks, stop reason and cost of a scripted reply. Thinking is signed by `chain`, and blank where the request or
 * the model hides it.
 */
export function compose(reply: ScriptedReply, request: MessagesRequest, model: Model, chain: ThinkingChain): Answer {
  const parts = partsOf(reply);
  const hidden = (request.thinking?.display ?? (model.hidesThinking ? 'omitted' : 'summarized')) === 'omitted';
  return {
    parts: parts.map(({ block, json }) => ({
      block: chain.append(hidden && block.type === 'thinking' ? { ...block, thinking: '' } : block),
      json,
    })),
    stop: reply.stop ?? (parts.some(({ block }) => block.type === 'tool_use') ? 'tool_use' : 'end_turn'),
    outputTokens: parts.reduce((sum, { block }) => sum + tokensOf(block), 0),
  };
}
