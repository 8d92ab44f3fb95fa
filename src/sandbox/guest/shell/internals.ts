import * as justBash from 'just-bash/browser';
import type { CommandContext, ExecResult, IFileSystem } from 'just-bash/browser';

/** A piece of a word in just-bash's syntax tree: text, a quotation or an expansion. */
export interface Part {
  type: string;
  value?: string;
  /** Added here, to the one part of `a=(...)` as an argument. */
  items?: Word[];
  parts?: Part[];
  parameter?: string;
  operation?: { type: string; word?: Word; checkEmpty?: boolean } | null;
}

/** What expands to the arguments of a command. */
export interface Word {
  parts: Part[];
  /** Added here, to an item such as `[key]=value`. */
  isKeyed?: boolean;
}

/** A list of pipelines, joined by `&&` and `||`. */
export interface Statement {
  pipelines: { commands: CommandNode[]; negated?: boolean }[];
  background?: boolean;
  sourceText?: string;
}

/** A redirection in just-bash's syntax tree. `fd` is null where the operator implies it. */
export interface Redirection {
  fd: number | null;
  operator: string;
  target: Partial<Word>;
}

/** The fields that are read here of any command in just-bash's syntax tree. `type` decides which it has. */
export interface CommandNode {
  type: string;
  name?: Redirection['target'] | null;
  args?: Redirection['target'][];
  /** What a `for` loop goes through. */
  words?: CommandNode['args'] | null;
  redirections?: Redirection[];
  body?: object;
  /** The branches of a `case`. */
  items?: { patterns: Word[] }[];
  /** What a `while` loop tests. */
  condition?: Statement[];
}

interface Script {
  statements: unknown[];
}

/** The part of an interpreter's state that the shell reads or sets. */
export interface State {
  env: Map<string, string>;
  arrays?: unknown;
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
  shoptOptions: Record<string, boolean>;
  associativeArrays?: Set<string>;
  localScopes: Map<string, unknown>[];
  funcNameStack?: string[];
  startTime: number;
  lastBackgroundPid: number;
  nextVirtualPid: number;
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
  executeStatement(statement: Statement): Promise<ExecResult>;
  executePipeline(pipeline: Statement['pipelines'][number]): Promise<ExecResult>;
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

/** A node of arithmetic. `source` is added here, to one that must be expanded before it can be read. */
interface Expression {
  type: string;
  name?: string;
  source?: string;
}

interface Lexer {
  input: string;
  pos: number;
  line: number;
  column: number;
  /** The brackets that are open, counting `((` as one. */
  dparenDepth: number;
  nextToken: (this: Lexer) => unknown;
  makeToken(type: string, value: string, start: number, line: number, column: number): unknown;
}

/** just-bash's reader of scripts. */
export interface Parser {
  parseBacktickSubstitution(text: string, at: number): { part: Part | null; endIndex: number };
}

interface Internals {
  Interpreter: { prototype: Interpreter };
  ControlFlowError: abstract new () => Unwinding;
  ExitError: new (code: number, stdout?: string, stderr?: string) => Unwinding;
  ReturnError: abstract new () => Unwinding;
  NounsetError: abstract new () => Unwinding;
  ErrexitError: abstract new () => Unwinding;
  parse: (source: string) => Script;
  /** Turns a result's output into text, wherever outputs are joined. */
  textOfResult: (result: ExecResult) => string;
  /** Turns text into a string of bytes, for a pipe. */
  encodeText: (text: string) => string;
  Scope: { prototype: { appendOutput(): number } };
  Glob: {
    prototype: { fs: IFileSystem; cwd: string; globstar: boolean; expand: (pattern: string) => Promise<string[]> };
  };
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
  humanSize: (bytes: number) => string;
  strftime: (template: string, seconds: number, zone: string) => string;
  Lexer: { prototype: Lexer };
  /** The fourth flag is set for a here-document. */
  parseWord: (parser: Parser, text: string, ...flags: boolean[]) => Part[];
  /** Reads what follows a `$`. */
  parseExpansion: (parser: Parser, text: string, at: number, isQuoted: boolean) => ReturnType<Parser[keyof Parser]>;
  /** Expands a word with no splitting or globbing. */
  wordText: (shell: Shell, word: Word) => Promise<string>;
  wordFields: (shell: Shell, word: Word) => Promise<{ values: string[]; quoted: boolean }>;
  /** Expands an argument such as `a=(x y)` of `local` or `declare`, to text that those read. Null for any other. */
  declaredArray: (shell: Shell, word: Word) => Promise<string | null>;
  assignArray: (shell: Shell, command: CommandNode, name: string, ...rest: unknown[]) => unknown;
  elementsOf: (shell: Shell, name: string) => unknown[];
  /** The variable that a name made by `declare -n` stands for, or else the name itself. */
  referent: (shell: Shell, name: string) => string | undefined;
  parseArithmetic: (parser: Parser, text: string) => { type: string; expression: Expression };
  /** Expands the right side of `=~`. */
  conditionText: Internals['wordText'];
  /** Turns the right side of `=~` into a pattern for RE2. */
  conditionPattern: (pattern: string) => string;
  /** Gives the state copies of all that a subshell may change. The result puts the originals back. */
  isolate: (state: State) => () => void;
  testFile: (shell: Shell, operator: string, path: string) => Promise<boolean>;
  testInteger: (text: string) => { valid: boolean };
  printfField: (
    directive: string,
    kind: string,
    text: string,
    most: number,
  ) => { value: string; parseError?: boolean; parseErrMsg?: string };
  Parser: new () => Parser;
  /** Writes an item of `local a=(...)` as text again. */
  itemSource: (parser: Parser, word: Word) => string;
  /** Expands what is between the brackets of `${a[...]}`. */
  subscript: (shell: Shell, text: string) => Promise<string>;
  evaluate: (shell: Shell, node: Expression, ...rest: unknown[]) => Promise<Integer>;
  ArithmeticError: new (message: string) => Unwinding;
  asksForHelp: (args: string[]) => boolean;
  mostInRange: number;
  /** What a class such as `alpha` stands for between brackets: in a glob, in `${name/.../}` and in `[[ ]]`. */
  globClass: (name: string) => string;
  expansionClass: Internals['globClass'];
  conditionClass: Internals['globClass'];
  /** Turns a pattern of `case` or `==` into one for RE2. */
  casePattern: (pattern: string, isExtended: boolean) => string;
  /** Expands a word to a pattern, in which what was quoted is escaped. */
  wordPattern: Internals['wordText'];
  /** Whether `case` is to escape the whole of a pattern. */
  isQuotedCase: (word: Word) => boolean;
  /** Expands and opens a command's redirections. `targets` has the path of each, by its place in the list. */
  openRedirections: (
    shell: Shell,
    list: Redirection[],
    ...rest: unknown[]
  ) => Promise<{ targets: Map<number, string> }>;
  ripgrep: (search: {
    ctx: CommandContext;
    options: { patterns: string[]; files: boolean; fixedStrings: boolean };
    paths: string[];
  }) => Promise<ExecResult>;
}

/** Added by the build: see `scripts/just-bash.js`. */
export const { internals } = justBash as unknown as { internals: Internals };

/** Whether this is the body of the function that has just been called. */
export const isFunctionBody = ({ functions, funcNameStack }: State, command: CommandNode): boolean =>
  functions.get(funcNameStack?.[0] ?? '')?.body === command;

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
