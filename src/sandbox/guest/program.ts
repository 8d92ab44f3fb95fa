import type { Bytes } from '../../protocol/files.js';
import type { HttpRequest, HttpResponse, Invocation } from '../../protocol/sandbox.js';

/** All that is known of a path: there are no modes, owners or links. `modified` is in milliseconds since 1970. */
export interface Stats {
  type: 'file' | 'directory';
  size: number;
  modified: number;
}

/**
 * The files as a program sees them: at once, with no `await`. Paths are absolute and have no `.` or `..`.
 * Changes stay here until the program ends or calls `shell`. Errors have a POSIX `code`, such as `ENOENT`.
 */
export interface Mirror {
  stat(path: string): Stats | undefined;
  /** The names in a directory. */
  list(path: string): string[];
  /** Reads only the part that is asked for. The caller may keep and change the result. */
  read(path: string, start?: number, end?: number): Bytes;
  /** Creates or replaces a file, in a directory that exists. */
  write(path: string, data: Bytes): void;
  mkdir(path: string): void;
  /** Removes a file or an empty directory. */
  remove(path: string): void;
  rename(from: string, to: string): void;
}

/** All that a program can reach. The worker checks every request: none of this is trusted. */
export interface System {
  files: Mirror;
  stdout(data: Bytes): void;
  stderr(data: Bytes): void;
  /** Under the network policy. Rejects with a message that is fit to print. */
  fetch(request: HttpRequest): Promise<HttpResponse>;
  /** Runs a command line in the shell. It sees this program's changes, and `files` has its changes afterwards. */
  shell(command: string, options: Omit<Invocation, 'argv'>): Promise<{ code: number; stdout: Bytes; stderr: Bytes }>;
  /** Calls one of the `requests` that the runtime offered for this run. Input and result are cloned. */
  request<Result = unknown>(name: string, input?: unknown): Promise<Result>;
  /** Hands over this program's changes, and brings `files` up to date. */
  sync(): Promise<void>;
}

/**
 * What a guest module exports as `program`. A guest worker runs it once and is then killed, unless its runtime keeps
 * it, so a script cannot leave anything behind for the next.
 */
export interface Program<Setup = unknown> {
  /** Gets ready, ahead of the run and before any untrusted code. */
  prepare?(setup: Setup): Promise<unknown>;
  /** Resolves with the exit code. */
  run(invocation: Invocation, system: System): Promise<number>;
}
