import { deflate, deflateRaw, gzip, inflate, inflateRaw } from 'pako';
import streams from 'readable-stream';
import type { Callback, Context } from '../context.js';
import { coded } from '../errors.js';
import { bytesOf, type Data } from '../fs/arguments.js';
import { Buffer } from './buffer.js';

type Codec = (data: Uint8Array, options: { level?: number }) => Uint8Array;

const constants = { Z_NO_COMPRESSION: 0, Z_BEST_SPEED: 1, Z_BEST_COMPRESSION: 9, Z_DEFAULT_COMPRESSION: -1 };

/** Each codec in its three forms. A stream gathers its input, and answers at the end. */
export function createZlib({ loop, refuse }: Context) {
  const brotli = () => {
    throw refuse('Brotli', 'zlib has gzip and deflate only.');
  };
  const codecs = {
    gzip,
    deflate,
    deflateRaw,
    inflate,
    inflateRaw,
    gunzip: inflate,
    unzip: inflate,
    brotliCompress: brotli,
    brotliDecompress: brotli,
  };
  const zlib: Record<string, unknown> = { constants, ...constants };

  for (const [name, codec] of Object.entries(codecs as Record<string, Codec>)) {
    const sync = (data: Data | ArrayBuffer, { level = -1 }: { level?: number } = {}) => {
      const input = data instanceof ArrayBuffer ? new Uint8Array(data) : bytesOf(data);
      try {
        return bytesOf(codec(input, { level }));
      } catch (error) {
        const { message, code = 'Z_DATA_ERROR' } = error as NodeJS.ErrnoException;
        throw message === 'buffer error' ? coded('Z_BUF_ERROR', 'unexpected end of file') : coded(code, message);
      }
    };
    const later = (data: Data, ...rest: unknown[]) =>
      loop.later(() => {
        const done = rest.pop() as Callback;
        let result;
        try {
          result = sync(data, rest[0] as object);
        } catch (error) {
          return done(error);
        }
        return done(null, result);
      });
    zlib[`${name}Sync`] = sync;
    zlib[name] = later;
    zlib[`create${name[0]!.toUpperCase()}${name.slice(1)}`] = (options?: object) => {
      const chunks: Buffer[] = [];
      return new streams.Stream.Transform({
        transform: (chunk: Buffer, _encoding, done) => (chunks.push(chunk), done()),
        flush: (done) => later(Buffer.concat(chunks), options, done),
      });
    };
  }
  return zlib;
}
