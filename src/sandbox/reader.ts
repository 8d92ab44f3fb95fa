import { readMany, type Backend } from '../fs/backend.js';
import { isWithin, parentOf } from '../fs/path.js';
import type { Bytes, FileInfo } from '../protocol/files.js';

/** After this many reads in one directory, the files that follow are read with the next, in one batch. */
const READS_BEFORE_BATCH = 3;
const BATCH = { files: 500, fileBytes: 64 * 1024 };

/** A file of a skill that has not been downloaded. Its size is not known, and opening it downloads it. */
export const isUnfetched = ({ path, type, modified }: FileInfo): boolean =>
  type === 'file' && !modified && isWithin(path, '/skills');

/** Reads `files` for one command. A look-up in storage takes a millisecond, and commands such as `grep -r` make thousands. */
export function cachedReader(files: Backend) {
  const stats = new Map<string, Promise<FileInfo | undefined> | FileInfo>();
  const lists = new Map<string, FileInfo[]>();
  const reads = new Map<string, number>();
  let ahead = new Map<string, Bytes>();

  async function list(path: string, deep: boolean): Promise<FileInfo[]> {
    if (deep) return files.list(path, true);
    if (!lists.has(path)) {
      const found = await files.list(path, false);
      lists.set(path, found);
      for (const info of found) stats.set(info.path, info);
    }
    return lists.get(path)!;
  }

  async function stat(path: string): Promise<FileInfo | undefined> {
    const parent = parentOf(path);
    if (!stats.has(path)) {
      const isAbsent = path !== '/' && (lists.has(parent) || (stats.has(parent) && !(await stats.get(parent))));
      if (isAbsent) return undefined;
      stats.set(path, files.stat(path));
    }
    return stats.get(path);
  }

  async function read(path: string): Promise<Bytes | undefined> {
    const parent = parentOf(path);
    const siblings = lists.get(parent);
    reads.set(parent, (reads.get(parent) ?? 0) + 1);
    if (!ahead.has(path) && siblings && reads.get(parent)! >= READS_BEFORE_BATCH) {
      reads.set(parent, 0);
      const isSmall = (info: FileInfo) => info.type === 'file' && info.size < BATCH.fileBytes && !isUnfetched(info);
      const batch = siblings.filter((info) => info.path >= path && isSmall(info)).slice(0, BATCH.files);
      const found = new Map<string, Bytes>();
      for await (const [at, data] of readMany(files, batch)) found.set(at, data);
      ahead = found;
    }
    if (!ahead.has(path)) return files.read(path);
    reads.set(parent, 0);
    return ahead.get(path);
  }

  return { stat, list, read };
}
