import { Uint8ArrayReader, Uint8ArrayWriter, ZipReader } from '@zip.js/zip.js/lib/zip-core-custom.js';
import { zipSync } from 'fflate';
import { createTarDecoder } from 'modern-tar';
import { decode, toBytes } from '../fs/bytes.js';
import { ancestors } from '../fs/path.js';
import { messageOf } from '../protocol/errors.js';
import type { Bytes } from '../protocol/files.js';
import type { Limits } from '../protocol/limits.js';
import { LITTER } from '../protocol/skills.js';
import { leavesFolder, problem } from './entry.js';
import { pooled } from './pool.js';

/** Which limits bound an archive: those of one skill, or those of a drop. */
type Scope = 'skill' | 'drop';

/** Collects an archive's content, and refuses the archive as soon as an entry is unsafe or past a limit. */
function collector(label: string, limits: Limits, scope: Scope, onFile?: (count: number) => void) {
  const files = new Map<string, Bytes>();
  const links = new Map<string, string>();
  const used = { Files: 0, Bytes: 0 };
  const unsafe = (what: string) => problem('unsafe_path', label, `The archive is refused: ${what} leaves its folder.`);

  function count(size: number): void {
    used.Files++;
    used.Bytes += size;
    for (const unit of ['Files', 'Bytes'] as const) {
      const most = limits[`${scope}${unit}`];
      if (used[unit] <= most) continue;
      const message = `The archive unpacks to over ${most} ${unit.toLowerCase()} (limits.${scope}${unit}).`;
      throw problem('limit_exceeded', label, message, 'limit_exceeded');
    }
  }

  return {
    keep(path: string, data: Bytes): void {
      files.set(path, data);
      onFile?.(files.size);
    },
    /** Gives the entry's path, or undefined if it is not wanted. */
    admit(name: string, size: number, isDirectory: boolean): string | undefined {
      const path = name.replaceAll('\\', '/').replace(/^(?:\.\/)+/, '');
      if (leavesFolder(path)) throw unsafe(`the entry ${name}`);
      count(size);
      if (isDirectory || path.endsWith('/') || LITTER.test(path)) {
        used.Files--;
        return undefined;
      }
      return path;
    },
    /** `target` is relative to the directory `from`. */
    link(path: string, target: string, from: string[]): void {
      const names = [...from];
      for (const name of target.split('/')) {
        if (name === '..' ? !names.pop() : target.startsWith('/')) throw unsafe(`the link ${path} (to ${target})`);
        if (name && name !== '.' && name !== '..') names.push(name);
      }
      links.set(path, names.join('/'));
    },
    /** The files, with each link replaced by a copy of what it points to. */
    finish(): Map<string, Bytes> {
      if (!links.size) return files;
      const beneath = new Map<string, string[]>();
      for (const path of files.keys()) {
        for (const place of [...ancestors(path), path])
          (beneath.get(place) ?? beneath.set(place, []).get(place)!).push(path);
      }
      for (const [link, first] of links) {
        let target = first;
        for (let hops = 0; hops < 8 && links.has(target); hops++) target = links.get(target)!;
        // A link to a folder that holds it would repeat that folder's skills.
        if (link.startsWith(`${target}/`)) continue;
        for (const path of beneath.get(target) ?? []) {
          count(files.get(path)!.length);
          files.set(link + path.slice(target.length), files.get(path)!);
        }
      }
      return files;
    },
  };
}

type Collector = ReturnType<typeof collector>;

const folderNames = (path: string) => path.split('/').slice(0, -1);

async function readZip(archive: Blob, into: Collector): Promise<void> {
  // Each read of a Blob is a trip to another process, and an entry takes several.
  const reader = new ZipReader(new Uint8ArrayReader(await toBytes(archive)), {
    useWebWorkers: false,
    checkCrc32: true,
    // Streaming writers, fflate's among them, set other flags in an entry's header than in the directory.
    checkLocalDirectory: false,
    filenameValidation: 'tolerant',
  });
  const wanted = [];
  for await (const entry of reader.getEntriesGenerator()) {
    const path = into.admit(entry.filename, entry.uncompressedSize, entry.directory);
    if (path && !entry.directory) wanted.push({ path, entry });
  }
  await pooled(wanted, 8, async ({ path, entry }) => {
    const data = await entry.getData(new Uint8ArrayWriter());
    if (entry.symlink) into.link(path, decode(data), folderNames(path));
    else into.keep(path, data);
  });
}

async function readTar(stream: ReadableStream<Bytes>, into: Collector): Promise<void> {
  const entries = stream.pipeThrough(createTarDecoder({ strict: true })).getReader();
  try {
    for (let entry; (entry = (await entries.read()).value);) {
      const { name, size, type, linkname = '' } = entry.header;
      const path = into.admit(name, size, type === 'directory');
      if (path && type === 'file') {
        into.keep(path, new Uint8Array(await new Response(entry.body).arrayBuffer()));
        continue;
      }
      if (path && linkname) into.link(path, linkname, type === 'symlink' ? folderNames(path) : []);
      await entry.body.cancel();
    }
  } finally {
    entries.cancel().catch(() => {});
  }
}

/** The files of a zip, tar or gzipped tar archive, whatever its name says. `label` names it in errors. */
export async function unpack(
  archive: Blob,
  label: string,
  limits: Limits,
  scope: Scope,
  onFile?: (count: number) => void,
): Promise<Map<string, Bytes>> {
  const into = collector(label, limits, scope, onFile);
  const start = await toBytes(archive.slice(0, 262));
  try {
    if (start[0] === 0x50 && start[1] === 0x4b) await readZip(archive, into);
    else if (start[0] === 0x1f && start[1] === 0x8b)
      await readTar(archive.stream().pipeThrough(new DecompressionStream('gzip')), into);
    else if (decode(start.subarray(257)) === 'ustar') await readTar(archive.stream(), into);
    else if (/^\s*</.test(decode(start)))
      throw problem('html_page', label, 'This is an HTML page instead of an archive. Download the file itself.');
    else throw new Error('it is neither zip nor tar.gz');
  } catch (thrown) {
    if ((thrown as Error).name === 'AgentError') throw thrown;
    throw problem(
      'invalid_archive',
      label,
      `The archive cannot be read (${messageOf(thrown)}). Make it again as a zip or tar.gz with no password.`,
    );
  }
  return into.finish();
}

/** Zips files. Each path must have a folder in it. */
export function pack(files: Iterable<[path: string, data: Bytes]>): Bytes {
  return zipSync(Object.fromEntries(files)) as Bytes;
}
