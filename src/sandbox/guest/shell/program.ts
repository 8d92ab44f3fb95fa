import { defineCommand, getCommandNames, type Command, type ExecResult } from 'just-bash/browser';
import type { Invocation } from '../../../protocol/sandbox.js';
import { RUNTIMES } from '../../runtimes.js';
import type { ShellRequests } from '../../shell-requests.js';
import type { Program, System } from '../program.js';
import { fromLatin1 } from './bytes.js';
import { openFiles } from './files.js';
import { runProcess } from './process.js';
import { current, onStreams } from './streams.js';
import { trap } from './traps.js';

/** Runs `argv[1]` as a command line. */
export const program: Program = {
  async run({ argv, ...rest }: Invocation, system: System) {
    const worker = new Proxy({} as ShellRequests, {
      get: (_, name: string) => (input: unknown) => system.request(name, input),
    });
    let programs = 0;

    const runtimeCommand = (name: string) =>
      defineCommand(name, (args, { cwd, exportedEnv, stdin, signal }): Promise<ExecResult> =>
        onStreams(async (streams) => {
          const id = ++programs;
          const interrupt = () => void worker.interrupt(id);
          signal?.addEventListener('abort', interrupt);
          const invocation = { argv: [name, ...args], cwd, env: { ...exportedEnv }, stdin: fromLatin1(stdin as never) };
          const { code, stdout, stderr } = await worker.program({ id, invocation, capture: streams !== system });
          signal?.removeEventListener('abort', interrupt);
          if (stdout.length) streams.stdout(stdout);
          if (stderr.length) streams.stderr(stderr);
          return code;
        }),
      );

    const customCommands: Command[] = [
      ...Object.values(RUNTIMES).flatMap(({ commands }) => commands.map(runtimeCommand)),
      defineCommand('trap', async (args) => trap(args)),
    ];
    const names = [...new Set([...getCommandNames(), ...customCommands.map(({ name }) => name)])];
    const fs = openFiles(worker, {
      commands: () => names,
      stdin: () => fromLatin1(current.stdin ?? ''),
      write: (stream, data) => (current.streams ?? system)[stream](data),
    });
    const { code, end } = await runProcess(
      { fs, customCommands },
      { ...rest, source: argv[1]!, argv: ['bash'] },
      system,
    );
    if (end) await worker.end(end);
    return code;
  },
};
