import type { Config, PageFunction } from './config.js';
import type { Delta, JsonSchema } from './content.js';
import { AgentError, toFailure, type Failure } from './errors.js';
import type { AgentChange, AgentEvent } from './events.js';
import type { Bytes, FileData, FileInfo, GrepMatch, GrepOptions } from './files.js';
import type { Diagnostic, Skill, SkillInput, SkillInstall, SkillProgress } from './skills.js';
import type { Decision, Message, MessagePage, RunResult, ThreadInfo, ThreadState } from './thread.js';
import type { ToolsApi } from './tools.js';

/** Put in by the build. */
declare const DEEPTAB_VERSION: string;

/** The package's version. A worker refuses to start for a page that has another. */
export const VERSION = DEEPTAB_VERSION;

/** A value whose functions stayed on the page. Each slot says where one was, and its id. */
export interface Packed<T> {
  data: T;
  slots: [path: string[], id: number][];
}

/**
 * A message or a decision is sent again if a tab or a worker goes away without answering. Its nonce has it stored once.
 */
export interface Verdict {
  nonce: string;
  callId: string;
  decision: Decision;
}

/** A message on its way to the worker. One whose `nonce` the thread has seen is not stored again. */
export interface UserInput {
  nonce: string;
  text: string;
  files: File[];
}

/** What a run starts with. With no message it resumes. */
export interface RunInput {
  message?: UserInput;
  format?: { schema: JsonSchema; check?: PageFunction<unknown, string | undefined> };
}

/** The worker's side of `agent.threads` and of each `Thread`. It works whichever tab drives the thread. */
export interface ThreadsApi {
  list(): Promise<ThreadInfo[]>;
  /** Does ahead of need what a first message would wait for. */
  warm(): Promise<void>;
  /**
   * Runs a thread, after storing the message if there is one. Events for the caller carry `runId`.
   * `begun` says that the caller has had some, from a worker that has died since.
   */
  run(id: string, runId: number, input: Packed<RunInput>, begun?: boolean): Promise<RunResult>;
  decide(id: string, verdict: Verdict): Promise<void>;
  stop(id: string): Promise<void>;
  messages(id: string, page: MessagePage): Promise<Message[]>;
  state(id: string): Promise<ThreadState>;
  rename(id: string, title: string): Promise<void>;
  /** Says whether the thread has subscribers. */
  watch(id: string, on: boolean): Promise<void>;
  fork(id: string, messageId: string, before: boolean, newId: string): Promise<void>;
  delete(id: string): Promise<void>;
}

/** `thread` says whose `/tmp` is mounted. */
export interface FilesApi {
  read(thread: string | undefined, path: string): Promise<Bytes>;
  readText(thread: string | undefined, path: string): Promise<string>;
  write(thread: string | undefined, files: [path: string, data: FileData][]): Promise<void>;
  list(thread: string | undefined, path: string): Promise<FileInfo[]>;
  glob(thread: string | undefined, pattern: string, path: string): Promise<string[]>;
  grep(thread: string | undefined, pattern: string, options: GrepOptions): Promise<GrepMatch[]>;
  remove(thread: string | undefined, path: string): Promise<void>;
}

/** What an install asks of the page. */
export interface InstallCalls {
  /** The next of the input's files, or none at the end. Posting thousands at once would be a long task. */
  moreFiles: PageFunction<void, [path: string, data: FileData][]>;
  onProgress: PageFunction<SkillProgress, void>;
}

/** The worker's side of `agent.skills`, which states what each call does. */
export interface SkillsApi {
  list(): Promise<Skill[]>;
  add(input: SkillInput, calls: Packed<InstallCalls>): Promise<SkillInstall>;
  remove(name: string): Promise<void>;
  restore(name: string): Promise<void>;
  setEnabled(name: string, on: boolean): Promise<void>;
  export(name: string): Promise<File>;
  diagnostics(): Promise<Diagnostic[]>;
  failures(): Promise<Diagnostic[]>;
}

/** `unneeded`: the site has a key or an endpoint of its own. `set`: until the page closes. `kept`: on this device. */
export type KeyStatus = 'unneeded' | 'missing' | 'set' | 'kept';

/** Names the database, the OPFS directory, the locks and the channels of one `name` and `user`. */
export const partitionOf = ({ name, user }: Pick<Config, 'name' | 'user'>): string =>
  `deeptab:${JSON.stringify([name, user])}`;

/** What the worker offers once it has started. */
export interface Services {
  threads: ThreadsApi;
  files: FilesApi;
  skills: SkillsApi;
  tools: ToolsApi;
  /** The values are JSON. */
  preferences: { get(key: string): Promise<string | undefined>; set(key: string, json?: string): Promise<void> };
  key: { status(): Promise<KeyStatus>; set(key: string | undefined, keep: boolean): Promise<void> };
  backup: { export(): Promise<File>; import(zip: Blob): Promise<void> };
  /** Leaves the runs, and resolves when they and all earlier writes are stored. */
  close(): Promise<void>;
}

/** All that the page may call. The `Services` exist only once `start` has resolved. */
export interface WorkerApi extends Services {
  /** `key` is the visitor's own, if an earlier worker of this agent was given one. */
  start(config: Packed<Config>, version: string, key?: string): Promise<void>;
  /** Takes the Web Lock `name`, if there is one, and lets go of the last. */
  hold(name?: string): Promise<void>;
  /** Passes on what the page function of invocation `call` emitted. */
  emit(call: number, delta: Delta): void;
}

/** What the page offers the worker. */
export interface PageApi {
  invoke(id: number, call: number, input: unknown): Promise<unknown>;
  abort(call: number): void;
  /** The source text of a lazy chunk. */
  chunk(name: string): Promise<string>;
  /** Replaces the sandbox frame, and gives the port to the new one. */
  openFrame(): Promise<MessagePort>;
}

/** Posted bare, on the port that calls use, so that it arrives in order with them and needs no answer. */
export interface Bulletin {
  batches?: EventBatch[];
  changes?: AgentChange['type'][];
  /** The database was erased or upgraded under the worker. */
  gone?: 'erased' | 'upgraded';
}

/** Events of one thread, and the runs that they are for. */
export interface EventBatch {
  thread: string;
  runs: number[];
  /** Subscribers have had these events already. */
  runsOnly?: true;
  /** This tab's driver made them. */
  own?: true;
  events: AgentEvent[];
}

/** Replaces Comlink's handling of thrown values, which would lose an error's code. */
export function keepErrorCodes(handlers: Map<string, object>): void {
  handlers.set('throw', {
    ...handlers.get('throw'),
    serialize: ({ value }: { value: unknown }) => [toFailure(value), []],
    deserialize({ code, message }: Failure) {
      throw new AgentError(code, message);
    },
  });
}
