import type { FileData } from '../protocol/files.js';
import type { Skill, SkillInstall, SkillProgress } from '../protocol/skills.js';

/** Where skills come from. */
export type SkillSource =
  | string
  | URL
  | File
  | FileList
  | File[]
  | DataTransfer
  | FileSystemDirectoryHandle
  | { files: Record<string, FileData> };

/** The agent's skills. */
export interface AgentSkills {
  list(): Promise<Skill[]>;
  /** Installs skills for this user. Pass a `DataTransfer` during its `drop` event, before any `await`. */
  add(source: SkillSource, options?: { onProgress?: (progress: SkillProgress) => void }): Promise<SkillInstall>;
  remove(name: string): Promise<void>;
  setEnabled(name: string, on: boolean): Promise<void>;
}
