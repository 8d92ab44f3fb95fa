/** Stands in for `node:zlib`, which just-bash imports. */
import { gzipSync as gzip, type GzipOptions } from 'fflate';

export { gunzipSync } from 'fflate';

/** The levels of compression, with the default as a number that fflate takes. */
export const constants = { Z_BEST_COMPRESSION: 9, Z_BEST_SPEED: 1, Z_DEFAULT_COMPRESSION: 6 };

/** Heeds only `level`. It writes no time, so the same input gives the same bytes. */
export const gzipSync = (data: Uint8Array, { level }: GzipOptions = {}): Uint8Array => gzip(data, { level, mtime: 0 });
