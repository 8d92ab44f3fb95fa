import { dateTopic, SUBAGENT_ROLE, systemPrompt } from '../agent/prompt.js';
import type { Profile, Session } from '../agent/session.js';
import { runSubagent, type Kind } from '../agent/subagent.js';
import type { Tool } from '../agent/tool.js';
import type { Briefing, Topic } from '../agent/topic.js';
import { compilePolicy, narrow, type Policy } from '../fs/permissions.js';
import type { CompileRegex } from '../fs/search.js';
import type { Model } from '../model/model.js';
import type { Config, ModelConfig, Permission, SubagentConfig } from '../protocol/config.js';
import type { Task } from '../protocol/entries.js';
import { AgentError } from '../protocol/errors.js';
import { fingerprint } from '../protocol/text.js';
import { askUser } from '../tools/ask-user.js';
import { fetchUrl } from '../tools/fetch-url.js';
import { globFiles, grepFiles, ls } from '../tools/find-files.js';
import { memoryTopic } from '../tools/memory.js';
import { callTool, searchTools } from '../tools/more-tools.js';
import { readFile } from '../tools/read-file.js';
import { siteTool } from '../tools/site.js';
import { skillsTopic, skillTools } from '../tools/skills.js';
import { manageTask, taskTool } from '../tools/task.js';
import { writeTodos } from '../tools/todos.js';
import { deleteFile, editFile, writeFile } from '../tools/write-files.js';
import type { Storage } from './files.js';
import type { Load } from './load.js';
import { sandboxOf } from './sandbox.js';
import type { Skills } from './skills.js';
import type { LazyToolbox } from './toolbox.js';

const GENERAL: SubagentConfig = { name: 'general-purpose', description: 'The default. Has your tools and skills.' };

const NO_LATE_TOOLS: Briefing = {
  facts: {},
  introduce: () => '',
  announce: () => 'The tools that the page had added are unavailable now.',
};

interface Parts {
  config: Config;
  storage: Storage;
  load: Load;
  toolbox: LazyToolbox;
  compile: CompileRegex;
  localFolders: string[];
  modelOf: (config: ModelConfig) => Model;
  /** The main agent's skills, or those of a subagent that has sources of its own. */
  skillsOf: (subagent?: SubagentConfig) => Skills;
}

/** What sets one agent apart from another. */
interface Traits {
  role: string;
  model: Model;
  policy: Policy;
  siteTools: Tool[];
  hasBuiltin: (name: string) => boolean;
  /** Whether a tool that the site adds or a server brings is for this agent. */
  inherits: (name: string) => boolean;
  skills: Skills;
  skillNames?: string[];
  scratch: string;
  depth: number;
}

