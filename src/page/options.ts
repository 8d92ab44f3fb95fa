import type { Config, Permission } from '../protocol/config.js';
import { DEFAULT_LIMITS, type Limits } from '../protocol/limits.js';
import type { SkillInput } from '../protocol/skills.js';
import type { McpConfig } from '../protocol/tools.js';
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

/** An MCP server that speaks Streamable HTTP and allows this origin by CORS. */
export interface McpServer {
  url: string | URL;
  /** A bearer token, or a function that is asked for one before each request. `refresh` says that the last was refused. */
  token?: string | ((request: { refresh: boolean }) => string | undefined | Promise<string | undefined>);
  headers?: Record<string, string>;
  /** How long a call may go with no answer and no progress. Default: 120. */
  timeoutSeconds?: number;
}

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
  /** MCP servers by name. A server's tools are named `mcp__<name>__<tool>`. */
  mcp?: Record<string, McpServer>;
  /** `true` lets the agent read this page and, with approval, act on it. `'read'` lets it only read. */
  page?: boolean | 'read';
  /** `false` leaves out the tools that the page registers with WebMCP. */
  webmcp?: boolean;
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
  'name user model systemPrompt skills pinnedSkills memory tools mcp page webmcp builtins interruptOn permissions network sandbox subagents mounts hooks context limits assets';
/** The names of the built-in tools. */
export const BUILTINS =
  'write_todos ls read_file write_file edit_file delete glob grep execute eval ask_user fetch_url activate_skill search_skills task manage_task search_tools call_tool'.split(
    ' ',
  );

/** The part of the configuration that the options alone decide. */
type Settings = Omit<Config, 'onSkills' | 'pageTools'>;

/** Checks the options and fills in the defaults. Throws `invalid_options`. The skills are in it once `reading` resolves. */
export function toConfig(options: AgentOptions): { config: Settings; reading: Promise<unknown> } {
  onlyKeys(options, 'createAgent', OPTIONS);
  for (const key of ['skills', 'pinnedSkills', 'memory', 'tools', 'builtins', 'subagents', 'permissions'] as const) {
    if (!Array.isArray(options[key] ?? [])) throw invalid(`${key} must be an array.`);
  }
  const { model = {}, context, page } = options;
  if (page && page !== true && page !== 'read') throw invalid('page must be true, false or "read".');
  const limits = toLimits(options.limits);
  const reads: Promise<unknown>[] = [];
  const resolve = (sources: SkillSource[]) => {
    const inputs: SkillInput[] = [];
    reads.push(...sources.map(async (source, index) => (inputs[index] = await toSkillInput(source, limits.dropFiles))));
    return inputs;
  };

  const config: Settings = {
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
    mcp: Object.fromEntries(Object.entries(options.mcp ?? {}).map(toMcp)),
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
  const known = [...BUILTINS, ...tools.map(({ spec }) => spec.name)];
  for (const name of [...Object.keys(config.interruptOn), ...(config.builtins ?? [])]) {
    // A rule may be for a tool that comes later, so only a name within two letters of a known one is a likely slip.
    const isNear = (other: string) => /^(?=\S{5})(.*).?.?(.*) \1.?.?\2$/i.test(`${name} ${other}`);
    if (!known.includes(name) && (known.some(isNear) || config.builtins?.includes(name)))
      console.warn(`deeptab: ${name} is not among ${known.join(' ')}`);
  }
  return { config, reading: Promise.all(reads) };
}

function toMcp([name, server]: [string, McpServer]): [string, McpConfig] {
  if (!server?.url) throw invalid(`mcp.${name} needs a url.`);
  onlyKeys(server, `mcp.${name}`, 'url token headers timeoutSeconds');
  return [name, { ...server, url: absolute(server.url, `mcp.${name}.url`) } as McpConfig];
}

/** Every object would become the same "[object Object]", and so share its storage. */
function toUser(user: unknown): string {
  if (user == null) return '';
  if (typeof user === 'string' || (typeof user === 'number' && !Number.isNaN(user))) return String(user);
  throw invalid("user must be a string or a number, such as the account's id.");
}

function toLimits(given: Partial<Limits> = {}): Limits {
  const limits = { ...DEFAULT_LIMITS };
  onlyKeys(given, 'limits', Object.keys(limits).join(' '));
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue;
    if (typeof value !== 'number' || !(value >= 0)) throw invalid(`limits.${name} must be a number, 0 or more.`);
    limits[name as keyof Limits] = value;
  }
  return limits;
}
