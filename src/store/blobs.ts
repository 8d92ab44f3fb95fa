import type { Bytes } from '../protocol/files.js';
import { randomId } from '../protocol/text.js';
import { storageError, type Database } from './database.js';

/** Contents of this size or more go to OPFS. */
export const LARGE = 1024 * 1024;
const SLICE = 8 * LARGE;

/** The part of OPFS that exists only in workers. */
interface SyncFile {
  createSyncAccessHandle(): Promise<{ write(data: Bytes): number; flush(): void; close(): void }>;
}

/** Large contents, in OPFS. Each is written once, under a new name, before the transaction that points at it. */
export class Blobs {
  readonly #db: Database;
  readonly #lock: string;

  constructor(db: Database) {
    this.#db = db;
    this.#lock = `${db.name}:blobs`;
  }

  /** Undefined where the browser has no OPFS or denies it. */
  async #directory(create = false): Promise<FileSystemDirectoryHandle | undefined> {
    const root = await navigator.storage?.getDirectory?.().catch(() => undefined);
    return root?.getDirectoryHandle(encodeURIComponent(this.#db.name), { create });
  }

  /** Saves `contents` and calls `commit` with their names: none if there is no OPFS. If either fails, none is kept. */
  async save<T>(contents: (Bytes | Blob)[], commit: (names: string[]) => Promise<T>): Promise<T> {
    const names: string[] = [];
    try {
      if (!contents.length || !navigator.locks) return await commit(names);
      return await navigator.locks.request(this.#lock, { mode: 'shared' }, async () => {
        const directory = await this.#directory(true);
        if (!directory) return commit(names);
        for (const data of contents) {
          const name = randomId();
          names.push(name);
          await writeFile(await directory.getFileHandle(name, { create: true }), data);
        }
        return commit(names);
      });
    } catch (error) {
      await this.remove(names);
      throw storageError(error);
    }
  }

  async open(name: string): Promise<Blob> {
    const file = await (await (await this.#directory())?.getFileHandle(name))?.getFile();
    if (!file) throw new Error('a large file is in OPFS, which the browser now denies');
    return file;
  }

  /** Never fails: what cannot be removed now is swept later. */
  async remove(names: string[]): Promise<void> {
    await Promise.allSettled(names.map(async (name) => (await this.#directory())?.removeEntry(name)));
  }

  /** Removes the contents that a crash left with nothing pointing at them, unless some tab is saving one now. */
  async sweep(): Promise<void> {
    const directory = await this.#directory();
    if (!directory) return;
    await navigator.locks.request(this.#lock, { ifAvailable: true }, async (lock) => {
      if (!lock) return;
      const orphans = new Set<string>();
      for await (const name of directory.keys()) orphans.add(name);
      if (!orphans.size) return;
      for (const key of await this.#db.read(['files'], (tx) => tx.objectStore('files').getAllKeys()))
        orphans.delete(key[4]);
      await this.remove([...orphans]);
    });
  }
}

async function writeFile(file: FileSystemFileHandle, data: Bytes | Blob): Promise<void> {
  const access = await (file as unknown as SyncFile).createSyncAccessHandle();
  const write = (bytes: Bytes) => {
    if (access.write(bytes) !== bytes.length) throw new DOMException('A write fell short.', 'QuotaExceededError');
  };
  try {
    if (data instanceof Blob) {
      for (let at = 0; at < data.size; at += SLICE)
        write(new Uint8Array(await data.slice(at, at + SLICE).arrayBuffer()));
    } else write(data);
    access.flush();
  } finally {
    access.close();
  }
}
