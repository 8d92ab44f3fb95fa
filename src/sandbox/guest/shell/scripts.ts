/** How scripts are started: by `bash`, by their path, and with `source`. */
import type { Command, ExecResult } from 'just-bash/browser';
import { isBinary } from '../../../fs/bytes.js';
import { basename } from '../../../fs/path.js';
import { result, toScript, toText } from './bytes.js';
import { command } from './command.js';
import { extend, internals } from './internals.js';
import { runProcess, type Setup } from './process.js';
import { onStreams } from './streams.js';

const NO_NATIVE = 'This sandbox is in a browser, and cannot run or install native programs.';

/** `bash` and `sh`. Each run is a process of its own. */
export function shells(setup: () => Setup): Command[] {
  return ['bash', 'sh'].map((name) =>
    command(
      name,
      async (args, context) => {
        const rest = [...args];
        const options: string[] = [];
        let letters = '';
        while (/^[-+]/.test(rest[0] ?? '')) {
          const option = rest.shift()!;
          if (option === '--version') return result(0, 'just-bash, compatible with GNU bash, version 5\n');
          if (option === '--' || option === '-') break;
          if (option.startsWith('--')) continue;
          letters += option;
          const forSet = option.replace(/[cils]/g, '');
          if (forSet.length > 1) options.push(forSet, ...rest.splice(0, Number(option.includes('o'))));
        }
        const isInline = letters.includes('c');
        const file = isInline || letters.includes('s') ? undefined : rest[0];
        const bytes = isInline ? undefined : await context.read(file ?? '-');
        if (bytes && isBinary(bytes.subarray(0, 80)))
          return result(126, '', `${file}: cannot execute binary file. ${NO_NATIVE}\n`);
        const source = bytes ? toScript(bytes) : (rest.shift() ?? '');
        const process = {
          source,
          file,
          options,
          argv: file || (isInline && rest.length) ? rest : [name, ...rest],
          cwd: context.cwd,
          env: { ...context.exportedEnv },
          stdin: file || isInline ? await context.read('-') : new Uint8Array(),
        };
        return onStreams(async (streams) => (await runProcess(setup(), process, streams, context.signal)).code);
      },
      127,
    ),
  );
}

/** The command that a script's first line names, as it is found here. */
function interpreterOf(head: string): string[] {
  const words = /^\ufeff?#!(.*)/.exec(head)?.[1]!.trim().split(/\s+/) ?? ['bash'];
  if (basename(words[0]!) === 'env') words.splice(0, words[1] === '-S' ? 2 : 1);
  const [path = 'bash', ...args] = words;
  return [
    basename(path)
      .replace(/^python3\.\d+$/, 'python3')
      .replace(/^(da|k|z)sh$/, 'bash'),
    ...args,
  ];
}

/** just-bash resolves a script's path before it runs it, and `$0` must be what was typed. */
let typed = '';

extend('executeUserScript', async (self, _, path, args, stdin = '') => {
  const name = typed.includes('/') ? typed : path;
  const bytes = await self.ctx.fs.readFileBuffer(path);
  const [interpreter, ...options] = interpreterOf(toText(bytes.subarray(0, 256)));
  return self.runCommand(interpreter!, [...options, name, ...args], [], stdin, true);
});

function explained(output: ExecResult, name: string): ExecResult {
  if (output.exitCode !== 127 || !output.stderr.startsWith(`bash: ${name}: command not`)) return output;
  return result(127, '', `bash: ${name}: command not found. ${NO_NATIVE}\n`);
}

extend('runCommand', async (self, original, name, args, ...rest) => {
  const { state } = self.ctx;
  typed = name;
  if (name === 'exec' && args.length) {
    const output = await original(name, args, ...rest);
    throw new internals.ExitError(output.exitCode, internals.textOfResult(output), output.stderr);
  }
  if (name !== 'source' && name !== '.') return explained(await original(name, args, ...rest), name);
  const outer = state.sourceStack;
  state.sourceStack = [args[0] ?? '', ...(outer ?? [])];
  return original(name, args, ...rest).finally(() => (state.sourceStack = outer));
});

// The shell's complaint about a line of a script says where that is.
extend('runCommand', async ({ ctx: { state } }, original, name, ...rest) => {
  const place = state.sourceStack?.length && `${state.sourceStack[0]}: line ${state.currentLine}`;
  const output = await original(name, ...rest);
  return place && output.stderr.startsWith(`bash: ${name}: `)
    ? { ...output, stderr: place + output.stderr.slice(4) }
    : output;
});
