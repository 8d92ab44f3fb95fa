import type { PyodideAPI } from 'pyodide';
import type { PyCallable, PyProxy } from 'pyodide/ffi';
import { messageOf } from '../../../protocol/errors.js';
import type { Bytes } from '../../../protocol/files.js';
import type { Archive, PythonSetup } from '../../../protocol/python.js';
import type { Invocation } from '../../../protocol/sandbox.js';
import type { Program, System } from '../program.js';
import { boot, makeSnapshot } from './boot.js';
import { internals } from './emscripten.js';
import { mountFiles } from './files.js';
import { compile, unpacker } from './packages.js';

/** The browser has undone the encoding, so these no longer describe the body. */
const STALE_HEADERS = /^(content-(encoding|length)|transfer-encoding)$/i;

let pyodide: PyodideAPI;
let main: PyCallable;
let packages: ReturnType<typeof unpacker>;

function connectStreams(stdin: Bytes, system: System) {
  let position = 0;
  const take = (length = stdin.length) =>
    stdin.subarray(position, (position = Math.min(position + length, stdin.length)));
  const writer = (name: 'stdout' | 'stderr') => ({
    write(data: Uint8Array) {
      system[name](data.slice());
      return data.length;
    },
  });
  pyodide.setStdin({
    read(buffer) {
      const part = take(buffer.length);
      buffer.set(part);
      return part.length;
    },
  });
  pyodide.setStdout(writer('stdout'));
  pyodide.setStderr(writer('stderr'));
  return () => stdin.subarray(position);
}

/** `fetch` under the network policy. urllib3, and so requests, use it by themselves on this platform. */
const fetchBy =
  (system: System): typeof fetch =>
  async (input, init) => {
    const request = new Request(input, init);
    const { url, method, headers } = request;
    const sent = { url, method, headers: [...headers], body: new Uint8Array(await request.arrayBuffer()) };
    const { status, statusText, body, ...answer } = await system.fetch(sent);
    const kept = answer.headers.filter(([name]) => method === 'HEAD' || !STALE_HEADERS.test(name));
    if (method !== 'HEAD') kept.push(['content-length', String(body.length)]);
    const response = new Response([204, 205, 304].includes(status) ? null : body, {
      status,
      statusText,
      headers: kept,
    });
    return Object.defineProperty(response, 'url', { value: answer.url });
  };

/** Python, restored from a snapshot for one run. */
export const program: Program<PythonSetup> = {
  async prepare(setup) {
    if (!setup.snapshot) return makeSnapshot(setup);
    pyodide = await boot(setup);
    if (setup.compilation) return compile(pyodide, setup.compilation);
    packages = unpacker(pyodide);
    await packages.unpack(setup.stdlib!);
    main = (pyodide.pyimport('_deeptab.main') as PyProxy).main as PyCallable;
    return undefined;
  },

  async run({ stdin, ...invocation }, system) {
    const module = internals(pyodide);
    const files = mountFiles(module, system);
    const unread = connectStreams(stdin, system);
    const fetch = (globalThis.fetch = fetchBy(system));

    /** What `host.py` calls. Each takes plain data, and bytes. */
    const services = {
      async packages(request: unknown) {
        const archives = await system.request<Archive[]>('packages', request);
        for (const archive of archives) await packages.unpack(archive);
        return archives.length > 0;
      },
      async imported(paths: string[]) {
        const compiled = packages.uncompiled(paths);
        if (compiled.length > 0) await system.request('compiled', compiled);
      },
      async shell({ command, inherit, ...options }: Invocation & { command: string; inherit: boolean }, input: Bytes) {
        files.flush();
        const result = await system.shell(command, { ...options, stdin: inherit ? unread().slice() : input });
        files.refresh();
        return [result.code, result.stdout, result.stderr];
      },
      async http({ url, ...init }: RequestInit & { url: string }, body: Bytes) {
        const response = await fetch(url, { ...init, body: body.length ? body : undefined });
        const { status, statusText, headers } = response;
        return [status, statusText, [...headers], await response.arrayBuffer()];
      },
    };
    const serve = (name: keyof typeof services, json: string, data: Bytes) =>
      services[name](JSON.parse(json), data).then(
        (value = false) => ({ value }),
        (error) => ({ error: messageOf(error) }),
      );

    let code: number;
    try {
      const json = JSON.stringify(invocation);
      code = await ('Suspending' in WebAssembly ? main.callPromising(json, serve) : main(json, serve));
      // As CPython does: files that a script left open are closed, and so written.
      module._Py_FinalizeEx();
      module._fflush(0);
    } catch (error) {
      const { status } = error as { status?: number };
      if (status === undefined) throw new Error(`Python crashed: ${messageOf(error)}`, { cause: error });
      code = status;
    }
    files.flush();
    return code & 255;
  },
};
