import { Bash, type BashOptions } from 'just-bash/browser';
import type { Invocation } from '../../../protocol/sandbox.js';
import type { ShellEnd } from '../../shell-requests.js';
import { toLatin1 } from './bytes.js';
import { extend, type Interpreter } from './internals.js';
import { flush, within, type Streams } from './streams.js';
import { withTraps } from './traps.js';

/** What all processes of a command line share. */
export type Setup = Pick<BashOptions, 'fs' | 'customCommands' | 'fetch'>;

/** A run of the shell on a script or a command line. */
export interface Process extends Omit<Invocation, 'argv'> {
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
  const bash = new Bash({ ...setup, cwd, env: { ...env, PWD: cwd }, executionLimits, defenseInDepth: false });
  let end: ShellEnd | undefined;
  onStart = async (interpreter, run) => {
    const { state } = interpreter.ctx;
    await interpreter.runCommand('set', [...options, '--', ...argv.slice(1)], [], '');
    state.env.set('0', argv[0]!);
    if (file) Object.assign(state, { sourceStack: [file], currentSource: file });
    try {
      return await withTraps(interpreter, run);
    } finally {
      end = { cwd: state.cwd, env: { ...interpreter.buildExportedEnv() } };
    }
  };
  const output = await within({ streams, runsScript: true }, () =>
    bash.exec(source, { rawScript: true, stdin: toLatin1(stdin), stdinKind: 'bytes', signal }),
  ).finally(() => (onStart = undefined));
  return { code: flush(output, streams).exitCode, end };
}
