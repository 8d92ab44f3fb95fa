import * as justBash from 'just-bash/browser';
import type { ExecResult, IFileSystem } from 'just-bash/browser';

export interface Redirection {
  fd: number | null;
  operator: string;
  target: { parts?: { value?: string }[] };
}

export interface CommandNode {
  type: string;
  redirections?: Redirection[];
}

export interface Script {
  statements: unknown[];
}

/** The part of an interpreter's state that the shell reads or sets. */
export interface State {
  env: Map<string, string>;
  exportedVars?: Set<string>;
  cwd: string;
  options: Record<string, boolean>;
  functions: Map<string, CommandNode & { body: CommandNode }>;
  fileDescriptors?: Map<number, string>;
  closedStandardFds?: Set<number>;
  sourceStack?: string[];
  currentSource?: string;
  groupStdin?: string;
  lastExitCode: number;
  callDepth: number;
  inCondition: boolean;
  errexitSafe?: boolean;
}

export interface Interpreter {
  ctx: { state: State; fs: IFileSystem };
  buildExportedEnv(): Record<string, string>;
  executeScript(script: Script): Promise<ExecResult>;
  executeStatement(statement: { pipelines: { commands: CommandNode[] }[] }): Promise<ExecResult>;
  executePipeline(pipeline: { commands: CommandNode[]; negated: boolean }): Promise<ExecResult>;
  executeCommand(command: CommandNode, stdin: string, ownsStdin?: boolean): Promise<ExecResult>;
  executeSubshell(command: CommandNode, stdin: string, ownsStdin?: boolean): Promise<ExecResult>;
  executeUserScript(path: string, args: string[], stdin?: string): Promise<ExecResult>;
  runCommand(name: string, args: string[], quoted: boolean[], stdin: string, ...rest: unknown[]): Promise<ExecResult>;
}

/** How `exit`, `return`, `break` and fatal errors leave a script, with the output that they pass on the way. */
export interface Unwinding extends Error {
  stdout: string;
  stderr: string;
  exitCode?: number;
}

interface Internals {
  Interpreter: { prototype: Interpreter };
  ControlFlowError: abstract new () => Unwinding;
  ExitError: new (code: number, stdout?: string, stderr?: string) => Unwinding;
  ErrexitError: abstract new () => Unwinding;
  parse: (source: string) => Script;
  /** Turns a result's output into text, wherever outputs are joined. */
  textOfResult: (result: ExecResult) => string;
  /** Turns text into a string of bytes, for a pipe. */
  encodeText: (text: string) => string;
}

/** Added by the build: see `scripts/just-bash.js`. */
export const { internals } = justBash as unknown as { internals: Internals };

/** Puts `wrapper` around a method of the interpreter. */
export function extend<Name extends Exclude<keyof Interpreter, 'ctx'>>(
  name: Name,
  wrapper: (
    self: Interpreter,
    original: Interpreter[Name],
    ...args: Parameters<Interpreter[Name]>
  ) => ReturnType<Interpreter[Name]>,
): void {
  const { prototype } = internals.Interpreter;
  const original = prototype[name] as (...args: unknown[]) => unknown;
  prototype[name] = function (this: Interpreter, ...args: Parameters<Interpreter[Name]>) {
    return wrapper(this, original.bind(this) as Interpreter[Name], ...args);
  } as Interpreter[Name];
}
