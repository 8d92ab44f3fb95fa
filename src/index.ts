export { createAgent } from './page/agent.js';
export type { Agent, AgentFiles, AgentKey, AgentPreferences, Run, SendOptions, Thread } from './page/api.js';
export type { ModelOptions } from './page/model.js';
export type { Backend, Mount } from './page/mounts.js';
export type { AgentOptions, McpServer } from './page/options.js';
export type { Hooks, InterruptRule, NetworkOptions } from './page/rules.js';
export type { Subagent } from './page/subagents.js';
export type { Infer, Schema, StandardSchema } from './page/schema.js';
export type { AgentSkills, SkillSource } from './page/skills.js';
export { tool, type Tool, type ToolCallContext } from './page/tool.js';
export type { AgentTools } from './page/tools-handle.js';
export type { PageModelReply, Permission, ToolCall } from './protocol/config.js';
export type { Block, Delta, JsonSchema, ModelRequest, ToolInput, Turn, Usage } from './protocol/content.js';
export { AgentError, type ErrorCode, type Failure } from './protocol/errors.js';
export type { AgentChange, AgentEvent } from './protocol/events.js';
export type { FileData, FileInfo, GrepMatch, GrepOptions } from './protocol/files.js';
export type { Limits } from './protocol/limits.js';
export type { KeyStatus } from './protocol/rpc.js';
export type { Diagnostic, Skill, SkillInstall, SkillProgress } from './protocol/skills.js';
export type {
  Approval,
  CallResult,
  Decision,
  Message,
  MessagePage,
  Part,
  RunResult,
  RunStatus,
  ThreadInfo,
  ThreadState,
  Todo,
} from './protocol/thread.js';
export type { McpState } from './protocol/tools.js';
