import * as justBash from 'just-bash/browser';
import type { CommandContext, ExecResult, IFileSystem } from 'just-bash/browser';

/** A redirection in just-bash's syntax tree. `fd` is null where the operator implies it. */
export interface Redirection {
  fd: number | null;
  operator: string;
  target: { parts?: { type: string; value?: string }[] };
}

/** The fields that are read here of any command in just-bash's syntax tree. `type` decides which it has. */
export interface CommandNode {
  type: string;
  name?: Redirection['target'];
  args?: Redirection['target'][];
  /** What a `for` loop goes through. */
  words?: CommandNode['args'] | null;
  redirections?: Redirection[];
}

interface Script {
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
  currentLine: number;
  lastExitCode: number;
  callDepth: number;
  inCondition: boolean;
  errexitSafe?: boolean;
}

/** The context of just-bash's interpreter, which its builtins are given. A change to `state` takes effect at once. */
export interface Shell {
  state: State;
  fs: IFileSystem;
  /** How a command such as `find -exec` starts another. */
  execFn(source: string, options?: Partial<Parameters<NonNullable<CommandContext['exec']>>[1]>): Promise<ExecResult>;
}

/** The methods of just-bash's private interpreter that are called or wrapped here. Check them on an upgrade. */
export interface Interpreter {
  ctx: Shell;
  buildExportedEnv(): Record<string, string>;
  executeScript(script: Script): Promise<ExecResult>;
  executeStatement(statement: { pipelines: { commands: CommandNode[] }[] }): Promise<ExecResult>;
  executePipeline(pipeline: { commands: CommandNode[]; negated: boolean }): Promise<ExecResult>;
  executeCommand(command: CommandNode, stdin: string, ownsStdin?: boolean): Promise<ExecResult>;
  executeSimpleCommandInner(command: CommandNode, ...rest: unknown[]): Promise<ExecResult>;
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

/** A `bigint` only where a `number` would not be exact. */
export type Integer = number | bigint;

/** A part of the expression of `find`. */
export interface FindTest {
  type: string;
  left?: FindTest;
  right?: FindTest;
  expr?: FindTest;
  comparison: 'more' | 'less' | 'exact';
  unit: string;
  value: number;
  days: number;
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
  Scope: { prototype: { appendOutput(): number } };
  Glob: { prototype: { fs: IFileSystem; cwd: string; expand: (pattern: string) => Promise<string[]> } };
  read: (shell: Shell, args: string[], stdin: string, descriptor?: number) => ExecResult;
  mapfile: Internals['read'];
  setElement: (shell: Shell, array: string, index: number, value: string, kind?: string) => void;
  echoEscapes: (text: string) => unknown;
  printfEscapes: (text: string, most: number) => unknown;
  /** For printf's `%b`. */
  argumentEscapes: (text: string, most: number) => unknown;
  /** `command -v` and `-V`. */
  describeCommands: (shell: Shell, names: string[], isBrief: boolean, isVerbose: boolean) => Promise<ExecResult>;
  findInPath: (shell: Shell, name: string) => Promise<string | null>;
  compileRegex: (pattern: string, flags: string) => unknown;
  /** The reverse of `encodeText`. */
  decodeText: (bytes: string) => string;
  variable: (shell: Shell, name: string, mustBeSet?: boolean, ...rest: unknown[]) => Promise<string>;
  parseNumber: (text: string) => Integer;
  /** A variable's value in arithmetic. */
  numberIn: (shell: Shell, name: string, visited: unknown) => Promise<Integer>;
  calculate: (left: Integer, right: Integer, operator: string) => Integer;
  calculateAssignment: Internals['calculate'];
  calculateUnary: (operand: Integer, operator: string) => Integer;
  findParse: (args: string[], from: number) => { expr: FindTest | null };
  findTest: (test: FindTest, file: { size: number; mtime: number }) => { matches: boolean };
  humanSize: (bytes: number) => string;
  parseDate: (text: string, zone?: string) => Date | null;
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

type Replaceable = { [Name in keyof Internals]: Internals[Name] extends (...args: never[]) => unknown ? Name : never };

/** Puts `wrapper` around a function of just-bash's. */
export function wrap<Name extends Replaceable[keyof Internals]>(
  name: Name,
  wrapper: (original: Internals[Name], ...args: Parameters<Internals[Name]>) => ReturnType<Internals[Name]>,
): void {
  const original = internals[name];
  internals[name] = ((...args: Parameters<Internals[Name]>) => wrapper(original, ...args)) as Internals[Name];
}
