import { getCommandNames, type BashOptions, type Command } from 'just-bash/browser';
import { RUNTIMES } from '../../runtimes.js';
import type { ShellRequests } from '../../shell-requests.js';
import type { Program, System } from '../program.js';
import { ARCHIVERS } from './archives.js';
import { fromLatin1, fromText } from './bytes.js';
import { command } from './command.js';
import { openFiles } from './files.js';
import { runProcess, type Setup } from './process.js';
import { shells } from './scripts.js';
import { current, onStreams } from './streams.js';
import { trap } from './traps.js';
import { UTILITIES } from './utilities.js';

let programs = 0;

/** A command of a language runtime, which the worker runs in a guest of its own. */
function runtimeCommand(name: string, worker: ShellRequests, system: System): Command {
  return command(name, (args, { cwd, exportedEnv, signal, read }) =>
    onStreams(async (streams) => {
      const id = ++programs;
      const invocation = { argv: [name, ...args], cwd, env: { ...exportedEnv }, stdin: await read('-') };
      const interrupt = () => void worker.interrupt(id);
      signal?.addEventListener('abort', interrupt);
      const { code, stdout, stderr } = await worker.program({ id, invocation, capture: streams !== system });
      signal?.removeEventListener('abort', interrupt);
      if (stdout.length) streams.stdout(stdout);
      if (stderr.length) streams.stderr(stderr);
      return code;
    }),
  );
}

/** What just-bash's `curl` calls. */
function fetchFor(system: System): BashOptions['fetch'] {
  return async (url, { method, headers, body } = {}) => {
    const data = typeof body === 'string' ? fromText(body) : body;
    const response = await system.fetch({ url, method, headers: [...new Headers(headers)], body: data });
    return { ...response, headers: Object.fromEntries(response.headers) };
  };
}

/** Runs `argv[1]` as a command line. */
export const program: Program = {
  async run({ argv, ...rest }, system) {
    const worker = new Proxy({} as ShellRequests, {
      get: (_, name: string) => (input: unknown) => system.request(name, input),
    });
    const customCommands = [
      ...Object.values(RUNTIMES).flatMap(({ commands }) => commands.map((name) => runtimeCommand(name, worker, system))),
      ...shells(() => setup),
      ...ARCHIVERS,
      ...UTILITIES,
      command('trap', trap),
    ];
    const fs = openFiles(worker, {
      commands: [...new Set([...getCommandNames(), 'curl', ...customCommands.map(({ name }) => name)])].sort(),
      stdin: () => fromLatin1(current.stdin ?? ''),
      write: (stream, data) => current.written?.[stream].push(data),
    });
    const setup: Setup = { fs, customCommands, fetch: fetchFor(system) };
    const { code, end } = await runProcess(setup, { ...rest, source: argv[1]!, argv: ['bash'] }, system);
    if (end) await worker.end(end);
    return code;
  },
};
