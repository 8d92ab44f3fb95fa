import type { FileData } from './files.js';

/** What a skill's frontmatter says. */
export interface SkillMeta {
  name: string;
  description: string;
  license?: string;
  compatibility?: string;
  allowedTools: string[];
  metadata: Record<string, string>;
  /** What to type after `/name`. */
  argumentHint?: string;
  /** False with `disable-model-invocation: true`: the model is not told of the skill. */
  modelInvocable: boolean;
  /** False with `user-invocable: false`: `/name` does not start it. */
  userInvocable: boolean;
  /** `fork` asks that the skill run in a subagent. */
  context?: string;
  /** The subagent for `context: fork`. */
  agent?: string;
  /** Fields that deeptab does not act on, as text. */
  extra?: Record<string, string>;
}

/** Who supplied a skill: deeptab, the `skills` option, `agent.skills.add`, or a write beneath `/skills`. */
export type SkillOrigin = 'built-in' | 'site' | 'user' | 'agent';

/** A skill that the agent has. Until one from an index is first used, only what the index says is known of it. */
export interface Skill extends SkillMeta {
  /** The skill's other files, relative to its directory. */
  resources: string[];
  /** Where it came from: a URL, a dropped path, `inline`, `built-in` or `agent`. */
  source: string;
  origin: SkillOrigin;
  /** Where its files are, such as `/skills/herb-rota`. */
  directory: string;
  enabled: boolean;
  hasScripts: boolean;
  /** Its instructions are always in context, and it cannot be replaced, removed or turned off. */
  pinned: boolean;
  /** The site vouches for it: it is inline, from the site's origin, or pinned by digest. Only then `allowedTools` counts. */
  trusted: boolean;
  /** It lies over a version from the site, which `restore` brings back. */
  restorable: boolean;
}

/** Something wrong with a skill or a source. With an `error` it did not load; with a `warning` it did. */
export interface Diagnostic {
  severity: 'error' | 'warning';
  /** A stable name for the cause. `docs/skills.md` lists them. */
  code: string;
  /** The file or URL at fault. */
  path: string;
  /** The line in that file, from 1. */
  line?: number;
  message: string;
}

/** What an install came to: the skills that it added, and what it found wrong with those and with the rest. */
export interface SkillInstall {
  added: Skill[];
  diagnostics: Diagnostic[];
}

/** How far an install has come, in files. `total` is 0 while it is unknown. */
export interface SkillProgress {
  done: number;
  total: number;
}

/** Skills at an absolute URL. With a `digest` (`sha256:` and 64 hex digits), other content there is refused. */
export interface SkillAddress {
  url: string;
  digest?: string;
}

/** Files by path, among which skills are looked for. */
export interface SkillFiles {
  files: Record<string, FileData>;
  /** They were dropped or picked, not written by the site. */
  picked?: true;
  /** What the page could not read of them. */
  unreadable?: Diagnostic[];
}

/** A skill source as it crosses to the worker. */
export type SkillInput = SkillAddress | SkillFiles;

/** An entry of the `memory` option: a URL, a path among the agent's files, or text that could be either. */
export interface MemorySource {
  url?: string;
  path?: string;
}

/** A skill's file name, in any letter case, and as Notepad saves it. */
export const SKILL_FILE = /(?:^|\/)skill\.md(?:\.txt)?$/i;

/** Matches the extension of a file that is unpacked in the search for skills, in any letter case. */
export const ARCHIVE_FILE = /\.(?:zip|skill|tgz|tar|tar\.gz)$/i;

/** What tools and operating systems leave in folders. It is neither skill nor resource. */
export const LITTER =
  /(?:^|\/)(?:\.git|node_modules|__MACOSX|__pycache__|\.venv|\.DS_Store|Thumbs\.db|desktop\.ini|\._[^/]*)(?:\/|$)/;
