/**
 * just-bash hands a script's output over at its end. Here each command's output is passed on as soon as it is known to
 * reach the script's own streams: when no pipe, redirection or substitution stands between.
 */
import type { ExecResult } from 'just-bash/browser';
import type { Bytes } from '../../../protocol/files.js';
import type { Wanted } from '../../runtime.js';
import { concat } from '../../view.js';
import { fromText, result, stdoutOf, toText } from './bytes.js';
import { extend, internals, type CommandNode, type State } from './internals.js';

/** Where a command's output goes as it is written. */
export interface Streams {
  stdout: (data: Bytes) => void;
  /** The same function as `stdout` after `2>&1`. */
  stderr: (data: Bytes) => void;
  /** They end in a pipe, a file or a variable, and not in the job's output. */
  isHeld?: boolean;
}

/** A worker runs one command at a time, even in a pipeline, so what holds for it is kept here. */
export const current: {
  /** Where its output goes, unless the interpreter still has to route it. */
  streams?: Streams;
  /** With no streams: both will be routed to one place, so errors join the output now, in their order. */
  isMerged?: boolean;
  /** The next script is the command's own work, as with `source`, and not a substitution. */
  runsScript?: boolean;
  /** Its standard input, for `/dev/stdin`. */
  stdin?: string;
  /** Leaves this much of an input that it shares, as in `{ head -1; sort; } < file`, for the next command. */
  rest?: (bytes: string) => void;
  /** How much of its output the next command in the pipeline reads, if that is known. */
  wanted?: Wanted;
  /** What it has written to `/dev/stdout` and `/dev/stderr` as files. */
  written?: Record<'stdout' | 'stderr', Bytes[]>;
} = {};

/** Runs `work` with these changes to `current`, and puts it back however that ends. Calls may nest, but not overlap. */
export async function within<T>(changes: typeof current, work: () => Promise<T>): Promise<T> {
  const { streams, isMerged, runsScript, stdin, rest, wanted, written } = current;
  Object.assign(current, changes);
  try {
    return await work();
  } finally {
    Object.assign(current, { streams, isMerged, runsScript, stdin, rest, wanted, written });
  }
}

/** Passes a result's output on, if that can be done now, and gives what is left of it. */
export function flush(output: ExecResult, streams = current.streams): ExecResult {
  if (!streams && current.isMerged && output.stderr) {
    return result(output.exitCode, internals.textOfResult(output) + output.stderr);
  }
  if (!streams || !(output.stdout || output.stderr)) return output;
  if (output.stdout) streams.stdout(stdoutOf(output));
  if (output.stderr) streams.stderr(fromText(output.stderr));
  return { ...output, stdout: '', stderr: '', internalOutputAccounting: undefined };
}

/** Runs `work` on the current streams or, where there are none, on ones that end up in the result. */
export async function onStreams(work: (streams: Streams) => Promise<number>): Promise<ExecResult> {
  if (current.streams) return result(await work(current.streams));
  const [stdout, stderr]: Bytes[][] = [[], []];
  const keep = (data: Bytes) => stdout!.push(data);
  const code = await work({
    stdout: keep,
    stderr: current.isMerged ? keep : (data) => stderr!.push(data),
    isHeld: true,
  });
  return result(code, concat(stdout!), toText(concat(stderr!)));
}

const piped = new WeakMap<CommandNode, Wanted | undefined>();

const wordOf = (word: CommandNode['name']) => word?.parts?.map(({ value }) => value ?? '?').join('');

/** How much a plain `head` reads. */
function wantedBy({ name, args = [] }: CommandNode): Wanted | undefined {
  const [isHead, bytes, count = 10] =
    /^head(?: -(?:n ?|(c) ?)?(\d+))?$/.exec([name, ...args].map((word) => wordOf(word)).join(' ')) ?? [];
  return isHead ? { count: Number(count), unit: bytes ? 'bytes' : 'lines' } : undefined;
}

/** A command's redirections of output, as in `1>/dev/null 2>&1`. A target that needs expanding is `?`. */
const routesOf = ({ redirections = [] }: CommandNode) =>
  redirections
    .filter(({ operator, fd }) => !operator.startsWith('<') || (fd ?? 0) !== 0)
    .map(({ operator, fd, target }) => `${fd ?? ''}${operator}${wordOf(target)}`);

/** What holds inside a command with these redirections. */
function inside(routes: string[], isPiped: boolean): typeof current {
  const { streams, isMerged } = isPiped ? ({} as typeof current) : current;
  if (!routes.length) return { streams, isMerged };
  if (streams && routes.join() === '2>&1') return { streams: { ...streams, stderr: streams.stdout } };
  if (streams && routes.join() === '2>/dev/null') return { streams: { ...streams, stderr() {} } };
  return { streams: undefined, isMerged: /^(2>&1$|&>)/.test(routes.at(-1)!) };
}

/** Whether `exec` has redirected the script's own streams. */
const isRerouted = ({ fileDescriptors, closedStandardFds }: State) =>
  [1, 2].some((fd) => fileDescriptors?.has(fd) || closedStandardFds?.has(fd));

extend('executePipeline', (_, original, pipeline) => {
  pipeline.commands.slice(1).forEach((reader, at) => piped.set(pipeline.commands[at]!, wantedBy(reader)));
  return original(pipeline).then(flush);
});

extend('executeCommand', (self, original, command, ...rest) => {
  const changes = inside(routesOf(command), piped.has(command) || isRerouted(self.ctx.state));
  const wanted = routesOf(command).every((route) => route.startsWith('2>')) ? piped.get(command) : undefined;
  return within({ ...changes, wanted, runsScript: false }, () => original(command, ...rest));
});

extend('runCommand', async (self, original, name, args, quoted, stdin, ...rest) => {
  const { functions, groupStdin } = self.ctx.state;
  const declared = functions.get(name);
  const changes = {
    ...inside(declared ? routesOf(declared) : [], false),
    runsScript: ['source', '.', 'eval', 'env', 'timeout', 'xargs', 'nohup', 'nice'].includes(name),
    stdin: stdin || groupStdin,
    rest: !stdin && groupStdin ? (bytes: string) => void (self.ctx.state.groupStdin = bytes) : undefined,
    written: { stdout: [], stderr: [] },
  };
  const output = await within(changes, () => original(name, args, quoted, stdin, ...rest));
  const { stdout, stderr } = changes.written;
  if (!stdout.length && !stderr.length && !(output.stdout && output.stderr)) return output;
  // As text, because a redirection may join the two.
  return result(output.exitCode, toText(concat([...stdout, stdoutOf(output)])), toText(concat(stderr)) + output.stderr);
});

/** Runs a script that a command starts. Its output is the command's to deal with, unless that only passes it on. */
export const asChild = <T>(work: () => Promise<T>): Promise<T> => within(inside([], !current.runsScript), work);

extend('executeScript', (_, original, script) => asChild(() => original(script)));

/** Whether just-bash threw this to leave a construct, as for `exit` or `break`, and not for a fault. */
export const isUnwinding = (error: unknown) => error instanceof internals.ControlFlowError;
