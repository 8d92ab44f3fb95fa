import type { Delta, ToolInput, Usage } from './content.js';
import type { Failure } from './errors.js';
import type { Approval, CallResult, Decision, Message, RunResult, RunStatus, Todo } from './thread.js';

/** Something that happened in a thread. A subagent's events carry the id of the `task` call that started it. */
export type AgentEvent = { parentCallId?: string } & (
  | /** A run began or resumed. */ { type: 'start' }
  | /** More of the reply being written. */ (Delta & { type: 'text' })
  | /** More of the model's reasoning. */ (Delta & { type: 'thinking' })
  | /** The deltas since the last assistant `message` are void: that reply failed or was refused. */ { type: 'discard' }
  | /** A message joined the transcript. An assistant's replaces its deltas. */ { type: 'message'; message: Message }
  | /** That message was sent during the run, and waits for the model's next step. */ {
      type: 'waiting';
      message: Message;
    }
  | /** The waiting messages have gone to the model. */ { type: 'delivered' }
  | { type: 'tool_call'; callId: string; tool: string; input: ToolInput }
  | /** Output of a call that is still running. */ { type: 'tool_output'; callId: string; delta: string }
  | ({ type: 'tool_result'; callId: string; tool: string } & CallResult)
  | ({ type: 'approval' } & Approval)
  | { type: 'decision'; callId: string; decision: Decision }
  | /** The subagent of a call began or ended. */ {
      type: 'subagent';
      callId: string;
      name: string;
      status: 'running' | 'failed' | RunStatus;
    }
  | { type: 'todos'; todos: Todo[] }
  | /** A skill's instructions were loaded. */ { type: 'skill'; name: string }
  | /** A request goes to the model. Each retry is one too. */ { type: 'request'; provider: string; model: string }
  | /** The model's reply is whole. `stop` is a stop reason of the Messages API. */ { type: 'response'; stop: string }
  | /** The tokens of one model request. */ { type: 'usage'; usage: Usage }
  | /** A model request failed and is sent again after the delay. */ {
      type: 'retry';
      attempt: number;
      delayMs: number;
      error: Failure;
    }
  | /** Earlier turns are being, or have been, replaced by a summary. The transcript keeps them. */ {
      type: 'compaction';
      phase: 'start' | 'done' | 'failed';
    }
  | /** The last event of a run that did not fail. */ { type: 'end'; result: RunResult }
  | /** The last event of a run that failed. `thread.resume()` tries again. */ { type: 'error'; error: Failure }
);

/** Something that changed in an agent's stored data, in this tab or another. `cleared`: all of it was erased. */
export interface AgentChange {
  type: 'threads' | 'files' | 'cleared';
}
