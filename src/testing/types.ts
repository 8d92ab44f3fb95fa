import type { IncomingHttpHeaders } from 'node:http';

/** Marks the end of a prefix to cache. */
export interface CacheControl {
  type: 'ephemeral';
  ttl?: '5m' | '1h';
}

/** A content block of the Messages API. Which fields it has depends on `type`. */
export interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  data?: string;
  id?: string;
  name?: string;
  input?: object;
  tool_use_id?: string;
  content?: unknown;
  is_error?: boolean;
  status?: string;
  source?: { type: string; media_type?: string; data?: string };
  citations?: unknown;
  caller?: { type: string };
  cache_control?: CacheControl | null;
  [field: string]: unknown;
}

/** One entry of a request's `messages`. */
export interface Message {
  role: 'user' | 'assistant' | 'system';
  content: string | Block[];
}

/** One entry of a request's `tools`. */
export interface Tool {
  name: string;
  type?: string | null;
  description?: string;
  input_schema?: Record<string, unknown>;
  defer_loading?: boolean;
  cache_control?: CacheControl | null;
}

/** The parsed body of a request. */
export interface MessagesRequest {
  model: string;
  max_tokens: number;
  messages: Message[];
  system?: string | Block[];
  tools?: Tool[];
  tool_choice?: { type: string; name?: string };
  stream?: boolean;
  thinking?: {
    type: string;
    budget_tokens?: number;
    display?: string | null;
    block_binding?: { prefix_mismatch_behavior?: string | null } | null;
  };
  output_config?: { effort?: string | null; format?: object | null };
  cache_control?: CacheControl | null;
  [field: string]: unknown;
}

/** Token counts, named as on the wire. The prompt's size is the sum of the three input counts. */
export interface Usage {
  input_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
  cache_creation: { ephemeral_5m_input_tokens: number; ephemeral_1h_input_tokens: number };
  output_tokens: number;
}

/** A tool call for the model to make. */
export interface Call {
  name: string;
  input?: object;
  id?: string;
  /** The input as raw text, in place of `input`. It may be cut short or malformed. */
  json?: string;
}

/** A way for a reply to go wrong. */
export type Fault =
  | {
      type: 'status';
      status: number;
      message?: string;
      errorType?: string;
      errorCode?: string;
      headers?: Record<string, string>;
    }
  | {
      /** An SSE `error` event, a broken socket, a clean end without `message_stop`, or silence. */
      type: 'error-event' | 'drop' | 'close' | 'stall';
      /** How many deltas are sent first. By default, all the content is. */
      after?: number;
      /** For `error-event`; `overloaded_error` by default. */
      errorType?: string;
      message?: string;
    }
  | { type: 'html' };

/** What the model says, and how it is delivered. */
export interface ScriptedReply {
  thinking?: string;
  text?: string;
  calls?: Call[];
  /** Blocks to send in place of `thinking`, `text` and `calls`. Thinking blocks get signed. */
  content?: Block[];
  /** By default `tool_use` if there are calls, else `end_turn`. */
  stop?: string;
  stopDetails?: object;
  /** Overrides the computed counts. */
  usage?: object;
  /** Characters a delta; 16 by default. */
  chunkSize?: number;
  /** In chat completions: the deltas of calls take turns, carry no id, or carry neither id nor index. */
  callDeltas?: 'interleaved' | 'no-id' | 'no-index';
  /** The pause between deltas. */
  delayMs?: number;
  fault?: Fault;
}

/** Chooses a reply from the request. */
export type Responder = (request: MessagesRequest) => Reply | Promise<Reply>;

/** A reply to one request. A string is a reply with that text. */
export type Reply = string | ScriptedReply | Responder;

/** A request that passed validation. */
export interface RecordedRequest {
  /** A chat completions request is recast as a Messages one, so that one test reads both. */
  body: MessagesRequest;
  /** The body as it was sent. */
  raw: Record<string, unknown>;
  headers: IncomingHttpHeaders;
  usage: Usage;
}

/** A request that broke a rule, or that the script had no reply for. */
export interface RejectedRequest {
  status: number;
  message: string;
  /** The parsed body, or its text if it was not JSON. */
  body: unknown;
}

/** Options of `startSimulator`. */
export interface SimulatorOptions {
  /** The key that requests must carry. Without it, any key or none passes. */
  apiKey?: string;
  /** Whether pages of other origins may call the simulator. True by default. */
  cors?: boolean;
  /** Whether such pages may read the retry headers and the request id. True by default. */
  exposeHeaders?: boolean;
  /** Replaces every model's context window, in tokens. */
  contextWindow?: number;
  /** More model ids, each with the known model whose rules it follows. */
  models?: Record<string, string>;
  /** Whose chat completions to imitate. `openai` by default. */
  dialect?: 'openai' | 'openrouter' | 'ollama' | 'llama.cpp' | 'vllm';
  /** A free port by default. */
  port?: number;
}

/** A running simulator. */
export interface Simulator {
  /** The base URL, on 127.0.0.1. */
  readonly url: string;
  readonly requests: RecordedRequest[];
  readonly rejected: RejectedRequest[];
  /** Queues replies. Each valid request takes the next one. */
  reply(...replies: Reply[]): void;
  /** Sets what answers when the queue is empty. */
  respond(responder: Responder): void;
  /** Forgets the queue, the responder, the records and the prompt cache. */
  reset(): void;
  /** Stops the server and ends open connections. */
  close(): Promise<void>;
}
