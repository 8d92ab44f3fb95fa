import type { MountConfig } from '../protocol/config.js';
import { invalid } from './invalid.js';

type Given<T> = T | Promise<T>;

/** A site's own store of files. It runs on the page. Paths start with `/`, at the mount. Check it with `deeptab/conformance`. */
export interface Backend {
  /** Every file beneath a directory, at any depth. It may give others too. */
  list(directory: string): Given<{ path: string; size: number; modified?: number }[]>;
  /** A file's content, or undefined if there is no such file. */
  read(path: string): Given<Uint8Array | string | undefined>;
  /** Creates or replaces a file. Without it the mount is read-only. */
  write?(path: string, data: Uint8Array<ArrayBuffer>): unknown;
  /** Removes one file. */
  remove?(path: string): unknown;
}

/** Files that last as long as the agent, a folder on the user's disk, or the site's own backend. */
export type Mount = 'memory' | FileSystemDirectoryHandle | Backend;

/**
 * The mount point, with no final slash, and what the worker mounts there. Throws `invalid_options` if either is bad.
 */
export function toMount(at: string, mount: Mount): [string, MountConfig] {
  const path = at.normalize().replace(/\/$/, '');
  if (!/^(\/(?!\.\.?(\/|$))[^/\\]+)+$/.test(path) || /^\/(tmp|skills)$/.test(path)) {
    throw invalid(`${at} cannot be a mount point. Give an absolute path other than /, /tmp and /skills.`);
  }
  if (mount === 'memory') return [path, { type: 'memory' }];
  if ((mount as Partial<FileSystemHandle> | undefined)?.kind === 'directory') {
    return [path, { type: 'folder', handle: mount as FileSystemDirectoryHandle }];
  }
  const site = mount as Backend;
  if (typeof site?.list !== 'function' || typeof site.read !== 'function') {
    throw invalid(`The mount at ${at} must be "memory", a directory handle, or a backend with list and read.`);
  }
  return [
    path,
    {
      type: 'site',
      backend: {
        list: async (directory) =>
          (await site.list(directory)).map(({ path, size, modified }) => ({ path, size, modified })),
        read: async (path) => site.read(path),
        write:
          site.write &&
          (async (file) => {
            await site.write!(...file);
          }),
        remove:
          site.remove &&
          (async (path) => {
            await site.remove!(path);
          }),
      },
    },
  ];
}
