import type { Config, Permission } from '../protocol/config.js';
import { DEFAULT_LIMITS, type Limits } from '../protocol/limits.js';
import type { SkillInput } from '../protocol/skills.js';
import { absolute, invalid, onlyKeys } from './invalid.js';
import { toModel, type ModelOptions } from './model.js';
import { toMount, type Mount } from './mounts.js';
import {
  toHooks,
  toNetwork,
  type NetworkOptions,
  toInterrupt,
  toPermissions,
  type Hooks,
  type InterruptRule,
} from './rules.js';
import { toSandbox, type SandboxOptions } from './sandbox-options.js';
import { toSkillInput } from './skill-input.js';
import type { SkillSource } from './skills.js';
import { toSubagent, type Subagent } from './subagents.js';
import { toSiteTools, type Tool } from './tool.js';

/** The options of `createAgent`. */
export interface AgentOptions {
  /** The storage namespace. Default: `default`. */
  name?: string;
  /** Who is signed in. Each user has storage, locks and channels of their own. */
  user?: string | number;
  model?: ModelOptions;
  /** Who the agent is and what it is for. It goes before deeptab's own guidance. */
  systemPrompt?: string;
  /** A later source wins. */
  skills?: SkillSource[];
  /** The names of skills among `skills` whose instructions are always in context, and which nothing can replace. */
  pinnedSkills?: string[];
  /** Paths and URLs of files that are always in context, besides `/memories/AGENTS.md`. */
  memory?: (string | URL)[];
  tools?: Tool[];
  /** The names of the built-in tools to offer. Default: all. */
  builtins?: string[];
  /** Which calls wait for the user, by tool name. */
  interruptOn?: Record<string, InterruptRule>;
  /** Rules for the agent's access to files. The first that matches decides. */
  permissions?: Permission[];
  /** Where `fetch_url` and scripts may send requests without asking. */
  network?: NetworkOptions;
  /** Where scripts run. `false` removes `execute` and `eval`. */
  sandbox?: boolean | SandboxOptions;
  subagents?: Subagent[];
  /** Other places for files, by the path at which they appear. */
  mounts?: Record<string, Mount>;
  hooks?: Hooks;
  /** Gives the page's state, as text or a value for JSON. It is appended to each message. */
  context?: () => unknown;
  limits?: Partial<Limits>;
  /** The URL of a copy of deeptab's `dist/` on this origin, for pages whose policy forbids `blob:` workers. */
  assets?: string;
}

const OPTIONS =
  'name user model systemPrompt skills pinnedSkills memory tools builtins interruptOn permissions network sandbox subagents mounts hooks context limits assets';
const BUILTINS =
  'write_todos ls read_file write_file edit_file delete glob grep execute eval ask_user fetch_url activate_skill search_skills task manage_task';

/** Checks the options and fills in the defaults. Throws `invalid_options`. The skills are in it once `reading` resolves. */
export function toConfig(options: AgentOptions): { config: Omit<Config, 'onSkills'>; reading: Promise<unknown> } {
  onlyKeys(options, 'createAgent', OPTIONS);
  for (const key of ['skills', 'pinnedSkills', 'memory', 'tools', 'builtins', 'subagents', 'permissions'] as const) {
    if (!Array.isArray(options[key] ?? [])) throw invalid(`${key} must be an array.`);
  }
  const { model = {}, context } = options;
  const limits = toLimits(options.limits);
  const reads: Promise<unknown>[] = [];
  const resolve = (sources: SkillSource[]) => {
    const inputs: SkillInput[] = [];
    reads.push(...sources.map(async (source, index) => (inputs[index] = await toSkillInput(source, limits.dropFiles))));
    return inputs;
  };

  const config: Omit<Config, 'onSkills'> = {
    name: options.name ?? 'default',
    user: toUser(options.user),
    origin: globalThis.location?.origin,
    assets: options.assets ? absolute(options.assets, 'assets').replace(/\/*$/, '/') : undefined,
    model: toModel(model),
    systemPrompt: options.systemPrompt ?? '',
    pinnedSkills: options.pinnedSkills ?? [],
    memory: (options.memory ?? []).map((source) => ({
      url: absolute(source, 'memory'),
      path: typeof source === 'string' && !/^(https?:)?\/\//i.test(source) ? source : undefined,
    })),
    tools: toSiteTools(options.tools ?? []),
    builtins: options.builtins,
    subagents: (options.subagents ?? []).map((subagent) => toSubagent(subagent, model, resolve)),
    interruptOn: Object.fromEntries(
      Object.entries(options.interruptOn ?? {}).map(([name, rule]) => [name, toInterrupt(name, rule)]),
    ),
    permissions: toPermissions(options.permissions),
    sandbox: toSandbox(options.sandbox),
    network: toNetwork(options.network),
    mounts: Object.fromEntries(Object.entries(options.mounts ?? {}).map(([path, mount]) => toMount(path, mount))),
    hooks: toHooks(options.hooks),
    context:
      context &&
      (async () => {
        const state = await context();
        return typeof state === 'string' ? state : state == null ? '' : JSON.stringify(state);
      }),
    limits,
    skills: resolve(options.skills ?? []),
  };
  const tools = [config.tools, ...config.subagents.map(({ ownTools = [] }) => ownTools)].flat();
  const known = [...BUILTINS.split(' '), ...tools.map(({ spec }) => spec.name)];
  // Not an error: a site may keep a rule for a tool that this page lacks.
  for (const name of [...Object.keys(config.interruptOn), ...(config.builtins ?? [])]) {
    if (!known.includes(name))
      console.warn(`deeptab: interruptOn or builtins names ${name}, but the tools are: ${known.join(' ')}`);
  }
  return { config, reading: Promise.all(reads) };
}

/** Every object would become the same "[object Object]", and so share its storage. */
function toUser(user: unknown): string {
  if (user == null) return '';
  if (typeof user === 'string' || (typeof user === 'number' && !Number.isNaN(user))) return String(user);
  throw invalid("user must be a string or a number, such as the account's id.");
}

function toLimits(given: Partial<Limits> = {}): Limits {
  const limits = { ...DEFAULT_LIMITS };
  for (const [name, value] of Object.entries(given)) {
    if (!(name in limits))
      throw invalid(`There is no limit named ${name}. The limits are ${Object.keys(limits).join(', ')}.`);
    if (value === undefined) continue;
    if (typeof value !== 'number' || !(value >= 0)) throw invalid(`limits.${name} must be a number, 0 or more.`);
    limits[name as keyof Limits] = value;
  }
  return limits;
}
