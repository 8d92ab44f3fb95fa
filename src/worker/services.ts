import { dateTopic, systemPrompt } from '../agent/prompt.js';
import type { Profile } from '../agent/session.js';
import { Journal } from '../agent/journal.js';
import { Threads } from '../agent/threads.js';
import { prepareMessage } from '../agent/user-message.js';
import { compilePolicy } from '../fs/permissions.js';
import type { CompileRegex } from '../fs/search.js';
import { anthropicModel } from '../model/anthropic.js';
import { pageModel } from '../model/page-model.js';
import type { Config, ModelConfig } from '../protocol/config.js';
import type { Services } from '../protocol/rpc.js';
import { fingerprint } from '../protocol/text.js';
import { Database } from '../store/database.js';
import { globFiles, grepFiles, ls } from '../tools/find-files.js';
import { memoryTopic } from '../tools/memory.js';
import { readFile } from '../tools/read-file.js';
import { siteTool } from '../tools/site.js';
import { expandSkillCommand, skillsTopic, skillTools } from '../tools/skills.js';
import { writeTodos } from '../tools/todos.js';
import { deleteFile, editFile, writeFile } from '../tools/write-files.js';
import { filesApi, openStorage } from './files.js';
import { chunkLoader } from './load.js';
import { publish, unpack } from './page-link.js';
import { openSkills, skillsApi } from './skills.js';

/** Opens storage and wires the parts together. */
export async function startServices(config: Config): Promise<Services> {
  const { limits, interruptOn, hooks } = config;
  const db = await Database.open(config.name, config.user);
  const load = chunkLoader(config.assets);
  const storage = openStorage(db, config);
  const compile: CompileRegex = async (pattern) => (await load('regex')).compile(pattern);
  const localFolders = Object.keys(config.mounts).filter((path) => config.mounts[path]!.type === 'folder');

  const has = (tool: string): boolean => tools.has(tool);
  const library = openSkills(config, storage, load, `${db.name}:skills`, has);
  const memory = memoryTopic({ ...config, has, load, files: storage.tree(), cache: storage.volume('fetched') });

  const modelOf = (model: ModelConfig) =>
    model.respond ? pageModel(model, model.respond) : anthropicModel(model, config.origin);
  const model = modelOf(config.model);
  const builtins = [
    writeTodos,
    ls,
    readFile,
    writeFile,
    editFile,
    deleteFile,
    globFiles,
    grepFiles(compile),
    ...skillTools(library),
  ].filter(({ spec }) => config.builtins?.includes(spec.name) ?? true);
  const tools = new Map([...builtins, ...config.tools.map(siteTool)].map((tool) => [tool.spec.name, tool]));
  const policy = compilePolicy(config.permissions, localFolders);
  const profile: Profile = {
    key: fingerprint(JSON.stringify([model.id, config.systemPrompt, config.builtins])),
    model,
    prompt: systemPrompt(config.systemPrompt, has),
    tools,
    declared: config.tools.map(({ spec }) => spec.name),
    topics: [skillsTopic(library, has, { policy }), memory, dateTopic],
    policy,
  };

  const surroundings = (threadId: string) => ({
    threadId,
    files: storage.tree(threadId),
    localFolders,
    writing: storage.writing,
    openJournal: (id: string) => Journal.open(db, id),
    limits,
    interruptOn,
    hooks,
  });
  const threads = new Threads({ db, profile, surroundings, tmp: storage.tmp, publish });

  return {
    skills: skillsApi(library),
    files: filesApi(storage, compile),
    threads: {
      list: () => threads.list(),
      run: (id, runId, input) =>
        threads.run(
          id,
          runId,
          input &&
            (() =>
              prepareMessage(unpack(input), surroundings(id), profile, (text) => expandSkillCommand(library, text))),
        ),
      decide: (...args) => threads.decide(...args),
      stop: (id) => threads.stop(id),
      messages: (...args) => threads.messages(...args),
      state: (id) => threads.state(id),
      delete: (id) => threads.delete(id),
    },
  };
}
