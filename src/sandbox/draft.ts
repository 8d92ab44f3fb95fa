import type { ToolContext } from '../agent/tool.js';
import { childrenOf, directory, type Change } from '../fs/backend.js';
import { ancestors, isWithin, parentOf, prefixOf } from '../fs/path.js';
import type { Bytes, FileInfo } from '../protocol/files.js';
import { cachedReader } from './reader.js';
import { concat, fileError, type Edit } from './view.js';

/** From this size, content goes to guests as a Blob, which is not copied for each. */
const SHARED_BYTES = 256 * 1024;
const MOST_EMPTY_DIRECTORIES = 500;

interface Written {
  parts: Bytes[];
  size: number;
  modified: number;
  blob?: Blob;
}

/**
 * The agent's files with one command's changes on top, which reach storage together or not at all.
 * Only single files and empty directories are removed, so a file that the command never saw is never lost.
 */
export class Draft {
  /** What the backends had to say about the changes. */
  readonly remarks: string[] = [];
  /** The first files that this call has saved. */
  readonly wrote = new Set<string>();
  readonly #context: ToolContext;
  /** Innermost first. */
  readonly #mounts: string[];
  /** By directory, then by path. `null` is removed. */
  readonly #entries = new Map<string, Map<string, Written | 'directory' | null>>();
  #base: ReturnType<typeof cachedReader>;

  constructor(context: ToolContext, mounts: string[]) {
    this.#mounts = [...mounts, '/skills', '/tmp'].sort((a, b) => b.length - a.length);
    this.#context = context;
    this.#base = cachedReader(context.files);
  }

