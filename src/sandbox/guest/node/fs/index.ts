import { Buffer } from '../builtins/buffer.js';
import { createInterface } from '../builtins/readline.js';
import type { Callback, Context } from '../context.js';
import { wrongType } from '../errors.js';
import { bytesOf, constants, optionsOf, type Data, type FileOptions, type PathLike } from './arguments.js';
import { contentCalls } from './contents.js';
import { Dirent, Stats } from './stats.js';
import { streamCalls } from './streams.js';
import { treeCalls } from './tree.js';

const PROMISIFIED = Symbol.for('nodejs.util.promisify.custom');
/** The methods of a `FileHandle` that are a call on its descriptor. */
const HANDLE_CALLS = {
  readFile: 'readFile',
  writeFile: 'writeFile',
  appendFile: 'appendFile',
  stat: 'fstat',
  truncate: 'ftruncate',
  sync: 'fsync',
  datasync: 'fdatasync',
  chmod: 'fchmod',
};

/** Node's `fs`. Its callback and promise forms do the work at once, and answer in a later turn of the loop. */
export function createFs(context: Context) {
  const { calls, moved } = contentCalls(context);
  const sync = { ...calls, ...treeCalls(context, moved) };
  const streams = streamCalls(context, calls);
  const withCallback: Record<string, Callback> = {};
  const promised: Record<string, (...args: unknown[]) => Promise<unknown>> = {};

  for (const [syncName, work] of Object.entries(sync as unknown as Record<string, Callback>)) {
    const name = syncName.replace(/Sync$/, '');
    const start = (args: unknown[], done: Callback) => {
      try {
        const result = work(...args);
        context.loop.later(() => done(null, result));
      } catch (error) {
        context.loop.later(() => done(error));
      }
    };
    promised[name] = (...args) =>
      new Promise((resolve, reject) => start(args, (error, result) => (error ? reject(error) : resolve(result))));
    withCallback[name] = (...args) => {
      const done = (name === 'close' && args.length < 2 ? () => {} : args.pop()) as Callback;
      if (typeof done !== 'function') throw wrongType('cb', 'of type function', done);
      const buffer = name === 'read' || name === 'write' ? [args[1]] : [];
      start(args, (error, result) => (result === undefined ? done(error) : done(null, result, ...buffer)));
    };
  }

  function handleOf(fd: number) {
    let closing: Promise<unknown> | undefined;
    const close = () => (closing ??= promised.close!(fd));
    const createReadStream = (options?: object) => {
      closing ??= Promise.resolve();
      return streams.createReadStream('', { ...options, fd });
    };
    const methods = Object.entries(HANDLE_CALLS).map(([name, call]) => [
      name,
      (...args: unknown[]) => promised[call]!(fd, ...args),
    ]);
    return {
      ...(Object.fromEntries(methods) as object),
      fd,
      close,
      createReadStream,
      createWriteStream(options?: object) {
        closing ??= Promise.resolve();
        return streams.createWriteStream('', { ...options, fd });
      },
      readLines: (options?: object) =>
        createInterface({ input: createReadStream(options) as unknown as NodeJS.ReadableStream }),
      read: (...args: unknown[]) => read(fd, ...args),
      write: (...args: unknown[]) => write(fd, ...args),
    };
  }

  async function read(fd: unknown, ...[first, ...rest]: unknown[]) {
    const direct = ArrayBuffer.isView(first);
    const buffer = direct ? first : ((first as { buffer?: Buffer } | undefined)?.buffer ?? Buffer.alloc(16384));
    return { bytesRead: await promised.read!(fd, buffer, ...(direct ? rest : [first])), buffer };
  }

  async function write(fd: unknown, ...args: unknown[]) {
    return { bytesWritten: await promised.write!(fd, ...args), buffer: args[0] };
  }

  async function writeFile(target: unknown, data: Data | AsyncIterable<Data>, options?: FileOptions | string) {
    const iterable =
      typeof data === 'object' &&
      data &&
      !ArrayBuffer.isView(data) &&
      (Symbol.asyncIterator in data || Symbol.iterator in data);
    if (!iterable) return promised.writeFile!(target, data, options);
    const chunks = [];
    for await (const chunk of data) chunks.push(bytesOf(chunk, optionsOf(options).encoding));
    return promised.writeFile!(target, Buffer.concat(chunks), options);
  }

  function existsSync(name: PathLike): boolean {
    try {
      sync.accessSync(name);
      return true;
    } catch {
      return false;
    }
  }

  const exists = (name: PathLike, done: Callback) => context.loop.later(() => done(existsSync(name)));
  Object.assign(exists, { [PROMISIFIED]: async (name: PathLike) => existsSync(name) });
  Object.assign(withCallback.read!, { [PROMISIFIED]: read });
  Object.assign(withCallback.write!, { [PROMISIFIED]: write });
  Object.assign(withCallback.realpath!, { native: withCallback.realpath });
  const watch = () => {
    throw context.refuse('Watching files', 'nothing else changes them while a script runs.');
  };
  const open = async (...args: unknown[]) => handleOf((await promised.open!(...args)) as number);
  const promises = { ...promised, open, writeFile, watch, constants };
  return {
    ...sync,
    ...withCallback,
    ...streams,
    existsSync,
    exists,
    watch,
    watchFile: watch,
    promises,
    constants,
    Stats,
    Dirent,
  };
}
