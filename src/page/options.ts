import type { Config, ModelConfig, PageModelReply, Permission } from '../protocol/config.js';
import type { Delta, ModelRequest, ToolInput } from '../protocol/content.js';
import { AgentError } from '../protocol/errors.js';
import { DEFAULT_LIMITS, type Limits } from '../protocol/limits.js';
import type { SkillSource } from './skills.js';
import { toSiteTool, type Tool } from './tool.js';

export interface ModelOptions {
  provider?: ModelConfig['provider'];
  /** Default: `claude-sonnet-5-6`. */
  id?: string;
  /** Your endpoint; it may be relative to the page. Default: the provider's own, which needs `apiKey`. */
  baseURL?: string;
  /** The visitor's own key, or a function that gives one for each request. It is kept in memory alone. */
  apiKey?: string | (() => string | Promise<string>);
  headers?: Record<string, string>;
  effort?: ModelConfig['effort'];
  /** Output tokens for each reply. Default: 32,000, or a quarter of the window if that is less. */
  maxTokens?: number;
  /** Default: 1,000,000 for Claude 4.6 and later, else 200,000. */
  contextWindow?: number;
  /** A model that runs on the page, in place of an endpoint. `emit` streams its reply. */
  respond?: (
    request: ModelRequest,
    call: { signal: AbortSignal; emit: (delta: Delta) => void },
  ) => PageModelReply | Promise<PageModelReply>;
}

/** `true` asks, `false` waives the default prompt, and a function decides from the input. One that throws denies the call. */
export type InterruptRule = boolean | { decide(input: ToolInput): boolean | Promise<boolean> }['decide'];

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
  permissions?: Permission[];
  limits?: Partial<Limits>;
  /** The URL of a copy of deeptab's `dist/` on this origin, for pages whose policy forbids `blob:` workers. */
  assets?: string;
}

export function invalid(fault: string): AgentError {
  return new AgentError('invalid_options', fault);
}

/** A blob worker has no base URL, so URLs are resolved here. */
export function absolute(url: string | URL, option: string): string {
  try {
    return new URL(url, globalThis.document?.baseURI ?? 'http://localhost').href;
  } catch {
    throw invalid(`${option} is not a URL: ${String(url)}`);
  }
}

/** Checks the options and fills in the defaults. Throws `invalid_options`. */
export function toConfig(options: AgentOptions): Omit<Config, 'skills' | 'onSkills'> {
  for (const key of ['skills', 'pinnedSkills', 'memory'] as const) {
    if (!Array.isArray(options[key] ?? [])) throw invalid(`${key} must be an array.`);
  }
  const tools = (options.tools ?? []).map(toSiteTool);
  const names = tools.map(({ spec }) => spec.name);
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice) throw invalid(`Two tools are named ${twice}. Give each a name of its own.`);

  return {
    name: options.name ?? 'default',
    user: toUser(options.user),
    origin: globalThis.location?.origin,
    assets: options.assets ? absolute(options.assets, 'assets').replace(/\/*$/, '/') : undefined,
    model: toModel(options.model ?? {}),
    systemPrompt: options.systemPrompt ?? '',
    pinnedSkills: options.pinnedSkills ?? [],
    memory: (options.memory ?? []).map((source) => ({
      url: absolute(source, 'memory'),
      path: typeof source === 'string' && !/^(https?:)?\/\//i.test(source) ? source : undefined,
    })),
    tools,
    builtins: options.builtins,
    subagents: [],
    interruptOn: Object.fromEntries(
      Object.entries(options.interruptOn ?? {}).map(([name, rule]) => [name, toInterrupt(name, rule)]),
    ),
    permissions: toPermissions(options.permissions),
    mounts: {},
    hooks: {},
    limits: toLimits(options.limits),
  };
}

/** Every object would become the same "[object Object]", and so share its storage. */
function toUser(user: unknown): string {
  if (user == null) return '';
  if (typeof user === 'string' || typeof user === 'number') return String(user);
  throw invalid("user must be a string or a number, such as the account's id.");
}

export function toModel(model: ModelOptions): ModelConfig {
  const { id = 'claude-sonnet-5-6', provider = 'anthropic', baseURL } = model;
  if (typeof model !== 'object' || provider !== 'anthropic')
    throw invalid('model must be an object whose provider is "anthropic".');
  for (const key of ['maxTokens', 'contextWindow'] as const) {
    const value = model[key];
    if (value !== undefined && !(Number.isInteger(value) && value > 0))
      throw invalid(`model.${key} must be a positive whole number.`);
  }
  return { ...(model as ModelConfig), id, baseURL: baseURL ? absolute(baseURL, 'model.baseURL') : undefined };
}

function toInterrupt(name: string, rule: InterruptRule): Config['interruptOn'][string] {
  if (typeof rule === 'function') return async (input) => !!(await rule(input));
  if (typeof rule === 'boolean' || rule === undefined) return rule;
  throw invalid(`interruptOn.${name} must be true, false or a function.`);
}

/** A rule with a slip in it would protect nothing, so it is refused. */
export function toPermissions(rules: Permission[] = []): Permission[] {
  for (const [index, { operations, paths, mode = 'allow' }] of rules.entries()) {
    const all = (list: unknown, form: RegExp) =>
      Array.isArray(list) && list.length && list.every((item) => form.test(item));
    if (!all(operations, /^(read|write)$/) || !all(paths, /^(\/|\*\*\/)/) || !all([mode], /^(allow|ask|deny)$/)) {
      throw invalid(
        `permissions[${index}] needs operations from "read" and "write", paths that start with / or **/, and a mode of "allow", "ask" or "deny".`,
      );
    }
  }
  return rules;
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
