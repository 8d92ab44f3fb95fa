import type { FileData } from '../protocol/files.js';
import type { Diagnostic, Skill, SkillInstall, SkillProgress } from '../protocol/skills.js';

/** Where skills come from. */
export type SkillSource =
  | string
  | URL
  | { url: string | URL; /** `sha256:` and 64 hex digits. Other content at the URL is refused. */ digest?: string }
  | File
  | FileList
  | File[]
  | DataTransfer
  | FileSystemDirectoryHandle
  | { files: Record<string, FileData> };

/** The agent's skills. */
export interface AgentSkills {
  /** The version in use of each skill, turned on or off. It downloads none of them. */
  list(): Promise<Skill[]>;
  /**
   * Installs skills for this user. What cannot be loaded is in `diagnostics`; the rest is stored all or nothing.
   * Pass a `DataTransfer` during its `drop` event, before any `await`.
   */
  add(source: SkillSource, options?: { onProgress?: (progress: SkillProgress) => void }): Promise<SkillInstall>;
  /** Erases the user's or the agent's version of a skill. If there is none, it hides the site's from this user. */
  remove(name: string): Promise<void>;
  /** Brings back the site's version of a skill that was changed, replaced or removed. */
  restore(name: string): Promise<void>;
  setEnabled(name: string, on: boolean): Promise<void>;
  /** The skill as a `.skill` file: a zip of its folder. */
  export(name: string): Promise<File>;
  /** What is wrong with the site's sources and the installed skills. */
  diagnostics(): Promise<Diagnostic[]>;
  /** Only the errors that kept the site's skills from loading. Unlike `diagnostics`, it downloads no code. */
  failures(): Promise<Diagnostic[]>;
  /** Calls `listener` when the skills or their diagnostics change, in any tab. Returns a function that unsubscribes. */
  subscribe(listener: () => void): () => void;
}
