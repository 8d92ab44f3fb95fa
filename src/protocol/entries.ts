import type { Block, Content, JsonSchema, ToolSpec, Turn, Usage } from './content.js';
import type { Failure } from './errors.js';
import type { ShellState } from './sandbox.js';
import type { Approval, Decision, RunStatus, Todo } from './thread.js';

/** A skill whose instructions were put in context. */
export interface SkillUse {
  name: string;
  /** Changes when the instructions do. */
  version: string;
  /** The `allowed-tools` that count: none unless the site vouches for the skill. */
  allowedTools: string[];
}

/** The work given to a subagent. */
export interface Task {
  /** The id of the call that started it. */
  id: string;
  /** Names its log. */
  key: string;
  description: string;
  /** The kind of subagent. Default: the general-purpose one. */
  agent?: string;
  /** It starts with its parent's context. */
  fork?: boolean;
  /** The description is this skill's instructions. The parent makes no request until the task is done. */
  skill?: SkillUse;
}

/** What a message or a result does to the thread, besides being said. */
export interface Effects {
  todos?: Todo[];
  /** The content is this skill's instructions. */
  skill?: SkillUse & { /** Which block they are, if not all. */ block?: number };
  /** The content came from outside the conversation, and may be hostile. */
  outside?: boolean;
  /** A subagent to run apart from any call. Its answer comes as a note. */
  taskStarted?: Task;
  taskEnded?: string;
  /** The files that a script wrote. */
  wrote?: string[];
  /** `eval` started the interpreter of this name. */
  interpreter?: string;
}

/** How a run ended, as its log keeps it. A run with none is unfinished, and can be resumed. */
export type Ending = { status: RunStatus; detail?: string; output?: unknown } | { status: 'failed'; error: Failure };

/** For each topic, the fingerprint of each fact that the model has been told. */
export type Known = Record<string, [key: string, fingerprint: string][]>;

/** An approval, bound by `key` to one call of one reply. */
export interface Ask {
  key: string;
  approval: Approval;
  /** What `always` covers, if not the tool. */
  covers?: string;
  decision?: Decision;
}

/** The derived state that outlives an epoch. Its values are replaced, never changed. */
export interface Carried {
  /** What the next user turn will say. */
  inbox: Content;
  /** The numbers of the messages in the inbox that were sent during a run. */
  waiting: number[];
  /** The nonces of the latest messages and decisions, so that one which is sent again is stored once. */
  sent: string[];
  /** The texts that the user has sent since a run was last finished, refused or stopped. */
  request: string[];
  format?: JsonSchema;
  todos: Todo[];
  skills: (SkillUse & { text: string })[];
  tasks: Task[];
  known: Known;
  outside: boolean;
  /** The model refused, and has not answered since. */
  refused: boolean;
  /** The approvals of all depths. Only a thread's own log has any. */
  asks: Ask[];
  /** What the user approved for the whole thread. */
  granted: string[];
  /** The calls that the user rejected since their last message. */
  rejected: string[];
  /** The `allowed-tools` of the skills activated in this run. */
  allowedTools: string[];
  shell?: ShellState;
  interpreter?: string;
  usage: Usage;
  run: { steps: number; usage: Usage; corrections: number };
  /** How the last run ended, until another starts. */
  ending?: Ending & { usage: Usage; text: string };
}

/** One record of a thread's log. `docs/storage.md` describes the format. */
export type Entry =
  | /** Fixes the prompt, and replaces the history. Nothing before it is needed to go on. */ {
      type: 'epoch';
      /** A fingerprint of the model and the configuration. */
      key: string;
      system: string;
      tools: ToolSpec[];
      messages: Turn[];
      carried: Carried;
    }
  | /** A message from the user: `text` and `files` as they sent it, `content` as the model gets it. */ {
      type: 'user';
      nonce?: string;
      text: string;
      files: string[];
      content: Content;
      format?: JsonSchema;
      effects?: Effects;
    }
  | /** Something for the model alone, delivered like a message. */ {
      type: 'note';
      content: Content;
      effects?: Effects;
      correction?: true;
    }
  | /** Makes a user turn of the results so far, the inbox and the news. */ {
      type: 'turn';
      news?: string;
      known?: Known;
    }
  | { type: 'assistant'; content: Block[]; stop: string; usage: Usage }
  | /** Tokens spent on something other than a stored reply. */ { type: 'usage'; usage: Usage }
  | ({ type: 'ask' } & Ask)
  | {
      type: 'decision';
      key: string;
      nonce?: string;
      decision: Decision;
      /** What `always` or a rejection covers. */ covers?: string;
    }
  | /** A call with side effects is about to run. */ {
      type: 'start';
      callId: string;
      /** Its result, should the page unload first. */ ifUnloaded?: string;
    }
  | { type: 'result'; callId: string; content: Content; isError: boolean; effects?: Effects }
  | /** A command changed what the next one starts with. */ { type: 'shell'; shell: ShellState }
  | /** Takes up a run that had ended. */ { type: 'resume' }
  | /** What came before was copied from another thread, whose approvals and subagents stay there. */ { type: 'fork' }
  | { type: 'end'; ending: Ending };
