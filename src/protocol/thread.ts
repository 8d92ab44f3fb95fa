import type { ToolInput, Usage } from './content.js';
import type { Failure } from './errors.js';

/** One step of the agent's plan. */
export interface Todo {
  content: string;
  status: 'pending' | 'in_progress' | 'completed';
}

/** A call that waits for the user. Answer it with `thread.decide`. */
export interface Approval {
  callId: string;
  tool: string;
  input: ToolInput;
  /** Why it waits, in a sentence for the user. */
  reason: string;
  /** Set when `always` covers less than the whole tool: requests to one `origin`, or else calls that ask for the same. */
  scope?: { origin?: string };
  /** A call that is already running asks for more, so the answer can only be to approve or reject. */
  midway?: true;
  /** The `task` call whose subagent made this call. */
  parentCallId?: string;
}

/** The user's answer to an approval. */
export type Decision =
  | { type: 'approve'; /** Covers this tool for the rest of the thread. */ always?: boolean }
  | { type: 'edit'; input: ToolInput }
  | { type: 'reject'; message?: string }
  | { type: 'respond'; /** Goes to the model in place of the tool's result. */ message: string };

/** How a call ended. */
export interface CallResult {
  output: string;
  isError: boolean;
  /** The first 100 files that a script wrote. */
  wrote?: string[];
}

/** A piece of a message. */
export type Part =
  | { type: 'text'; text: string }
  | { type: 'thinking'; text: string }
  | { type: 'file'; path: string }
  | { type: 'tool'; callId: string; tool: string; input: ToolInput; result?: CallResult };

/** A message of the transcript. Each reply of the model is one message, with the calls that it made. */
export interface Message {
  id: string;
  role: 'user' | 'assistant';
  text: string;
  parts: Part[];
}

/** Why a run ended without failing: the model finished, it was stopped, it reached a limit, or the model declined. */
export type RunStatus = 'done' | 'stopped' | 'limit' | 'refused';

/** How a run ended. */
export interface RunResult<Output = unknown> {
  status: RunStatus;
  /** The text of the model's last reply. */
  text: string;
  /** The validated answer, when the run had a `responseFormat` and is `done`. */
  output?: Output;
  /** The whole run's tokens, subagents and summaries included. */
  usage: Usage;
  /** Which limit was reached, or why the model refused. */
  detail?: string;
}

/** Where a thread stands. */
export interface ThreadState {
  /** `running` in any tab; `unfinished` when a reload cut its run off; else how its last run ended. */
  status: 'new' | 'running' | 'unfinished' | 'failed' | RunStatus;
  todos: Todo[];
  approvals: Approval[];
  /** All tokens that the thread has used. */
  usage: Usage;
  /** The tokens of the latest request and reply, and the number at which the history is summarised. */
  context: { tokens: number; limit: number };
  /** The messages that were sent during the run, and have not gone to the model yet. */
  waiting: Message[];
  /** Set when the status is `limit` or `refused`. */
  detail?: string;
  /** Set when the status is `failed`. */
  error?: Failure;
}

/** A stored thread. Times are milliseconds since 1970. */
export interface ThreadInfo {
  id: string;
  /** The start of the first message, unless the thread was renamed. */
  title: string;
  createdAt: number;
  updatedAt: number;
}

/** Which messages to read: the last `limit` before the one with id `before`. With `callId`, those of that call's subagent. */
export interface MessagePage {
  before?: string;
  limit?: number;
  callId?: string;
}
