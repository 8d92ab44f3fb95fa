/**
 * What a language runtime is given, and what it offers. A runtime has two parts, each a chunk in `src/worker/chunks`:
 *
 * - `<name>.ts` runs in the worker and exports `open(host): Runtime`. It is trusted, and loads when one of the commands
 *   that `runtimes.ts` lists for it is first run, or when a skill with its scripts is activated. Node's is so small that
 *   it comes with the sandbox.
 * - `guest-<name>.ts` runs in the sandbox and exports `program` (see `guest/program.ts`). It is a single ES module, which
 *   can `import()` blob URLs and use `eval` and WebAssembly.
 *
 * A tool of its own, such as `eval`, is listed in `worker/sandbox.ts`, and gets its job through a method of `Sandbox`.
 */
import type { ToolContext } from '../agent/tool.js';
import type { Backend } from '../fs/backend.js';
import type { Config } from '../protocol/config.js';
import type { Bytes } from '../protocol/files.js';
import type { HttpRequest, HttpResponse, Invocation } from '../protocol/sandbox.js';

/** The trusted half of a language, which starts guests to do its work. One serves every thread of the worker. */
export interface Runtime {
  /**
   * Runs one of its commands, named by `argv[0]`, and resolves with the exit code. If it rejects, the shell prints the
   * command's name and the message, and the exit code is 1. Runs may overlap and nest.
   */
  run(invocation: Invocation, job: Job): Promise<number>;
  /** Gets ready for a run that is likely to come. It must not ask the user anything. A failure is ignored. */
  warm?(): Promise<unknown>;
}

/** What lasts as long as the worker. */
export interface Host {
  config: Config;
  /** A persistent volume for all runtimes, threads and tabs, out of every guest's reach. Use a folder of your own. */
  cache: Backend;
  /** Starts a guest worker on a chunk. It returns at once: calls wait for the start, and reject if that failed. */
  spawn(chunk: string): Guest;
  /** The text of a chunk, for a guest to import. */
  source(chunk: string): Promise<Blob>;
}

/** What a program may ask of its runtime with `system.request(name, input)`. The input is untrusted. */
export type Requests = Record<string, (input: unknown) => unknown>;

interface RunOptions {
  requests?: Requests;
  /** Leaves the guest alive after the run, for another `run`. It is killed all the same if the job ends early. */
  keep?: boolean;
  /** `false` spares the work of mirroring the files: `system.files` is empty until `system.sync()`. */
  files?: boolean;
}

/** A worker in the sandbox. */
export interface Guest {
  /** False once it was killed, failed to start, or died with the frame. Check it before using a spare. */
  readonly alive: boolean;
  /**
   * Calls the program's `prepare`, and resolves with its result. Both are copied by structured cloning, so pass large
   * data as a `Blob`. A compiled `WebAssembly.Module` cannot cross. Call it early to keep a warm spare.
   */
  prepare<Result = unknown>(setup: unknown): Promise<Result>;
  /**
   * Calls the program's `run`, after any `prepare`, with a `System` on the job's files, output and network. Then it takes
   * over the program's changes, kills the guest and resolves with the exit code. Rejects if the guest is killed first.
   */
  run(invocation: Invocation, job: Job, options?: RunOptions): Promise<number>;
  kill(): void;
}

/** The start of a program's output, after which its reader is gone. */
export interface Wanted {
  count: number;
  unit: 'lines' | 'bytes';
}

/** One program's part in a call of `execute` or `eval`. To capture a guest's output, pass `{ ...job, stdout }`. */
export interface Job {
  context: ToolContext;
  /** Aborts on a stop, at a limit, and when the call is over. The job's guests are killed then. */
  signal: AbortSignal;
  /** The agent's files, with the changes that the call has made so far. They are saved when it ends. */
  files: Pick<Backend, 'stat' | 'list' | 'read' | 'write'>;
  stdout: (data: Bytes) => void;
  stderr: (data: Bytes) => void;
  /** Well past this, a write to `stdout` fails with `EPIPE`. */
  wanted?: Wanted;
  /** Shows the user a line, such as how far a download is. The model does not see it. */
  progress: (line: string) => void;
  /** Under the network policy. The clock stands while the user is asked. */
  fetch: (request: HttpRequest) => Promise<HttpResponse>;
  /** Stops the call's clock until `work` settles: for a first download, or a tool call of `eval`. */
  paused: <T>(work: Promise<T>) => Promise<T>;
  /** Saves the changes so far, so that tools see them. */
  commit: () => Promise<void>;
  /** Runs a command line in a shell of its own, on the same files. */
  shell: (
    command: string,
    options: Omit<Invocation, 'argv'>,
  ) => Promise<{ code: number; stdout: Bytes; stderr: Bytes }>;
}
