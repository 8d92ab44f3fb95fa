import { downloadZip } from 'client-zip';
import type { Blobs } from './blobs.js';
import { FORMAT, storageError, type Database, type LogRecord } from './database.js';
import { readEntries } from './logs.js';

/** The name, within a backup's zip, of the file that says what the rest are. */
export const MANIFEST = 'deeptab.json';

/** What `deeptab.json` holds. The entries of log number `n` are in `logs/<n>.json`. */
export interface Manifest {
  format: number;
  logs: LogRecord[];
  files: [volume: string, path: string, modified: number][];
}

/** The volumes that are the user's own. The others are caches, and the key. */
export const isOwn = (volume: string): boolean => /^(files$|preferences$|tmp:|skills($|:))/.test(volume);

/** Where a file is in the zip. */
export const entryOf = (volume: string, path: string): string => `${volume.replace(/[^\w-]/g, escape)}${path}`;

const escape = (unit: string) => `%${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** How many small files one read takes. */
const BATCH = 200;

/** Zips every log and every file of the user's. No one may change files meanwhile. Contents are stored, not deflated. */
export async function exportAll(db: Database, blobs: Blobs): Promise<File> {
  let failure: unknown;
  // A response's body would hide the cause.
  async function* watched() {
    try {
      yield* contents(db, blobs);
    } catch (error) {
      throw (failure = error);
    }
  }
  const zip = await downloadZip(watched())
    .blob()
    .catch((error) => Promise.reject(storageError(failure ?? error)));
  return new File([zip], 'deeptab-export.zip', { type: 'application/zip' });
}

async function* contents(db: Database, blobs: Blobs) {
  const manifest: Manifest = { format: FORMAT, logs: [], files: [] };
  for (const record of await db.read(['logs'], (tx) => tx.objectStore('logs').getAll())) {
    const entries = await readEntries(db, record.id, 1, record.last);
    // The thread was deleted meanwhile.
    if (entries.length < record.last) continue;
    yield { name: `logs/${manifest.logs.push(record) - 1}.json`, input: JSON.stringify(entries) };
  }
  const keys = await db.read(['files'], (tx) => tx.objectStore('files').getAllKeys());
  const own = keys.filter(([volume]) => isOwn(volume));
  for (let at = 0; at < own.length; at += BATCH) {
    const batch = own.slice(at, at + BATCH);
    const values = await db.read(['files'], (tx) => Promise.all(batch.map((key) => tx.objectStore('files').get(key))));
    for (const [index, [volume, path, , modified, blob]] of batch.entries()) {
      const bytes = values[index];
      if (bytes === undefined) continue;
      yield { name: entryOf(volume, path), input: bytes ?? (await blobs.open(blob)), lastModified: modified };
      manifest.files.push([volume, path, modified]);
    }
  }
  yield { name: MANIFEST, input: JSON.stringify(manifest) };
}
