/** The commands of language runtimes, which the worker runs in guests of their own. */
import type { Command } from 'just-bash/browser';
import type { Bytes } from '../../../protocol/files.js';
import type { ShellRequests } from '../../shell-requests.js';
import type { System } from '../program.js';
import { command, type Context } from './command.js';
import { current, onStreams, type Streams } from './streams.js';

const DESCRIPTOR = /(?<=^|=)\/dev\/fd\/\d\d$/;

let programs = 0;

function errorsOf({ stdout, stderr, isHeld }: Streams, system: System) {
  if (stderr === stdout) return 'merged';
  return isHeld || stderr === system.stderr ? 'apart' : 'held';
}

/** Only the shell has the files of `<(...)` and `>(...)`, so `run` gets the names of copies. */
async function withCopies(args: string[], { fs, read }: Context, run: (args: string[]) => Promise<number>) {
  const copies = new Map<string, string>();
  for (const path of args.flatMap((arg) => DESCRIPTOR.exec(arg) ?? [])) {
    if (!(await fs.exists(path))) continue;
    copies.set(path, `/tmp/.fd-${Math.random().toString(36).slice(2)}`);
    await fs.writeFile(copies.get(path)!, await read(path));
  }
  const code = await run(args.map((arg) => arg.replace(DESCRIPTOR, (path) => copies.get(path) ?? path)));
  for (const [path, copy] of copies) {
    const data: Bytes | undefined = await read(copy).catch(() => undefined);
    if (data) await fs.writeFile(path, data);
    await fs.rm(copy, { force: true });
  }
  return code;
}

/** The command `name` of a runtime. */
export function runtimeCommand(name: string, worker: ShellRequests, system: System): Command {
  async function run(args: string[], { cwd, exportedEnv, signal, read }: Context, streams: Streams) {
    const id = ++programs;
    const invocation = { argv: [name, ...args], cwd, env: { ...exportedEnv }, stdin: await read('-') };
    const interrupt = () => void worker.interrupt(id);
    signal?.addEventListener('abort', interrupt);
    const output = { capture: !!streams.isHeld, errors: errorsOf(streams, system), wanted: current.wanted } as const;
    const { code, stdout, stderr } = await worker.program({ id, invocation, ...output });
    signal?.removeEventListener('abort', interrupt);
    if (stdout.length) streams.stdout(stdout);
    if (stderr.length) streams.stderr(stderr);
    return code;
  }
  return command(name, (args, context) =>
    onStreams((streams) => withCopies(args, context, (args) => run(args, context, streams))),
  );
}
