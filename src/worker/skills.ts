import type { Backend } from '../fs/backend.js';
import { memoryBackend } from '../fs/memory-backend.js';
import type { Config, SubagentConfig } from '../protocol/config.js';
import type { SkillsApi } from '../protocol/rpc.js';
import { openLibrary, type Library } from '../skills/library.js';
import type { Storage } from './files.js';
import type { Load } from './load.js';
import { unpack } from './page-link.js';

/** Some skills, and their files as they appear at `/skills`. */
export interface Skills {
  library: Library;
  mount: Backend;
}

/** Opens the main agent's skills or, apart from those, the ones that a subagent has sources for. */
export function openSkills(
  config: Config,
  storage: Storage,
  load: Load,
  partition: string,
  canExecute: () => boolean,
  subagent?: SubagentConfig,
): Skills {
  const suffix = subagent ? `:${subagent.name}` : '';
  const library = openLibrary({
    origin: config.origin,
    limits: config.limits,
    sources: subagent?.skillSources ?? config.skills,
    pinned: subagent ? [] : config.pinnedSkills,
    builtIn: !subagent && (config.builtins?.includes('write_file') ?? true),
    canExecute,
    volumes: {
      user: storage.volume(`skills${suffix}`),
      cache: storage.volume(`fetched${suffix}`),
      scratch: memoryBackend(),
    },
    channel: new BroadcastChannel(`${partition}:skills${suffix}`),
    load: { work: () => load('skills'), archives: () => load('archives'), search: () => load('skill-search') },
  });
  library.subscribe(() => storage.changed('skills', []));
  library.subscribe(() => void config.onSkills().catch(() => {}));

  const mount = async () => (await library.work()).mount;
  const lazy: Backend = {
    stat: async (path) => (await mount()).stat(path),
    list: async (path, deep) => (await mount()).list(path, deep),
    read: async (path) => (await mount()).read(path),
    review: async (changes) => (await mount()).review(changes),
    write: async (changes, alongside) => (await mount()).write(changes, alongside),
    async *readMany(files) {
      yield* (await mount()).readMany(files);
    },
  };
  return { library, mount: lazy };
}

/** What is behind `agent.skills`. */
export function skillsApi(library: Library): SkillsApi {
  const { work } = library;
  return {
    async list() {
      await library.settle();
      return Array.from(library.layered().all, ([folder, entry]) => library.describe(folder, entry));
    },
    add: async (input, calls) => (await work()).addFromPage(input, unpack(calls)),
    remove: async (name) => (await work()).remove(name),
    restore: async (name) => (await work()).restore(name),
    setEnabled: async (name, on) => (await work()).setEnabled(name, on),
    export: async (name) => (await work()).export(name),
    diagnostics: async () => (await work()).diagnostics(),
    async failures() {
      await library.settle();
      const found = library.sources.flatMap(({ listing, failure }) => listing?.diagnostics ?? failure ?? []);
      return found.filter(({ severity }) => severity === 'error');
    },
  };
}
