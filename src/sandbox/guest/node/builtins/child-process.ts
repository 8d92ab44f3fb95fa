import { EventEmitter } from 'events';
import path from 'path-browserify';
import streams from 'readable-stream';
import type { Callback, Context } from '../context.js';
import { given, type PathLike } from '../fs/arguments.js';
import { EXECUTABLE } from '../process.js';
import { Buffer } from './buffer.js';

const { PassThrough, Writable } = streams.Stream;

interface Options {
  cwd?: PathLike;
  env?: Record<string, string | undefined>;
  shell?: boolean | string;
  stdio?: string | unknown[];
  encoding?: BufferEncoding | 'buffer' | null;
  timeout?: number;
}

const quote = (word: unknown) => `'${String(word).replaceAll("'", `'\\''`)}'`;

/** `args`, `options` and the callback can each be left out. */
function optional(rest: unknown[]) {
  return {
    args: (rest.find(Array.isArray) ?? []) as string[],
    options: (rest.find((item) => item && typeof item === 'object' && !Array.isArray(item)) ?? {}) as Options,
    done: rest.find((item) => typeof item === 'function') as Callback | undefined,
  };
}

/** Children are command lines for the shell. One starts once its input is complete, and its output comes at its end. */
export function createChildProcess(context: Context) {
  const { system, disk, loop, process, refuse } = context;

  function spawn(file: string, ...rest: unknown[]) {
    const { args, options } = optional(rest);
    const words = [file === EXECUTABLE ? 'node' : file, ...args];
    const command = options.shell ? words.join(' ') : words.map(quote).join(' ');
    const modes = [0, 1, 2].map((fd) => {
      const mode = (Array.isArray(options.stdio) ? options.stdio[fd] : options.stdio) ?? 'pipe';
      return mode === 'inherit' ? fd : ((mode as { fd?: number }).fd ?? mode);
    });
    const input: Uint8Array[] = modes[0] === 0 ? [context.stdin()] : [];
    const stdin =
      modes[0] === 'pipe' ? new Writable({ write: (chunk: Buffer, _, done) => (input.push(chunk), done()) }) : null;
    const [stdout, stderr] = [1, 2].map((fd) => (modes[fd] === 'pipe' ? new PassThrough() : null));
    const child = Object.assign(new EventEmitter(), {
      pid: process.pid + 1,
      stdin,
      stdout,
      stderr,
      exitCode: null as number | null,
      signalCode: null as string | null,
      killed: false,
      ref() {},
      unref() {},
      kill(signal = 'SIGTERM') {
        child.killed = true;
        loop.later(() => end(null, signal));
        return true;
      },
    });
    const ended = Promise.withResolvers<void>();
    const timer = options.timeout ? setTimeout(() => child.kill(), options.timeout) : undefined;
    const over = () => child.exitCode !== null || child.signalCode !== null;

    function end(exitCode: number | null, signalCode: string | null, error?: Error): void {
      if (over()) return;
      Object.assign(child, { exitCode, signalCode });
      clearTimeout(timer);
      ended.resolve();
      stdout?.end();
      stderr?.end();
      loop.later(() => (error ? child.emit('error', error) : child.emit('exit', exitCode, signalCode)));
      loop.later(() => child.emit('close', exitCode, signalCode));
    }

    async function run(): Promise<void> {
      disk.flush();
      const variables = Object.entries(options.env ?? process.env).flatMap(([name, value]) =>
        value === undefined ? [] : [[name, `${value}`]],
      );
      const cwd = path.resolve(given(options.cwd ?? '.'));
      const result =
        disk.stat(cwd) &&
        (await system.shell(command, {
          cwd,
          env: Object.fromEntries(variables) as Record<string, string>,
          stdin: new Uint8Array(Buffer.concat(input)),
        }));
      loop.later(() => {
        if (over()) return;
        if (!result || (result.code === 127 && !options.shell && Buffer.from(result.stderr).includes(`${file}: `))) {
          const details = { errno: -2, code: 'ENOENT', syscall: `spawn ${file}`, path: file, spawnargs: args };
          return end(-2, null, Object.assign(new Error(`spawn ${file} ENOENT`), details));
        }
        child.emit('spawn');
        for (const [mode, pipe, data] of [
          [modes[1], stdout, result.stdout],
          [modes[2], stderr, result.stderr],
        ] as const) {
          if (mode === 1 || mode === 2) context.write(mode, data);
          else if (data.length > 0) pipe?.write(Buffer.from(data));
        }
        end(result.code, null);
      });
    }

    const start = () => {
      const running = run().catch((error: Error) => end(-1, null, error));
      if (!over()) void loop.hold(Promise.race([running, ended.promise]));
    };
    let piped = false;
    stdin?.once('pipe', () => (piped = true));
    loop.later(() =>
      stdin && !stdin.writableFinished && (piped || input.length > 0) ? stdin.once('finish', start) : start(),
    );
    return child;
  }

  function execFile(file: string, ...rest: unknown[]) {
    const { args, options, done } = optional(rest);
    const child = spawn(file, args, { ...options, stdio: 'pipe' });
    const { encoding = 'utf8' } = options;
    const chunks = [child.stdout!, child.stderr!].map((stream) => {
      const gathered: Buffer[] = [];
      stream.on('data', (chunk: Buffer | string) => gathered.push(Buffer.from(chunk)));
      return gathered;
    });
    let failure: Error | undefined;
    child.on('error', (error: Error) => (failure = error));
    child.on('close', (code: number | null, signal: string | null) => {
      const [stdout, stderr] = chunks.map((gathered) => Buffer.concat(gathered)) as [Buffer, Buffer];
      const cmd = [file, ...args].join(' ');
      if (code !== 0)
        failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr.toString()}`), {
          code,
          killed: child.killed,
          signal,
          cmd,
        });
      done?.(
        failure ?? null,
        ...[stdout, stderr].map((data) => (encoding && encoding !== 'buffer' ? data.toString(encoding) : data)),
      );
    });
    return child;
  }

  function exec(command: string, ...rest: unknown[]) {
    const { options, done } = optional(rest);
    return execFile(command, { ...options, shell: true }, done);
  }

  for (const call of [exec, execFile]) {
    const promised = (command: string, ...rest: unknown[]) => {
      const { promise, resolve, reject } = Promise.withResolvers();
      const child = call(command, ...rest, (error: Error | null, stdout: unknown, stderr: unknown) =>
        error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr }),
      );
      return Object.assign(promise, { child });
    };
    Object.assign(call, { [Symbol.for('nodejs.util.promisify.custom')]: promised });
  }

  const blocked = (name: string) =>
    refuse(`child_process.${name}`, 'a script cannot wait for a command without await. exec, execFile and spawn work.');
  return {
    spawn,
    exec,
    execFile,
    execSync() {
      throw blocked('execSync');
    },
    execFileSync() {
      throw blocked('execFileSync');
    },
    // As when Node cannot start a program.
    spawnSync: () => ({
      error: blocked('spawnSync'),
      status: null,
      signal: null,
      output: null,
      pid: 0,
      stdout: null,
      stderr: null,
    }),
    fork() {
      throw refuse('child_process.fork', 'children have no message channel. spawn works.');
    },
  };
}
