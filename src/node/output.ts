import { createHash, randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

/** As 64 lower-case hexadecimal digits, with no prefix. */
export const sha256 = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

/** Undefined if nothing is there. A link or a folder gets a value that no content has. */
function digestAt(path: string): string | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats && (stats.isFile() ? sha256(readFileSync(path)) : 'no file');
}

const notOurs = (path: string) =>
  new Error(
    `deeptab did not write ${path}, or it was edited since. Move it away or choose another folder. Nothing was changed.`,
  );

function readRecord(path: string): Map<string, string> {
  if (!digestAt(path)) return new Map();
  try {
    const { written } = JSON.parse(readFileSync(path, 'utf8')) as { written: Record<string, string> };
    return new Map(
      Object.entries(written).filter(([name, digest]) => name === basename(name) && /^[\da-f]{64}$/.test(digest)),
    );
  } catch {
    throw notOurs(path);
  }
}

/** A server never sees half a file. */
function replace(folder: string, name: string, data: Uint8Array | string): void {
  const draft = join(folder, `.${randomUUID()}`);
  try {
    writeFileSync(draft, data);
    renameSync(draft, join(folder, name));
  } finally {
    rmSync(draft, { force: true });
  }
}

/**
 * Writes files into a folder, in order, and removes those left from the last time. The file `record` keeps their digests,
 * so that nothing else is ever replaced or removed. If something else is in the way, it throws before any change.
 */
export function writeOutput(folder: string, record: string, files: Map<string, Uint8Array>): void {
  const earlier = readRecord(join(folder, record));
  const written = new Map(Array.from(files, ([name, data]) => [name, sha256(data)]));
  const changed = [...files].filter(([name]) => {
    const present = digestAt(join(folder, name));
    if (present === written.get(name)) return false;
    if (present && present !== earlier.get(name)) throw notOurs(join(folder, name));
    return true;
  });

  mkdirSync(folder, { recursive: true });
  for (const [name, data] of changed) replace(folder, name, data);
  for (const [name, digest] of earlier) {
    if (!files.has(name) && digestAt(join(folder, name)) === digest) rmSync(join(folder, name));
  }
  replace(folder, record, `${JSON.stringify({ written: Object.fromEntries(written) }, null, 2)}\n`);
}
