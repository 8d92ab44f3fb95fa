import type { Bytes } from '../protocol/files.js';

/** Where a file's content is. With no `blob`, it could not be mirrored. */
export type Stored = [size: number, modified: number, blob?: number, offset?: number];

/** The entries of a directory. A subdirectory is `null`. */
export type Listing = [name: string, file: Stored | null][];

/** Makes a file or a directory or, with `null`, removes a file or an empty directory. */
export type Edit = [path: string, content: Bytes | Blob | 'directory' | null];

/** The files as they are posted to a guest. It holds no content, and a listing is parsed only if a program opens it. */
export interface View {
  /** A `Listing` as JSON for each directory that has files. */
  listings: Map<string, string>;
  blobs: Map<number, Blob>;
  /** What the running command has changed, to be applied in order. */
  edits: Edit[];
}

const MESSAGES = {
  ENOENT: 'No such file or directory',
  EEXIST: 'File exists',
  EISDIR: 'Is a directory',
  ENOTDIR: 'Not a directory',
  ENOTEMPTY: 'Directory not empty',
  EACCES: 'Permission denied',
  EBUSY: 'Device or resource busy',
  EINVAL: 'Invalid argument',
  EFBIG: 'File too large',
  EIO: 'Input/output error',
  EPIPE: 'Broken pipe',
  EPERM: 'Operation not permitted',
};

/** An error as Node words it, with its POSIX `code`. */
export function fileError(code: keyof typeof MESSAGES, path: string, detail?: string): Error & { code: string } {
  return Object.assign(
    new Error(`${code}: ${MESSAGES[code]}${detail ? ` (${detail})` : ''}, '${path}'`),
    { code },
    detail && { detail },
  );
}

/** Copies the parts into a new buffer, even if there is only one. */
export function concat(parts: Uint8Array[]): Bytes {
  const whole = new Uint8Array(parts.reduce((size, { length }) => size + length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}
