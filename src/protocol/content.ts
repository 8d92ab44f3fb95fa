/** A JSON Schema (draft 2020-12). */
export type JsonSchema = { readonly [keyword: string]: unknown };

/** The arguments of a tool call. */
export type ToolInput = Record<string, unknown>;

/** A tool as the model sees it. */
export interface ToolSpec {
  name: string;
  description: string;
  input_schema: JsonSchema;
}

/** Plain text in a turn or a result. In a request it is never blank. */
export interface TextBlock {
  type: 'text';
  text: string;
}

/** An image or a PDF. */
export interface MediaBlock {
  type: 'image' | 'document';
  source: { type: 'base64'; media_type: string; data: string };
}

/** The model's reasoning. It goes back unchanged, and only within the epoch that it was made in. */
export interface ThinkingBlock {
  type: 'thinking';
  thinking: string;
  signature: string;
}

/** A tool call by the model. Once it is stored, no other call in the history has its `id`. */
export interface CallBlock {
  type: 'tool_use';
  id: string;
  name: string;
  input: ToolInput;
}

/** What a user or a tool can say to the model. */
export type Content = (TextBlock | MediaBlock)[];

/** The answer to the call `tool_use_id`, in the user turn after it. An error holds only text. */
export interface ResultBlock {
  type: 'tool_result';
  tool_use_id: string;
  content: Content;
  is_error?: true;
}

/** A block of a conversation, shaped as in the Messages API. Kinds not listed here are stored and sent back whole. */
export type Block =
  TextBlock | MediaBlock | ThinkingBlock | { type: 'redacted_thinking'; data: string } | CallBlock | ResultBlock;

/** One turn of a model request. It never changes once it is made. */
export interface Turn {
  role: 'user' | 'assistant';
  content: Block[];
}

/** Tokens, as the provider counted them. `inputTokens` leaves out those read from or written to the cache. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
}

/** All that a model is given for one reply, whatever the provider. Do not change it: it shares the thread's history. */
export interface ModelRequest {
  system: string;
  tools: ToolSpec[];
  messages: Turn[];
  /** Replaces the model's own output limit for this request. */
  maxTokens?: number;
}

/** One whole reply, in the terms of the Messages API whatever the provider. */
export interface ModelReply {
  content: Block[];
  /** A stop reason of the Messages API. */
  stop: string;
  usage: Usage;
  /** Why the model refused. */
  detail?: string;
  /** Ids of the calls whose input was not a JSON object. They carry an empty input and must not run. */
  malformed?: string[];
}

/** A piece of a reply that is still being written. */
export interface Delta {
  type: 'text' | 'thinking';
  delta: string;
}

/** Zero of each kind. The object is shared, so never add to it in place. */
export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };

/** The sum of each kind, as a new object. */
export function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    cacheReadTokens: a.cacheReadTokens + b.cacheReadTokens,
    cacheWriteTokens: a.cacheWriteTokens + b.cacheWriteTokens,
  };
}

/** Input, output and cached tokens alike, as `limits.tokens` counts them. */
export function totalTokens(usage: Usage): number {
  return usage.inputTokens + usage.outputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;
}

/** Takes the text as it is. The caller sees to it that none is blank, which the service refuses. */
export function textBlock(text: string): TextBlock {
  return { type: 'text', text };
}

/** The text blocks of `blocks`, joined. */
export function textOf(blocks: readonly Block[], separator = '\n'): string {
  return blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join(separator);
}
