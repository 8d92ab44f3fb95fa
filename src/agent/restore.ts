import { toBytes } from '../fs/bytes.js';
import { ancestors, normalize } from '../fs/path.js';
import type { Entry } from '../protocol/entries.js';
import { AgentError } from '../protocol/errors.js';
import type { Bytes } from '../protocol/files.js';
import { fingerprint } from '../protocol/text.js';
import type { Backup, BackedFile, BackedLog } from '../store/backup-reader.js';
import { LARGE, type Blobs } from '../store/blobs.js';
import type { Database, FileKey, Transaction } from '../store/database.js';
import { appendEntries, readEntries, readRecord } from '../store/logs.js';
import { apply, emptyState, summarise } from './state.js';

const threadOf = (log: string) => log.split('\0')[0]!;

/** A skill is replaced whole. Any other file stands alone. */
const unitOf = (volume: string, path: string) =>
  JSON.stringify([volume, volume.startsWith('skills') ? /^\/(?:files|state\/\w+)\/([^/]*)/.exec(path)?.[1] : path]);

/**
 * Adds a backup to what is stored, in one commit, and loses nothing. A thread that went another way here is added under
 * a new id. A file or a skill that differs here is moved to `/workspace/replaced/<time>`.
 */
export async function restore(db: Database, blobs: Blobs, backup: Backup): Promise<void> {
  const { logs, ids } = await placeLogs(db, backup.logs);
  const files = backup.files.flatMap((file): BackedFile[] => {
    if (!file.volume.startsWith('tmp:')) return [file];
    const thread = file.volume.slice(4);
    // A thread has a /tmp before its first message.
    const id = ids.has(thread) ? ids.get(thread) : thread;
    return id ? [{ ...file, volume: `tmp:${id}` }] : [];
  });
  const stored = await db.read(['files'], (tx) => tx.objectStore('files').getAllKeys());
  const { fresh, displaced, dropped } = await placeFiles(db, blobs, files, stored);
  const large = fresh.filter(({ data }) => data instanceof Blob && data.size >= LARGE);

  await blobs.save(
    large.map(({ data }) => data),
    async (names) => {
      const saved = new Map(large.map((file, index) => [file, names[index]]));
      const records: [Bytes | null, FileKey][] = [];
      for (const file of fresh) {
        const { volume, path, size, modified, data } = file;
        const blob = saved.get(file) ?? '';
        records.push([blob ? null : await toBytes(data), [volume, path, size, modified, blob]]);
      }
      await db.write(['files', 'logs', 'entries'], async (tx) => {
        const store = tx.objectStore('files');
        const aside = `/workspace/replaced/${new Date().toISOString().replace(/[:.]/g, '-')}`;
        await Promise.all([
          ...displaced.map(async (key) => {
            const [volume, path, ...rest] = key;
            const place = normalize(`${aside}/${volume === 'files' ? '' : encodeURIComponent(volume)}${path}`);
            const bytes = (await store.get(key)) ?? null;
            await Promise.all([store.put(bytes, ['files', place, ...rest]), store.delete(key)]);
          }),
          ...dropped.map((key) => store.delete(key)),
        ]);
        await Promise.all([
          ...records.map(([bytes, key]) => store.put(bytes, key)),
          ...logs.map((log) => write(tx, log)),
        ]);
      });
    },
  );
  await blobs.remove(dropped.map((key) => key[4]).filter(Boolean));
}

interface Placed extends BackedLog {
  /** How many of its entries are stored already. */
  have: number;
}

/**
 * Gives the logs that have something to add, and for each thread given, its id here: `undefined` if it has nothing to add.
 * The ids that are tried for one that went another way follow from its own, so that importing it again adds nothing.
 */
async function placeLogs(db: Database, given: BackedLog[]) {
  const threads = new Map<string, BackedLog[]>();
  for (const log of given) {
    const thread = threadOf(log.record.id);
    threads.set(thread, [...(threads.get(thread) ?? []), log]);
  }
  const logs: Placed[] = [];
  const ids = new Map<string, string | undefined>();
  for (const [thread, own] of threads) {
    let id = thread;
    let placed = await fit(db, own, id);
    for (let copy = 1; !placed; copy++) {
      id = fingerprint(`${thread} ${copy}`);
      if (!threads.has(id)) placed = await fit(db, own, id);
    }
    logs.push(...placed);
    ids.set(thread, placed.length ? id : undefined);
  }
  return { logs, ids };
}

/** Those of a thread's logs that add to the thread `thread` here. Undefined if that one went another way. */
async function fit(db: Database, logs: BackedLog[], thread: string): Promise<Placed[] | undefined> {
  const placed: Placed[] = [];
  for (const { record, entries } of logs) {
    const id = thread + record.id.slice(threadOf(record.id).length);
    const have = Math.min((await readRecord(db, id))?.last ?? 0, entries.length);
    const here = have ? await readEntries(db, id, 1, have) : [];
    if (here.some((entry, index) => JSON.stringify(entry) !== JSON.stringify(entries[index]))) return undefined;
    if (have < entries.length) placed.push({ record: { ...record, id }, entries, have });
  }
  return placed;
}

async function write(tx: Transaction, { record, entries, have }: Placed): Promise<void> {
  const { id, title, createdAt, updatedAt } = record;
  await appendEntries(tx, id, have, entries.slice(have), fold(entries));
  const logs = tx.objectStore('logs');
  await logs.put({ ...(await logs.get(id))!, title, createdAt, updatedAt });
}

function fold(entries: Entry[]) {
  const state = emptyState();
  try {
    entries.forEach((entry, index) => apply(state, entry, index + 1));
    return summarise(state);
  } catch {
    throw new AgentError('invalid_input', 'A thread in this export is damaged. Nothing was imported.');
  }
}

/** Sorts out which files to write, which stored ones to move aside for them, and which to drop as being the same. */
async function placeFiles(db: Database, blobs: Blobs, files: BackedFile[], stored: FileKey[]) {
  const at = (volume: string, path: string) => `${volume}\0${path}`;
  const incoming = new Map(files.map((file) => [at(file.volume, file.path), file]));
  const units = new Set(files.map(({ volume, path }) => unitOf(volume, path)));
  const folders = new Set(files.flatMap(({ volume, path }) => ancestors(path).map((folder) => at(volume, folder))));
  const displaced: FileKey[] = [];
  const dropped: FileKey[] = [];
  for (const key of stored) {
    const [volume, path, size, modified, blob] = key;
    const file = incoming.get(at(volume, path));
    if (file?.size === size) {
      const data = blob ? await blobs.open(blob) : await db.read(['files'], (tx) => tx.objectStore('files').get(key));
      if (await isSame(new Blob([data!]), new Blob([file.data]))) {
        incoming.delete(at(volume, path));
        continue;
      }
    }
    const clashes =
      units.has(unitOf(volume, path)) ||
      folders.has(at(volume, path)) ||
      ancestors(path).some((folder) => incoming.has(at(volume, folder)));
    if (!clashes) continue;
    // Size and time tell versions apart.
    if (file?.modified === modified) file.modified++;
    const isBookkeeping = volume.startsWith('skills') && path.startsWith('/state/');
    (isBookkeeping ? dropped : displaced).push(key);
  }
  return { fresh: [...incoming.values()], displaced, dropped };
}

async function isSame(a: Blob, b: Blob): Promise<boolean> {
  for (let at = 0; at < a.size; at += 8 * LARGE) {
    const [left, right] = await Promise.all([a, b].map((blob) => blob.slice(at, at + 8 * LARGE).arrayBuffer()));
    if (indexedDB.cmp(left, right)) return false;
  }
  return true;
}
