import { AgentError } from '../protocol/errors.js';
import type { Bytes, FileData } from '../protocol/files.js';

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** As UTF-8. A lone surrogate becomes U+FFFD. */
export const encode = (text: string): Bytes => encoder.encode(text);

/** UTF-8, without a leading byte order mark. */
export const decode = (bytes: Uint8Array): string => decoder.decode(bytes);

/** Data in the form that backends take. A Blob stays one, so that a large file need not be held in memory. */
export function toStorable(data: FileData): Bytes | Blob {
  if (typeof data === 'string') return encode(data);
  if (data instanceof Blob) return data;
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  if (!ArrayBuffer.isView(data)) {
    throw new AgentError('invalid_input', 'File data must be a string, a Uint8Array, an ArrayBuffer or a Blob.');
  }
  const bytes = new Uint8Array(data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
  // Storing a view would store the whole buffer behind it.
  return bytes.length === bytes.buffer.byteLength ? bytes : bytes.slice();
}

/** Reads a Blob whole. Bytes are given back as they are, not copied. */
export async function toBytes(data: Bytes | Blob): Promise<Bytes> {
  return data instanceof Blob ? new Uint8Array(await data.arrayBuffer()) : data;
}

/** In bytes, without reading a Blob. */
export function sizeOf(data: Bytes | Blob): number {
  return data instanceof Blob ? data.size : data.length;
}

/** Text has no NUL near its start. */
export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

/** Whether all of it is well formed. A piece that ends inside a character is not. */
export function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}
