import { sleep } from '../protocol/async.js';
import { AgentError } from '../protocol/errors.js';
import type { Bytes, FileInfo, GrepMatch, GrepOptions } from '../protocol/files.js';
import { readMany, type Backend } from './backend.js';
import { decode, isBinary, isUtf8 } from './bytes.js';
import { compileGlob, globBase } from './glob.js';
import { normalize, parentOf, WORKSPACE } from './path.js';

/** Compiles a regular expression that runs in linear time, or throws what is wrong with it. */
export type CompileRegex = (pattern: string) => Promise<Regex>;

/** A compiled pattern. It keeps no position between calls. */
export interface Regex {
  test: (text: string) => boolean;
  /** Where the first match starts, or -1. */
  search: (text: string) => number;
}

/** About how many bytes of a file are decoded at once. */
const SLICE = 4 * 1024 * 1024;

const missing = (path: string) =>
  new AgentError('not_found', `${path} does not exist. List its directory to see what does.`);

/** Throws `not_found` if nothing is at the path, which must be normalised. */
export async function statOrThrow(files: Backend, path: string): Promise<FileInfo> {
  const info = await files.stat(path);
  if (!info) throw missing(path);
  return info;
}

/** A whole file. Throws `not_found` if nothing is there, and `invalid_path` for a directory. */
export async function readOrThrow(files: Backend, path: string): Promise<Bytes> {
  const data = await files.read(path);
  if (data) return data;
  // It may have been written since the read.
  if ((await statOrThrow(files, path)).type === 'file')
    return (await files.read(path)) ?? Promise.reject(missing(path));
  throw new AgentError('invalid_path', `${path} is a directory. List it, or name a file in it.`);
}

/** What is at `path`: a directory's contents, or the one file. */
export async function listOrThrow(files: Backend, path: string, deep: boolean): Promise<FileInfo[]> {
  const info = await statOrThrow(files, path);
  return info.type === 'file' ? [info] : files.list(path, deep);
}

/** Tests paths against a pattern that is absolute, or relative to `base`, whose own name is never taken as a pattern. */
function matcher(pattern: string, base: string): { from: string; test: (path: string) => boolean } {
  const absolute = normalize(pattern, base);
  const literal = base !== '/' && absolute.startsWith(`${base}/`) ? base : '';
  const rest = absolute.slice(literal.length);
  const test = compileGlob(rest);
  return {
    from: normalize(literal + globBase(rest)),
    test: (path) => path.startsWith(literal) && test(path.slice(literal.length)),
  };
}

/** Makes a function to call all through a long job. Now and then it gives a pause to wait for, in which a stop can arrive. */
function rests(signal?: AbortSignal): () => Promise<void> | undefined {
  let rested = performance.now();
  async function rest(): Promise<void> {
    await sleep(0);
    signal?.throwIfAborted();
    rested = performance.now();
  }
  return () => (performance.now() - rested > 50 ? rest() : undefined);
}

/** `files.filter(test)`, for a test that may be slow. */
async function select(files: FileInfo[], test: (path: string) => boolean, signal?: AbortSignal): Promise<FileInfo[]> {
  const rest = rests(signal);
  const selected: FileInfo[] = [];
  for (const file of files) {
    if (test(file.path)) selected.push(file);
    await rest();
  }
  return selected;
}

/** The absolute paths of the files that match. A relative pattern starts at `path`, which must exist. */
export async function glob(files: Backend, pattern: string, path = WORKSPACE, signal?: AbortSignal): Promise<string[]> {
  const base = normalize(path);
  await statOrThrow(files, base);
  const { from, test } = matcher(pattern, base);
  return (await select(await files.list(from, true), test, signal)).map((info) => info.path);
}

/** The files at `base` that `glob` lets through. Each is added to `unread` before it is asked for. */
async function* contents(
  files: Backend,
  base: string,
  unread: Set<string>,
  { glob, signal }: { glob?: string; signal?: AbortSignal },
): AsyncIterable<[path: string, data: Bytes]> {
  const info = await statOrThrow(files, base);
  const isFile = info.type === 'file';
  const sought = glob?.replace(/^!/, '');
  const wanted = sought && matcher(sought.includes('/') ? sought : `/**/${sought}`, isFile ? parentOf(base) : base);
  async function* read(some: FileInfo[]) {
    const candidates = wanted ? await select(some, (path) => wanted.test(path) === (sought === glob), signal) : some;
    for (const { path } of candidates) unread.add(path);
    yield* readMany(files, candidates);
  }
  const scan = !wanted && !isFile && files.scan?.(base);
  if (scan) {
    for await (const batch of scan) {
      for (const file of batch) {
        if (file.data) yield [file.path, file.data];
        else yield* read([file]);
      }
    }
    return;
  }
  const listed = isFile ? [info] : await files.list(base, true);
  yield* read(listed);
  // Fetching a skill that comes as an archive can bring files that its index did not name.
  if (listed.every(({ modified }) => modified)) return;
  const known = new Set(listed.map(({ path }) => path));
  yield* read((await files.list(base, true)).filter(({ path }) => !known.has(path)));
}

/**
 * The lines that contain `pattern` as text or match it as a regular expression, so that patterns written for a literal
 * grep and for a regex one both work. `badRegex` says why it could only be tried as text. `unread` has the files
 * that were listed but could not be read, such as those of a skill whose server is down. `foreign` has those whose
 * encoding may hide a match: UTF-16 (by its mark, FF FE or FE FF), and others that are not UTF-8.
 */
export async function grep(
  files: Backend,
  compile: CompileRegex,
  pattern: string,
  options: GrepOptions & { firstOnly?: boolean; signal?: AbortSignal },
): Promise<{ matches: GrepMatch[]; regex?: Regex; badRegex?: string; unread: string[]; foreign: string[] }> {
  if (typeof pattern !== 'string' || !pattern)
    throw new AgentError('invalid_input', 'Give grep a pattern to look for.');
  const { maxCount = Infinity, firstOnly, signal } = options;
  const base = normalize(options.path ?? WORKSPACE);
  const unread = new Set<string>();
  let regex: Regex | undefined;
  let badRegex: string | undefined;
  try {
    if (/[\\^$.|?*+([{]/.test(pattern)) regex = await compile(pattern);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    badRegex = error.message;
  }

  const matches: GrepMatch[] = [];
  const foreign: string[] = [];
  const beyondAscii = /[^ -~]/.test(pattern);
  const rest = rests(signal);
  search: for await (const [path, bytes] of contents(files, base, unread, options)) {
    unread.delete(path);
    await rest();
    const binary = isBinary(bytes);
    if (binary ? path === base || bytes[0]! + bytes[1]! === 0x1fd : beyondAscii && !isUtf8(bytes)) foreign.push(path);
    if (binary) continue;
    let line = 0;
    for (let start = 0, end; start < bytes.length; start = end) {
      end = bytes.indexOf(10, start + SLICE) + 1 || bytes.length;
      const slice = decode(bytes.subarray(start, end));
      if (!regex && end === bytes.length && !slice.includes(pattern)) break;
      for (const text of slice.replace(/\r?\n$/, '').split(/\r?\n/)) {
        line++;
        if (text.includes(pattern) || regex?.test(text)) {
          if (matches.length >= maxCount) return { matches, regex, badRegex, unread: [], foreign };
          matches.push({ path, line, text });
          if (firstOnly) continue search;
        }
        const pause = regex && rest();
        if (pause) await pause;
      }
    }
    signal?.throwIfAborted();
  }
  return { matches, regex, badRegex, unread: [...unread], foreign };
}
