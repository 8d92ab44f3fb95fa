import { basename, isWithin, parentOf, prefixOf } from '../../fs/path.js';
import type { Bytes } from '../../protocol/files.js';
import { fileError, type Edit, type Listing, type View } from '../view.js';
import type { Mirror, Stats } from './program.js';

/** A read from a Blob is a trip to another process, so small ones fetch this much and keep it. */
const WINDOW = 256 * 1024;

interface File {
  size: number;
  modified: number;
  content?: Bytes | Blob;
  offset: number;
}

type Directory = Map<string, File | null>;

/** A guest's files: the worker's view of them, and the program's own changes. */
export class GuestMirror implements Mirror {
  #view!: View;
  #directories!: Map<string, Directory>;
  /** The paths that the program has changed, and whether what was there at first is gone. */
  #changed = new Map<string, boolean>();
  #window?: { blob: Blob; start: number; bytes: Bytes };

  /** Starts again from `view`. Changes that were not handed over stay. */
  reset(view: View = { listings: new Map(), blobs: new Map(), edits: [] }): void {
    const own = this.#edits();
    this.#view = view;
    this.#directories = new Map();
    for (const [path, content] of [...view.edits, ...own]) {
      if (content === null) this.#directory(parentOf(path))?.delete(basename(path));
      else this.#put(path, content === 'directory' ? null : fileOf(content));
    }
  }

  /** The changes since the last call: removals from the inside out, then the rest from the outside in. */
  handOver(): Edit[] {
    const edits = this.#edits();
    this.#changed = new Map();
    return edits;
  }

  #edits(): Edit[] {
    const paths = [...this.#changed.keys()].sort((a, b) => a.length - b.length);
    const removals = paths.filter((path) => this.#changed.get(path)).map((path): Edit => [path, null]);
    const present = paths.flatMap((path): Edit[] => {
      const entry = this.#entry(path);
      if (!entry) return entry === null ? [[path, 'directory']] : [];
      const { content, offset, size } = entry;
      return [[path, content instanceof Blob ? content.slice(offset, offset + size) : content!]];
    });
    return [...removals.reverse(), ...present];
  }

  #directory(path: string): Directory | undefined {
    if (path !== '/' && this.#entry(path) !== null) return undefined;
    if (!this.#directories.has(path)) {
      const listing = JSON.parse(this.#view.listings.get(path) ?? '[]') as Listing;
      const entries = listing.map(([name, stored]): [string, File | null] => {
        if (!stored) return [name, null];
        const [size, modified, blob, offset = 0] = stored;
        return [name, { size, modified, content: this.#view.blobs.get(blob!), offset }];
      });
      this.#directories.set(path, new Map(entries));
    }
    return this.#directories.get(path);
  }

  /** A file, `null` for a directory, or undefined. */
  #entry(path: string): File | null | undefined {
    return path === '/' ? null : this.#directory(parentOf(path))?.get(basename(path));
  }

  #put(path: string, entry: File | null): void {
    const parent = parentOf(path);
    if (this.#entry(parent) !== null) this.#put(parent, null);
    this.#directory(parent)!.set(basename(path), entry);
  }

  #existing(path: string): File | null {
    const entry = this.#entry(path);
    if (entry === undefined) throw fileError(this.#entry(parentOf(path)) ? 'ENOTDIR' : 'ENOENT', path);
    return entry;
  }

  #create(path: string, entry: File | null): void {
    if (this.#entry(parentOf(path)) !== null) throw fileError(this.#entry(parentOf(path)) ? 'ENOTDIR' : 'ENOENT', path);
    this.#put(path, entry);
    this.#changed.set(path, this.#changed.get(path) ?? false);
  }

  #readable(path: string): File {
    const file = this.#existing(path);
    if (!file) throw fileError('EISDIR', path);
    if (file.content) return file;
    const reason =
      isWithin(path, '/skills') && !file.modified ? 'activate its skill first' : 'name it on the command line';
    throw fileError('EACCES', path, reason);
  }

  stat(path: string): Stats | undefined {
    const entry = this.#entry(path);
    if (entry === null) return { type: 'directory', size: 0, modified: 0 };
    return entry && { type: 'file', size: entry.size, modified: entry.modified };
  }

  list(path: string): string[] {
    if (this.#existing(path)) throw fileError('ENOTDIR', path);
    return [...this.#directory(path)!.keys()].sort();
  }

  read(path: string, start = 0, end = Infinity): Bytes {
    const { content, offset, size } = this.#readable(path);
    const from = offset + Math.min(start, size);
    const to = Math.max(from, offset + Math.min(end, size));
    if (!(content instanceof Blob)) return content!.slice(from, to);
    const fetch = (to: number) => {
      try {
        return new Uint8Array(new FileReaderSync().readAsArrayBuffer(content.slice(from, to)));
      } catch {
        throw fileError('EIO', path, 'it was changed while the program ran');
      }
    };
    if (to - from >= WINDOW) return fetch(to);
    let window = this.#window;
    if (window?.blob !== content || from < window.start || to > window.start + window.bytes.length) {
      window = this.#window = { blob: content, start: from, bytes: fetch(from + WINDOW) };
    }
    return window.bytes.slice(from - window.start, to - window.start);
  }

  write(path: string, data: Bytes): void {
    if (this.#entry(path) === null) throw fileError('EISDIR', path);
    this.#create(path, fileOf(new Uint8Array(data)));
  }

  mkdir(path: string): void {
    if (this.#entry(path) !== undefined) throw fileError('EEXIST', path);
    this.#create(path, null);
  }

  remove(path: string): void {
    if (!this.#existing(path) && this.#directory(path)!.size) throw fileError('ENOTEMPTY', path);
    if (path === '/') throw fileError('EBUSY', path);
    this.#directory(parentOf(path))!.delete(basename(path));
    this.#changed.set(path, true);
  }

  rename(from: string, to: string): void {
    const [source, target] = [this.#existing(from), this.#entry(to)];
    if (from === to) return;
    if (isWithin(to, from)) throw fileError('EINVAL', to);
    if (source && target === null) throw fileError('EISDIR', to);
    if (!source && target) throw fileError('ENOTDIR', to);
    if (target === null && this.#directory(to)!.size) throw fileError('ENOTEMPTY', to);
    this.#create(to, source && this.#readable(from));
    if (!source) for (const name of this.list(from)) this.rename(prefixOf(from) + name, prefixOf(to) + name);
    this.remove(from);
  }
}

function fileOf(content: Bytes | Blob): File {
  return { content, offset: 0, size: content instanceof Blob ? content.size : content.length, modified: Date.now() };
}
