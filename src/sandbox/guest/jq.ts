/** jq itself, compiled to WebAssembly. The shell loads it on first need. */
import * as jqWasm from 'jq-wasm/inline';
import { parentOf } from '../../fs/path.js';
import type { Bytes } from '../../protocol/files.js';
import type { Invocation } from '../../protocol/sandbox.js';

interface Files {
  mkdirTree(path: string): void;
  chdir(path: string): void;
  open(path: string, flags: string): unknown;
  readFile(path: string): Bytes;
  writeFile(path: string, data: Uint8Array): void;
}

interface Internals {
  wasmBinary: Bytes;
  start(options: {
    noFSInit: true;
    thisProgram: string;
    prepare(files: Files, env: Invocation['env']): void;
    instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): void;
  }): Promise<{ callMain(args: string[]): number }>;
}

/** Added by the build: see `scripts/just-bash.js`. */
const { internals } = jqWasm as unknown as { internals: Internals };
const compiling = WebAssembly.compile(internals.wasmBinary);

/** Runs jq in an instance of its own, which sees only `files`, by their absolute paths. */
export async function runJq({ argv, cwd, env, stdin }: Invocation, files: Map<string, Bytes>) {
  const module = await compiling;
  let own!: Files;
  const instance = await internals.start({
    noFSInit: true,
    thisProgram: 'jq',
    instantiateWasm: (imports, done) => done(new WebAssembly.Instance(module, imports)),
    prepare(given, variables) {
      own = given;
      Object.assign(variables, env);
      for (const [path, data] of [...files, ['/dev/stdin', stdin] as const]) {
        own.mkdirTree(parentOf(path));
        own.writeFile(path, data);
      }
      own.mkdirTree(cwd);
      own.chdir(cwd);
      // The first three files that are opened become the standard streams.
      own.open('/dev/stdin', 'r');
      own.open('/dev/stdout', 'w');
      own.open('/dev/stderr', 'w');
    },
  });
  const code = instance.callMain(argv.slice(1));
  return { code, stdout: own.readFile('/dev/stdout'), stderr: own.readFile('/dev/stderr') };
}
