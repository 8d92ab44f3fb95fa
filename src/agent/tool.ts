import type { Backend, Change } from '../fs/backend.js';
import type { Access } from '../fs/permissions.js';
import type { Content, JsonSchema, ToolInput, ToolSpec } from '../protocol/content.js';
import type { Effects } from '../protocol/entries.js';
import type { Session } from './session.js';

/** What a tool answers. To answer with an error, it can also throw. */
export interface ToolOutput extends Effects {
  content: string | Content;
  isError?: boolean;
}

/** What a running tool is given. */
export interface ToolContext {
  /** The call's id as the site sees it. */
  callId: string;
  /** Its id as the model knows it. */
  id: string;
  /** The same each time that this call is taken up, and never the same for two calls of a log. */
  key: string;
  signal: AbortSignal;
  /** The files, as this agent may see them. */
  files: Backend;
  /** About how many characters of output go to the model. More is moved to a file, unless the tool is `selfLimiting`. */
  room: number;
  /** The agent that made the call. `session.journal.state` has its todos, its active skills and the like. */
  session: Session;
  /**
   * Asks the user in the middle of the call, once for each `covers`, which is also what `always` then covers.
   * The approval is not stored: a reload ends the call.
   */
  ask: (question: { covers: string; reason: string; input: ToolInput }) => Promise<boolean>;
  /** Whether the call is waiting on the user or on a subagent now, which is time that no limit should count. */
  waiting: () => boolean;
  /** Shows the user output while the call runs. The model gets only what the call returns. */
  output: (text: string) => void;
  /** Calls another of the agent's tools, through the gate. It rejects only if the run is stopped or this call is over. */
  callTool: (name: string, input: ToolInput) => Promise<{ text: string; isError: boolean }>;
  /**
   * Changes files and gives the call's result: return what it returns. No other writer runs between `plan` and the
   * write, and on the built-in store the change and the result commit together. Other writers wait meanwhile, so get
   * approval first for what `accesses` did not name: `files.review` asks.
   */
  change: (plan: () => Promise<{ changes: Change[]; content: string }>) => Promise<ToolOutput>;
}

/** Something that the model can call. The gate validates, approves and stores; a tool only does its job. */
export interface Tool<Input = ToolInput> {
  spec: ToolSpec;
  /**
   * `read`: no side effects, so it runs in parallel, and again after a crash.
   * `write`: runs alone and never twice.
   * `resumable`: keeps a log of its own, so it runs in parallel and picks up after a crash. It must end promptly on abort.
   */
  kind: 'read' | 'write' | 'resumable';
  /** Replaces validation against the schema. Returns what is wrong. */
  check?(input: ToolInput): Promise<string | undefined>;
  /** Why the user is asked first by default, if they are. `interruptOn` overrides it. */
  asks?(input: Input, session: Session): string | undefined | Promise<string>;
  /** Shows the user what the call would act on. `decided` aborts when its approval no longer waits. */
  preview?(input: Input, decided: AbortSignal): void;
  /** The call may unload the page. This is stored before it starts, and is its result if that happens. */
  ifUnloaded?: string;
  /** What approving the call with `always` covers, if not the whole tool. */
  covers?(input: Input): string;
  /** The call is itself a question to the user, so nothing waives the asking. */
  question?: true;
  /** The files that the call will touch, so that one approval covers them before it starts. */
  accesses?(input: Input): Access[];
  /** It is not declared to the model. */
  unlisted?: true;
  /** Its output is never moved to a file. */
  selfLimiting?: true;
  run(input: Input, context: ToolContext): Promise<string | ToolOutput>;
}

/** Gives a tool its input type. The gate has validated the input against `spec` before any method sees it. */
export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool as Tool;
}

/** The spec of a built-in tool. `required` names its required parameters. */
export function spec(
  name: string,
  description: string,
  properties: Record<string, JsonSchema>,
  ...required: string[]
): ToolSpec {
  return { name, description, input_schema: { type: 'object', properties, ...(required.length > 0 && { required }) } };
}

/** The schema of a text parameter. Specs share the object, so spread it to add to it. */
export const STRING = { type: 'string' };
/** The schema of a flag, shared as `STRING` is. */
export const BOOLEAN = { type: 'boolean' };
