// First, because the libraries expect `process` as they load.
import { EXECUTABLE, process, startProcess, VERSION } from './process.js';
import path from 'path-browserify';
import type { Invocation } from '../../../protocol/sandbox.js';
import type { System } from '../program.js';
import { Buffer } from './builtins/buffer.js';
import { installBuiltins } from './builtins/index.js';
import { parseEnv } from './builtins/util.js';
import type { Context } from './context.js';
import { coded, describeThrown, tidyStacks } from './errors.js';
import { Disk } from './fs/disk.js';
import { Loop } from './loop.js';
import { Modules } from './modules/loader.js';
import { parseOptions, UsageError, type Options } from './options.js';

/** Unwinds the stack after `process.exit`. A script that catches it can no longer print or change a file. */
const EXITED = new Error('The process has exited.');
const UNSETTLED_AWAIT = 13;

const TEST_FILE = /(\/test\/.*|\/test(-[^/]*)?|[._-]test)\.[cm]?[jt]s$/;

function testFiles(disk: Disk, given: string[]): string[] {
  const search = (root: string, inside: string): string[] => {
    if (disk.stat(root + inside)?.type !== 'directory') return !inside || TEST_FILE.test(inside) ? [root + inside] : [];
    const names = disk.list(root + inside).filter((name) => name !== 'node_modules');
    return names.toSorted().flatMap((name) => search(root, `${inside}/${name}`));
  };
  const files = (given.length > 0 ? given : ['.']).flatMap((name) => search(path.resolve(name), ''));
  if (files.length === 0) throw new UsageError('node: no test files were found', 1);
  return files;
}

/** Starts the program that the options name. Returns a promise if it awaits at its top level. */
function start(options: Options, context: Context): Promise<unknown> | undefined {
  const modules = new Modules(
    context,
    installBuiltins(context, (from) => modules.requireFrom(from)),
    options.typescript,
  );
  const script = options.script === undefined ? undefined : path.resolve(options.script);
  Object.assign(process, {
    argv: [EXECUTABLE, ...(script ? [script] : []), ...options.args],
    execArgv: options.execArgv,
  });
  for (const file of options.envFiles) {
    if (!context.disk.stat(path.resolve(file))) throw new UsageError(`node: ${file}: not found`);
    const variables = parseEnv(Buffer.from(context.disk.read(path.resolve(file))).toString());
    for (const [name, value] of Object.entries(variables)) process.env[name] ??= value;
  }
  for (const specifier of options.preload) modules.requireFrom(path.resolve('[preload]'))(specifier);
  if (options.test) return modules.runAll(testFiles(context.disk, options.args));
  if (script) return modules.runFile(script, options.check);
  const name = options.source === undefined ? '[stdin]' : '[eval]';
  return modules.runSource(name, options.source ?? Buffer.from(context.stdin()).toString(), options);
}

/** Runs `node`, `tsx` or `npx` until its event loop is idle, and resolves with the exit code. It takes over the globals. */
export function runNode(invocation: Invocation, system: System): Promise<number> {
  const { promise, resolve } = Promise.withResolvers<number>();
  const loop = new Loop(uncaught, idle);
  const disk = new Disk(system.files);
  const refused = new Set<string>();
  let state: 'running' | 'exiting' | 'exited' = 'running';
  let awaiting = false;
  let position = 0;

  const context: Context = {
    system,
    disk,
    loop,
    process,
    stdin: (length = Infinity) =>
      invocation.stdin.subarray(position, (position = Math.min(position + length, invocation.stdin.length))),
    write(descriptor, data) {
      if (state === 'exited') throw EXITED;
      system[descriptor === 1 ? 'stdout' : 'stderr'](new Uint8Array(data));
    },
    refuse(what, why) {
      const message = `${what} is not available in this sandbox: ${why}`;
      if (!refused.has(what)) complain(`node: ${message}`);
      refused.add(what);
      return coded('ERR_FEATURE_UNAVAILABLE_ON_PLATFORM', message);
    },
  };

  function complain(text: string): void {
    context.write(2, Buffer.from(`${text}\n`));
  }

  function finish(code?: number): void {
    if (state === 'exited') return;
    if (code !== undefined) process.exitCode = code;
    try {
      if (state === 'running') {
        state = 'exiting';
        process.emit('exit', Number(process.exitCode ?? 0));
      }
      disk.flush();
    } catch (error) {
      if (error === EXITED) return;
      complain(describeThrown(error));
      process.exitCode ||= 1;
    }
    state = 'exited';
    disk.close(EXITED);
    loop.stop();
    resolve(Number(process.exitCode ?? 0) & 255);
  }

  function uncaught(error: unknown, origin = 'uncaughtException'): void {
    if (state === 'exited') return;
    if (error instanceof UsageError) {
      complain(error.message);
      return finish(error.exitCode);
    }
    try {
      if ((process as NodeJS.EventEmitter).emit('uncaughtException', error, origin)) return loop.wake();
      complain(describeThrown(error));
      finish(1);
    } catch (second) {
      if (second === EXITED) return;
      complain(describeThrown(second));
      finish(7);
    }
  }

  function idle(): void {
    if (!process.listenerCount('beforeExit')) return end();
    loop.run(() => process.emit('beforeExit', Number(process.exitCode ?? 0)));
    if (!loop.busy) end();
  }

  function end(): void {
    if (!awaiting || process.exitCode !== undefined) return finish();
    complain('Warning: Detected unsettled top-level await');
    finish(UNSETTLED_AWAIT);
  }

  const scope = globalThis as unknown as EventTarget;
  scope.addEventListener('error', (event) => {
    event.preventDefault();
    uncaught((event as ErrorEvent).error);
  });
  scope.addEventListener('unhandledrejection', (event) => {
    event.preventDefault();
    const { reason, promise } = event as PromiseRejectionEvent;
    loop.run(() => process.emit('unhandledRejection', reason, promise) || uncaught(reason, 'unhandledRejection'));
  });

  tidyStacks();
  startProcess(context, invocation, (code) => {
    finish(code);
    throw EXITED;
  });
  // In a task of its own, so that the script's ticks come before its promises.
  loop.later(() => {
    const options = parseOptions(invocation.argv);
    if (options.version) return context.write(1, Buffer.from(`v${VERSION}\n`));
    const main = start(options, context);
    awaiting = !!main;
    void main?.catch(uncaught).finally(() => (awaiting = false));
  });
  return promise;
}
