import { readMany, type Backend } from '../fs/backend.js';
import { basename, isWithin, parentOf, prefixOf } from '../fs/path.js';
import type { Policy } from '../fs/permissions.js';
import { queues } from '../protocol/async.js';
import type { Bytes, FileInfo } from '../protocol/files.js';
import { isUnfetched } from './reader.js';
import { type Stored, type View } from './view.js';

const MB = 1024 * 1024;
/** Smaller files are copied into packs. Larger ones stay where they are, if their backend can open them. */
const LARGE = MB;
const PACK_BYTES = 8 * MB;
/** The most that one update copies. */
const COPY_BYTES = 256 * MB;
/** With more changes than this, one scan is quicker than a look-up for each. */
const MOST_CHANGES = 100;
/** Each pack is posted to each guest, so past this many they are made again, as few. */
const MOST_PACKS = 200;

/**
 * What one agent may read of the files, in a form that a guest can read synchronously and that is cheap to post:
 * listings as text, and contents in Blobs, which the browser keeps outside the heap.
 */
export class Mirror {
  readonly #directories = new Map<string, Map<string, Stored | null>>();
  readonly #listings = new Map<string, string>();
  readonly #blobs = new Map<number, { blob: Blob; users: number }>();
  readonly #packs = new Set<number>();
  /** Directories whose listing must be written again. */
  readonly #altered = new Set<string>();
  readonly #inTurn = queues();
  readonly #policy: Policy;
  /** Mounts that do not report their changes. */
  readonly #unwatched: string[];
  #stale = new Set(['/']);
  #thread?: string;
  #blobIds = 0;

  constructor(policy: Policy, unwatched: string[]) {
    this.#policy = policy;
    this.#unwatched = unwatched;
  }

  /** Takes note of a change in a volume of the store. */
  changed(volume: string, paths: string[]): void {
    if (volume === 'files') for (const path of paths) this.#stale.add(path);
    else if (volume === `tmp:${this.#thread}`) this.#stale.add('/tmp');
    else if (/^(skills|fetched)/.test(volume)) this.#stale.add('/skills');
    if (this.#stale.size > MOST_CHANGES) this.#stale = new Set(['/']);
  }

  /** Brings the mirror up to date with `files`, which are this agent's, with the `/tmp` of `thread`. */
  view(files: Backend, thread: string): Promise<Omit<View, 'edits'>> {
    return this.#inTurn('', async () => {
      const forget = this.#packs.size > MOST_PACKS ? '/' : thread !== this.#thread && '/tmp';
      if (forget) {
        for (const [path] of this.#filesAt(forget)) this.#set(path, undefined);
        this.#stale.add(forget);
      }
      this.#thread = thread;
      const stale = this.#stale.has('/') ? ['/'] : [...this.#stale, ...this.#unwatched];
      this.#stale = new Set();
      try {
        await this.#update(files, stale);
      } catch (error) {
        this.#stale.add('/');
        throw error;
      }
      for (const path of this.#altered) {
        const entries = this.#directories.get(path);
        if (entries) this.#listings.set(path, JSON.stringify([...entries]));
        else this.#listings.delete(path);
      }
      this.#altered.clear();
      return {
        listings: new Map(this.#listings),
        blobs: new Map(Array.from(this.#blobs, ([id, { blob }]) => [id, blob])),
      };
    });
  }

  async #update(files: Backend, paths: string[]): Promise<void> {
    const found = paths.map(async (path) => {
      const info = await files.stat(path);
      return info?.type === 'file' ? [info] : info ? files.list(path, true) : [];
    });
    const current = new Map((await Promise.all(found)).flat().map((info) => [info.path, info]));
    for (const [path, [size, modified]] of paths.flatMap((path) => this.#filesAt(path))) {
      const info = current.get(path);
      // With no time to go by, it may have changed.
      if (info?.size === size && info.modified === modified && (modified || isUnfetched(info))) current.delete(path);
      else this.#set(path, undefined);
    }

    const copies: FileInfo[] = [];
    let budget = COPY_BYTES;
    const isForeign = ({ path }: FileInfo) => Number(this.#unwatched.some((mount) => isWithin(path, mount)));
    for (const info of [...current.values()].sort((a, b) => isForeign(a) - isForeign(b))) {
      const { path, size, modified } = info;
      this.#set(path, [size, modified]);
      if (isUnfetched(info) || this.#policy({ operation: 'read', path }) === 'ask') continue;
      const blob = size >= LARGE && (await files.open?.(path));
      if (blob) this.#set(path, [blob.size, modified, this.#hold(blob), 0]);
      else if (size <= budget) {
        budget -= size;
        copies.push(info);
      }
    }

    let pack: [string, Bytes][] = [];
    let packed = 0;
    const seal = () => {
      const id = this.#hold(new Blob(pack.map(([, data]) => data)));
      this.#packs.add(id);
      pack.reduce((at, [path, { length }]) => {
        this.#set(path, [length, current.get(path)!.modified, id, at]);
        return at + length;
      }, 0);
      [pack, packed] = [[], 0];
    };
    for await (const file of readMany(files, copies)) {
      pack.push(file);
      if ((packed += file[1].length) >= PACK_BYTES) seal();
    }
    if (pack.length) seal();
  }

  #hold(blob: Blob): number {
    this.#blobs.set(++this.#blobIds, { blob, users: 0 });
    return this.#blobIds;
  }

  /** The file at a path, or all beneath it. */
  #filesAt(path: string): [string, Stored][] {
    const file = this.#directories.get(parentOf(path))?.get(basename(path));
    if (file) return [[path, file]];
    return [...(this.#directories.get(path)?.keys() ?? [])].flatMap((name) => this.#filesAt(prefixOf(path) + name));
  }

  /** Adds, replaces or removes an entry. A directory comes with its first entry and goes with its last. */
  #set(path: string, entry: Stored | null | undefined): void {
    const [parent, name] = [parentOf(path), basename(path)];
    if (!this.#directories.has(parent)) {
      if (entry === undefined) return;
      this.#directories.set(parent, new Map());
      if (parent !== '/') this.#set(parent, null);
    }
    const entries = this.#directories.get(parent)!;
    if (entry?.[2]) this.#blobs.get(entry[2])!.users++;
    const released = entries.get(name)?.[2];
    if (released && !--this.#blobs.get(released)!.users) {
      this.#blobs.delete(released);
      this.#packs.delete(released);
    }
    if (entry === undefined) entries.delete(name);
    else entries.set(name, entry);
    this.#altered.add(parent);
    if (entries.size || parent === '/') return;
    this.#directories.delete(parent);
    this.#set(parent, undefined);
  }
}
