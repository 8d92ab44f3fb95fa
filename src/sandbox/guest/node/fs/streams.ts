import streams from 'readable-stream';
import { Buffer } from '../builtins/buffer.js';
import type { Context } from '../context.js';
import { optionsOf, type PathLike } from './arguments.js';
import type { contentCalls } from './contents.js';

const { Readable, Writable } = streams.Stream;

interface StreamOptions {
  flags?: string;
  fd?: number;
  start?: number;
  end?: number;
  highWaterMark?: number;
  autoClose?: boolean;
}
type Done = (error?: Error | null) => void;
type FileStream = InstanceType<typeof Readable | typeof Writable> & { fd?: number };

/** `createReadStream` and `createWriteStream`. */
export function streamCalls({ loop }: Context, fs: ReturnType<typeof contentCalls>['calls']) {
  function attempt(work: () => void, done: Done): void {
    try {
      work();
    } catch (error) {
      return done(error as Error);
    }
    done();
  }

  /** Opens the file before the stream's first use, and closes it after the last. */
  function lifecycle(name: PathLike, { fd, flags, autoClose }: StreamOptions, usual: string) {
    return {
      construct(this: FileStream, done: Done) {
        attempt(
          () => (this.fd = fd ?? fs.openSync(name, flags ?? usual)),
          (error) =>
            loop.later(() => {
              done(error);
              if (error) return;
              this.emit('open', this.fd);
              this.emit('ready');
            }),
        );
      },
      destroy(this: FileStream, error: Error | null, done: Done) {
        if (this.fd === undefined || autoClose === false) return done(error);
        attempt(
          () => fs.closeSync(this.fd!),
          (failure) => done(error ?? failure),
        );
      },
    };
  }

  function createReadStream(name: PathLike, settings?: StreamOptions | string) {
    const options = optionsOf(settings);
    const { start, end = Infinity, highWaterMark = 65536, encoding } = options;
    const read = (size: number) => {
      const offset = (start ?? 0) + stream.bytesRead;
      const buffer = Buffer.alloc(Math.max(0, Math.min(size, end + 1 - offset)));
      const count = fs.readSync(stream.fd!, buffer, 0, buffer.length, start === undefined ? null : offset);
      stream.bytesRead += count;
      return count > 0 ? buffer.subarray(0, count) : null;
    };
    const base = new Readable({
      ...lifecycle(name, options, 'r'),
      highWaterMark,
      encoding: encoding ?? undefined,
      read: (size) =>
        loop.later(() => {
          let chunk: Buffer | null = null;
          if (!base.destroyed)
            attempt(
              () => (chunk = read(size)),
              (error) => (error ? base.destroy(error) : base.push(chunk)),
            );
        }),
    });
    const stream = Object.assign(base as FileStream, { path: name, bytesRead: 0, close: () => void base.destroy() });
    return stream;
  }

  function createWriteStream(name: PathLike, settings?: StreamOptions | string) {
    const options = optionsOf(settings);
    const base = new Writable({
      ...lifecycle(name, options, 'w'),
      defaultEncoding: options.encoding ?? undefined,
      highWaterMark: options.highWaterMark,
      write(chunk: Uint8Array, _encoding, done) {
        const position = options.start === undefined ? null : options.start + stream.bytesWritten;
        attempt(() => (stream.bytesWritten += fs.writeSync(stream.fd!, chunk, 0, chunk.length, position)), done);
      },
    });
    const close = (done?: () => void) => (base.closed ? done?.() : base.end().once('close', () => done?.()));
    const stream = Object.assign(base as FileStream, { path: name, bytesWritten: 0, close });
    return stream;
  }

  return { createReadStream, createWriteStream };
}
