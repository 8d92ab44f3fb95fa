import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import type { Backend } from '../../fs/backend.js';
import type { Bytes } from '../../protocol/files.js';

const PATIENCE_MS = 60_000;

/** A file is not where it was said to be, or that place is out of reach. Another place may have it. */
export class Unavailable extends Error {}

/** The SHA-256 in lower-case hexadecimal. It needs no `crypto.subtle`, so it works on plain http. */
export const hashOf = (bytes: Bytes) => bytesToHex(sha256(bytes));

/** Gets a file from where the site's options, or their defaults, point. No script chooses the URL, so nobody is asked. */
export async function download(url: string, onBytes?: (count: number) => void): Promise<Bytes> {
  const stall = new AbortController();
  const watch = () => setTimeout(() => stall.abort(), PATIENCE_MS);
  let timer = watch();
  const counter = new TransformStream<Bytes, Bytes>({
    transform(chunk, stream) {
      clearTimeout(timer);
      timer = watch();
      onBytes?.(chunk.length);
      stream.enqueue(chunk);
    },
  });
  try {
    const response = await fetch(url, { signal: stall.signal, referrerPolicy: 'no-referrer' });
    if (!response.ok) throw new Unavailable(`${url} answered ${response.status}.`);
    if (response.headers.get('content-type')?.startsWith('text/html')) {
      throw new Unavailable(`${url} answered with a web page in place of the file.`);
    }
    return new Uint8Array(await new Response(response.body?.pipeThrough(counter)).arrayBuffer());
  } catch (error) {
    if (error instanceof Unavailable) throw error;
    throw new Unavailable(`${url} could not be reached. Check the connection, CORS and the page's connect-src.`);
  } finally {
    clearTimeout(timer);
  }
}

/** Files by their SHA-256. The hash is worked out here, so nothing can be stored under another's name. */
export function hashStore(cache: Backend) {
  const pathOf = (hash: string) => `/python/files/${hash}`;
  return {
    read: async (hash: string | undefined) => (hash ? cache.read(pathOf(hash)) : undefined),
    /** Gives the hash. Throws, and keeps nothing, if it is not the one expected. */
    async add(data: Bytes, from: string, expected?: string): Promise<string> {
      const hash = hashOf(data);
      if (expected && hash !== expected) {
        throw new Error(`${from} has the wrong hash, and was not used: sha256 ${hash} in place of ${expected}.`);
      }
      await cache.write([{ path: pathOf(hash), data }]);
      return hash;
    },
  };
}

/** Cached files, each named by its SHA-256. */
export type HashStore = ReturnType<typeof hashStore>;

/** Remembers a result, but not a failure. */
export function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () =>
    (made ??= make().catch((error) => {
      made = undefined;
      throw error;
    }));
}
