import { Bash, type BashOptions } from 'just-bash/browser';
import type { Invocation } from '../../../protocol/sandbox.js';
import type { ShellEnd } from '../../shell-requests.js';
import { fromLatin1, fromText, result, toLatin1 } from './bytes.js';
import { extend, internals, type Interpreter, type Shell, type State } from './internals.js';
import { asChild, flush, onStreams, within, type Streams } from './streams.js';
import { withTraps } from './traps.js';

/** What all processes of a command line share. */
export type Setup = Pick<BashOptions, 'fs' | 'customCommands' | 'fetch'>;

/** A run of the shell on a script or a command line. */
interface Process extends Omit<Invocation, 'argv'> {
  source: string;
  /** `$0` and the arguments. */
  argv: string[];
  /** The script's path as it was given, if it is a file. */
  file?: string;
  /** Arguments for `set`. */
  options?: string[];
}

/** The worker ends what runs too long, so just-bash's own counters would only stop honest work. */
const UNCOUNTED = [
  'maxCommandCount',
  'maxLoopIterations',
  'maxAwkIterations',
  'maxSedIterations',
  'maxJqIterations',
  'maxWorkUnits',
  'maxGlobOperations',
  'maxInputBytes',
  'maxTraversalWork',
];
const executionLimits = {
  ...Object.fromEntries(UNCOUNTED.map((name) => [name, Number.MAX_SAFE_INTEGER])),
  maxExecutionTimeMs: 2 ** 31 - 1,
  maxStringLength: 2 ** 28,
  maxOutputSize: 2 ** 30,
};

const DEEPEST = 100;
const TURN_MS = 50;

let depth = 0;
let lastTurn = 0;
/** What `export -f` has named in the running process and its parents. */
let exported: State['functions'] = new Map();

// A loop of builtins never waits, and so would keep `timeout` and held output from their timers.
extend('executeStatement', async (_, original, statement) => {
  if (performance.now() - lastTurn > TURN_MS) {
    await new Promise((resolve) => setTimeout(resolve));
    lastTurn = performance.now();
  }
  return original(statement);
});

extend('runCommand', async ({ ctx: { state } }, original, name, args, ...rest) => {
  if (name !== 'export' || args[0] !== '-f') return original(name, args, ...rest);
  const unknown = args.slice(1).find((name) => !state.functions.has(name));
  if (unknown) return result(1, '', `bash: export: ${unknown}: not a function\n`);
  for (const name of args.slice(1)) exported.set(name, state.functions.get(name)!);
  return result(0);
});

/** just-bash would start a command's child with the environment that the shell itself began with. */
function spawner(setup: Setup, parent: Interpreter): Shell['execFn'] {
  return async (source, { cwd = parent.ctx.state.cwd, env, replaceEnv, stdin = '', stdinKind, args, signal } = {}) => {
    const child = {
      source: args ? `${source} "$@"` : source,
      argv: ['bash', ...(args ?? [])],
      cwd,
      env: { ...(!replaceEnv && parent.buildExportedEnv()), ...env },
      stdin: (stdinKind === 'bytes' ? fromLatin1 : fromText)(stdin),
    };
    const output = await asChild(() =>
      onStreams(async (streams) => (await runProcess(setup, child, streams, signal)).code),
    );
    return result(output.exitCode, internals.textOfResult(output), output.stderr);
  };
}

let onStart:
  | ((interpreter: Interpreter, run: () => ReturnType<Interpreter['executeScript']>) => ReturnType<typeof run>)
  | undefined;

extend('executeScript', (self, original, script) => {
  const start = onStart;
  onStart = undefined;
  return start ? start(self, () => original(script)) : original(script);
});

/** Runs a process in an interpreter of its own, which inherits nothing but the environment. */
export async function runProcess(
  setup: Setup,
  { source, argv, file, options = [], cwd, env, stdin }: Process,
  streams: Streams,
  signal?: AbortSignal,
): Promise<{ code: number; end?: ShellEnd }> {
  if (depth >= DEEPEST) throw new Error(`shells are nested more than ${DEEPEST} deep`);
  const inherited = exported;
  exported = new Map(inherited);
  depth++;
  const bash = new Bash({ ...setup, cwd, env: { ...env, PWD: cwd }, executionLimits, defenseInDepth: false });
  let end: ShellEnd | undefined;
  onStart = async (interpreter, run) => {
    const { state } = interpreter.ctx;
    await interpreter.runCommand('set', [...options, '--', ...argv.slice(1)], [], '');
    state.env.set('0', argv[0]!);
    state.functions = new Map(inherited);
    interpreter.ctx.execFn = spawner(setup, interpreter);
    ['5', '2', '0'].forEach((part, at) => internals.setElement(interpreter.ctx, 'BASH_VERSINFO', at, part));
    if (file) Object.assign(state, { sourceStack: [file], currentSource: file });
    try {
      return await withTraps(interpreter, run);
    } finally {
      end = { cwd: state.cwd, env: { ...interpreter.buildExportedEnv() } };
    }
  };
  const output = await within({ streams, runsScript: true }, () =>
    bash.exec(source, { rawScript: true, stdin: toLatin1(stdin), stdinKind: 'bytes', signal }),
  ).finally(() => {
    [onStart, exported] = [undefined, inherited];
    depth--;
  });
  if (signal?.aborted) return { code: output.exitCode };
  return { code: flush(output, streams).exitCode, end };
}
