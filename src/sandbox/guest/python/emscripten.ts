// The parts of Emscripten's filesystem that are used here. Pyodide's types leave them out.
import type { PyodideAPI } from 'pyodide';
import type { Bytes } from '../../../protocol/files.js';

/** A file or directory in Emscripten's file system, whose behaviour is in its two tables of operations. */
export interface FsNode {
  id: number;
  name: string;
  mode: number;
  parent: FsNode;
  node_ops: object;
  stream_ops: object;
  atime: number;
  mtime: number;
  ctime: number;
  /** A file in memory: a buffer, and how much of it is in use. */
  contents?: Bytes;
  usedBytes: number;
}

/** An open file. Any number may share one node. */
export interface Stream {
  node: FsNode;
  isRead: boolean;
}

/** What `setattr` is asked to change. A field that is absent stays as it is. */
export interface Attributes {
  mode?: number;
  size?: number;
  atime?: number;
  mtime?: number;
}

/** Moves up to `length` bytes between `heap` at `offset` and the file at `position`. Returns how many it moved. */
export type Transfer = (stream: Stream, heap: Int8Array, offset: number, length: number, position: number) => number;

/** The parts of Pyodide's module that are used here. They are not its public API, so check them on an upgrade. */
export interface Emscripten {
  ERRNO_CODES: Record<string, number>;
  FS: {
    root: FsNode;
    streams: (Stream | null)[];
    ErrnoError: new (errno: number) => Error;
    createNode(parent: FsNode, name: string, mode: number): FsNode;
    lookupNode(parent: FsNode, name: string): FsNode;
    hashRemoveNode(node: FsNode): void;
    getPath(node: FsNode): string;
    isDir(mode: number): boolean;
    isFile(mode: number): boolean;
    mkdirTree(path: string): void;
    writeFile(path: string, data: Uint8Array | string, options?: { canOwn: boolean }): void;
  };
  MEMFS: {
    node_ops: { getattr(node: FsNode): object; setattr(node: FsNode, attributes: Attributes): void };
    stream_ops: {
      read: Transfer;
      write: Transfer;
      llseek: (stream: Stream, offset: number, whence: number) => number;
      mmap(stream: Stream, ...rest: number[]): unknown;
    };
  };
  HEAPU32: Uint32Array;
  growMemory(bytes: number): unknown;
  _Py_FinalizeEx(): number;
  _fflush(stream: 0): number;
}

/** The Emscripten module beneath Pyodide, from a private field. */
export const internals = (pyodide: PyodideAPI) => (pyodide as unknown as { _module: Emscripten })._module;
