import type { AgentChange, AgentEvent } from '../protocol/events.js';
import type { FileData, FileInfo, GrepMatch, GrepOptions } from '../protocol/files.js';
import type { KeyStatus } from '../protocol/rpc.js';
import type { Decision, Message, MessagePage, RunResult, ThreadInfo, ThreadState } from '../protocol/thread.js';
import type { Infer, Schema } from './schema.js';
import type { AgentSkills } from './skills.js';
import type { AgentTools } from './tools-handle.js';

/** An agent with its threads, skills and files. Its worker starts on first use. */
export interface Agent {
  /** Opens a thread. With no id it makes a new one. A thread is stored from its first message on. */
  thread(id?: string): Thread;
  /** The stored threads, last used first. */
  threads(): Promise<ThreadInfo[]>;
  /** Calls `listener` with the events of every run of this agent. Returns a function that unsubscribes. */
  subscribe(listener: (event: AgentEvent, threadId: string) => void): () => void;
  readonly skills: AgentSkills;
  readonly tools: AgentTools;
  readonly files: AgentFiles;
  readonly preferences: AgentPreferences;
  readonly key: AgentKey;
  /** Calls `listener` when the list of threads or the files change, in any tab. Returns a function that unsubscribes. */
  onChange(listener: (change: AgentChange) => void): () => void;
  /** A zip of all threads, files, skills and preferences. No key is in it. */
  export(): Promise<File>;
  /** Adds what an export holds, all or nothing. Nothing that is stored already is lost. */
  import(zip: Blob): Promise<void>;
  /** Erases all that is stored for this `name` and `user`, and ends their runs, in every tab. The agent stays usable. */
  clear(): Promise<void>;
  /** Starts the worker and opens storage ahead of need, say on hover or focus. */
  warm(): Promise<void>;
  /** Ends the worker. A run in progress rejects with `closed`, and a later agent can resume it. */
  close(): Promise<void>;
}

/** Small values of the site's or the chat's, such as drafts, stored as JSON for this `name` and `user`. */
export interface AgentPreferences {
  get(key: string): Promise<unknown>;
  /** `undefined` removes it. */
  set(key: string, value: unknown): Promise<void>;
}

/** The visitor's own key. It is used where the site gives no `model.apiKey`, and only at the main model's endpoint. */
export interface AgentKey {
  status(): Promise<KeyStatus>;
  /** It stays in memory, unless `keep` stores it on this device. */
  set(key: string, options?: { keep?: boolean }): Promise<void>;
  remove(): Promise<void>;
}

/** A conversation. */
export interface Thread {
  readonly id: string;
  /** The agent's files, with this thread's `/tmp`. */
  readonly files: AgentFiles;
  /** Stores a message and runs the agent. During a run, it joins that run and is delivered at the next step. */
  send<const S extends Schema>(text: string, options?: SendOptions<S>): Run<Infer<S>>;
  /**
   * Goes on after a reload, a failure, a stop or a limit, and raises pending approvals again. The JSON Schema of a
   * `responseFormat` is stored; give a Standard Schema again for its refinements and transforms.
   */
  resume<const S extends Schema>(options?: Omit<SendOptions<S>, 'files'>): Run<Infer<S>>;
  /** Answers an approval. */
  decide(callId: string, decision: Decision): Promise<void>;
  /** Ends the run, with status `stopped`. */
  stop(): Promise<void>;
  /** The transcript, oldest first. */
  messages(page?: MessagePage): Promise<Message[]>;
  /**
   * Makes a new thread of this one up to and including a message or, with `before`, up to just before it.
   * To edit a message, fork before it and `send`. To regenerate a reply, fork before it and `resume`.
   */
  fork(messageId: string, options?: { before?: boolean }): Promise<Thread>;
  /** Where the thread stands: its status, plan, pending approvals and usage. */
  state(): Promise<ThreadState>;
  rename(title: string): Promise<void>;
  /**
   * Calls `listener` with every event of the thread, whichever tab drives it. If that tab goes away, this one takes the
   * run over. Returns a function that unsubscribes.
   */
  subscribe(listener: (event: AgentEvent) => void): () => void;
  /** Stops the thread and erases it, with its `/tmp`. */
  delete(): Promise<void>;
}

/** What can go with a message. */
export interface SendOptions<S extends Schema = Schema> {
  /** The final answer is JSON that fits this schema. It is given, validated, as `output`. */
  responseFormat?: S;
  /** Attachments. They are saved in `/workspace/uploads`, and the model is told where. */
  files?: Iterable<File> | ArrayLike<File>;
  /** Aborting it stops the run. */
  signal?: AbortSignal;
}

/** A run proceeds whether or not anyone iterates. Iteration starts at its first event, and throws if it fails. */
export interface Run<Output = unknown> extends AsyncIterable<AgentEvent> {
  readonly result: Promise<RunResult<Output>>;
}

/** The agent's files, for the site. A relative path starts at `/workspace`. */
export interface AgentFiles {
  read(path: string): Promise<Uint8Array<ArrayBuffer>>;
  /** Reads a file as UTF-8. */
  readText(path: string): Promise<string>;
  write(path: string, data: FileData): Promise<void>;
  /** Writes many files at once. Within one mount of the built-in store, it writes all or none. */
  writeAll(files: Record<string, FileData> | Map<string, FileData>): Promise<void>;
  /** The files and directories in a directory, sorted. Default: `/workspace`. */
  list(path?: string): Promise<FileInfo[]>;
  /** The sorted paths of the files that match. A relative pattern starts at `path`. */
  glob(pattern: string, path?: string): Promise<string[]>;
  /** The lines that contain `pattern`, or match it as a regular expression. */
  grep(pattern: string, options?: GrepOptions | string): Promise<GrepMatch[]>;
  /** Removes a file, or a directory with all that is in it. */
  remove(path: string): Promise<void>;
}
