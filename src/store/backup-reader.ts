import {
  BlobReader,
  BlobWriter,
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
  type FileEntry,
} from '@zip.js/zip.js/lib/zip-core-custom.js';
import type { Entry } from '../protocol/entries.js';
import { AgentError, messageOf, toFailure } from '../protocol/errors.js';
import type { Bytes } from '../protocol/files.js';
import { entryOf, isOwn, MANIFEST, type Manifest } from './backup.js';
import { LARGE } from './blobs.js';
import { FORMAT, type LogRecord } from './database.js';

/** One log of a backup, a thread's or a subagent's, with its entries in order. */
export interface BackedLog {
  record: LogRecord;
  entries: Entry[];
}

/** One file of a backup. `path` is within `volume`, and need not be where the agent sees it. */
export interface BackedFile {
  volume: string;
  path: string;
  size: number;
  modified: number;
  data: Bytes | Blob;
}

/** A backup that has been read, of which nothing is stored yet. */
export interface Backup {
  logs: BackedLog[];
  files: BackedFile[];
}

/** A zip up to this size is read into memory, since each read of a Blob is a trip to another process. */
const IN_MEMORY = 256 * LARGE;
/** The most that a manifest or a log may unpack to. A longer string cannot be made. */
const MOST_JSON = 500 * LARGE;
/** No export is compressed, and zipping one again gains far less than this. */
const MOST_RATIO = 200;

/** Reads and checks a whole export. `isPath` says whether a path is in normal form. It stores nothing. */
export async function readBackup(zip: Blob, isPath: (path: string) => boolean): Promise<Backup> {
  try {
    return await read(zip, isPath);
  } catch (error) {
    if (toFailure(error).code !== 'internal') throw error;
    throw new AgentError(
      'invalid_input',
      `This is not a whole export of deeptab (${messageOf(error)}). Nothing was imported. Give the zip that export() made.`,
    );
  }
}

async function read(zip: Blob, isPath: (path: string) => boolean): Promise<Backup> {
  const source =
    zip.size > IN_MEMORY ? new BlobReader(zip) : new Uint8ArrayReader(new Uint8Array(await zip.arrayBuffer()));
  const options = {
    useWebWorkers: false,
    checkCrc32: true,
    checkLocalDirectory: false,
    filenameValidation: 'tolerant',
  } as const;
  const all = (await new ZipReader(source, options).getEntries()).filter(
    (entry): entry is FileEntry => !entry.directory,
  );
  const unpacked = all.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  if (unpacked > Math.max(zip.size * MOST_RATIO, 100 * LARGE))
    throw new AgentError(
      'limit_exceeded',
      `This zip unpacks to over ${MOST_RATIO} times its size, which no export does.`,
    );

  // Unzipped and zipped again, it may have a wrapping folder, backslashes, or another spelling of accents.
  const named = new Map(all.map((entry) => [entry.filename.replaceAll('\\', '/').normalize(), entry]));
  const [top] = [...named.keys()]
    .filter((name) => `/${name}`.endsWith(`/${MANIFEST}`))
    .sort((a, b) => a.length - b.length);
  const find = (name: string) => {
    const entry = named.get((top ?? '').slice(0, -MANIFEST.length) + name.normalize());
    if (!entry) throw new Error(`it lacks ${name}`);
    return entry;
  };
  async function json<T>(name: string): Promise<T> {
    if (find(name).uncompressedSize > MOST_JSON) throw new Error(`${name} is too large`);
    return JSON.parse(new TextDecoder().decode(await find(name).getData(new Uint8ArrayWriter()))) as T;
  }

  const manifest = await json<Manifest>(MANIFEST);
  if (manifest.format > FORMAT)
    throw new AgentError(
      'newer_format',
      'This export comes from a newer version of deeptab. Upgrade deeptab to import it.',
    );
  if (manifest.format !== FORMAT) throw new Error('it names no format');

  const backup: Backup = { logs: [], files: [] };
  for (const [index, record] of manifest.logs.entries()) {
    const entries = await json<Entry[]>(`logs/${index}.json`);
    const { id, title, createdAt, updatedAt, last } = record;
    const isWhole = Array.isArray(entries) && entries.length === last && Number.isFinite(createdAt + updatedAt);
    if (!isWhole || typeof id !== 'string' || typeof title !== 'string') throw new Error(`log ${index} is damaged`);
    backup.logs.push({ record, entries });
  }
  for (const [volume, path, modified] of manifest.files) {
    if (!isOwn(volume) || !isPath(path) || !Number.isFinite(modified)) throw new Error(`it lists the file ${path}`);
    const entry = find(entryOf(volume, path));
    const size = entry.uncompressedSize;
    const data = await (size < LARGE ? entry.getData(new Uint8ArrayWriter()) : entry.getData(new BlobWriter()));
    backup.files.push({ volume, path, size, modified, data });
  }
  return backup;
}
