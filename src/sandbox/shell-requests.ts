import type { Bytes, FileInfo } from '../protocol/files.js';
import type { Invocation } from '../protocol/sandbox.js';
import type { Wanted } from './runtime.js';

/** Where a command line left the shell. */
export type ShellEnd = Pick<Invocation, 'cwd' | 'env'>;

/** What the shell's guest asks of the worker. */
export type ShellRequests = {
  stat(path: string): Promise<FileInfo | undefined>;
  list(path: string): Promise<FileInfo[]>;
  read(path: string): Promise<Bytes | undefined>;
  write(file: { path: string; data: Bytes; append: boolean }): Promise<void>;
  mkdir(path: string): Promise<void>;
  remove(target: { path: string; recursive: boolean }): Promise<void>;
  /** Runs a command of a language runtime. Unless its output is captured, it goes straight to the job's. */
  program(run: {
    id: number;
    invocation: Invocation;
    capture: boolean;
    wanted?: Wanted;
    /** `merged` joins the output. `held` is captured even if the output is not. */
    errors: 'apart' | 'merged' | 'held';
  }): Promise<{ code: number; stdout: Bytes; stderr: Bytes }>;
  /** The source of `guest/jq.ts`. */
  jq(): Promise<Blob>;
  /** Kills a program. */
  interrupt(id: number): Promise<void>;
  end(state: ShellEnd): Promise<void>;
};
