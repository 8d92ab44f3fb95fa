import path from 'path-browserify';
import { Buffer } from '../builtins/buffer.js';
import { fileURLToPath } from '../builtins/url.js';
import { wrongType } from '../errors.js';
import { fsError, type Disk } from './disk.js';

/** A path in any form that Node's `fs` takes. */
export type PathLike = string | URL | Uint8Array;
/** What a script may write: text to be encoded, or any view of bytes. */
export type Data = string | ArrayBufferView;

/** The options of Node's `fs` that mean something here. Others, such as `mode`, are ignored. */
export interface FileOptions {
  encoding?: BufferEncoding | null;
  flag?: string | number;
}

/** The part of `fs.constants` that scripts use, with the values of Linux. */
export const constants = {
  F_OK: 0,
  R_OK: 4,
  W_OK: 2,
  X_OK: 1,
  COPYFILE_EXCL: 1,
  O_RDONLY: 0,
  O_WRONLY: 1,
  O_RDWR: 2,
  O_CREAT: 64,
  O_EXCL: 128,
  O_TRUNC: 512,
  O_APPEND: 1024,
  O_NOFOLLOW: 131072,
  S_IFMT: 0o170000,
  S_IFREG: 0o100000,
  S_IFDIR: 0o40000,
  S_IFLNK: 0o120000,
};

/** A path as the script gave it. */
export function given(name: PathLike): string {
  if (typeof name === 'string') return name;
  if (name instanceof URL) return fileURLToPath(name);
  if (name instanceof Uint8Array) return Buffer.from(name).toString();
  throw wrongType('path', 'of type string or an instance of Buffer or URL', name);
}

/** Options may be just an encoding. */
export function optionsOf<T extends object>(options: T | string | null | undefined): T & FileOptions {
  return (typeof options === 'string' ? { encoding: options } : (options ?? {})) as T & FileOptions;
}

/** Text is UTF-8 by default. A view shares its memory with the result. Anything else throws Node's type error. */
export function bytesOf(data: Data, encoding?: BufferEncoding | null): Buffer {
  if (typeof data === 'string') return Buffer.from(data, encoding ?? 'utf8');
  if (ArrayBuffer.isView(data)) return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  throw wrongType('data', 'of type string or an instance of Buffer, TypedArray, or DataView', data);
}

/** Stops a system call with a POSIX code. */
export function fail(code: string): never {
  throw Object.assign(new Error(code), { code });
}

/** Runs a system call on absolute paths, and words its failure as Node does. */
export function syscall<T>(call: string, names: [PathLike, PathLike?], work: (first: string, second: string) => T): T {
  const [first, second] = names.map((name) => given(name!)) as [string, string?];
  try {
    if (first === '') fail('ENOENT');
    return work(path.resolve(first), path.resolve(second ?? ''));
  } catch (error) {
    const { code, errno, detail } = error as NodeJS.ErrnoException & { detail?: string };
    if (errno || !/^E[A-Z]+$/.test(code ?? '')) throw error;
    throw fsError(code!, call, first, second, detail);
  }
}

/** The stats of what must exist. */
export function existing(disk: Disk, file: string) {
  return disk.stat(file) ?? fail(disk.stat(path.dirname(file))?.type === 'file' ? 'ENOTDIR' : 'ENOENT');
}
