import { BlobReader, BlobWriter, TextReader, Uint8ArrayReader, ZipWriter } from '@zip.js/zip.js/lib/zip-core-custom.js';
import type { Blobs } from './blobs.js';
import { FORMAT, type Database, type FileKey, type LogRecord } from './database.js';
import { readEntries } from './logs.js';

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
  const zip = new ZipWriter(new BlobWriter(), { level: 0, useWebWorkers: false, dataDescriptor: true });
  const logs = await db.read(['logs'], (tx) => tx.objectStore('logs').getAll());
  const manifest: Manifest = { format: FORMAT, logs: [], files: [] };
  for (const record of logs) {
    const entries = await readEntries(db, record.id, 1, record.last);
    // The thread was deleted meanwhile.
    if (entries.length < record.last) continue;
    await zip.add(`logs/${manifest.logs.push(record) - 1}.json`, new TextReader(JSON.stringify(entries)));
  }
  const keys = (await db.read(['files'], (tx) => tx.objectStore('files').getAllKeys())).filter(([volume]) =>
    isOwn(volume),
  );
  for (let at = 0; at < keys.length; at += BATCH) {
    const batch: FileKey[] = keys.slice(at, at + BATCH);
    const contents = await db.read(['files'], (tx) =>
      Promise.all(batch.map((key) => tx.objectStore('files').get(key))),
    );
    for (const [index, [volume, path, , modified, blob]] of batch.entries()) {
      const bytes = contents[index];
      if (bytes === undefined) continue;
      const reader = bytes ? new Uint8ArrayReader(bytes) : new BlobReader(await blobs.open(blob));
      await zip.add(entryOf(volume, path), reader, { lastModDate: new Date(modified) });
      manifest.files.push([volume, path, modified]);
    }
  }
  await zip.add(MANIFEST, new TextReader(JSON.stringify(manifest)));
  return new File([await zip.close()], 'deeptab-export.zip', { type: 'application/zip' });
}