/** The main agent's profile. Each subagent's is made from its parent's, which it can only narrow. */
export function mainProfile({
  config,
  storage,
  load,
  toolbox,
  compile,
  localFolders,
  modelOf,
  skillsOf,
}: Parts): Profile {
  const kinds = [...new Map([GENERAL, ...config.subagents].map((kind) => [kind.name, kind])).values()];
  const sandbox = sandboxOf(config, storage, load);
  const shared = [
    writeTodos,
    ls,
    readFile,
    writeFile,
    editFile(() => load('edit')),
    deleteFile,
    globFiles,
    grepFiles(compile),
    ...sandbox.tools,
    askUser,
    fetchUrl(config.network, () => load('web-page')),
    searchTools,
    callTool,
  ];
  const delegation = [taskTool(kinds), manageTask];

  function profileOf(traits: Traits): Profile {
    const { role, model, policy, siteTools, skills, skillNames, depth } = traits;
    const deepest = depth >= config.limits.subagentDepth;
    const builtins = [...shared, ...skillTools(skills.library)].filter(({ spec }) => traits.hasBuiltin(spec.name));
    if (traits.hasBuiltin('task'))
      builtins.push(...delegation.map((tool): Tool => (deepest ? { ...tool, unlisted: true } : tool)));
    const tools = new Map([...builtins, ...siteTools].map((tool) => [tool.spec.name, tool]));
    const has = (name: string) => tools.has(name) && !tools.get(name)!.unlisted;
    const read = async (path: string) =>
      (policy({ operation: 'read', path }) ?? 'allow') === 'allow' ? storage.tree().read(path) : undefined;
    const memory = memoryTopic({ ...config, has, load, files: { read }, cache: storage.volume('fetched') });
    const fixed = { tools, declared: siteTools.map(({ spec }) => spec.name), inherits: traits.inherits };
    const now = () => toolbox.box?.view(fixed);
    const late = async () => (await toolbox.ready(), now());
    const lateTopic: Topic = { name: 'tools', live: true, read: async () => (await late())?.brief() ?? NO_LATE_TOOLS };
    const children = new Map<SubagentConfig, Profile>();

    function kindOf({ run }: Session, { agent, skill }: Task): Kind {
      // A skill may name an agent of another harness, such as Explore.
      const kind = kinds.find(({ name }) => name === agent) ?? (skill || !agent ? kinds[0] : undefined);
      if (!kind) throw new AgentError('not_found', `The subagent type ${agent} is gone, so its task cannot go on.`);
      if (!children.has(kind)) children.set(kind, profileOf(narrowed(traits, kind)));
      const files = kind.skillSources && storage.tree(run.threadId, { '/skills': skillsOf(kind).mount });
      return { name: kind.name, profile: children.get(kind)!, format: kind.format, files };
    }

    return {
      key: fingerprint(
        JSON.stringify([model.id, role, config.builtins, kinds.map(({ name, description }) => [name, description])]),
      ),
      model,
      prompt: systemPrompt(role, has),
      get tools() {
        return (now() ?? fixed).tools;
      },
      get declared() {
        return (now() ?? fixed).declared;
      },
      late,
      topics: [skillsTopic(skills.library, has, { policy, skills: skillNames }), lateTopic, memory, dateTopic],
      policy,
      scratch: traits.scratch,
      skills: skillNames,
      warm: tools.has('execute') ? sandbox.warm : undefined,
      delegate: async (parent, task, ...rest) => runSubagent(parent, task, kindOf(parent, task), ...rest),
    };
  }

  function narrowed(parent: Traits, kind: SubagentConfig): Traits {
    const named = (name: string) => kind.toolNames?.includes(name) ?? true;
    const inherited = (name: string) => ((kind.toolNames ?? kind.ownTools) ? kind.toolNames?.includes(name) : true);
    // The site gave these to the subagent, so the main agent may start it with them. No other parent gains by it.
    const own = (kind.ownTools ?? []).filter(
      ({ spec }) => !parent.depth || parent.siteTools.some((tool) => tool.spec.name === spec.name),
    );
    const skillNames =
      kind.skillNames?.filter((name) => parent.skillNames?.includes(name) ?? true) ?? parent.skillNames;
    // What its parent and its siblings set aside may quote files that it is denied.
    const rules = kind.permissions ?? [];
    const scratch = rules.length ? `${parent.scratch}/agents/${fingerprint(kind.name)}` : parent.scratch;
    const asides: Permission[] = [
      { operations: ['read', 'write'], paths: [scratch] },
      { operations: ['read', 'write'], paths: [`${parent.scratch}/{results,messages,history,agents}`], mode: 'deny' },
    ];
    return {
      scratch,
      role: [kind.systemPrompt ?? config.systemPrompt, SUBAGENT_ROLE].filter(Boolean).join('\n\n'),
      model: kind.model ? modelOf(kind.model) : parent.model,
      policy: narrow(parent.policy, compilePolicy(rules.length ? [...asides, ...rules] : [], localFolders)),
      siteTools: [...parent.siteTools.filter(({ spec }) => inherited(spec.name)), ...own.map(siteTool)],
      hasBuiltin: (name) =>
        parent.hasBuiltin(name) &&
        (named(name) || (name === 'activate_skill' && !!(kind.skillNames?.length ?? kind.skillSources))),
      inherits: (name) => parent.inherits(name) && !!inherited(name),
      skills: kind.skillSources ? skillsOf(kind) : parent.skills,
      skillNames,
      depth: parent.depth + 1,
    };
  }

  return profileOf({
    role: config.systemPrompt,
    model: modelOf(config.model),
    policy: compilePolicy(config.permissions, localFolders),
    siteTools: config.tools.map(siteTool),
    // A server can have more tools than a prompt holds.
    hasBuiltin: (name) =>
      (config.builtins?.includes(name) ?? true) || (/_tools?$/.test(name) && Object.keys(config.mcp).length > 0),
    inherits: () => true,
    skills: skillsOf(),
    scratch: '/tmp',
    depth: 0,
  });
}
