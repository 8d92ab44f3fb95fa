/**
 * just-bash hands a script's output over at its end. Here each command's output is passed on as soon as it is known to
 * reach the script's own streams: when no pipe, redirection or substitution stands between.
 */
import type { ExecResult } from 'just-bash/browser';
import type { Bytes } from '../../../protocol/files.js';
import { concat } from '../../view.js';
import { fromText, result, stdoutOf, toText } from './bytes.js';
import { extend, internals, type CommandNode, type State } from './internals.js';

export interface Streams {
  stdout(data: Bytes): void;
  stderr(data: Bytes): void;
}

/** A worker runs one command at a time, even in a pipeline, so what holds for it is kept here. */
export const current: {
  /** Where its output goes, unless the interpreter still has to route it. */
  streams?: Streams;
  /** The next script is the command's own work, as with `source`, and not a substitution. */
  runsScript?: boolean;
  /** Its standard input, for `/dev/stdin`. */
  stdin?: string;
  /** What it has written to `/dev/stdout` and `/dev/stderr` as files. */
  written?: Record<keyof Streams, Bytes[]>;
} = {};

export async function within<T>(changes: typeof current, work: () => Promise<T>): Promise<T> {
  const { streams, runsScript, stdin, written } = current;
  Object.assign(current, changes);
  try {
    return await work();
  } finally {
    Object.assign(current, { streams, runsScript, stdin, written });
  }
}

/** Passes a result's output on, if that can be done now, and gives what is left of it. */
export function flush(output: ExecResult, streams = current.streams): ExecResult {
  if (!streams || !(output.stdout || output.stderr)) return output;
  if (output.stdout) streams.stdout(stdoutOf(output));
  if (output.stderr) streams.stderr(fromText(output.stderr));
  return { ...output, stdout: '', stderr: '', internalOutputAccounting: undefined };
}

/** Runs `work` on the current streams or, where there are none, on ones that end up in the result. */
export async function onStreams(work: (streams: Streams) => Promise<number>): Promise<ExecResult> {
  if (current.streams) return result(await work(current.streams));
  const [stdout, stderr]: Bytes[][] = [[], []];
  const code = await work({ stdout: (data) => stdout!.push(data), stderr: (data) => stderr!.push(data) });
  return result(code, concat(stdout!), toText(concat(stderr!)));
}

const piped = new WeakSet<CommandNode>();

const redirectsOutput = ({ redirections = [] }: CommandNode) =>
  redirections.some(({ operator, fd }) => !operator.startsWith('<') || (fd ?? 0) !== 0);

/** Whether `exec` has redirected the script's own streams. */
const isRerouted = ({ fileDescriptors, closedStandardFds }: State) =>
  [1, 2].some((fd) => fileDescriptors?.has(fd) || closedStandardFds?.has(fd));

extend('executePipeline', (_, original, pipeline) => {
  for (const command of pipeline.commands.slice(0, -1)) piped.add(command);
  return original(pipeline).then(flush);
});

extend('executeCommand', (self, original, command, ...rest) => {
  const isRouted = piped.has(command) || redirectsOutput(command) || isRerouted(self.ctx.state);
  return within({ streams: isRouted ? undefined : current.streams, runsScript: false }, () =>
    original(command, ...rest),
  );
});

extend('runCommand', async (self, original, name, args, quoted, stdin, ...rest) => {
  const { functions, groupStdin } = self.ctx.state;
  const declared = functions.get(name);
  const changes = {
    streams: declared && redirectsOutput(declared) ? undefined : current.streams,
    runsScript: ['source', '.', 'eval', 'env', 'timeout'].includes(name),
    stdin: stdin || groupStdin,
    written: { stdout: [], stderr: [] },
  };
  const output = await within(changes, () => original(name, args, quoted, stdin, ...rest));
  const { stdout, stderr } = changes.written;
  if (!stdout.length && !stderr.length) return output;
  return result(output.exitCode, concat([...stdout, stdoutOf(output)]), toText(concat(stderr)) + output.stderr);
});

extend('executeScript', (_, original, script) =>
  within({ streams: current.runsScript ? current.streams : undefined }, () => original(script)),
);

export const isUnwinding = (error: unknown) => error instanceof internals.ControlFlowError;
