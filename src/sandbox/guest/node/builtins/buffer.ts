import buffer from 'buffer';

/** The `buffer` package, with what Node has added since, and with the engine's much faster UTF-8. */
export const { Buffer } = buffer;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const isUtf8 = (encoding: unknown) => !encoding || encoding === 'utf8' || encoding === 'utf-8';
const from = Buffer.from.bind(Buffer) as (...args: unknown[]) => Buffer;
const isEncoding = Buffer.isEncoding.bind(Buffer);
const { toString } = Buffer.prototype as { toString: (this: Buffer, ...args: unknown[]) => string };

Object.assign(Buffer, {
  isEncoding: (encoding: string) => encoding === 'base64url' || isEncoding(encoding),
  from(value: unknown, encoding?: unknown, length?: unknown) {
    if (typeof value === 'string' && isUtf8(encoding))
      return Object.setPrototypeOf(encoder.encode(value), Buffer.prototype as object) as Buffer;
    return from(value, encoding === 'base64url' ? 'base64' : encoding, length);
  },
});

Object.assign(Buffer.prototype, {
  toString(this: Buffer, encoding?: string, start?: number, end?: number): string {
    if (isUtf8(encoding))
      return decoder.decode(this.subarray(Math.max(0, start ?? 0), end === undefined ? end : Math.max(0, end)));
    if (encoding !== 'base64url') return toString.call(this, encoding, start, end);
    return toString.call(this, 'base64', start, end).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
  },
  [Symbol.for('nodejs.util.inspect.custom')](this: Buffer): string {
    const more = this.length - 50;
    const shown = this.toString('hex', 0, 50).replace(/..(?!$)/g, '$& ');
    return `<Buffer ${shown}${more > 0 ? ` ... ${more} more byte${more > 1 ? 's' : ''}` : ''}>`;
  },
});
// Minifying renames the class, and its name shows in messages.
Object.defineProperty(Buffer, 'name', { value: 'Buffer' });

/** `node:buffer`: the `buffer` package, with the browser's own `Blob`, `File`, `atob` and `btoa`. */
export const bufferModule = {
  ...buffer,
  Blob,
  File,
  atob: atob.bind(globalThis),
  btoa: btoa.bind(globalThis),
  constants: { MAX_LENGTH: buffer.kMaxLength, MAX_STRING_LENGTH: 2 ** 29 - 24 },
};
