import type { Bytes, FileInfo } from '../protocol/files.js';
import { childrenOf, directory, type Backend } from './backend.js';
import { toBytes } from './bytes.js';
import { checkConflicts } from './conflicts.js';
import { isWithin, prefixOf } from './path.js';

/** Files that last as long as the worker. */
export function memoryBackend(): Backend {
  const files = new Map<string, { info: FileInfo; data: Bytes }>();
  const beneath = (path: string) =>
    [...files.values()].map(({ info }) => info).filter((info) => info.path.startsWith(prefixOf(path)));

  return {
    stat: async (path) => files.get(path)?.info ?? (path === '/' || beneath(path).length ? directory(path) : undefined),
    list: async (path, deep) => (deep ? beneath(path) : childrenOf(path, beneath(path))),
    read: async (path) => files.get(path)?.data.slice(),
    async write(changes) {
      const written = new Map<string, Bytes>();
      for (const { path, data } of changes) if (data) written.set(path, (await toBytes(data)).slice());
      const removals = changes.filter(({ data }) => !data);
      const removed = new Set([...files.keys()].filter((file) => removals.some(({ path }) => isWithin(file, path))));
      checkConflicts(
        [...written.keys()],
        [...files.keys()].filter((path) => !removed.has(path)),
      );
      for (const path of removed) files.delete(path);
      for (const [path, data] of written) {
        files.set(path, { data, info: { path, type: 'file', size: data.length, modified: Date.now() } });
      }
    },
  };
}
