import path from 'path-browserify';
import { Buffer } from '../builtins/buffer.js';
import type { Context } from '../context.js';
import { coded } from '../errors.js';
import { bytesOf, constants, existing, fail, optionsOf, syscall } from './arguments.js';
import type { Data, FileOptions, PathLike } from './arguments.js';
import { fsError } from './disk.js';
import { Stats } from './stats.js';

const { O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND } = constants;
/** The paths that scripts can open although they are not among the files. */
export const DEVICES = ['/dev/stdin', '/dev/stdout', '/dev/stderr', '/dev/null'];

interface Open {
  file: string;
  flags: number;
  position: number;
}
type Position = number | bigint | null | undefined;
type Range = { offset?: number; length?: number; position?: Position };
type Target = PathLike | number | { fd: number };

function parseFlags(flags: string | number): number {
  if (typeof flags === 'number') return flags;
  const base = { r: 0, w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND }[flags.replace(/[xs+]/g, '')];
  if (base === undefined)
    throw coded('ERR_INVALID_ARG_VALUE', `The argument 'flags' is invalid. Received '${flags}'`, TypeError);
  return base | (flags.includes('+') ? O_RDWR : base && O_WRONLY) | (flags.includes('x') ? O_EXCL : 0);
}

/** The synchronous calls of `fs` that read and write what is in files, by name or by descriptor. */
export function contentCalls({ disk, stdin, write }: Context) {
  const table = new Map<number, Open>(
    DEVICES.slice(0, 3).map((file, fd) => [fd, { file, flags: O_RDWR, position: 0 }]),
  );
  let last = 16;

  function opened(fd: number, call: string): Open {
    const open = table.get(fd);
    const access = (open?.flags ?? 0) & 3;
    if (!open || (call === 'read' && access === O_WRONLY) || (call === 'write' && !access))
      throw fsError('EBADF', call);
    return open;
  }

  function openSync(name: PathLike, how?: string | number | null): number {
    const flags = parseFlags(how ?? 'r');
    return syscall('open', [name], (file) => {
      if (!DEVICES.includes(file)) {
        const found = flags & O_CREAT ? disk.stat(file) : existing(disk, file);
        if (found && flags & O_EXCL) fail('EEXIST');
        if (found?.type === 'directory' && flags & 3) fail('EISDIR');
        if (!found && existing(disk, path.dirname(file)).type !== 'directory') fail('ENOTDIR');
        if (!found || flags & O_TRUNC) disk.write(file, new Uint8Array());
        else if (found.type === 'file' && !(flags & O_WRONLY)) disk.read(file, 0, 0);
      }
      table.set(++last, { file, flags, position: 0 });
      return last;
    });
  }

  function take(fd: number, length: number, at?: Position): Uint8Array {
    const open = opened(fd, 'read');
    if (DEVICES.includes(open.file)) return stdin(open.file === DEVICES[0] ? length : 0);
    const { type, size } = syscall('read', [open.file], (file) => existing(disk, file));
    if (type === 'directory') throw fsError('EISDIR', 'read');
    const current = at == null || at < 0;
    const start = Math.min(current ? open.position : Number(at), size);
    const data = syscall('read', [open.file], (file) => disk.read(file, start, Math.min(start + length, size)));
    if (current) open.position += data.length;
    return data;
  }

  function put(fd: number, data: Uint8Array, at?: Position): number {
    const open = opened(fd, 'write');
    const device = DEVICES.indexOf(open.file);
    if (device === 1 || device === 2) write(device, data);
    if (device >= 0) return data.length;
    syscall('write', [open.file], (file) => {
      const size = disk.stat(file)?.size;
      // What is written to a removed file is never seen.
      if (size === undefined) return;
      const start = open.flags & O_APPEND ? size : Number(at ?? open.position);
      if (start === 0 && size === 0) disk.write(file, data);
      else disk.writeAt(file, data, start);
      if (at == null) open.position = start + data.length;
    });
    return data.length;
  }

  function using<T>(target: Target, flags: string | number, work: (fd: number) => T): T {
    if (typeof target === 'number') return work(target);
    if (typeof target === 'object' && target && 'fd' in target) return work(target.fd);
    const fd = openSync(target, flags);
    try {
      return work(fd);
    } finally {
      table.delete(fd);
    }
  }

  const writer = (mode: string) => (target: Target, data: Data, options?: FileOptions | string) => {
    const { encoding, flag = mode } = optionsOf(options);
    const bytes = bytesOf(data, encoding);
    using(target, flag, (fd) => put(fd, bytes));
  };

  function ftruncateSync(fd: number, length = 0): void {
    syscall('ftruncate', [opened(fd, 'write').file], (file) => {
      const data = new Uint8Array(length);
      data.set(disk.read(file, 0, Math.min(length, existing(disk, file).size)));
      disk.write(file, data);
    });
  }

  const check = (fd: number) => void opened(fd, 'fsync');

  const calls = {
    openSync,
    ftruncateSync,
    fsyncSync: check,
    fdatasyncSync: check,
    fchmodSync: check,
    writeFileSync: writer('w'),
    appendFileSync: writer('a'),
    truncateSync: (name: PathLike, length?: number) => using(name, 'r+', (fd) => ftruncateSync(fd, length)),
    closeSync(fd: number) {
      opened(fd, 'close');
      table.delete(fd);
    },
    fstatSync(fd: number) {
      const { file } = opened(fd, 'fstat');
      return new Stats(file, disk.stat(file) ?? { type: 'pipe', size: 0, modified: Date.now() });
    },
    readFileSync(target: Target, options?: FileOptions | string) {
      const { encoding, flag = 'r' } = optionsOf(options);
      const data = bytesOf(using(target, flag, (fd) => take(fd, Infinity)));
      return encoding ? data.toString(encoding) : data;
    },
    readSync(fd: number, buffer: ArrayBufferView, from?: number | Range | null, count?: number, at?: Position): number {
      const range = typeof from === 'object' && from ? from : { offset: from ?? 0, length: count, position: at };
      const { offset = 0, length = buffer.byteLength - offset, position } = range;
      const data = take(fd, length, position);
      bytesOf(buffer).set(data, offset);
      return data.length;
    },
    writeSync(fd: number, data: Data, from?: number | Range | null, count?: number | string, at?: Position): number {
      if (typeof data === 'string') return put(fd, Buffer.from(data, count as BufferEncoding), from as Position);
      const range =
        typeof from === 'object' && from ? from : { offset: from ?? 0, length: count as number, position: at };
      const { offset = 0, length, position } = range;
      return put(fd, bytesOf(data).subarray(offset, length == null ? undefined : offset + length), position);
    },
  };

  /** A descriptor follows its file to a new name. */
  function moved(from: string, to: string): void {
    for (const open of table.values())
      if (`${open.file}/`.startsWith(`${from}/`)) open.file = to + open.file.slice(from.length);
  }

  return { calls, moved };
}
