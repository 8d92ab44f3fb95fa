import { unzipSync, zipSync } from 'fflate';
import type { PyodideAPI } from 'pyodide';
import type { PyCallable, PyProxy } from 'pyodide/ffi';
import type { Bytes } from '../../../protocol/files.js';
import type { Archive, Compilation } from '../../../protocol/python.js';
import { internals } from './emscripten.js';

const STDLIB = '/lib/python314.zip/';
const ROOTS = { wheel: '/lib/python3.14/site-packages/', libraries: '/usr/lib/', stdlib: '/lib/python3.14/' };

const bytesOf = async (blob: Blob) => new Uint8Array(await blob.arrayBuffer());
const unzip = async (blob: Blob | undefined) => (blob ? unzipSync(await bytesOf(blob)) : {});
const bytecodeName = (entry: string) => entry.replace(/([^/]*)\.py$/, '__pycache__/$1.cpython-314.pyc');

function pathOf(entry: string, kind: Archive['kind']): string {
  const [prefix = '', scheme] = /^[^/]+\.data\/(purelib|platlib|data)\//.exec(entry) ?? [];
  return (scheme === 'data' ? '/usr/' : ROOTS[kind]) + entry.slice(prefix.length);
}

/** Unpacks archives into this guest's memory, and knows which of their sources came without bytecode. */
export function unpacker(pyodide: PyodideAPI) {
  const { FS } = internals(pyodide);
  const origins = new Map<string, [id: string, entry: string]>();
  let stdlib: { id: string; compiled: object } | undefined;

  return {
    async unpack({ id, kind, data, bytecode }: Archive): Promise<void> {
      const compiled = await unzip(bytecode);
      if (kind === 'stdlib') stdlib = { id, compiled };
      // Python reads the standard library from its zip.
      const files = { ...(kind === 'stdlib' ? {} : await unzip(data)), ...compiled };
      for (const [entry, contents] of Object.entries(files)) {
        if (entry.endsWith('/') || entry.split('/').includes('..')) continue;
        const path = pathOf(entry, kind);
        FS.mkdirTree(path.slice(0, path.lastIndexOf('/')));
        FS.writeFile(path, contents, { canOwn: true });
        if (!(bytecodeName(entry) in files)) origins.set(path, [id, entry]);
      }
    },

    /** Those of the files that had to be compiled, each as its archive's id and its name there. */
    uncompiled(paths: string[]): [id: string, entry: string][] {
      return paths.flatMap((path): [string, string][] => {
        if (!path.startsWith(STDLIB)) return origins.has(path) ? [origins.get(path)!] : [];
        const entry = path.slice(STDLIB.length);
        return stdlib && !(bytecodeName(entry) in stdlib.compiled) ? [[stdlib.id, entry]] : [];
      });
    },
  };
}

/** An archive's bytecode, with that of some more of its sources. Compiling runs none of their code. */
export async function compile(pyodide: PyodideAPI, { archive, entries }: Compilation): Promise<Blob> {
  const make = (pyodide.pyimport('_deeptab.bytecode') as PyProxy).make as PyCallable;
  const compiled = await unzip(archive.bytecode);
  const wanted = new Set(entries.filter((entry) => entry.endsWith('.py') && !(bytecodeName(entry) in compiled)));
  const sources = unzipSync(await bytesOf(archive.data), { filter: ({ name }) => wanted.has(name) });
  for (const [entry, source] of Object.entries(sources)) {
    const made = make(source, archive.kind === 'stdlib' ? STDLIB + entry : pathOf(entry, archive.kind)) as PyProxy;
    compiled[bytecodeName(entry)] = made.toJs();
    made.destroy();
  }
  return new Blob([zipSync(compiled, { level: 0 }) as Bytes]);
}