  /** Brings back the empty directories of earlier commands, which no backend stores. */
  async restore(directories: string[]): Promise<void> {
    await Promise.all(
      directories.map(async (path) => {
        const found = await Promise.all([...ancestors(path), path].map(this.#base.stat));
        if (!found.at(-1) && !found.some((info) => info?.type === 'file')) this.#keep(path);
      }),
    );
  }

  /** The innermost directories that storage does not know. */
  async emptyDirectories(): Promise<string[]> {
    const holdsAny = (path: string) => [...(this.#entries.get(path)?.values() ?? [])].some(Boolean);
    const leaves = this.#all().flatMap(([path, entry]) => (entry === 'directory' && !holdsAny(path) ? [path] : []));
    const stored = await Promise.all(leaves.map(this.#base.stat));
    return leaves.filter((_, index) => !stored[index]).slice(-MOST_EMPTY_DIRECTORIES);
  }

  #get(path: string) {
    return this.#entries.get(parentOf(path))?.get(path);
  }

  #set(path: string, entry: Written | 'directory' | null): void {
    const parent = parentOf(path);
    if (!this.#entries.has(parent)) this.#entries.set(parent, new Map());
    this.#entries.get(parent)!.set(path, entry);
  }

  #all() {
    return [...this.#entries.values()].flatMap((entries) => [...entries]);
  }

  /** Makes a directory and those above it exist, whatever is in them. */
  #keep(path: string): void {
    for (; path !== '/' && this.#get(path) !== 'directory'; path = parentOf(path)) this.#set(path, 'directory');
  }

  #checkWritable(path: string): void {
    if (this.#context.session.profile.policy({ operation: 'write', path }) === 'deny') throw fileError('EACCES', path);
  }

  async #checkPlace(path: string): Promise<void> {
    this.#checkWritable(path);
    if (this.#get(parentOf(path)) === 'directory') return;
    for (const above of ancestors(path))
      if ((await this.stat(above))?.type === 'file') throw fileError('ENOTDIR', path);
  }

  async stat(path: string): Promise<FileInfo | undefined> {
    const entry = this.#get(path);
    if (entry === undefined) return this.#base.stat(path);
    if (entry === 'directory') return directory(path);
    return entry ? { path, type: 'file', size: entry.size, modified: entry.modified } : undefined;
  }

  async list(path: string, deep = false): Promise<FileInfo[]> {
    const own = deep ? this.#all().filter(([at]) => at.startsWith(prefixOf(path))) : (this.#entries.get(path) ?? []);
    const stored = (await this.#base.list(path, deep)).filter((info) => this.#get(info.path) === undefined);
    const changed = await Promise.all(Array.from(own, ([at]) => this.stat(at)));
    const all = [...stored, ...changed.filter((info) => !!info)].sort((a, b) => (a.path < b.path ? -1 : 1));
    return deep ? all.filter(({ type }) => type === 'file') : childrenOf(path, all);
  }

  async read(path: string): Promise<Bytes | undefined> {
    const entry = this.#get(path);
    if (entry === undefined) return this.#base.read(path);
    if (!entry || entry === 'directory') return undefined;
    if (entry.parts.length !== 1) entry.parts = [concat(entry.parts)];
    return entry.parts[0];
  }

  /** Makes the directories above the file too. */
  async write(path: string, data: Bytes, append = false): Promise<void> {
    await this.#checkPlace(path);
    const before = await this.stat(path);
    if (before?.type === 'directory') throw fileError('EISDIR', path);
    const size = data.length + (append && before ? before.size : 0);
    if (size > this.#context.session.run.limits.fileBytes) throw fileError('EFBIG', path, 'limits.fileBytes');
    // Adding nothing, as opening a file for appending does, must not make it the command's own.
    if (append && before && !data.length) return;
    const own = this.#get(path) as Written | null | undefined;
    const parts = append && before ? (own?.parts ?? [(await this.#base.read(path)) ?? new Uint8Array()]) : [];
    parts.push(data);
    this.#keep(parentOf(path));
    this.#set(path, { parts, size, modified: Date.now() });
  }

  /** Like `mkdir -p`. */
  async mkdir(path: string): Promise<void> {
    const before = await this.stat(path);
    if (before?.type === 'file') throw fileError('EEXIST', path);
    if (before) return;
    await this.#checkPlace(path);
    this.#keep(path);
  }

  async remove(path: string, recursive = false): Promise<void> {
    const info = await this.stat(path);
    if (!info) throw fileError('ENOENT', path);
    if (info.type === 'directory') {
      const inside = await this.list(path);
      if (inside.length && !recursive) throw fileError('ENOTEMPTY', path);
      for (const child of inside) await this.remove(child.path, true);
      if (path === '/') throw fileError('EBUSY', path);
    }
    this.#checkWritable(path);
    this.#keep(parentOf(path));
    this.#set(path, null);
  }

  /** The changes so far, for a guest's view. */
  edits(): Edit[] {
    return this.#all()
      .sort(([a], [b]) => a.length - b.length)
      .map(([path, entry]) => {
        if (!entry || entry === 'directory') return [path, entry];
        return [path, entry.size < SHARED_BYTES ? concat(entry.parts) : (entry.blob ??= new Blob(entry.parts))];
      });
  }

  /** Whether any file would be written or removed. */
  get changed(): boolean {
    return this.#all().some(([, entry]) => entry !== 'directory');
  }

  /** Saves the changes, asking the user where the permissions say so. If it throws, they are dropped. */
  async commit(signal: AbortSignal): Promise<void> {
    const { files, session } = this.#context;
    const all = this.#all();
    const writes = all.flatMap(([path, entry]): Change[] =>
      entry && entry !== 'directory'
        ? [{ path, data: entry.parts.length === 1 ? entry.parts[0]! : concat(entry.parts) }]
        : [],
    );
    const base = this.#base;
    try {
      const planned = [...writes, ...(await this.#removals(all, base))];
      if (!planned.length) return;
      // Other writers must not wait while the user is asked.
      await files.review!(planned);
      await session.run.writing(async () => {
        const removals = await this.#removals(all, base);
        const remarks = await files.review!([...writes, ...removals]);
        signal.throwIfAborted();
        for (const step of inSafeOrder(writes, removals, this.#mounts)) await files.write(step);
        this.remarks.push(...remarks);
        for (const { path } of removals) this.wrote.delete(path);
        for (const { path } of writes) if (this.wrote.size < 100) this.wrote.add(path);
      });
    } finally {
      for (const [path, entry] of all) {
        if (entry !== 'directory' && this.#get(path) === entry) this.#entries.get(parentOf(path))!.delete(path);
      }
      this.#base = cachedReader(files);
    }
  }

  /** A directory goes as a whole only if the command removed every file that is in it now, hidden ones included. */
  async #removals(all: [string, unknown][], base: ReturnType<typeof cachedReader>): Promise<Change[]> {
    const { run } = this.#context.session;
    const removals: Change[] = [];
    const covered = new Set<string>();
    const isOurs = ({ path }: FileInfo) => this.#get(path) !== undefined;
    for (const [path, entry] of all.toSorted(([a], [b]) => a.length - b.length)) {
      if (ancestors(path).some((above) => covered.has(above))) continue;
      const stored = (await base.stat(path))?.type;
      const stays = entry && (entry === 'directory') === (stored === 'directory');
      if (!stored || stays) continue;
      if (stored === 'directory') {
        if (this.#mounts.some((mount) => isWithin(mount, path))) continue;
        if (!(await run.files.list(path, true)).every(isOurs)) continue;
        covered.add(path);
      }
      removals.push({ path, data: null });
    }
    return removals;
  }
}

/** A move between mounts is two writes. The new copy comes first, so that a failure loses nothing. */
function inSafeOrder(writes: Change[], removals: Change[], mounts: string[]): Change[][] {
  const removed = new Set(removals.map(({ path }) => path));
  const clashes = ({ path }: Change) => [...ancestors(path), path].some((at) => removed.has(at));
  const mountOf = ({ path }: Change) => mounts.find((mount) => isWithin(path, mount));
  const steps =
    new Set([...writes, ...removals].map(mountOf)).size < 2
      ? [[...writes, ...removals]]
      : [writes.filter((write) => !clashes(write)), [...writes.filter(clashes), ...removals]];
  return steps.filter((step) => step.length);
}
