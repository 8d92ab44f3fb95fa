import { readMany, type Backend } from '../fs/backend.js';
import { decode, encode } from '../fs/bytes.js';
import type { Diagnostic, Skill, SkillInput } from '../protocol/skills.js';
import type * as Archives from './archives.js';
import type { Site } from './download.js';
import {
  cacheOf,
  diagnose,
  folderOf,
  FRESH_MS,
  RETRY_MS,
  SKILLS,
  STATE,
  within,
  type Entry,
  type Listing,
} from './entry.js';
import { toMeta } from './fields.js';
import { fetchIndex, indexURL } from './index-file.js';
import type * as Search from './search.js';
import type { openWork, Work } from './work.js';

/** All that a library needs from outside: its sources, its storage, and loaders for its lazy parts. */
export interface LibrarySetup extends Site {
  /** The site's sources. A later one wins. */
  sources: SkillInput[];
  /** The names of the site's skills that are always in context. */
  pinned: string[];
  /** Whether to offer the skill that teaches writing skills. */
  builtIn: boolean;
  /** Whether the agent has a tool that runs scripts. */
  canExecute(): boolean;
  /** `user` and `cache` last; `scratch` holds inline skills. */
  volumes: Record<Entry['volume'], Backend>;
  /** Links the tabs that share the volumes. */
  channel?: BroadcastChannel;
  load: {
    work(): Promise<{ openWork: typeof openWork }>;
    archives(): Promise<typeof Archives>;
    search(): Promise<typeof Search>;
  };
}

/** One of the site's sources, and what is known of it so far. */
export interface Source {
  input: SkillInput;
  listing?: Listing;
  /** Why the last attempt to read it failed. */
  failure?: Diagnostic;
  /** The read that is under way. */
  pending?: Promise<void>;
  checked: number;
}

/** What came to light when a skill was fetched. */
export type Learned = Partial<Pick<Entry, 'meta' | 'resources' | 'diagnostics'>>;

/** Which skills an agent has now. What reads or changes their files loads with `work()`. */
export type Library = ReturnType<typeof openLibrary>;

/** How long a direct question about skills waits for a source that has never answered. */
const PATIENCE_MS = 4000;

/** The skill that teaches writing skills, without its text, which loads when it is activated. */
export const BUILT_IN: Entry = {
  meta: toMeta({
    name: 'save-as-skill',
    description: 'Create or improve a skill. Use when asked to save a procedure for later or to change a skill.',
  }),
  resources: [],
  source: 'built-in',
  origin: 'built-in',
  version: '',
  volume: 'scratch',
  root: '/built-in',
  diagnostics: [],
};

/**
 * Layers the built-in skill, the site's sources and the user's own skills, each by its folder beneath `/skills`.
 * It starts reading at once. Whatever needs more than an index is in `work()`, which loads on first need.
 */
