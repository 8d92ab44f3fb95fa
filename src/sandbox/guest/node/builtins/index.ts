import util from './util.js';
import assert from 'assert';
import { EventEmitter } from 'events';
import path from 'path-browserify';
import querystring from 'querystring-es3';
import streams from 'readable-stream';
import { StringDecoder } from 'string_decoder';
import type { Context } from '../context.js';
import { coded } from '../errors.js';
import { constants } from '../fs/arguments.js';
import { createFs } from '../fs/index.js';
import type { Require } from '../modules/loader.js';
import { Buffer, bufferModule } from './buffer.js';
import { createChildProcess } from './child-process.js';
import { createConsole } from './console.js';
import { createCrypto } from './crypto.js';
import { installGlobals } from './globals.js';
import { createHttp } from './http.js';
import { createOs } from './os.js';
import { readline } from './readline.js';
import { createTest } from './test.js';
import { createTimers } from './timers.js';
import { fileURLToPath, url } from './url.js';
import { createZlib } from './zlib.js';

/** Node's own modules, as one run sees them. Ask `has` before `load`. */
export interface Builtins {
  names: string[];
  has(specifier: string): boolean;
  load(specifier: string): unknown;
}

const NO_SOCKETS = 'scripts have no sockets. fetch works.';
/** Modules that libraries load without always using them: loading works, and calling these functions does not. */
const UNAVAILABLE: Record<string, [functions: string, why: string]> = {
  net: ['createServer createConnection connect Socket Server', NO_SOCKETS],
  tls: ['createServer connect TLSSocket', NO_SOCKETS],
  dgram: ['createSocket', NO_SOCKETS],
  dns: ['lookup resolve resolve4', NO_SOCKETS],
  http2: ['createServer createSecureServer connect', NO_SOCKETS],
  worker_threads: ['Worker', 'a script has one thread.'],
  cluster: ['fork', 'a script has one thread.'],
  vm: ['Script createContext runInContext runInNewContext runInThisContext', 'use new Function.'],
  v8: ['serialize deserialize getHeapStatistics', 'the engine is the browser’s.'],
  async_hooks: ['AsyncLocalStorage AsyncResource createHook', 'the browser cannot follow asynchronous calls.'],
};

async function gather(stream: AsyncIterable<string | Uint8Array>): Promise<Buffer> {
  const chunks = [];
  for await (const chunk of stream) chunks.push(Buffer.from(chunk));
  return Buffer.concat(chunks);
}

const consumers = {
  buffer: gather,
  arrayBuffer: async (stream: AsyncIterable<Uint8Array>) => new Uint8Array(await gather(stream)).buffer,
  text: async (stream: AsyncIterable<Uint8Array>) => new TextDecoder().decode(await gather(stream)),
  json: async (stream: AsyncIterable<Uint8Array>) => JSON.parse(await consumers.text(stream)) as unknown,
};

function isDeepStrictEqual(a: unknown, b: unknown): boolean {
  try {
    assert.deepStrictEqual(a, b, 'different');
    return true;
  } catch {
    return false;
  }
}

/** Sets up Node's globals, and returns its modules. */
export function installBuiltins(context: Context, requireFrom: (file: string) => Require): Builtins {
  const { process, refuse } = context;
  const fs = createFs(context);
  const { timers, promises } = createTimers(context.loop);
  const console = createConsole(
    (text) => process.stdout.write(text),
    (text) => process.stderr.write(text),
  );
  installGlobals(context, { ...timers, console });
  const { Stream } = streams;

  const modules: Record<string, unknown> = {
    assert,
    'assert/strict': assert.strict,
    buffer: bufferModule,
    child_process: createChildProcess(context),
    console,
    constants,
    crypto: createCrypto(context),
    events: EventEmitter,
    fs,
    'fs/promises': fs.promises,
    http: createHttp(context, 'http:'),
    https: createHttp(context, 'https:'),
    os: createOs(context),
    path: Object.assign(path, { toNamespacedPath: (name: string) => name }),
    'path/posix': path,
    perf_hooks: { performance },
    process,
    querystring,
    readline,
    'readline/promises': readline.promises,
    stream: Stream,
    'stream/consumers': consumers,
    'stream/promises': Stream.promises,
    'stream/web': { ReadableStream, WritableStream, TransformStream, TextDecoderStream, TextEncoderStream },
    string_decoder: { StringDecoder },
    timers: { ...timers, promises },
    'timers/promises': promises,
    tty: { isatty: () => false },
    url,
    util: Object.assign(util, { isDeepStrictEqual }),
    'util/types': util.types,
    zlib: createZlib(context),
  };
  for (const [name, [functions, why]] of Object.entries(UNAVAILABLE)) {
    const refusing = function () {
      throw refuse(`The ${name} module`, why);
    };
    modules[name] = Object.fromEntries(functions.split(' ').map((key) => [key, refusing]));
  }
  Object.assign(modules.worker_threads as object, { isMainThread: true, parentPort: null, workerData: null });

  const has = (specifier: string) => specifier.startsWith('node:') || Object.hasOwn(modules, specifier);
  const createRequire = (from: string | URL) =>
    requireFrom((String(from).startsWith('file:') ? fileURLToPath(from) : String(from)).replace(/\/$/, '/_'));
  modules.module = { createRequire, builtinModules: [...Object.keys(modules), 'module'], isBuiltin: has };

  // It has no name without the prefix.
  let test: unknown;

  function load(specifier: string): unknown {
    const name = specifier.replace(/^node:/, '');
    if (name === 'test') return (test ??= createTest(context));
    if (Object.hasOwn(modules, name)) return modules[name];
    throw coded('ERR_UNKNOWN_BUILTIN_MODULE', `The module ${specifier} is not available in this sandbox.`);
  }

  Object.assign(process, { getBuiltinModule: (id: string) => (has(id) ? load(id) : undefined) });
  return { names: Object.keys(modules), has, load };
}
