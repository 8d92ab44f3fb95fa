import type { Stats as MirrorStats } from '../../program.js';
import { constants } from './arguments.js';

type Kind = MirrorStats['type'] | 'pipe';

class Entry {
  readonly #kind: Kind;
  constructor(kind: Kind) {
    this.#kind = kind;
  }
  isFile() {
    return this.#kind === 'file';
  }
  isDirectory() {
    return this.#kind === 'directory';
  }
  isFIFO() {
    return this.#kind === 'pipe';
  }
}
for (const test of ['isSymbolicLink', 'isBlockDevice', 'isCharacterDevice', 'isSocket'])
  Object.defineProperty(Entry.prototype, test, { value: () => false });

/** Node's `fs.Dirent`. `path` is the older name of `parentPath`. */
export class Dirent extends Entry {
  name: string;
  parentPath: string;
  path: string;
  constructor(kind: Kind, name: string, parent: string) {
    super(kind);
    this.name = name;
    this.parentPath = this.path = parent;
  }
}

const inodes = new Map<string, number>();

/** Node's `fs.Stats`. Modes and owners are fixed, all four times are the modified one, and a path keeps its inode. */
export class Stats extends Entry {
  constructor(file: string, { type, size, modified }: Omit<MirrorStats, 'type'> & { type: Kind }) {
    super(type);
    // Scripts compare inodes to tell whether two paths are one file.
    if (!inodes.has(file)) inodes.set(file, inodes.size + 1);
    const mode = type === 'directory' ? constants.S_IFDIR | 0o755 : constants.S_IFREG | 0o644;
    Object.assign(this, { dev: 1, mode, nlink: 1, uid: 1000, gid: 1000, rdev: 0, blksize: 4096 });
    Object.assign(this, { ino: inodes.get(file), size, blocks: Math.ceil(size / 512) });
    for (const time of ['atime', 'mtime', 'ctime', 'birthtime'])
      Object.assign(this, { [`${time}Ms`]: modified, [time]: new Date(modified) });
  }
}
