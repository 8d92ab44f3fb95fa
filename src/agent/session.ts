import type { Backend } from '../fs/backend.js';
import type { Policy } from '../fs/permissions.js';
import type { Model } from '../model/model.js';
import type { Config } from '../protocol/config.js';
import type { JsonSchema } from '../protocol/content.js';
import type { Task } from '../protocol/entries.js';
import type { AgentEvent } from '../protocol/events.js';
import type { Limits } from '../protocol/limits.js';
import type { Acting } from './acting.js';
import type { Approvals } from './approvals.js';
import type { Journal } from './journal.js';
import type { Tool, ToolOutput } from './tool.js';
import type { Topic } from './topic.js';

/** The tools that come and go, as one agent has them. */
export interface LateTools {
  /** The definitions of those that match. */
  search(query: string): Promise<string>;
  /** The definitions of those that a skill's `include_tools` names. */
  include(names: string): Promise<string>;
  /** Waits a while for the server that may yet bring a tool of this name. */
  expect(name: string): Promise<unknown>;
}

/** What an agent is. The main agent has one, and so has each kind of subagent. */
export interface Profile {
  /** The site's part of the configuration. When it changes, threads start a new epoch. */
  key: string;
  model: Model;
  /** The system prompt, before the topics. */
  prompt: string;
  /** Its tools as they are now. */
  tools: Map<string, Tool>;
  /** Gives nothing while the site has had no tool that comes and goes. */
  late: () => Promise<LateTools | undefined>;
  /** The tools that the site declared. When the epoch lacks one as it is now, the configuration has changed. */
  declared: string[];
  topics: Topic[];
  policy: Policy;
  /** Where its long results and its history go. An agent with fewer rights than its parent has a place of its own. */
  scratch: string;
  /** The skills that it may use, if not all. */
  skills?: string[];
  /** Gets ready for the scripts of a skill that was activated, given its text. */
  warm?: (skill: string) => void;
  /** Runs a subagent to its end, or takes it up where it was. `opened` gets its session once it can take messages. */
  delegate(parent: Session, task: Task, signal: AbortSignal, opened?: (child: Session) => void): Promise<ToolOutput>;
}

/** What all agents of one run share. */
export interface Run {
  threadId: string;
  /** The thread's own log, which holds the approvals and the usage of every depth. */
  root: Journal;
  approvals: Approvals;
  /** All files, with no permission check. */
  files: Backend;
  /** The directories that are folders on the user's disk. */
  localFolders: string[];
  /** The files and directories whose content is in the context of every thread. */
  memory: string[];
  /** Runs `work` while no other writer changes files. */
  writing: <T>(work: () => Promise<T>) => Promise<T>;
  openJournal: (id: string) => Promise<Journal>;
  acting: Acting;
  /** For each depth, the subagents that are at work. */
  working: Set<Promise<unknown>>[];
  /** Loads the code that only long or troubled threads need. */
  upkeep: () => Promise<{
    compact: (session: Session, overflows: number) => Promise<void>;
    dropRefused: (session: Session) => Promise<boolean>;
    repair: (session: Session, complaint: string) => Promise<boolean>;
  }>;
  /** What is wrong with a value, or undefined. */
  validate: (schema: JsonSchema, value: unknown) => Promise<string | undefined>;
  limits: Limits;
  interruptOn: Config['interruptOn'];
  hooks: Config['hooks'];
  /** The site's verdict on a typed answer: what is wrong, or undefined. */
  checkOutput?: (value: unknown) => Promise<string | undefined>;
}

/** One agent at work on one log. */
export interface Session {
  run: Run;
  profile: Profile;
  journal: Journal;
  signal: AbortSignal;
  emit: (event: AgentEvent) => void;
  /** The `task` call that this agent serves. The main agent has none. */
  parentCallId?: string;
  /** 0 for the main agent. */
  depth: number;
  /** Its subagents that are at work in the background, by task id. */
  background: Map<string, { cancel: AbortController; done: Promise<void>; child: Promise<Session> }>;
}

/** A call's id as the site sees it: unique in the thread, whatever ids the models of its subagents choose. */
export function publicId({ parentCallId }: Pick<Session, 'parentCallId'>, id: string): string {
  return parentCallId ? `${parentCallId}/${id}` : id;
}

/** The most characters of one result or message that go to the model. */
export function roomFor(model: Model, limits: Limits): number {
  return Math.min(limits.resultChars, Math.floor(model.contextWindow * 0.4));
}
