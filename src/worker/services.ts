import { Journal } from '../agent/journal.js';
import { Threads } from '../agent/threads.js';
import { prepareMessage } from '../agent/user-message.js';
import { normalize } from '../fs/path.js';
import type { CompileRegex } from '../fs/search.js';
import type { Config, ModelConfig, SubagentConfig } from '../protocol/config.js';
import type { JsonSchema } from '../protocol/content.js';
import type { Services } from '../protocol/rpc.js';
import { Database } from '../store/database.js';
import { expandSkillCommand } from '../tools/skills.js';
import { filesApi, openStorage } from './files.js';
import { chunkLoader } from './load.js';
import { openModel } from './models.js';
import { publish, unpack } from './page-link.js';
import { mainProfile } from './profiles.js';
import { openSkills, skillsApi, type Skills } from './skills.js';

/** Opens storage and wires the parts together. */
export async function startServices(config: Config): Promise<Services> {
  const { limits, interruptOn, hooks } = config;
  const db = await Database.open(config.name, config.user);
  const load = chunkLoader(config.assets);
  const storage = await openStorage(db, config, load);
  const compile: CompileRegex = async (pattern) => (await load('regex')).compile(pattern);
  const upkeep = () => load('upkeep');
  const localFolders = Object.keys(config.mounts).filter((path) => config.mounts[path]!.type === 'folder');
  const modelOf = (model: ModelConfig) => openModel(model, config.origin, load);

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
  const profile = mainProfile({ config, storage, load, compile, localFolders, modelOf, skillsOf });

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
  const threads = new Threads({ db, profile, surroundings, tmp: storage.tmp, upkeep, publish });
  const expand = (text: string) => expandSkillCommand(library, profile, text);

  return {
    skills: skillsApi(library),
    files: filesApi(storage, compile),
    threads: {
      list: () => threads.list(),
      run(id, runId, input) {
        const { message, format } = unpack(input);
        const prepare =
          message && (() => prepareMessage(message, format?.schema, surroundings(id), profile, expand, config.context));
        return threads.run(id, runId, prepare, format?.check);
      },
      decide: (...args) => threads.decide(...args),
      stop: (id) => threads.stop(id),
      messages: (...args) => threads.messages(...args),
      state: (id) => threads.state(id),
      fork: (...args) => threads.fork(...args),
      close: () => threads.close(),
      delete: (id) => threads.delete(id),
    },
  };
}