export function openLibrary(setup: LibrarySetup) {
  const { volumes, channel } = setup;
  const sources = setup.sources.map((input): Source => ({ input, checked: 0 }));
  const pinned = new Set(setup.pinned.map(folderOf));
  const listeners = new Set<() => void>();
  const learned = new Map<string, Learned>();
  const started = Date.now();
  let stored = { own: new Map<string, Entry>(), off: new Set<string>(), removed: new Set<string>() };
  let layers: { site: Map<string, Entry>; all: Map<string, Entry> } | undefined;
  let loading: Promise<Work> | undefined;
  let updated = 0;

  function changed(): void {
    layers = undefined;
    for (const listener of listeners) listener();
  }

  function work(): Promise<Work> {
    loading ??= setup.load.work().then(({ openWork }) => openWork(library));
    loading.catch(() => (loading = undefined));
    return loading;
  }

  async function readStored(withListings: boolean): Promise<void> {
    const next: typeof stored = { own: new Map(), off: new Set(), removed: new Set() };
    const cached = sources.map(async (source) => {
      const bytes =
        withListings && 'url' in source.input && (await volumes.cache.read(`${cacheOf(source.input)}/listing`));
      if (bytes) source.listing = JSON.parse(decode(bytes)) as Listing;
    });
    const own = async () => {
      for await (const [path, bytes] of readMany(volumes.user, await volumes.user.list(STATE, true))) {
        const [, , kind, folder] = path.split('/') as [string, string, keyof typeof stored, string];
        if (kind === 'own') next.own.set(folder, JSON.parse(decode(bytes)) as Entry);
        else next[kind].add(folder);
      }
    };
    await Promise.all([own(), ...cached]);
    stored = next;
    changed();
  }

  let ready = readStored(true);
  const reload = (withListings: boolean) => (ready = ready.catch(() => {}).then(() => readStored(withListings)));
  if (channel) channel.onmessage = () => void reload(true).catch(() => {});

  /** An index where it is expected needs no more code. Any other source, and any failure, gets the full reader. */
  async function fetchListing({ input, listing }: Source): Promise<Listing> {
    const index = 'url' in input && !input.digest && indexURL(input.url);
    const quick = index && (await fetchIndex(index, input, setup).catch(() => {}));
    return quick || (await work()).readListing(input, listing);
  }

  async function check(source: Source): Promise<void> {
    const { input } = source;
    try {
      await ready;
      const listing = await fetchListing(source);
      const [text, before] = [listing, source.listing].map((each) => JSON.stringify(each));
      if (text === before && !source.failure) return;
      Object.assign(source, { listing, failure: undefined });
      changed();
      if (!('url' in input) || text === before) return;
      await volumes.cache.write([{ path: `${cacheOf(input)}/listing`, data: encode(text!) }]);
      if (!before) return;
      channel?.postMessage(0);
      work()
        .then(({ renew }) => renew(source))
        .catch(() => {});
    } catch (thrown) {
      source.failure = diagnose(thrown, 'url' in input ? input.url : 'inline');
      changed();
    }
  }

  /** Reads again each source that was last read over `age` ago. One that failed is tried sooner. */
  async function revalidate(age = FRESH_MS): Promise<void> {
    for (const source of sources) {
      const due = Date.now() - source.checked >= (source.failure ? Math.min(age, RETRY_MS) : age);
      if (source.pending || !due || (source.listing && 'files' in source.input)) continue;
      source.checked = Date.now();
      source.pending = check(source).finally(() => (source.pending = undefined));
    }
    const installed = ready.then(async () => {
      if (Date.now() - updated < age) return;
      updated = Date.now();
      if ([...stored.own.values()].some(({ address }) => address)) await (await work()).update();
    });
    await Promise.allSettled([installed, ...sources.map(({ pending }) => pending ?? ready)]);
  }

  function layered() {
    if (layers) return layers;
    const entries = [...(setup.builtIn ? [BUILT_IN] : []), ...sources.flatMap(({ listing }) => listing?.entries ?? [])];
    const site = new Map(entries.map((entry) => [folderOf(entry.meta.name), entry]));
    const all = new Map([...site].filter(([folder]) => pinned.has(folder) || !stored.removed.has(folder)));
    for (const [folder, entry] of stored.own) if (!pinned.has(folder)) all.set(folder, entry);
    return (layers = { site, all: new Map([...all].sort(([a], [b]) => (a < b ? -1 : 1))) });
  }

  const isOn = (folder: string) => pinned.has(folder) || !stored.off.has(folder);

  const library = {
    setup,
    sources,
    pinned,
    /** By an entry's root. */
    learned,
    work,
    changed,
    revalidate,
    isOn,
    layered,
    stored: () => stored,

    /** Waits for storage and inline sources, and until `ms` after start for the sources that are not cached. */
    async settle(ms = PATIENCE_MS): Promise<void> {
      void revalidate();
      await ready.catch(() => reload(true));
      const waits = sources.map(async ({ input, listing, pending }) => {
        const left = started + ms - Date.now();
        if (pending && !listing) await ('files' in input ? pending : left > 0 && within(left, pending));
      });
      await Promise.all(waits);
    },

    /** Takes in a change to the user's volume, here and in other tabs. */
    async saved(): Promise<void> {
      channel?.postMessage(0);
      await reload(false);
    },

    describe(folder: string, entry: Entry): Skill {
      const { meta, resources = entry.resources } = learned.get(entry.root) ?? {};
      const { source, origin, trusted = false } = entry;
      return {
        ...(meta ?? entry.meta),
        resources,
        source,
        origin,
        trusted,
        directory: `${SKILLS}/${folder}`,
        enabled: isOn(folder),
        hasScripts: resources.some((path) => /^scripts\/|\.(?:py|sh|bash|[cm]?[jt]s)$/.test(path)),
        pinned: pinned.has(folder),
        restorable: entry === stored.own.get(folder) && layered().site.has(folder),
      };
    },

    subscribe(listener: () => void): () => void {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
  void revalidate();
  return library;
}
