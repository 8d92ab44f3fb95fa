import { unwrap } from 'idb';
import type { Bytes, FileInfo } from '../protocol/files.js';
import { LARGE, type Blobs } from '../store/blobs.js';
import { storageError, type Database, type FileKey, type Transaction } from '../store/database.js';
import { childrenOf, directory, type Backend, type Change } from './backend.js';
import { sizeOf, toBytes } from './bytes.js';
import { checkConflicts } from './conflicts.js';
import { ancestors, prefixOf } from './path.js';

/** The most files, and about the most bytes, that one bulk read takes. */
const BATCH_FILES = 1000;
const BATCH_BYTES = 8 * LARGE;

const infoOf = ([, path, size, modified]: FileKey): FileInfo => ({ path, type: 'file', size, modified });

/** One named tree of files in IndexedDB and OPFS. */
export function storeBackend(db: Database, blobs: Blobs, volume: string): Backend {
  const between = (first: string, last: string) => IDBKeyRange.bound([volume, first], [volume, last, []]);
  /** `0` follows `/`, so a range that ends there holds just what is beneath `path`. */
  const beneath = (path: string, from: IDBValidKey = [volume, prefixOf(path)]) =>
    IDBKeyRange.bound(from, [volume, `${prefixOf(path).slice(0, -1)}0`], true, true);
  const keys = (range: IDBKeyRange, count?: number) =>
    db.read(['files'], (tx) => tx.objectStore('files').getAllKeys(range, count));
  const records = (range: IDBKeyRange) =>
    db.read(['files'], (tx) =>
      Promise.all([tx.objectStore('files').getAllKeys(range), tx.objectStore('files').getAll(range)]),
    );

  async function read(path: string, lost?: string): Promise<Bytes | undefined> {
    const [[key], [data]] = await records(between(path, path));
    if (!key?.[4]) return data ?? undefined;
    return blobs
      .open(key[4])
      .then(toBytes)
      .catch((error) => {
        if (key[4] === lost) throw storageError(error);
        return read(path, key[4]); // It may have been replaced since its key was read.
      });
  }

  /** One ranged read is far faster than many single ones. It gives nothing if most of the range is not wanted, or it fails. */
  function readRange(batch: FileInfo[]): Promise<Map<string, Bytes | null>> {
    const paths = batch.map(({ path }) => path).sort();
    const span = between(paths[0]!, paths.at(-1)!);
    const reading = db.read(['files'], async (tx) => {
      const spanKeys = await tx.objectStore('files').getAllKeys(span, paths.length * 8);
      const values = spanKeys.length < paths.length * 8 ? await tx.objectStore('files').getAll(span) : [];
      return new Map(values.map((value, index) => [spanKeys[index]![1], value]));
    });
    return reading.catch(() => new Map());
  }

  /** Lists the next batch beneath `path`, and starts to read it in the same transaction. A read that fails gives nothing. */
  function scanFrom(path: string, from?: FileKey) {
    return db.read(['files'], async (tx) => {
      const range = beneath(path, from);
      const found = await tx.objectStore('files').getAllKeys(range, BATCH_FILES);
      const [batch] = batches(found.map(infoOf));
      const reading = batch && tx.objectStore('files').getAll(range, batch.length);
      return reading && { batch, last: found[batch.length - 1], contents: reading.catch(() => []) };
    });
  }

  /** Skips what is inside each subdirectory, so that listing a directory does not cost its whole tree. */
  async function children(path: string): Promise<FileInfo[]> {
    const found: FileInfo[] = [];
    for (let from: IDBValidKey | undefined; ;) {
      const batch = await keys(beneath(path, from), BATCH_FILES);
      found.push(...childrenOf(path, batch.map(infoOf)));
      if (batch.length < BATCH_FILES) return found;
      const last = found.at(-1)!;
      from = last.type === 'directory' ? [volume, `${last.path}0`] : batch.at(-1);
    }
  }

  /** Every stored file that writing `paths` could replace or clash with. */
  async function near(tx: Transaction, paths: string[]): Promise<FileKey[]> {
    const files = tx.objectStore('files');
    const touched = [...new Set([...paths, ...paths.flatMap(ancestors)])];
    // For a large batch, one scan of each top directory costs less than a look-up for every path.
    const many = touched.length > 100;
    const exact = many ? touched.filter((path) => !path.includes('/', 1)) : touched;
    const lookups = [
      ...exact.map((path) => files.getAllKeys(between(path, path))),
      ...(many ? exact : paths).map((path) => files.getAllKeys(beneath(path), many ? undefined : 1)),
    ];
    return (await Promise.all(lookups)).flat();
  }

  /** Returns the keys that it removed or replaced. */
  async function commit(tx: Transaction, changes: Change[], written: Map<string, Content>): Promise<FileKey[]> {
    const files = tx.objectStore('files');
    const ranges = changes.flatMap(({ path, data }) => (data ? [] : [between(path, path), beneath(path)]));
    const [removed] = await Promise.all([
      Promise.all(ranges.map((range) => files.getAllKeys(range))),
      ...ranges.map((range) => files.delete(range)),
    ]);
    const kept = await near(tx, [...written.keys()]);
    checkConflicts(
      [...written.keys()],
      kept.map((key) => key[1]),
    );
    const replaced = kept.filter((key) => written.has(key[1]));
    // A rewrite always gets a later time, so that size and time tell versions apart.
    const earlier = new Map(replaced.map((key) => [key[1], key[3]]));
    const now = Date.now();
    // With no promise for each: one that fails aborts the transaction.
    const bare = unwrap(files);
    for (const key of replaced) bare.delete(key);
    for (const [path, { size, bytes, blob }] of written)
      bare.put(bytes, [volume, path, size, Math.max(now, (earlier.get(path) ?? 0) + 1), blob]);
    return [...removed.flat(), ...replaced];
  }

  return {
    async stat(path) {
      const [[file], [inside]] = await Promise.all([keys(between(path, path)), keys(beneath(path), 1)]);
      return file ? infoOf(file) : inside || path === '/' ? directory(path) : undefined;
    },

    list: async (path, deep) => (deep ? (await keys(beneath(path))).map(infoOf) : children(path)),

    read: (path) => read(path),

    async open(path) {
      const [key] = await keys(between(path, path));
      return key?.[4] ? blobs.open(key[4]) : undefined;
    },

    async *readMany(files) {
      const all = [...batches(files)];
      // The next batch is on its way while the caller works on this one.
      const reading = all.slice(0, 1).map(readRange);
      for (const [index, batch] of all.entries()) {
        const next = all[index + 1];
        if (next) reading.push(readRange(next));
        const found = await reading.shift()!;
        for (const { path } of batch) {
          const data = found.get(path) ?? (await read(path));
          if (data) yield [path, data];
        }
      }
    },

    async *scan(path) {
      for (let next = scanFrom(path), found; (found = await next);) {
        (next = scanFrom(path, found.last)).catch(() => {});
        const contents = await found.contents;
        yield found.batch.map((file, index) => ({ ...file, data: contents[index] }));
      }
    },

    async write(changes, alongside) {
      const latest = new Map(changes.flatMap(({ path, data }) => (data ? [[path, data] as const] : [])));
      const large = [...latest].filter(([, data]) => sizeOf(data) >= LARGE);
      const gone = await blobs.save(
        large.map(([, data]) => data),
        async (names) => {
          const saved = new Map(large.map(([path], index) => [path, names[index]]));
          const written = new Map<string, Content>();
          for (const group of batches([...latest].map(([path, data]) => ({ path, data, size: sizeOf(data) })))) {
            const reads = group.map(async ({ path, data, size }) => {
              const blob = saved.get(path) ?? '';
              written.set(path, { size, blob, bytes: blob ? null : await toBytes(data) });
            });
            await Promise.all(reads);
          }
          return db.write(alongside ? ['files', 'logs', 'entries'] : ['files'], async (tx) => {
            const gone = await commit(tx, changes, written);
            await alongside?.(tx);
            return gone;
          });
        },
      );
      await blobs.remove(gone.map((key) => key[4]).filter(Boolean));
    },
  };
}

interface Content {
  size: number;
  bytes: Bytes | null;
  blob: string;
}

function* batches<T extends { size: number }>(files: T[]): Iterable<T[]> {
  let batch: T[] = [];
  let bytes = 0;
  for (const file of files) {
    batch.push(file);
    bytes += file.size;
    if (batch.length < BATCH_FILES && bytes < BATCH_BYTES) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length) yield batch;
}
