import type { Change } from '../fs/backend.js';
import { decode, encode, toBytes } from '../fs/bytes.js';
import { AgentError } from '../protocol/errors.js';
import type { Diagnostic, SkillAddress, SkillInput, SkillInstall } from '../protocol/skills.js';
import type { Contents } from './contents.js';
import { cacheOf, diagnose, error, folderOf, shadowed, warning, type Entry } from './entry.js';
import type { Library } from './library.js';
import { filesOf, fromFiles, orNoSkills, type Haul, type Offer, type OnProgress } from './offers.js';
import { pooled } from './pool.js';
import { fromURL } from './sources.js';
import { erase, FILES, mark, pinnedMessage, record, refusePinned, removal, rootOf } from './user-layer.js';

/** Runs changes to the user's volume one after another. */
export type InTurn = <T>(job: () => Promise<T>) => Promise<T>;

/** In the cache: the version at which a source of the user's was last read. */
const versionPath = (address: SkillAddress) => `${cacheOf(address)}-version`;

/** What the user can do with skills. Each change is one write to the user's volume, so it is all or nothing. */
export function openManager(library: Library, contents: Contents, inTurn: InTurn) {
  const { setup } = library;
  const { user, cache } = setup.volumes;

  /** Writes to the user's volume, then drops from the cache whichever of `replaced` nothing uses any more. */
  async function commit(changes: Change[], replaced: Entry[] = []): Promise<void> {
    await user.write(changes);
    await library.saved();
    const { site, all } = library.layered();
    const used = new Set([...site.values(), ...all.values()].map(({ root }) => root));
    const unused = replaced.filter(({ remote, root }) => remote && !used.has(root));
    if (unused.length) await cache.write(unused.map(({ root }) => ({ path: root, data: null })));
  }

  async function save(offers: Offer[], address?: SkillAddress, version?: string): Promise<void> {
    const replaced = offers.flatMap(({ entry }) => library.stored().own.get(folderOf(entry.meta.name)) ?? []);
    // A removal costs the store several requests, even where there is nothing to remove.
    const present = new Set((await user.list(FILES, false)).map(({ path }) => path));
    const changes = offers.flatMap((offer) => {
      const { entry } = offer;
      const folder = folderOf(entry.meta.name);
      Object.assign(
        entry,
        { origin: 'user', trusted: false, address },
        !entry.remote && { volume: 'user', root: rootOf(folder) },
      );
      const cleared = present.has(rootOf(folder)) ? [{ path: rootOf(folder), data: null }] : [];
      return [...cleared, record(folder, entry), ...(entry.remote ? [] : filesOf(offer))];
    });
    const cached = offers.filter(({ entry }) => entry.remote).flatMap(filesOf);
    if (cached.length) await cache.write(cached);
    if (changes.length) await commit(changes, replaced);
    if (address && version) await cache.write([{ path: versionPath(address), data: encode(version) }]);
  }

  /** Reads the small files of a drop, so that one which cannot be read costs only its own skill. */
  async function readable({ offers, diagnostics }: Haul, onProgress?: OnProgress): Promise<Offer[]> {
    const jobs = offers.flatMap((offer) => Array.from(offer.files, ([path, data]) => ({ offer, path, data })));
    const failed = new Set<Offer>();
    let done = 0;
    await pooled(jobs, 32, async ({ offer, path, data }) => {
      try {
        if (data instanceof Blob && data.size < 1 << 20) offer.files.set(path, await toBytes(data));
      } catch (thrown) {
        failed.add(offer);
        diagnostics.push(diagnose(thrown, `${offer.entry.source}/${path}`));
      }
      onProgress?.(++done, jobs.length);
    });
    return offers.filter((offer) => !failed.has(offer));
  }

  async function named(name: string): Promise<[folder: string, entry: Entry]> {
    await library.settle();
    const folder = folderOf(name);
    const entry = library.layered().all.get(folder);
    if (!entry) throw new AgentError('not_found', `There is no skill "${name}". agent.skills.list() gives the names.`);
    return [folder, entry];
  }

  /** Looks for newer versions of the skills that the user added from one address. */
  async function updateFrom(address: SkillAddress): Promise<void> {
    const known = await cache.read(versionPath(address));
    const haul = await fromURL(address, setup, { known: known && decode(known) });
    if (!haul) return;
    await pooled(haul.offers, 2, async ({ entry }) => {
      const own = library.stored().own.get(folderOf(entry.meta.name));
      if (own?.remote && own.address?.url === address.url && own.root !== entry.root)
        await contents.carryOver(own.root, entry);
    });
    await inTurn(async () => {
      const newer = haul.offers.filter(({ entry }) => {
        const own = library.stored().own.get(folderOf(entry.meta.name));
        return (
          own?.address?.url === address.url &&
          (own.version !== entry.version || !entry.remote || own.root !== entry.root)
        );
      });
      await save(newer, address, haul.version);
    });
  }

  return {
    /** A source or skill that cannot be read gives diagnostics. Only a failure of storage throws. */
    async add(input: SkillInput, onProgress?: OnProgress): Promise<SkillInstall> {
      const address = 'url' in input ? input : undefined;
      let haul: Haul;
      try {
        haul =
          'url' in input
            ? (await fromURL(input, setup, { onProgress }))!
            : await fromFiles(input, setup, (done) => onProgress?.(done, 0));
      } catch (thrown) {
        if (!(thrown as { diagnostic?: Diagnostic }).diagnostic) throw thrown;
        return { added: [], diagnostics: [diagnose(thrown, '')] };
      }
      const { diagnostics } = address ? orNoSkills(haul, address.url) : haul;
      const offers = new Map<string, Offer>();
      for (const offer of await readable(haul, address ? undefined : onProgress)) {
        const { meta, source } = offer.entry;
        const folder = folderOf(meta.name);
        if (offers.has(folder)) diagnostics.push(shadowed(meta.name, source, source));
        if (library.pinned.has(folder)) diagnostics.push(error('pinned', source, pinnedMessage(meta.name)));
        else offers.set(folder, offer);
      }
      await library.settle();
      return inTurn(async () => {
        for (const [folder, { entry }] of offers) {
          const below = library.layered().all.get(folder);
          diagnostics.push(...entry.diagnostics);
          if (!below || (below.origin === 'user' && below.source === entry.source)) continue;
          const { name } = entry.meta;
          diagnostics.push(
            library.stored().own.has(folder)
              ? warning(
                  'replaced',
                  below.source,
                  `This version of "${name}" was replaced by the one from ${entry.source}.`,
                )
              : shadowed(name, below.source, entry.source),
          );
        }
        await save([...offers.values()], address, haul.version);
        return {
          added: [...offers.keys()].map((folder) => library.describe(folder, library.stored().own.get(folder)!)),
          diagnostics,
        };
      });
    },

    /** Follows the sources that the user added, or `only` that one. One that is down leaves its skills as they are. */
    async update(only?: SkillAddress): Promise<void> {
      const addresses = [...library.stored().own.values()].flatMap(({ address }) =>
        address ? [[cacheOf(address), address] as const] : [],
      );
      await Promise.allSettled(Array.from(only ? [only] : new Map(addresses).values(), updateFrom));
    },

    remove: (name: string) =>
      inTurn(async () => {
        const [folder, entry] = await named(name);
        refusePinned(library, folder);
        await commit(removal(library, folder), [entry]);
      }),

    restore: (name: string) =>
      inTurn(async () => {
        await library.settle();
        const folder = folderOf(name);
        if (!library.layered().site.has(folder)) {
          throw new AgentError(
            'not_found',
            `The site has no skill "${name}" to restore. Use remove() to erase a skill.`,
          );
        }
        await commit([...erase(folder), mark('removed', folder, false)]);
      }),

    setEnabled: (name: string, on: boolean) =>
      inTurn(async () => {
        const [folder] = await named(name);
        if (!on) refusePinned(library, folder);
        await commit([mark('off', folder, !on)]);
      }),

    /** A zip with the skill's folder in it. */
    async export(name: string): Promise<File> {
      const folder = folderOf(name);
      const reading = contents.current(async () => contents.readAll((await named(name))[1]));
      const [files, { pack }] = await Promise.all([reading, setup.load.archives()]);
      const zip = pack(Array.from(files, ([path, data]) => [`${folder}/${path}`, data]));
      return new File([zip], `${folder}.skill`, { type: 'application/zip' });
    },

    async diagnostics(): Promise<Diagnostic[]> {
      await library.settle();
      const found = library.sources.flatMap(({ input, listing, failure }): Diagnostic[] => {
        if (failure && listing)
          return [
            ...listing.diagnostics,
            { ...failure, severity: 'warning', message: `${failure.message} The copy from before is in use.` },
          ];
        if (failure || listing) return listing?.diagnostics ?? [failure!];
        return [
          warning(
            'slow_source',
            'url' in input ? input.url : 'inline',
            'The server has not answered yet. Its skills are added when it does.',
          ),
        ];
      });
      const { all } = library.layered();
      for (const entry of [
        ...library.sources.flatMap(({ listing }) => listing?.entries ?? []),
        ...library.stored().own.values(),
      ]) {
        const { name } = entry.meta;
        const top = all.get(folderOf(name));
        found.push(...entry.diagnostics, ...(library.learned.get(entry.root)?.diagnostics ?? []));
        if (top && top !== entry) found.push(shadowed(name, entry.source, top.source));
      }
      for (const name of setup.pinned) {
        if (!all.has(folderOf(name)))
          found.push(error('pinned', name, `pinnedSkills names "${name}", but no source of the site has that skill.`));
      }
      return found;
    },
  };
}
