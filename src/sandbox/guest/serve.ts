import type { Bytes } from '../../protocol/files.js';
import type { Invocation } from '../../protocol/sandbox.js';
import { link, type Link } from '../link.js';
import type { Wanted } from '../runtime.js';
import { concat, fileError, type View } from '../view.js';
import { GuestMirror } from './mirror.js';
import type { Program, System } from './program.js';

const WASM_PAGES = 2 ** 14; // 1 GB
/** Output is posted at once up to this many times in a period, and then in batches, so that a flood stays cheap. */
const POSTS = { count: 100, periodMs: 100, batchBytes: 64 * 1024 };

/** What a pipe takes after its reader has gone. It is more than Linux's, so that most programs end by themselves. */
const PIPE_SLACK = 1024 * 1024;

// A runtime may replace these globals for its scripts.
const later = setTimeout.bind(self);
const now = performance.now.bind(performance);

/** Memory that grows without end would take the whole frame down. This way the program gets an error of its own. */
function capWasmMemory(): void {
  const { prototype } = WebAssembly.Memory;
  const grow = Reflect.get(prototype, 'grow');
  const check = (pages: number) => {
    if (pages > WASM_PAGES) throw new RangeError('WebAssembly memory is limited to 1 GB');
  };
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
    construct(Memory, [limits]: [WebAssembly.MemoryDescriptor]) {
      check(limits.initial);
      return new Memory(limits);
    },
  });
  prototype.grow = function (this: WebAssembly.Memory, pages: number) {
    check(this.buffer.byteLength / 65536 + pages);
    return grow.call(this, pages);
  };
}

/** A Trusted Types policy of the page's is inherited here, where it would only keep runtimes from compiling code. */
function allowEval(): void {
  const { trustedTypes } = self as { trustedTypes?: { createPolicy(name: string, rules: object): unknown } };
  try {
    trustedTypes?.createPolicy('default', { createScript: (code: string) => code });
  } catch {
    // The page lists the names of its policies. Compiling code then fails, with a message that says why.
  }
}

function openOutput(worker: Link) {
  let held: Bytes[] = [];
  let heldBytes = 0;
  let stream = '';
  let posts = 0;
  let periodStart = 0;

  function flush(): void {
    if (held.length) worker.tell(stream, concat(held));
    [held, heldBytes] = [[], 0];
  }

  const writer = (name: string) => (data: Bytes) => {
    if (name !== stream) flush();
    stream = name;
    held.push(new Uint8Array(data));
    heldBytes += data.length;
    if (now() - periodStart > POSTS.periodMs) [periodStart, posts] = [now(), 0];
    if (posts++ < POSTS.count || heldBytes >= POSTS.batchBytes) flush();
    else if (held.length === 1) later(flush, POSTS.periodMs);
  };

  return { flush, stdout: writer('stdout'), stderr: writer('stderr') };
}

/** Fails as a write to a pipe does, once its reader has gone. */
function breaking(write: System['stdout'], { count, unit }: Wanted): System['stdout'] {
  let slack = PIPE_SLACK;
  return (data) => {
    if (slack < 0) throw fileError('EPIPE', '/dev/stdout');
    if (count <= 0) slack -= data.length;
    else count -= unit === 'bytes' ? data.length : data.filter((byte) => byte === 10).length;
    write(data);
  };
}

/** The first code of every guest: loads its program and answers the worker. */
export function serve(port: MessagePort, load: () => Promise<{ program: Program }>): void {
  capWasmMemory();
  allowEval();
  const loading = load().then(({ program }) => program);
  loading.catch(() => {});
  let prepared: Promise<unknown> | undefined;
  const files = new GuestMirror();

  const handlers = {
    prepare: (setup: unknown) => (prepared = loading.then((program) => program.prepare?.(setup))),
    async run({ invocation, view, wanted }: { invocation: Invocation; view?: View; wanted?: Wanted }) {
      await prepared;
      files.reset(view);
      system.stdout = wanted ? breaking(stdout, wanted) : stdout;
      try {
        return { code: await (await loading).run(invocation, system), edits: files.handOver() };
      } finally {
        flush();
      }
    },
  };
  const worker = link(port, () => handlers);
  const { flush, stdout, stderr } = openOutput(worker);

  function call<Result>(name: string, input: unknown): Promise<Result> {
    flush();
    return worker.call(name, input);
  }

  const system: System = {
    files,
    stdout,
    stderr,
    fetch: (request) => call('fetch', request),
    request: (name, input) => call('request', { name, input }),
    sync: async () => files.reset(await call<View>('sync', files.handOver())),
    async shell(command, options) {
      const input = { command, options, edits: files.handOver() };
      const { result, view } = await call<{ result: Awaited<ReturnType<System['shell']>>; view: View }>('shell', input);
      files.reset(view);
      return result;
    },
  };
}
