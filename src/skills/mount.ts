import { childrenOf, directory, readMany, type Backend } from '../fs/backend.js';
import { isWithin, prefixOf } from '../fs/path.js';
import type { Bytes, FileInfo } from '../protocol/files.js';
import type { Contents } from './contents.js';
import { planEdit } from './edit.js';
import { diagnose, type Entry } from './entry.js';
import type { Library } from './library.js';
import type { InTurn } from './manage.js';
import { pooled } from './pool.js';
import { FILES } from './user-layer.js';

const BATCH = 500;

/**
 * `/skills`: the top version of each skill that is turned on, and the folders that have no SKILL.md yet.
 * Listing `/skills` fetches nothing; a file that is still to be fetched has a `size` and `modified` of 0.
 */
export function openMount(
  library: Library,
  contents: Contents,
  inTurn: InTurn,
): Required<Omit<Backend, 'open' | 'scan'>> {
  const { volumes } = library.setup;
  const visible = () => [...library.layered().all].filter(([folder]) => library.isOn(folder));
  const outer = (info: FileInfo) => ({ ...info, path: info.path.slice(FILES.length) });
  const isDraft = (path: string) => {
    const folder = path.split('/')[1]!;
    return !library.layered().all.has(folder) && !library.pinned.has(folder);
  };

  function locate(path: string): { folder: string; inner: string; entry?: Entry } {
    const [, folder = '', ...rest] = path.split('/');
    return {
      folder,
      inner: rest.join('/'),
      entry: library.isOn(folder) ? library.layered().all.get(folder) : undefined,
    };
  }

  /** Every file, with one scan of each volume. */
  async function listAll(): Promise<FileInfo[]> {
    const [own, ...others] = await Promise.all([
      volumes.user.list(FILES, true),
      volumes.cache.list('/', true),
      volumes.scratch.list('/', true),
    ]);
    const byRoot = new Map<string, FileInfo[]>();
    for (const info of [own, ...others].flat()) {
      const root = info.path.split('/', 3).join('/');
      (byRoot.get(root) ?? byRoot.set(root, []).get(root)!).push(info);
    }
    const files = visible().flatMap(([folder, entry]) =>
      contents
        .withUnfetched(entry, byRoot.get(entry.root) ?? [])
        .map((info) => ({ ...info, path: `/${folder}/${info.path}` })),
    );
    return files.concat(own.map(outer).filter(({ path }) => isDraft(path)));
  }

  /** The files of one skill. An archive is fetched only if its index does not say what is in it. */
  async function listSkill(folder: string, entry: Entry): Promise<FileInfo[]> {
    if (entry.remote?.archive && !entry.resources.length) await contents.bring(entry, 'SKILL.md');
    return (await contents.list(entry)).map((info) => ({ ...info, path: `/${folder}/${info.path}` }));
  }

  async function read(path: string): Promise<Bytes | undefined> {
    await library.settle();
    const { entry, inner } = locate(path);
    if (entry) return inner ? contents.read(entry, inner) : undefined;
    return isDraft(path) ? volumes.user.read(FILES + path) : undefined;
  }

  async function stat(path: string): Promise<FileInfo | undefined> {
    await library.settle();
    const { folder, inner, entry } = locate(path);
    if (!folder || (entry && !inner)) return directory(path);
    if (!entry || entry.volume === 'user') {
      const info = (entry || isDraft(path)) && (await volumes.user.stat(FILES + path));
      return info ? outer(info) : undefined;
    }
    const isKnownFolder = entry.resources.some((resource) => resource.startsWith(`${inner}/`));
    if (isKnownFolder) return directory(path);
    await contents.bring(entry, inner);
    const info = (await listSkill(folder, entry)).find((file) => isWithin(file.path, path));
    return info && (info.path === path ? info : directory(path));
  }

  async function list(path: string, deep: boolean): Promise<FileInfo[]> {
    await library.settle();
    const { folder, entry } = locate(path);
    if (!folder && deep) return listAll();
    if (entry) {
      const files = (await listSkill(folder, entry)).filter((info) => info.path.startsWith(prefixOf(path)));
      return deep ? files : childrenOf(path, files);
    }
    const drafts = (await volumes.user.list(folder ? FILES + path : FILES, deep))
      .map(outer)
      .filter((info) => isDraft(info.path));
    return folder ? drafts : [...visible().map(([folder]) => directory(`/${folder}`)), ...drafts];
  }

  return {
    read: (path) => contents.current(() => read(path)),
    stat: (path) => contents.current(() => stat(path)),
    list: (path, deep) => contents.current(() => list(path, deep)),

    async *readMany(files) {
      /** The sources that gave no answer. Each further request could take as long to fail. */
      const down = new Set<string>();
      /** A skill that cannot be fetched must not fail a search of all the others. */
      async function tryRead(path: string): Promise<Bytes | undefined> {
        const { entry, inner } = locate(path);
        if (entry?.remote && down.has(entry.source)) return volumes.cache.read(`${entry.root}/${inner}`);
        return contents
          .current(() => read(path))
          .catch((thrown) => {
            if (entry && diagnose(thrown, path).code === 'unreachable') down.add(entry.source);
            return undefined;
          });
      }
      for (let start = 0; start < files.length; start += BATCH) {
        const batch = files.slice(start, start + BATCH);
        const found = new Map<string, Bytes | undefined>();
        const [own, others] = [true, false].map((wanted) =>
          batch.filter(({ path }) => (locate(path).entry?.volume === 'user') === wanted),
        );
        for await (const [path, data] of readMany(
          volumes.user,
          own!.map((info) => ({ ...info, path: FILES + info.path })),
        )) {
          found.set(path.slice(FILES.length), data);
        }
        await pooled(others!, 8, async ({ path }) => found.set(path, await tryRead(path)));
        for (const { path } of batch) if (found.get(path)) yield [path, found.get(path)!];
      }
    },

    review: async (changes) => (await contents.current(() => planEdit(library, contents, changes))).remarks,

    write: (changes, alongside) =>
      contents.current(() =>
        inTurn(async () => {
          await volumes.user.write((await planEdit(library, contents, changes)).changes, alongside);
          await library.saved();
        }),
      ),
  };
}
