import { encode } from '../../../fs/bytes.js';
import type { Stats, System } from '../program.js';
import type { Attributes, Emscripten, FsNode, Stream, Transfer } from './emscripten.js';

const MODES = { file: 0o100644, directory: 0o40755 };

/** Python's own folders, which stay in memory. */
const OWN = ['dev', 'lib', 'proc', 'usr'];

const MOST_TOLD = 3;

interface MountedFiles {
  /** Hands what the script has written to the mirror. */
  flush(): void;
  /** Forgets what another program may have changed in the mirror. */
  refresh(): void;
}

/**
 * Puts the mirror at the root of Python's filesystem. A file is looked up when it is named and read in the parts that
 * are asked for. One that is written to moves into memory until the next `flush`.
 */
export function mountFiles({ FS, MEMFS, ERRNO_CODES }: Emscripten, system: System): MountedFiles {
  const mirror = system.files;
  /** The nodes that have a path, with the mirror's time of change when they were last seen. */
  const known = new Map<FsNode, number>();
  const dirty = new Set<FsNode>();
  let told = 0;
  const fail = (code: string) => new FS.ErrnoError(ERRNO_CODES[code] ?? ERRNO_CODES.EIO!);
  const pathIn = (parent: FsNode, name: string) => `${parent === FS.root ? '' : FS.getPath(parent)}/${name}`;
  const isOpen = (node: FsNode) => FS.streams.some((stream) => stream?.node === node);

  /** Any other kind of error would end the interpreter. */
  function posix<T>(act: () => T): T {
    try {
      return act();
    } catch (error) {
      if (error instanceof FS.ErrnoError) throw error;
      const { code = 'EIO', message } = error as Error & { code?: string };
      // A number cannot carry the remedy.
      if (/^E(ACCES|IO)$/.test(code) && told++ < MOST_TOLD) system.stderr(encode(`python3: ${message}\n`));
      throw fail(code);
    }
  }

  function create(parent: FsNode, name: string, { type, size, modified }: Stats): FsNode {
    const node = FS.createNode(parent, name, MODES[type]);
    Object.assign(node, type === 'file' ? asFile : asDirectory, { usedBytes: size });
    // Where the time is unknown, the node's own stands: zipfile refuses a date before 1980.
    if (modified) node.atime = node.mtime = node.ctime = modified;
    known.set(node, modified);
    return node;
  }

  function hold(node: FsNode): void {
    if (node.contents) return;
    node.contents = posix(() => mirror.read(FS.getPath(node)));
    node.usedBytes = node.contents.length;
  }

  function change(node: FsNode): void {
    hold(node);
    if (known.has(node)) dirty.add(node);
  }

  /** Takes a node's path away by `act`. Whoever has the file open can go on using it. */
  function detach(node: FsNode | undefined, act: () => void): void {
    if (node && FS.isFile(node.mode) && isOpen(node)) hold(node);
    posix(act);
    if (!node) return;
    FS.hashRemoveNode(node);
    known.delete(node);
    dirty.delete(node);
  }

  function remove(parent: FsNode, name: string): void {
    detach(FS.lookupNode(parent, name), () => mirror.remove(pathIn(parent, name)));
  }

  const attributes = {
    getattr: (node: FsNode) => MEMFS.node_ops.getattr(node),
    setattr(node: FsNode, changes: Attributes) {
      if (changes.size === 0) {
        if (known.has(node)) posix(() => mirror.write(FS.getPath(node), new Uint8Array()));
        node.contents ??= new Uint8Array();
      }
      if (changes.size !== undefined) change(node);
      MEMFS.node_ops.setattr(node, changes);
    },
  };

  const read: Transfer = (stream, heap, offset, length, position) => {
    const { node } = stream;
    if (node.contents) return MEMFS.stream_ops.read(stream, heap, offset, length, position);
    const end = Math.min(position + length, node.usedBytes);
    if (end <= position) return 0;
    const part = posix(() => mirror.read(FS.getPath(node), position, end));
    heap.set(part, offset);
    return part.length;
  };

  const write: Transfer = (stream, heap, offset, length, position) => {
    change(stream.node);
    // A copy from the heap would be signed.
    const bytes = new Uint8Array(heap.buffer, heap.byteOffset + offset, length) as unknown as Int8Array;
    return posix(() => MEMFS.stream_ops.write(stream, bytes, 0, length, position));
  };

  const { llseek } = MEMFS.stream_ops;
  const asFile = {
    node_ops: attributes,
    stream_ops: {
      open({ node, isRead }: Stream) {
        if (isRead && !node.contents) posix(() => mirror.read(FS.getPath(node), 0, 0));
      },
      llseek,
      read,
      write,
      mmap(stream: Stream, ...rest: number[]) {
        hold(stream.node);
        return MEMFS.stream_ops.mmap(stream, ...rest);
      },
      msync(stream: Stream, heap: Int8Array, position: number, length: number) {
        write(stream, heap, 0, length, position);
        return 0;
      },
    },
  };

  const asDirectory = {
    stream_ops: { llseek },
    node_ops: {
      ...attributes,
      lookup(parent: FsNode, name: string) {
        const stats = posix(() => mirror.stat(pathIn(parent, name)));
        if (!stats) throw fail('ENOENT');
        return create(parent, name, stats);
      },
      mknod(parent: FsNode, name: string, mode: number) {
        const path = pathIn(parent, name);
        if (!FS.isDir(mode) && !FS.isFile(mode)) throw fail('EPERM');
        posix(() => (FS.isDir(mode) ? mirror.mkdir(path) : mirror.write(path, new Uint8Array())));
        return create(parent, name, { type: FS.isDir(mode) ? 'directory' : 'file', size: 0, modified: Date.now() });
      },
      rename(node: FsNode, parent: FsNode, name: string) {
        if (!known.has(node) || !(known.has(parent) || parent === FS.root)) throw fail('EXDEV');
        const to = pathIn(parent, name);
        const replaced = posix(() => mirror.stat(to)) && FS.lookupNode(parent, name);
        detach(replaced, () => mirror.rename(FS.getPath(node), to));
        node.name = name;
      },
      unlink: remove,
      rmdir: remove,
      readdir: (node: FsNode) => ['.', '..', ...posix(() => mirror.list(FS.getPath(node)))],
    },
  };

  FS.mkdirTree('/usr/lib');
  for (const name of Object.keys(FS.root.contents!)) {
    if (!OWN.includes(name)) FS.hashRemoveNode(FS.lookupNode(FS.root, name));
  }
  Object.assign(FS.root, asDirectory);

  return {
    flush() {
      for (const node of dirty) mirror.write(FS.getPath(node), node.contents!.subarray(0, node.usedBytes));
      for (const node of known.keys()) node.contents = undefined;
      dirty.clear();
    },
    refresh() {
      for (const [node, seen] of known) {
        const stats = mirror.stat(FS.getPath(node));
        if (stats && FS.isDir(node.mode) === (stats.type === 'directory')) {
          node.usedBytes = stats.size;
          if (stats.modified !== seen) known.set(node, (node.mtime = stats.modified));
        } else {
          Object.assign(node, { contents: new Uint8Array(), usedBytes: 0 });
          detach(node, () => {});
        }
      }
    },
  };
}
