import type { FileData } from './files.js';

/** A skill that the agent has. */
export interface Skill {
  name: string;
  description: string;
  license?: string;
  compatibility?: string;
  allowedTools: string[];
  metadata: Record<string, string>;
  /** The skill's other files, relative to its directory. */
  resources: string[];
  /** Where it came from. */
  source: string;
  enabled: boolean;
}

/** Something wrong with a skill or a source. With an `error` it did not load; with a `warning` it did. */
export interface Diagnostic {
  severity: 'error' | 'warning';
  code: string;
  path: string;
  message: string;
}

export interface SkillInstall {
  added: Skill[];
  diagnostics: Diagnostic[];
}

/** How far an install has come. `total` is 0 while it is unknown. */
export interface SkillProgress {
  done: number;
  total: number;
}

/** A skill source as it crosses to the worker. A URL is absolute. */
export type SkillInput = { url: string } | { files: Record<string, FileData> };
