import { AgentError } from '../protocol/errors.js';
import type { FileInfo } from '../protocol/files.js';
import { childrenOf, directory, readMany, type Backend, type Change } from './backend.js';
import { sizeOf } from './bytes.js';
import { isWithin, prefixOf, WORKSPACE } from './path.js';

/** One tree made of `root` and the backends mounted on it. The deepest mount that holds a path owns it. */
export function mount(root: Backend, mounted: Record<string, Backend>, maxFileBytes: number): Backend {
  const table = Object.entries(mounted)
    .sort(([a], [b]) => b.length - a.length)
    .concat([['', root]])
    .map(([at, backend]) => ({
      at,
      backend,
      inner: (path: string) => path.slice(at.length) || '/',
      outer: (info: FileInfo) => ({ ...info, path: at + info.path }),
    }));
  type Mount = (typeof table)[number];
  const owner = (path: string) => table.find(({ at }) => isWithin(path, at))!;
  const points = Object.keys(mounted);
  /** Directories that exist even when they are empty. */
  const fixed = [WORKSPACE, '/memories', ...points];
  const isFixed = (path: string) => fixed.some((point) => isWithin(point, path));

  async function listIn(mount: Mount, path: string, deep: boolean): Promise<FileInfo[]> {
    return (await mount.backend.list(path, deep)).map(mount.outer).filter((info) => owner(info.path) === mount);
  }

  function route(changes: Change[]): Map<Mount, Change[]> {
    const routed = new Map<Mount, Change[]>();
    for (const { path, data } of changes) {
      if (data ? isFixed(path) : points.some((point) => isWithin(point, path))) {
        throw new AgentError('invalid_path', `${path} is a directory that always exists. Use a path inside it.`);
      }
      if (data && sizeOf(data) > maxFileBytes) {
        throw new AgentError(
          'limit_exceeded',
          `${path} has ${sizeOf(data)} bytes, more than limits.fileBytes (${maxFileBytes}). Split it, or raise the limit.`,
        );
      }
      const mount = owner(path);
      if (!routed.has(mount)) routed.set(mount, []);
      routed.get(mount)!.push({ path: mount.inner(path), data });
    }
    return routed;
  }

  return {
    async stat(path) {
      if (isFixed(path)) return directory(path);
      const mount = owner(path);
      const info = await mount.backend.stat(mount.inner(path));
      return info && mount.outer(info);
    },

    async list(path, deep) {
      const own = owner(path);
      const below = (point: string) => point.startsWith(prefixOf(path));
      const lists = await Promise.all([
        listIn(own, own.inner(path), deep),
        ...(deep
          ? table.filter(({ at }) => below(at)).map((mount) => listIn(mount, '/', true))
          : [childrenOf(path, fixed.filter(below).map(directory))]),
      ]);
      const found = new Map(lists.flat().map((info) => [info.path, info]));
      return [...found.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
    },

    read(path) {
      const mount = owner(path);
      return mount.backend.read(mount.inner(path));
    },

    open: async (path) => owner(path).backend.open?.(owner(path).inner(path)),

    async *readMany(files) {
      for (let start = 0, end = 0; start < files.length; start = end) {
        const mount = owner(files[start]!.path);
        while (end < files.length && owner(files[end]!.path) === mount) end++;
        const inner = files.slice(start, end).map((info) => ({ ...info, path: mount.inner(info.path) }));
        for await (const [path, data] of readMany(mount.backend, inner)) yield [mount.at + path, data];
      }
    },

    scan(path) {
      const { at, backend } = owner(path);
      // What is mounted has no such way, and lies over part of the root.
      return at || points.some((point) => isWithin(point, path)) ? undefined : backend.scan?.(path);
    },

    async review(changes) {
      const remarks = [...route(changes)].map(async ([{ backend }, own]) => (await backend.review?.(own)) ?? []);
      return (await Promise.all(remarks)).flat();
    },

    async write(changes, alongside) {
      const routed = route(changes);
      for (const [{ backend }, own] of routed) await backend.write(own, routed.size === 1 ? alongside : undefined);
    },
  };
}
