import { transfer } from 'comlink';
import type { Backend, Change } from '../fs/backend.js';
import { decode, toStorable } from '../fs/bytes.js';
import { memoryBackend } from '../fs/memory-backend.js';
import { mount } from '../fs/mounts.js';
import { normalize } from '../fs/path.js';
import { glob, grep, listOrThrow, readOrThrow, statOrThrow, type CompileRegex } from '../fs/search.js';
import { storeBackend } from '../fs/store-backend.js';
import type { Config } from '../protocol/config.js';
import { AgentError } from '../protocol/errors.js';
import type { FilesApi } from '../protocol/rpc.js';
import { Blobs } from '../store/blobs.js';
import type { Database } from '../store/database.js';
import { withLock } from '../store/locks.js';
import type { Load } from './load.js';
import { notify } from './page-link.js';

/** How long after the start orphans in OPFS are swept, so as not to compete with the first request. */
const SWEEP_AFTER_MS = 2000;

/** Stands at `/tmp` where no thread is named. */
const noTmp: Backend = {
  ...memoryBackend(),
  write: () =>
    Promise.reject(new AgentError('invalid_path', '/tmp belongs to a thread. Use thread.files, or /workspace.')),
};

/** The files of one `name` and `user`, and word of changes to them. Nothing here checks permissions. */
export interface Storage {
  /** A persistent tree of files of its own. */
  volume: (name: string) => Backend;
  tmp: (thread: string) => Backend;
  /** What is mounted where, besides `/tmp`. */
  mounted: Record<string, Backend>;
  /** All files, with the `/tmp` of `thread`, and with no permission check. */
  tree: (thread?: string, instead?: Record<string, Backend>) => Backend;
  /** Runs `work` while no other writer, in any tab, changes files. */
  writing: <T>(work: () => Promise<T>) => Promise<T>;
  /** Adds a listener for changes to volumes, by any tab. */
  watch: (listener: Watcher) => void;
  /** Tells this tab's listeners of a change. */
  changed: Watcher;
  /** Tells the listeners in every tab. The list of threads counts as the volume `threads`. */
  announce: (volume: string, paths?: string[]) => void;
  blobs: Blobs;
}

type Watcher = (volume: string, paths: string[]) => unknown;

/** Opens the site's mounts and links up with the other tabs. Unused blobs are swept later, in the background. */
export async function openStorage(db: Database, { limits, mounts }: Config, load: Load): Promise<Storage> {
  const blobs = new Blobs(db);
  setTimeout(() => void blobs.sweep().catch(() => {}), SWEEP_AFTER_MS);
  const channel = new BroadcastChannel(`${db.name}:files`);
  const watchers: Watcher[] = [];
  const changed: Watcher = (name, paths) => watchers.forEach((watcher) => watcher(name, paths));
  channel.onmessage = ({ data }: MessageEvent<Parameters<Watcher>>) => changed(...data);
  function announce(name: string, paths: string[] = []): void {
    changed(name, paths);
    channel.postMessage([name, paths]);
  }
  const volume = (name: string): Backend => {
    const backend = storeBackend(db, blobs, name);
    return {
      ...backend,
      async write(changes, alongside) {
        await backend.write(changes, alongside);
        announce(
          name,
          changes.map(({ path }) => path),
        );
      },
    };
  };
  const tmp = (thread: string) => volume(`tmp:${thread}`);
  const mounted: Record<string, Backend> = {};
  for (const [path, mount] of Object.entries(mounts)) {
    if (mount.type === 'memory') mounted[path] = memoryBackend();
    else if (mount.type === 'folder') mounted[path] = (await load('backends')).folderBackend(mount.handle);
    else mounted[path] = (await load('backends')).siteBackend(mount.backend);
  }
  return {
    volume,
    tmp,
    mounted,
    watch: (listener) => watchers.push(listener),
    changed,
    announce,
    blobs,
    tree: (thread, instead) =>
      mount(volume('files'), { ...mounted, ...instead, '/tmp': thread ? tmp(thread) : noTmp }, limits.fileBytes),
    writing: (work) => withLock(`${db.name}:files`, work).finally(() => notify('files')),
  };
}

/** The site's access to files. `permissions` bind the agent, not the site. */
export function filesApi({ tree, writing }: Storage, compile: CompileRegex): FilesApi {
  /** A call sees the writes that were asked for before it, awaited or not. */
  let written: Promise<unknown> = Promise.resolve();
  const settled = (thread?: string) => written.then(() => tree(thread));
  function change(files: Backend, plan: () => Promise<Change[]>): Promise<void> {
    const done = writing(async () => {
      const changes = await plan();
      await files.review!(changes);
      await files.write(changes);
    });
    written = done.catch(() => {});
    return done;
  }
  const read: FilesApi['read'] = async (thread, path) => readOrThrow(await settled(thread), normalize(path));
  return {
    async read(thread, path) {
      const bytes = await read(thread, path);
      return transfer(bytes, [bytes.buffer]);
    },
    readText: async (thread, path) => decode(await read(thread, path)),
    write: (thread, files) =>
      change(tree(thread), async () =>
        files.map(([path, data]) => ({ path: normalize(path), data: toStorable(data) })),
      ),
    list: async (thread, path) => listOrThrow(await settled(thread), normalize(path), false),
    glob: async (thread, pattern, path) => glob(await settled(thread), pattern, path),
    grep: async (thread, pattern, options) => (await grep(await settled(thread), compile, pattern, options)).matches,
    remove: (thread, path) =>
      change(tree(thread), async () => [{ path: (await statOrThrow(tree(thread), normalize(path))).path, data: null }]),
  };
}
