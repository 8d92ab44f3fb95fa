import { Buffer } from 'buffer/index.js';
import { MountableFs, type BufferEncoding, type FileContent, type FsStat, type IFileSystem } from 'just-bash/browser';
import { basename, isWithin, parentOf, prefixOf } from '../../../fs/path.js';
import type { Bytes, FileInfo } from '../../../protocol/files.js';
import type { ShellRequests } from '../../shell-requests.js';
import { fileError } from '../../view.js';
import { fromLatin1, fromText, toLatin1, toText } from './bytes.js';

type Encoding = BufferEncoding | { encoding?: BufferEncoding | null } | undefined;

const BIN = ['/bin', '/usr/bin'];
const SYSTEM = [...BIN, '/usr', '/dev'];
const NOWHERE = '/dev/(an empty path)';
const DEVICES = ['null', 'zero', 'random', 'urandom', 'stdin', 'stdout', 'stderr'];
/** Commands read a whole file, so an endless device ends here. */
const DEVICE_BYTES = 65536;

const encodingOf = (options: Encoding) => (typeof options === 'string' ? options : options?.encoding) ?? 'utf8';

function toBytes(content: FileContent, options: Encoding): Bytes {
  if (typeof content !== 'string') return new Uint8Array(content);
  const encoding = encodingOf(options);
  if (encoding === 'binary' || encoding === 'latin1') return fromLatin1(content);
  return encoding.startsWith('utf') ? fromText(content) : new Uint8Array(Buffer.from(content, encoding));
}

/**
 * An absolute path with no `.` or `..`. Unlike `normalize` it never throws: `..` stops at the root, as in a shell. An empty
 * path, as an unset variable gives, leads to where nothing is or can be made, and not to `base`.
 */
export function resolvePath(base: string, path: string): string {
  if (!path) return NOWHERE;
  const names: string[] = [];
  for (const name of (path.startsWith('/') ? path : `${base}/${path}`).split('/')) {
    if (name === '..') names.pop();
    else if (name && name !== '.') names.push(name);
  }
  return `/${names.join('/')}`;
}

// After a `<(...)`, commands get the files inside one of these.
MountableFs.prototype.resolvePath = resolvePath;

/** What the devices stand for in the command that is running. */
interface Devices {
  commands: string[];
  stdin: () => Bytes;
  write: (stream: 'stdout' | 'stderr', data: Bytes) => void;
}

/** A file or directory, with its name. */
export type Item = FsStat & { name: string };

/** What is in a directory of the files that were last opened, by one request. */
export let itemsIn: (path: string) => Promise<Item[]>;

