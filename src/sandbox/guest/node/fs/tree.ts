import path from 'path-browserify';
import type { Context } from '../context.js';
import { coded } from '../errors.js';
import { constants, existing, fail, given, optionsOf, syscall, type PathLike } from './arguments.js';
import { DEVICES } from './contents.js';
import { Dirent, Stats } from './stats.js';

interface CopyOptions {
  recursive?: boolean;
  force?: boolean;
  errorOnExist?: boolean;
  filter?: (from: string, to: string) => boolean;
}
type ListOptions = { withFileTypes?: boolean; recursive?: boolean };

/** The synchronous calls of `fs` that work on names and directories. */
export function treeCalls({ disk, refuse }: Context, moved: (from: string, to: string) => void) {
  const isDirectory = (file: string) => existing(disk, file).type === 'directory';
  const mustExist = (call: string) => (name: PathLike) =>
    syscall(call, [name], (file) => {
      if (!DEVICES.includes(file)) existing(disk, file);
    });

  const stat = (call: string) => (name: PathLike, options?: { throwIfNoEntry?: boolean }) =>
    syscall(call, [name], (file) => {
      if (DEVICES.includes(file)) return new Stats(file, { type: 'pipe', size: 0, modified: Date.now() });
      return options?.throwIfNoEntry === false && !disk.stat(file) ? undefined : new Stats(file, existing(disk, file));
    });

  /** Returns the first directory that it made. */
  function makeAll(directory: string): string | undefined {
    const found = disk.stat(directory);
    if (found) return found.type === 'directory' ? undefined : fail('ENOTDIR');
    const first = makeAll(path.dirname(directory));
    disk.mkdir(directory);
    return first ?? directory;
  }

  function mkdirSync(name: PathLike, options?: { recursive?: boolean }): string | undefined {
    return syscall('mkdir', [name], (file) => {
      const found = disk.stat(file);
      if (found && !(options?.recursive && found.type === 'directory')) fail('EEXIST');
      if (options?.recursive) return makeAll(file);
      if (!isDirectory(path.dirname(file))) fail('ENOTDIR');
      disk.mkdir(file);
      return undefined;
    });
  }

  function removeAll(file: string): void {
    if (isDirectory(file)) for (const name of disk.list(file)) removeAll(path.join(file, name));
    disk.remove(file);
  }

  function readdirSync(name: PathLike, options?: ListOptions | string): (string | Dirent)[] {
    const { withFileTypes, recursive } = optionsOf(options);
    return syscall('scandir', [name], (root) => {
      if (!isDirectory(root)) fail('ENOTDIR');
      const found = [];
      const folders = [''];
      for (const folder of folders) {
        for (const child of disk.list(path.resolve(root, folder)).toSorted()) {
          const relative = path.join(folder, child);
          const type = withFileTypes || recursive ? existing(disk, path.join(root, relative)).type : 'file';
          found.push(
            withFileTypes ? new Dirent(type, child, folder ? path.join(given(name), folder) : given(name)) : relative,
          );
          if (recursive && type === 'directory') folders.push(relative);
        }
      }
      return found;
    });
  }

  function copyFileSync(from: PathLike, to: PathLike, mode = 0): void {
    syscall('copyfile', [from, to], (source, target) => {
      if (isDirectory(source)) fail('EISDIR');
      if (mode & constants.COPYFILE_EXCL && disk.stat(target)) fail('EEXIST');
      disk.write(target, disk.read(source));
    });
  }

  function cpSync(from: PathLike, to: PathLike, options: CopyOptions = {}): void {
    const { recursive, force = true, errorOnExist, filter } = options;
    if (filter && !filter(given(from), given(to))) return;
    const [source, target] = [path.resolve(given(from)), path.resolve(given(to))];
    if (`${target}/`.startsWith(`${source}/`))
      throw coded('ERR_FS_CP_EINVAL', `Cannot copy ${source} into itself: ${target}`);
    if (!syscall('lstat', [from], isDirectory)) {
      mkdirSync(path.dirname(target), { recursive: true });
      if (force || errorOnExist || !disk.stat(target)) copyFileSync(from, to, force ? 0 : constants.COPYFILE_EXCL);
      return;
    }
    if (!recursive)
      throw coded('ERR_FS_EISDIR', `Recursive option not enabled, cannot copy a directory: ${given(from)}`);
    mkdirSync(to, { recursive });
    for (const name of disk.list(source)) cpSync(path.join(given(from), name), path.join(given(to), name), options);
  }

  function realpathSync(name: PathLike): string {
    return syscall('lstat', [given(name) || '.'], (file) => existing(disk, file) && file);
  }

  const noLinks = () => {
    throw refuse('A link', 'its files cannot have symbolic or hard links. Copy the file.');
  };

  return {
    mkdirSync,
    readdirSync,
    copyFileSync,
    cpSync,
    realpathSync: Object.assign(realpathSync, { native: realpathSync }),
    statSync: stat('stat'),
    lstatSync: stat('lstat'),
    accessSync: mustExist('access'),
    // Files have no modes or owners, and their times are those of their last change.
    chmodSync: mustExist('chmod'),
    chownSync: mustExist('chown'),
    utimesSync: mustExist('utime'),
    symlinkSync: noLinks,
    linkSync: noLinks,
    readlinkSync: (name: PathLike) => syscall('readlink', [name], (file) => existing(disk, file) && fail('EINVAL')),
    unlinkSync: (name: PathLike) =>
      syscall('unlink', [name], (file) => (isDirectory(file) ? fail('EISDIR') : disk.remove(file))),
    mkdtempSync(prefix: string): string {
      const name = prefix + crypto.getRandomValues(new Uint32Array(1))[0]!.toString(36).padStart(6, '0').slice(-6);
      mkdirSync(name);
      return name;
    },
    rmdirSync(name: PathLike, options?: { recursive?: boolean }): void {
      syscall('rmdir', [name], (file) => {
        if (!isDirectory(file)) fail('ENOTDIR');
        if (options?.recursive) removeAll(file);
        else disk.remove(file);
      });
    },
    rmSync(name: PathLike, options?: { recursive?: boolean; force?: boolean }): void {
      if (options?.force && !(given(name) && disk.stat(path.resolve(given(name))))) return;
      if (syscall('lstat', [name], isDirectory) && !options?.recursive)
        throw coded('ERR_FS_EISDIR', `Path is a directory: rm returned EISDIR (is a directory) ${given(name)}`);
      syscall('rm', [name], removeAll);
    },
    renameSync(from: PathLike, to: PathLike): void {
      syscall('rename', [from, to], (source, target) => {
        existing(disk, source);
        disk.rename(source, target);
        moved(source, target);
      });
    },
    opendirSync(name: PathLike, options?: ListOptions) {
      const entries = readdirSync(name, { ...options, withFileTypes: true }).values();
      const readSync = () => entries.next().value ?? null;
      return {
        path: given(name),
        readSync,
        read: async () => readSync(),
        closeSync() {},
        async close() {},
        async *[Symbol.asyncIterator]() {
          yield* entries;
        },
      };
    },
  };
}
