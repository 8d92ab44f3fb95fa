import type { Bytes } from '../../../../protocol/files.js';
import type { Mirror, Stats } from '../../program.js';

const ERRORS: Record<string, [errno: number, text: string]> = {
  EPERM: [1, 'operation not permitted'],
  ENOENT: [2, 'no such file or directory'],
  EBADF: [9, 'bad file descriptor'],
  EACCES: [13, 'permission denied'],
  EEXIST: [17, 'file already exists'],
  ENOTDIR: [20, 'not a directory'],
  EISDIR: [21, 'illegal operation on a directory'],
  EINVAL: [22, 'invalid argument'],
  EFBIG: [27, 'file too large'],
  EROFS: [30, 'read-only file system'],
  ENOTEMPTY: [39, 'directory not empty'],
};

/** An error worded as Node's `fs` words it, with any remedy in `detail`. */
export function fsError(code: string, syscall: string, path?: string, dest?: string, detail?: string): Error {
  const [errno, text] = ERRORS[code] ?? [5, 'i/o error'];
  const places = (path === undefined ? '' : ` '${path}'`) + (dest === undefined ? '' : ` -> '${dest}'`);
  const error = new Error(`${code}: ${text}, ${syscall}${places}${detail ? ` (${detail})` : ''}`);
  return Object.assign(
    error,
    { errno: -errno, code, syscall },
    path !== undefined && { path },
    dest !== undefined && { dest },
  );
}

/** A file that is being changed in place. `data` has room to grow, and is zero past `size`. */
interface Draft {
  data: Bytes;
  size: number;
  modified: number;
}

/** The mirror, with writes at an offset. Those gather in drafts, so that many small appends take linear time. */
export class Disk implements Mirror {
  readonly #drafts = new Map<string, Draft>();
  #open: () => Mirror;

  constructor(mirror: Mirror) {
    this.#open = () => mirror;
  }

  stat(path: string): Stats | undefined {
    const draft = this.#drafts.get(path);
    return draft ? { type: 'file', size: draft.size, modified: draft.modified } : this.#open().stat(path);
  }

  list(path: string): string[] {
    return this.#open().list(path);
  }

  read(path: string, start = 0, end?: number): Bytes {
    const draft = this.#drafts.get(path);
    return draft ? draft.data.slice(start, Math.min(end ?? Infinity, draft.size)) : this.#open().read(path, start, end);
  }

  write(path: string, data: Uint8Array): void {
    this.#open().write(path, new Uint8Array(data));
    this.#drafts.delete(path);
  }

  /** Changes part of a file that exists. */
  writeAt(path: string, data: Uint8Array, position: number): void {
    let draft = this.#drafts.get(path);
    if (!draft) {
      const old = this.read(path);
      // If the file may not be written, the script learns it now.
      this.write(path, old);
      this.#drafts.set(path, (draft = { data: old, size: old.length, modified: 0 }));
    }
    const size = Math.max(draft.size, position + data.length);
    if (size > draft.data.length) {
      const grown = new Uint8Array(Math.ceil(size * 1.5));
      grown.set(draft.data);
      draft.data = grown;
    }
    draft.data.set(data, position);
    Object.assign(draft, { size, modified: Date.now() });
  }

  mkdir(path: string): void {
    this.#open().mkdir(path);
  }

  remove(path: string): void {
    this.#open().remove(path);
    this.#drafts.delete(path);
  }

  rename(from: string, to: string): void {
    this.flush();
    this.#open().rename(from, to);
  }

  /** Hands the drafts to the mirror. */
  flush(): void {
    for (const [path, { data, size }] of this.#drafts) this.write(path, data.subarray(0, size));
  }

  /** From now on, every call throws `reason`. */
  close(reason: Error): void {
    this.#drafts.clear();
    this.#open = () => {
      throw reason;
    };
  }
}
