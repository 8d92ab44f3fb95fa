import type { Callback, Context } from '../context.js';
import { Buffer } from './buffer.js';
import { createFetch } from './fetch.js';
import { inspectWebClasses } from './inspect-web.js';

const BODY = ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text'];
const SUBTLE = [
  'digest',
  'sign',
  'verify',
  'encrypt',
  'decrypt',
  'importKey',
  'exportKey',
  'generateKey',
  'deriveKey',
  'deriveBits',
];

/** The browser's own asynchronous work, for which a process must stay alive. */
const nativeWork = (): [owner: object | undefined, methods: string[]][] => [
  [Response.prototype, BODY],
  [Request.prototype, BODY],
  [Blob.prototype, BODY],
  [ReadableStreamDefaultReader.prototype, ['read']],
  [ReadableStream.prototype, ['pipeTo']],
  // WebKit's streams have no iterator.
  [Object.getPrototypeOf(new ReadableStream().values?.() ?? {}) as object, ['next']],
  [WebAssembly, ['compile', 'instantiate']],
  [crypto.subtle, SUBTLE],
];

/** Makes the worker's global scope into Node's. */
export function installGlobals({ loop, system }: Context, more: object): void {
  for (const [owner, methods] of nativeWork()) {
    for (const name of methods) {
      const native = (owner as Record<string, Callback> | undefined)?.[name];
      if (!native) continue;
      Reflect.set(owner!, name, function (this: unknown, ...args: unknown[]) {
        return loop.hold(native.apply(this, args) as Promise<unknown>);
      });
    }
  }
  inspectWebClasses();
  const send = createFetch(system.fetch);
  const fetch: typeof send = (...args) => loop.hold(send(...args));
  // Libraries look for these to tell a browser from Node.
  const hidden = { importScripts: undefined, XMLHttpRequest: undefined, postMessage: undefined, location: undefined };
  for (const [name, value] of Object.entries({ Buffer, fetch, ...hidden, ...more }))
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
}