/** The agent's files for just-bash, with `/dev` and `/bin`. No mode is stored, so every file can be executed. */
export function openFiles(worker: ShellRequests, devices: Devices): IFileSystem {
  const modes = new Map<string, number>();
  const clean = (path: string) => resolvePath('/', path);
  const isSystem = (path: string) => SYSTEM.some((directory) => isWithin(path, directory));
  const entry = (path: string, type: FileInfo['type']) => ({ path, type, size: 0, modified: 0 });
  const namesIn = (path: string) =>
    path === '/dev' ? DEVICES : path === '/usr' ? ['bin'] : BIN.includes(path) ? devices.commands : [];

  async function find(path: string): Promise<FileInfo | undefined> {
    if (!isSystem(path)) return worker.stat(path);
    if (SYSTEM.includes(path)) return entry(path, 'directory');
    return namesIn(parentOf(path)).includes(basename(path)) ? entry(path, 'file') : undefined;
  }

  async function existing(path: string): Promise<FileInfo> {
    const info = await find(clean(path));
    if (!info) throw fileError('ENOENT', path);
    return info;
  }

  const stat = async (path: string) => statOf(await existing(path));

  function statOf({ path, type, size, modified }: FileInfo): FsStat {
    const isFile = type === 'file';
    const mode = modes.get(path) ?? 0o755;
    return {
      isFile,
      isDirectory: !isFile,
      isSymbolicLink: false,
      mode,
      size,
      // A directory has no time. If it counted as old, `find -mtime +7` would hand new files to `rm -r`.
      mtime: new Date(isFile ? modified : Date.now()),
      identity: path,
    };
  }

  async function list(given: string): Promise<FileInfo[]> {
    const { path, type } = await existing(given);
    if (type === 'file') throw fileError('ENOTDIR', path);
    if (!isSystem(path)) return worker.list(path);
    return Promise.all(namesIn(path).map((name) => existing(`${path}/${name}`)));
  }

  async function read(given: string): Promise<Bytes> {
    const path = clean(given);
    if (path === '/dev/stdin') return devices.stdin();
    if (path === '/dev/zero') return new Uint8Array(DEVICE_BYTES * 256);
    if (/^\/dev\/u?random$/.test(path)) return crypto.getRandomValues(new Uint8Array(DEVICE_BYTES));
    const data = isSystem(path) ? undefined : await worker.read(path);
    if (data) return data;
    if ((await existing(path)).type === 'directory') throw fileError('EISDIR', path);
    return new Uint8Array();
  }

  async function write(given: string, data: Bytes, append: boolean): Promise<void> {
    const path = clean(given);
    if (path === '/dev/stdout' || path === '/dev/stderr') return devices.write(basename(path) as 'stdout', data);
    if (path === '/dev/null') return;
    if (isSystem(path)) throw fileError('EACCES', path);
    return worker.write({ path, data, append });
  }

  async function copy(from: string, to: string, recursive?: boolean): Promise<void> {
    if ((await existing(from)).type === 'file') return write(to, await read(from), false);
    if (!recursive) throw fileError('EISDIR', from);
    if (isWithin(clean(to), clean(from))) throw fileError('EINVAL', to);
    await worker.mkdir(clean(to));
    for (const { path } of await list(from)) await copy(path, prefixOf(to) + basename(path), true);
  }

  // A command cannot ask its own `fs`, since a `MountableFs` lists only names.
  itemsIn = async (path) => (await list(path)).map((info) => ({ ...statOf(info), name: basename(info.path) }));

  return {
    resolvePath,
    stat,
    lstat: stat,
    exists: async (path) => !!(await find(clean(path)).catch(() => undefined)),
    realpath: async (path) => (await existing(path)).path,
    getAllPaths: () => [],
    readFileBuffer: read,
    readFileBytes: async (path) => toLatin1(await read(path)) as never,
    async readFile(path, options) {
      const [data, encoding] = [await read(path), encodingOf(options)];
      return encoding.startsWith('utf') ? toText(data) : Buffer.from(data.buffer).toString(encoding);
    },
    writeFile: (path, content, options) => write(path, toBytes(content, options), false),
    appendFile: (path, content, options) => write(path, toBytes(content, options), true),
    readdir: async (path) => (await list(path)).map((info) => basename(info.path)),
    readdirWithFileTypes: itemsIn,
    async mkdir(given, options) {
      const path = clean(given);
      if (!options?.recursive) {
        if (await find(path)) throw fileError('EEXIST', path);
        await existing(parentOf(path));
      }
      if (isSystem(path) && !SYSTEM.includes(path)) throw fileError('EACCES', path);
      if (!isSystem(path)) await worker.mkdir(path);
    },
    async createExclusive(path, { directory }) {
      if (await find(clean(path))) throw fileError('EEXIST', path);
      await existing(parentOf(clean(path)));
      await (directory ? worker.mkdir(clean(path)) : write(path, new Uint8Array(), false));
    },
    async rm(path, options) {
      if (options?.force && !(await find(clean(path)))) return;
      await worker.remove({ path: clean(path), recursive: !!options?.recursive });
    },
    cp: (from, to, options) => copy(from, to, options?.recursive),
    async mv(from, to) {
      if (clean(from) === clean(to)) return;
      await copy(from, to, true);
      await worker.remove({ path: clean(from), recursive: true });
    },
    chmod: async (path, mode) => void modes.set((await existing(path)).path, mode),
    utimes: (path) => existing(path).then(() => {}),
    symlink: (_, path) => Promise.reject(fileError('EPERM', path, 'there are no links here: copy the file')),
    link: (_, path) => Promise.reject(fileError('EPERM', path, 'there are no links here: copy the file')),
    readlink: async (path) => Promise.reject(fileError('EINVAL', (await existing(path)).path)),
  };
}
