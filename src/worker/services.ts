import { Journal } from '../agent/journal.js';
import { Threads } from '../agent/threads.js';
import { normalize } from '../fs/path.js';
import type { CompileRegex } from '../fs/search.js';
import type { Config, ModelConfig, SubagentConfig } from '../protocol/config.js';
import type { JsonSchema } from '../protocol/content.js';
import { partitionOf, type Bulletin, type Services } from '../protocol/rpc.js';
import { Database } from '../store/database.js';
import { expandSkillCommand } from '../tools/skills.js';
import { filesApi, openStorage } from './files.js';
import { chunkLoader } from './load.js';
import { openModel } from './models.js';
import { notify, publish, shareWith } from './page-link.js';
import { mainProfile } from './profiles.js';
import { openSkills, skillsApi, type Skills } from './skills.js';
import { threadsApi } from './threads.js';
import { lazyToolbox } from './toolbox.js';
import { openKey, preferencesApi } from './visitor.js';

/** Opens storage and wires the parts together. */
export async function startServices(config: Config, ownKey?: string): Promise<Services> {
  const { limits, interruptOn, hooks } = config;
  const db = await Database.open(partitionOf(config), (erased) =>
    postMessage({ gone: erased ? 'erased' : 'upgraded' } satisfies Bulletin),
  );
  const load = chunkLoader(config.assets);
  const storage = await openStorage(db, config, load);
  const compile: CompileRegex = async (pattern) => (await load('regex')).compile(pattern);
  const upkeep = () => load('upkeep');
  const localFolders = Object.keys(config.mounts).filter((path) => config.mounts[path]!.type === 'folder');
  const modelOf = (model: ModelConfig) => openModel(key.supply(model), config.origin, load);

  const opened = new Map<SubagentConfig | undefined, Skills>();
  function skillsOf(subagent?: SubagentConfig): Skills {
    if (!opened.has(subagent))
      opened.set(
        subagent,
        openSkills(config, storage, load, db.name, () => profile.tools.has('execute'), subagent),
      );
    return opened.get(subagent)!;
  }
  const { library, mount } = skillsOf();
  storage.mounted['/skills'] = mount;
  const key = await openKey(storage, config.model, ownKey);
  const toolbox = lazyToolbox(config, load);
  const profile = mainProfile({ toolbox, config, storage, load, compile, localFolders, modelOf, skillsOf });

  const surroundings = (threadId: string) => ({
    threadId,
    files: storage.tree(threadId),
    localFolders,
    memory: ['/memories', ...config.memory.flatMap(({ path }) => (path ? [normalize(path)] : []))],
    writing: storage.writing,
    openJournal: (id: string) => Journal.open(db, id),
    upkeep,
    validate: async (schema: JsonSchema, value: unknown) => (await load('validator')).findFault(schema, value),
    limits,
    interruptOn,
    hooks,
  });
  const place = { db, profile, surroundings, publish };
  const threads = new Threads(place);
  shareWith((batch) => {
    threads.share(batch);
    if (batch.events.some(({ type }) => type === 'start' || type === 'end')) storage.announce('threads');
  });
  storage.watch((volume) => (volume === 'threads' ? notify(volume) : /^(files$|tmp:)/.test(volume) && notify('files')));
  const expand = (text: string) => expandSkillCommand(library, profile, text);
  const backup = async () => (await load('backup')).openBackup(db, storage);

  return {
    skills: skillsApi(library),
    tools: toolbox.api,
    files: filesApi(storage, compile),
    threads: threadsApi(threads, { ...place, config, storage, load, expand }),
    preferences: preferencesApi(storage),
    key: key.api,
    backup: {
      export: async () => (await backup()).export(),
      async import(zip) {
        await (await backup()).import(zip);
        for (const skills of opened.values()) await skills.library.saved();
      },
    },
    async close() {
      // Writes go in turn, so an empty one ends after the rest.
      await Promise.allSettled([threads.close(), storage.writing(() => db.write([], async () => {}))]);
    },
  };
}
