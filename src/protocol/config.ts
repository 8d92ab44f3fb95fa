import type { Block, Content, Delta, JsonSchema, ModelRequest, ToolInput, ToolSpec, Usage } from './content.js';
import type { Limits } from './limits.js';
import type { NetworkConfig, SandboxConfig } from './sandbox.js';
import type { MemorySource, SkillInput } from './skills.js';
import type { McpConfig, PageTools } from './tools.js';

/** What a call from the worker to the page can have besides its input. */
export interface PageCall {
  signal?: AbortSignal;
  emit?: (delta: Delta) => void;
}

/** A function that lives on the page. The worker calls it like its own. */
export type PageFunction<Input, Output> = (input: Input, call?: PageCall) => Promise<Output>;

/** The reply of a model that runs on the page. */
export interface PageModelReply {
  content: Block[];
  /** Default: `tool_use` if there are calls, else `end_turn`. */
  stop?: string;
  usage?: Partial<Usage>;
}

/** `ModelOptions` as the worker gets them: `id` is set, `baseURL` is absolute, and functions run on the page. */
export interface ModelConfig {
  provider?: 'anthropic' | 'openai';
  id: string;
  baseURL?: string;
  apiKey?: string | PageFunction<void, string>;
  headers?: Record<string, string>;
  effort?: 'low' | 'medium' | 'high' | 'xhigh' | 'max';
  maxTokens?: number;
  contextWindow?: number;
  timeoutMs?: number;
  extraBody?: Record<string, unknown>;
  respond?: PageFunction<ModelRequest, PageModelReply>;
}

/** A tool as the worker sees it when its code runs on the page. */
export interface SiteTool {
  spec: ToolSpec;
  readOnly: boolean;
  /** A Standard Schema's verdict, in place of the JSON Schema's: what is wrong, or undefined. */
  check?: PageFunction<unknown, string | undefined>;
  /** Says what a call would do, as the reason of its approval. */
  describe?: PageFunction<ToolInput, string>;
  /** Shows the user what a call would act on, until it is aborted. */
  preview?: PageFunction<ToolInput, void>;
  /** The result of a call during which the page unloads, for a tool that may cause that. */
  ifUnloaded?: string;
  /** Gives nothing once the tool has been removed. */
  run: PageFunction<{ input: ToolInput; callId: string }, Content | undefined>;
}

/** A rule for the agent's access to files. The first that matches decides. */
export interface Permission {
  operations: ('read' | 'write')[];
  /** Absolute glob patterns. `/a/**` covers `/a` too, and a directory's path covers all that is in it. */
  paths: string[];
  /** Default: `allow`. */
  mode?: 'allow' | 'ask' | 'deny';
}

/** A `Subagent` as the worker gets it, with what it borrows by name set apart from what it brings. */
export interface SubagentConfig {
  name: string;
  description: string;
  systemPrompt?: string;
  /** Names among the parent's tools. */
  toolNames?: string[];
  ownTools?: SiteTool[];
  /** Names among the parent's skills. */
  skillNames?: string[];
  skillSources?: SkillInput[];
  model?: ModelConfig;
  format?: JsonSchema;
  permissions?: Permission[];
}

/** A call, as hooks see it. */
export interface ToolCall {
  tool: string;
  input: ToolInput;
  callId: string;
  threadId: string;
}

/** A site's own backend, as the worker calls it. */
export interface SiteBackend {
  list: PageFunction<string, { path: string; size: number; modified?: number }[]>;
  read: PageFunction<string, Uint8Array | string | undefined>;
  write?: PageFunction<[string, Uint8Array<ArrayBuffer>], void>;
  remove?: PageFunction<string, void>;
}

/** What is behind a mount point. A folder's handle crosses to the worker; a site's backend stays on the page. */
export type MountConfig =
  { type: 'memory' } | { type: 'folder'; handle: FileSystemDirectoryHandle } | { type: 'site'; backend: SiteBackend };

/** The options of `createAgent`, checked, with defaults filled in and URLs made absolute. */
export interface Config {
  name: string;
  user: string;
  /** The page's origin. */
  origin: string;
  /** Where the site hosts a copy of `dist/`, ending in a slash. */
  assets?: string;
  model: ModelConfig;
  systemPrompt: string;
  skills: SkillInput[];
  pinnedSkills: string[];
  /** Called when the skills change. */
  onSkills: PageFunction<void, unknown>;
  memory: MemorySource[];
  tools: SiteTool[];
  pageTools: PageTools;
  mcp: Record<string, McpConfig>;
  builtins?: string[];
  subagents: SubagentConfig[];
  interruptOn: Record<string, boolean | PageFunction<ToolInput, boolean>>;
  permissions: Permission[];
  network: NetworkConfig;
  sandbox: SandboxConfig | false;
  mounts: Record<string, MountConfig>;
  hooks: {
    beforeTool?: PageFunction<ToolCall, { input?: ToolInput; deny?: string } | undefined>;
    afterTool?: PageFunction<ToolCall & { output: string; isError: boolean }, { output?: string } | undefined>;
  };
  context?: PageFunction<void, string>;
  limits: Limits;
}
