import { EventEmitter } from 'events';
import path from 'path-browserify';
// `readable-stream` takes its `nextTick` from this object, so it is the one that becomes `process`.
import shared from 'process/browser.js';
import streams from 'readable-stream';
import type { Invocation } from '../../../protocol/sandbox.js';
import { Buffer } from './builtins/buffer.js';
import type { Callback, Context } from './context.js';
import { fsError } from './fs/disk.js';

/** The release whose module rules are followed: it strips types, detects ESM and can `require` it. */
export const VERSION = '22.18.0';
/** The path that scripts are told Node has. */
export const EXECUTABLE = '/usr/bin/node';
const CHUNK = 65536;

const { Readable, Writable } = streams.Stream;

for (const key of Object.keys(shared)) delete shared[key];
Object.setPrototypeOf(shared, EventEmitter.prototype);
// The libraries read `global` and `process.env` as they load.
Object.assign(globalThis, { global: globalThis, process: Object.assign(shared, { env: {} }) });

/** The one `process` of this guest, which the bundled libraries share with the script. */
export const process = shared as unknown as NodeJS.Process;

function output(context: Context, fd: 1 | 2) {
  const stream = new Writable({
    write(chunk: Uint8Array, _encoding, done) {
      context.write(fd, chunk);
      done();
    },
  });
  return Object.assign(stream, { fd });
}

function input({ stdin, loop }: Context) {
  const stream = new Readable({
    read() {
      loop.later(() => {
        const data = stdin(CHUNK);
        this.push(data.length > 0 ? Buffer.from(data) : null);
      });
    },
  });
  return Object.assign(stream, { fd: 0, ref: () => stream, unref: () => stream });
}

/** Fills in `process` for a run. */
export function startProcess(context: Context, invocation: Invocation, exit: (code?: number) => never): void {
  const started = performance.now();
  const nanoseconds = () => BigInt(Math.round(performance.now() * 1e6));
  let cwd = invocation.cwd;

  function hrtime([seconds, nanos] = [0, 0]) {
    const elapsed = nanoseconds() - BigInt(seconds) * 1_000_000_000n - BigInt(nanos);
    return [Number(elapsed / 1_000_000_000n), Number(elapsed % 1_000_000_000n)];
  }

  Object.assign(process, {
    [Symbol.toStringTag]: 'process',
    title: 'node',
    version: `v${VERSION}`,
    versions: { node: VERSION },
    release: { name: 'node' },
    platform: 'linux',
    arch: 'x64',
    pid: 2 + Math.floor(Math.random() * 4_000_000),
    ppid: 1,
    argv0: 'node',
    execPath: EXECUTABLE,
    exitCode: undefined,
    env: new Proxy(Object.assign({}, invocation.env), { set: (env, key, value) => Reflect.set(env, key, `${value}`) }),
    stdin: input(context),
    stdout: output(context, 1),
    stderr: output(context, 2),
    exit,
    abort: () => exit(134),
    kill(pid: number) {
      if (pid !== process.pid) throw Object.assign(new Error('kill ESRCH'), { code: 'ESRCH', syscall: 'kill' });
      exit(143);
    },
    cwd: () => cwd,
    chdir(directory: string) {
      const target = path.resolve(directory);
      const type = context.disk.stat(target)?.type;
      if (type !== 'directory') throw fsError(type ? 'ENOTDIR' : 'ENOENT', 'chdir', cwd, directory);
      cwd = target;
    },
    nextTick: (callback: Callback, ...args: unknown[]) => context.loop.nextTick(() => callback(...args)),
    hrtime: Object.assign(hrtime, { bigint: nanoseconds }),
    uptime: () => (performance.now() - started) / 1000,
    // A worker cannot measure its memory.
    memoryUsage: () => ({ rss: 0, heapTotal: 0, heapUsed: 0, external: 0, arrayBuffers: 0 }),
    cpuUsage: () => ({ user: Math.round((performance.now() - started) * 1000), system: 0 }),
    umask: () => 0o22,
    getuid: () => 1000,
    getgid: () => 1000,
    emitWarning(warning: string | Error, type?: unknown) {
      const text = warning instanceof Error ? warning : `${typeof type === 'string' ? type : 'Warning'}: ${warning}`;
      process.stderr.write(`(node:${process.pid}) ${String(text)}\n`);
    },
  });
}
