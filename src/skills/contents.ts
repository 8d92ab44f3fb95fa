import { encode } from '../fs/bytes.js';
import type { Bytes, FileInfo } from '../protocol/files.js';
import { SKILL_FILE } from '../protocol/skills.js';
import { BUILT_IN_TEXT } from './built-in.js';
import { verify } from './digest.js';
import { discover } from './discover.js';
import { download } from './download.js';
import { cacheOf, diagnose, folderOf, FRESH_MS, GRACE_MS, problem, within, type Entry, type Remote } from './entry.js';
import { encodePath } from './github.js';
import type { Learned, Library, Source } from './library.js';
import { filesOf, held } from './offers.js';
import { parseSkill } from './parse.js';
import { pooled } from './pool.js';

/** The one way to a skill's instructions and files, wherever they are kept. */
export type Contents = ReturnType<typeof openContents>;

/** How a download fails once its source has been published anew. */
const OUTDATED = ['digest_mismatch', 'not_found', 'html_page'];

/** The files of skills, by their paths within a skill. Remote ones are fetched when first read, and then cached. */
export function openContents(library: Library) {
  const { setup } = library;
  const { cache } = setup.volumes;
  /** Downloads by their place in the cache: those under way, and those that still count as current. */
  const fetched = new Map<string, { at: number; work: Promise<void>; isDone?: true }>();
  /** The entry for which a download failed, by its error. */
  const failedFor = new WeakMap<object, Entry>();

  /** A finished download counts only while its file is cached: a version can be dropped, and then come back. */
  function once(place: string, isCached: boolean, work: () => Promise<void>): Promise<void> {
    const last = fetched.get(place);
    if (last && Date.now() - last.at < FRESH_MS && (isCached || !last.isDone)) return last.work;
    const next: NonNullable<typeof last> = { at: Date.now(), work: work() };
    fetched.set(place, next);
    next.work.then(
      () => (next.isDone = true),
      () => fetched.delete(place),
    );
    return next.work;
  }

  /** Reads again the one source that an entry came from. */
  async function recheck({ address, source: url }: Entry): Promise<void> {
    if (address) return (await library.work()).update(address);
    const sources = library.sources.filter(({ input }) => 'url' in input && input.url === url);
    for (const source of sources) source.checked = 0;
    void library.revalidate();
    await Promise.all(sources.flatMap(({ pending }) => pending ?? []));
  }

  function learn(entry: Entry, facts: Learned): void {
    const before = library.learned.get(entry.root);
    const after = { ...before, ...facts };
    if (JSON.stringify(after) === JSON.stringify(before)) return;
    library.learned.set(entry.root, after);
    library.changed();
  }

  async function fetchArchive(entry: Entry, { url, digest }: Remote): Promise<void> {
    const [{ bytes }, { unpack }] = await Promise.all([
      download(url, setup, 'skillBytes', entry.source),
      setup.load.archives(),
    ]);
    verify(bytes, url, digest);
    const unpacked = await unpack(new Blob([bytes]), url, setup.limits, 'skill');
    const depth = (path: string) => path.split('/').length;
    const [main, ...others] = [...unpacked.keys()]
      .filter((path) => SKILL_FILE.test(path))
      .sort((a, b) => depth(a) - depth(b));
    if (!main) throw problem('no_skills', url, 'The archive has no SKILL.md.');
    // Other skills in the archive are this one's resources, or not part of it.
    const tree = Array.from(unpacked, ([path, data]) => held(path, data));
    const { skills, diagnostics } = await discover(tree, setup.limits, { fallbackName: entry.meta.name });
    const skill =
      (others.length && skills.find(({ meta }) => meta.name === entry.meta.name)) ||
      skills.find(({ path }) => path === main.normalize());
    if (!skill) throw problem(diagnostics[0]!.code, url, diagnostics[0]!.message);
    await cache.write(filesOf({ entry, files: new Map(Array.from(skill.files, ([path, { data }]) => [path, data])) }));
  }

  async function fetchFile(entry: Entry, remote: Remote, path: string): Promise<void> {
    const isMain = path === 'SKILL.md';
    const url = isMain ? remote.url : new URL(`./${encodePath(path)}`, remote.url).href;
    const got = await download(url, setup, isMain ? 'skillMdBytes' : 'skillBytes', entry.source);
    if (isMain) verify(got.bytes, url, remote.digest);
    await cache.write([{ path: `${entry.root}/${path}`, data: got.bytes }]);
  }

  /** Sees to it that a file is in the cache, if the skill has it. */
  async function bring(entry: Entry, path: string): Promise<void> {
    const { remote } = entry;
    if (!remote || !(remote.archive || path === 'SKILL.md' || entry.resources.includes(path))) return;
    const place = `${entry.root}/${remote.archive ? 'SKILL.md' : path}`;
    const isCached = !!(await cache.stat(place));
    if (isCached && (remote.archive || remote.versioned || (remote.digest && path === 'SKILL.md'))) return;
    const work = once(place, isCached, () =>
      remote.archive ? fetchArchive(entry, remote) : fetchFile(entry, remote, path),
    );
    work.catch((thrown: object) => failedFor.set(thrown, entry));
    // Nothing vouches for the cached copy, so the server gets a moment to send a newer one.
    await (isCached
      ? within(
          GRACE_MS,
          work.catch(() => {}),
        )
      : work);
  }

  async function read(entry: Entry, path: string): Promise<Bytes | undefined> {
    if (entry.origin === 'built-in') return path === 'SKILL.md' ? encode(BUILT_IN_TEXT) : undefined;
    await bring(entry, path);
    return setup.volumes[entry.volume].read(`${entry.root}/${path}`);
  }

  /** Adds the files that are still to be fetched, with a `size` and `modified` of 0, to those that are stored. */
  function withUnfetched(entry: Entry, stored: FileInfo[]): FileInfo[] {
    if (entry.origin === 'built-in')
      return [{ path: 'SKILL.md', type: 'file', size: encode(BUILT_IN_TEXT).length, modified: 1 }];
    const expected = entry.remote && !(entry.remote.archive && stored.length) ? ['SKILL.md', ...entry.resources] : [];
    const files = new Map(
      expected.map((path): [string, FileInfo] => [path, { path, type: 'file', size: 0, modified: 0 }]),
    );
    for (const info of stored) {
      const path = info.path.slice(entry.root.length + 1);
      files.set(path, { ...info, path });
    }
    return [...files.values()];
  }

  /** What is known of a skill's files. It fetches nothing. */
  async function list(entry: Entry): Promise<FileInfo[]> {
    return withUnfetched(entry, await setup.volumes[entry.volume].list(entry.root, true));
  }

  /** Fetches for `entry` the files that were cached of its version at `oldRoot`, so that it still works offline. */
  async function carryOver(oldRoot: string, entry: Entry): Promise<void> {
    const paths = (await cache.list(oldRoot, true)).map(({ path }) => path.slice(oldRoot.length + 1));
    await pooled(entry.remote?.archive ? paths.slice(0, 1) : paths, 4, (path) => bring(entry, path).catch(() => {}));
  }

  return {
    read,
    carryOver,
    bring,
    list,
    withUnfetched,

    /**
     * Runs a job that looks up skills and reads them. An index may be older than what its server now has, so a failed
     * download earns one fresh look at it, and the job runs again if the skill has changed.
     */
    async current<T>(job: () => Promise<T>): Promise<T> {
      try {
        return await job();
      } catch (thrown) {
        const entry = failedFor.get(thrown as object);
        if (!entry || !OUTDATED.includes(diagnose(thrown, '').code)) throw thrown;
        const isInUse = () => library.layered().all.get(folderOf(entry.meta.name))?.root === entry.root;
        if (isInUse()) await within(GRACE_MS * 3, recheck(entry));
        if (isInUse()) throw thrown;
        return job();
      }
    },

    /** Replaces in the cache the versions that a source no longer lists. */
    async renew(source: Source): Promise<void> {
      if (!('url' in source.input)) return;
      const stem = (root: string) => root.slice(0, root.lastIndexOf('@'));
      const entries = () => [...library.stored().own.values(), ...(source.listing?.entries ?? [])];
      const stored = (await cache.list(cacheOf(source.input), false)).filter(({ type }) => type === 'directory');
      const stale = () => {
        const used = new Set(entries().map(({ root }) => root));
        return stored.filter(({ path }) => !used.has(path));
      };
      const newer = new Map(entries().map((entry) => [stem(entry.root), entry]));
      await pooled(stale(), 2, async ({ path }) => newer.has(stem(path)) && carryOver(path, newer.get(stem(path))!));
      await cache.write(stale().map(({ path }) => ({ path, data: null })));
    },

    /** Every file of a skill. One that its source names but does not have is left out. */
    async readAll(entry: Entry): Promise<Map<string, Bytes>> {
      await bring(entry, 'SKILL.md');
      const files = new Map<string, Bytes>();
      await pooled(await list(entry), 8, async ({ path }) => {
        const bytes = await read(entry, path).catch((thrown) => {
          if (!['not_found', 'html_page'].includes(diagnose(thrown, path).code)) throw thrown;
        });
        if (bytes) files.set(path, bytes);
      });
      return files;
    },

    /** A skill's instructions, fields and resources. The name and description stay those of the catalog. */
    async open(entry: Entry) {
      const path = entry.remote?.url ?? entry.source;
      try {
        const bytes = await read(entry, 'SKILL.md');
        if (!bytes) throw problem('not_found', path, 'The skill is no longer in storage. Add it again.', 'not_found');
        const { name, description } = entry.meta;
        const parsed = parseSkill(bytes, { path, fallbackName: name, limits: setup.limits });
        if (!parsed.meta) throw problem(parsed.diagnostics.at(-1)!.code, path, parsed.diagnostics.at(-1)!.message);
        const modelInvocable = entry.meta.modelInvocable && parsed.meta.modelInvocable;
        const userInvocable = entry.meta.userInvocable && parsed.meta.userInvocable;
        const meta = { ...entry.meta, ...parsed.meta, name, description, modelInvocable, userInvocable };
        const resources = (await list(entry)).flatMap(({ path }) => (path === 'SKILL.md' ? [] : [path])).sort();
        if (entry.remote)
          learn(entry, { meta, resources, diagnostics: entry.diagnostics.length ? [] : parsed.diagnostics });
        return { meta, resources, body: parsed.body };
      } catch (thrown) {
        learn(entry, { diagnostics: [diagnose(thrown, path)] });
        throw thrown;
      }
    },
  };
}
