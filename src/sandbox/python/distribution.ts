import { decode } from '../../fs/bytes.js';
import type { Bytes } from '../../protocol/files.js';
import type { PythonSetup } from '../../protocol/python.js';
import type { Host } from '../runtime.js';
import { download, once, Unavailable, type HashStore } from './downloads.js';
import { CORE, CORE_BYTES, LOCK, PYODIDE_CDN, PYODIDE_VERSION } from './release.js';
import { canonical, type Candidate } from './wheels.js';

interface Lock {
  packages: Record<
    string,
    { version: string; file_name: string; sha256: string; imports: string[]; depends: string[]; install_dir: string }
  >;
}

/** Pyodide's own files: the interpreter, and the list of its packages. */
export function openDistribution({ config: { sandbox, assets } }: Host, store: HashStore) {
  const { pyodideURL, packagesURL } = sandbox || {};

  /** `deeptab assets` copies Pyodide only where its package is installed. */
  const home = once(async () => {
    if (pyodideURL || !assets) return pyodideURL ?? PYODIDE_CDN;
    const copy = `${assets}pyodide/`;
    const { status, headers } = await fetch(copy + LOCK.file, { method: 'HEAD' });
    return status === 404 || headers.get('content-type')?.startsWith('text/html') ? PYODIDE_CDN : copy;
  });

  async function pinned(name: string, hash: string, onBytes?: (count: number) => void): Promise<Bytes> {
    const kept = await store.read(hash);
    if (kept) return kept;
    const url = (await home()) + name;
    const data = await download(url, onBytes);
    await store.add(data, url, hash);
    return data;
  }

  async function readLock(): Promise<Bytes> {
    if ((await home()) === PYODIDE_CDN) return pinned(LOCK.file, LOCK.sha256);
    // A site that hosts Pyodide may list packages of its own.
    return download((await home()) + LOCK.file);
  }

  return {
    async core(progress: (line: string) => void): Promise<PythonSetup['files']> {
      let received = 0;
      let shown = -1;
      function count(bytes: number) {
        const tenths = Math.floor(((received += bytes) * 10) / CORE_BYTES);
        if (tenths > shown) progress(`Downloading Python: ${Math.min(100, (shown = tenths) * 10)}%`);
      }
      try {
        const files = Object.entries(CORE).map(async ([name, hash]) => [
          name,
          new Blob([await pinned(name, hash, count)]),
        ]);
        return Object.fromEntries(await Promise.all(files));
      } catch (error) {
        const remedy = error instanceof Unavailable ? 'The site can host' : 'The site must host exactly';
        throw new Error(
          `Python could not be loaded. ${(error as Error).message} ${remedy} Pyodide ${PYODIDE_VERSION} at sandbox.pyodideURL.`,
          { cause: error },
        );
      }
    },

    packages: once(async (): Promise<Candidate[]> => {
      const { packages } = JSON.parse(decode(await readLock())) as Lock;
      const base = packagesURL ?? (await home());
      return Object.entries(packages).map(([name, entry]) => ({
        name: canonical(name),
        version: entry.version,
        url: new URL(entry.file_name, base).href,
        sha256: entry.sha256,
        source: 'pyodide',
        modules: entry.imports.map((module) => module.split('.')[0]!),
        depends: entry.depends,
        libraries: entry.install_dir === 'dynlib',
      }));
    }),
  };
}

/** Pyodide's own files and packages, from the cache or else the network. */
export type Distribution = ReturnType<typeof openDistribution>;
