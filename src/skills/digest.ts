import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { problem } from './entry.js';

/** In the form that an index uses. It needs no `crypto.subtle`, which plain http lacks. */
export const digestOf = (bytes: Uint8Array): string => `sha256:${bytesToHex(sha256(bytes))}`;

/** Throws unless `bytes`, which came from `url`, have the expected digest. */
export function verify(bytes: Uint8Array, url: string, expected: string | undefined): void {
  const actual = expected && digestOf(bytes);
  if (actual === expected?.toLowerCase()) return;
  const message = `Wrong digest: ${expected} was expected, but the download has ${actual}. It was not used. If the file was meant to change, publish its new digest.`;
  throw problem('digest_mismatch', url, message);
}
