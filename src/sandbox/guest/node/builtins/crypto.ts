import { hmac } from '@noble/hashes/hmac.js';
import { md5, ripemd160, sha1 } from '@noble/hashes/legacy.js';
import { pbkdf2 } from '@noble/hashes/pbkdf2.js';
import { sha224, sha256, sha384, sha512 } from '@noble/hashes/sha2.js';
import { sha3_256, sha3_512 } from '@noble/hashes/sha3.js';
import type { CHash } from '@noble/hashes/utils.js';
import streams from 'readable-stream';
import type { Callback, Context } from '../context.js';
import { coded } from '../errors.js';
import { bytesOf, type Data } from '../fs/arguments.js';
import { Buffer } from './buffer.js';

const HASHES: Record<string, CHash> = {
  md5,
  ripemd160,
  sha1,
  sha224,
  sha256,
  sha384,
  sha512,
  'sha3-256': sha3_256,
  'sha3-512': sha3_512,
};
const UNSUPPORTED =
  'createCipheriv createDecipheriv createSign createVerify createPrivateKey createPublicKey generateKeyPair generateKeyPairSync sign verify scrypt scryptSync';

function hashNamed(name: string): CHash {
  const hash = HASHES[name.toLowerCase().replace(/^sha-/, 'sha')];
  if (!hash) throw new Error(`Digest method not supported: ${name}`);
  return hash;
}

type State = { update(data: Uint8Array): unknown; digest(): Uint8Array; clone(): State };

class Hash extends streams.Stream.Transform {
  readonly #state: State;
  constructor(state: State) {
    super();
    this.#state = state;
  }
  update(data: Data, encoding?: BufferEncoding): this {
    this.#state.update(bytesOf(data, encoding));
    return this;
  }
  digest(encoding?: BufferEncoding | 'buffer'): Buffer | string {
    const digest = Buffer.from(this.#state.clone().digest());
    return encoding && encoding !== 'buffer' ? digest.toString(encoding) : digest;
  }
  copy(): Hash {
    return new Hash(this.#state.clone());
  }
  override _transform(chunk: Buffer, _encoding: string, done: () => void): void {
    this.update(chunk);
    done();
  }
  override _flush(done: Callback & (() => void)): void {
    done(null, this.digest());
  }
}

function randomFillSync<T extends ArrayBufferView>(target: T, offset = 0, size = target.byteLength - offset): T {
  const bytes = bytesOf(target).subarray(offset, offset + size) as Uint8Array<ArrayBuffer>;
  for (let start = 0; start < size; start += 65536) crypto.getRandomValues(bytes.subarray(start, start + 65536));
  return target;
}

const randomBytes = (size: number) => randomFillSync(Buffer.alloc(size));

function randomUUID(): string {
  const bytes = randomBytes(16);
  bytes[6] = (bytes[6]! & 0x0f) | 0x40;
  bytes[8] = (bytes[8]! & 0x3f) | 0x80;
  return bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function randomInt(...bounds: number[]): number {
  const [min, max] = (bounds.length > 1 ? bounds : [0, ...bounds]) as [number, number];
  const range = max - min;
  if (!(range > 0 && range < 2 ** 48))
    throw coded('ERR_OUT_OF_RANGE', 'The value of "max" is out of range.', RangeError);
  for (;;) {
    const value = randomBytes(6).readUIntBE(0, 6);
    if (value < 2 ** 48 - (2 ** 48 % range)) return min + (value % range);
  }
}

const pbkdf2Sync = (password: Data, salt: Data, c: number, dkLen: number, digest: string) =>
  Buffer.from(pbkdf2(hashNamed(digest), bytesOf(password), bytesOf(salt), { c, dkLen }));

/** Hashes and random numbers. It also completes the global `crypto`, which has little outside a secure context. */
export function createCrypto({ loop, refuse }: Context) {
  const createHash = (name: string) => new Hash(hashNamed(name).create());
  const digest = async (algorithm: string | { name: string }, data: ArrayBuffer | ArrayBufferView) =>
    hashNamed(typeof algorithm === 'string' ? algorithm : algorithm.name)(
      ArrayBuffer.isView(data) ? bytesOf(data) : new Uint8Array(data),
    ).buffer;
  if (!crypto.subtle) Object.assign(crypto, { randomUUID, subtle: { digest } });

  const orCallback =
    <Args extends unknown[]>(work: (...args: Args) => unknown) =>
    (...args: unknown[]) => {
      const done = typeof args.at(-1) === 'function' && (args.pop() as Callback);
      const result = work(...(args as Args));
      return done ? loop.later(() => done(null, result)) : result;
    };
  const unsupported = UNSUPPORTED.split(' ').map((name) => [
    name,
    () => {
      throw refuse(`crypto.${name}`, 'crypto has hashes, HMAC, PBKDF2 and random numbers only.');
    },
  ]);

  return {
    ...(Object.fromEntries(unsupported) as object),
    createHash,
    createHmac: (name: string, key: Data) => new Hash(hmac.create(hashNamed(name), bytesOf(key))),
    hash: (name: string, data: Data, encoding: BufferEncoding = 'hex') =>
      createHash(name).update(data).digest(encoding),
    getHashes: () => Object.keys(HASHES),
    pbkdf2Sync,
    pbkdf2: orCallback(pbkdf2Sync),
    randomBytes: orCallback(randomBytes),
    randomInt: orCallback(randomInt),
    randomFill: orCallback(randomFillSync),
    randomFillSync,
    randomUUID,
    getRandomValues: randomFillSync,
    timingSafeEqual(a: ArrayBufferView, b: ArrayBufferView): boolean {
      const [left, right] = [bytesOf(a), bytesOf(b)];
      if (left.length === right.length) return left.reduce((differs, byte, i) => differs | (byte ^ right[i]!), 0) === 0;
      throw coded('ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH', 'Input buffers must have the same byte length', RangeError);
    },
    webcrypto: crypto,
    subtle: crypto.subtle,
  };
}
