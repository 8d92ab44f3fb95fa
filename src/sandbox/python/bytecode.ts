import type { Backend } from '../../fs/backend.js';
import { queues, sleep } from '../../protocol/async.js';
import type { Archive, Compilation } from '../../protocol/python.js';
import { PYODIDE_VERSION } from './release.js';

/** The command that wanted it ends first. */
const DELAY_MS = 300;

/**
 * Keeps the bytecode of what scripts import, because compiling is most of an import's time. A script only names the
 * files: they are compiled afterwards, from the cached archive, by a guest of their own.
 */
export function openBytecode(cache: Backend) {
  const inTurn = queues();
  const asked = new Set<string>();
  const pathOf = (id: string) => `/python/bytecode/${PYODIDE_VERSION}/${id}`;

  async function add(archive: Archive): Promise<Archive> {
    const data = await cache.read(pathOf(archive.id));
    return { ...archive, bytecode: data && new Blob([data]) };
  }

  /** Resolves once the bytecode is stored, with whether any was wanted. */
  async function learn(archive: Archive, named: string[], compile: (work: Compilation) => Promise<Blob>) {
    const entries = named.filter((entry) => !asked.has(archive.id + entry) && asked.add(archive.id + entry));
    if (entries.length === 0) return false;
    await sleep(DELAY_MS);
    await inTurn('', async () => {
      const data = await compile({ archive: await add(archive), entries });
      await cache.write([{ path: pathOf(archive.id), data }]);
    });
    return true;
  }

  return { add, learn };
}
