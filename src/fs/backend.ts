import type { Bytes, FileInfo } from '../protocol/files.js';
import type { Alongside } from '../store/database.js';

/** Writes a file or, with `null`, removes a file or a whole directory. */
export interface Change {
  path: string;
  data: Bytes | Blob | null;
}

/** A listed file, with its content if that came along. */
export type Scanned = FileInfo & { data?: Bytes | null };

/**
 * A tree of files. Paths are normalised and start at the backend's own root, `/`.
 * A directory comes into being with the first file in it.
 */
export interface Backend {
  stat(path: string): Promise<FileInfo | undefined>;
  /** The files and directories in a directory or, if `deep`, all files beneath it. Empty if there is no such directory. */
  list(path: string, deep: boolean): Promise<FileInfo[]>;
  /** A file's bytes, which are the caller's to keep, or undefined if there is no such file. */
  read(path: string): Promise<Bytes | undefined>;
  /** A large file's content, to be read when it is needed. Undefined if the backend cannot give it that way. */
  open?(path: string): Promise<Blob | undefined>;
  /** A faster way than `read` to get many of the files that a deep `list` gave, in their order. */
  readMany?(files: FileInfo[]): AsyncIterable<[path: string, data: Bytes]>;
  /** A deep `list` in batches, with the contents that are cheap to read along. Undefined if the backend has no such way. */
  scan?(path: string): AsyncIterable<Scanned[]> | undefined;
  /** Throws to refuse changes before they are written, or gives remarks on them for whoever made them. */
  review?(changes: Change[]): Promise<string[]>;
  /**
   * Applies the removals, then the writes. Refuses a file in place of a directory, or beneath a file.
   * A backend on the built-in store does all or nothing, in one transaction with `alongside`; others ignore that.
   */
  write(changes: Change[], alongside?: Alongside): Promise<void>;
}

/** Reads listed files in the fastest way that the backend has. A file that is gone by now is left out. */
export async function* readMany(backend: Backend, files: FileInfo[]): AsyncIterable<[path: string, data: Bytes]> {
  if (backend.readMany) return yield* backend.readMany(files);
  for (const { path } of files) {
    const data = await backend.read(path);
    if (data) yield [path, data];
  }
}

/** The entry for a directory, whose size and time are always 0. */
export function directory(path: string): FileInfo {
  return { path, type: 'directory', size: 0, modified: 0 };
}

/** Turns the files beneath a directory into its direct children. */
export function childrenOf(path: string, files: Iterable<FileInfo>): FileInfo[] {
  const children = new Map<string, FileInfo>();
  for (const file of files) {
    const end = file.path.indexOf('/', path.length + 1);
    const child = end < 0 ? file : directory(file.path.slice(0, end));
    children.set(child.path, child);
  }
  return [...children.values()];
}
