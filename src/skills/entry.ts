import { messageOf, type ErrorCode } from '../protocol/errors.js';
import type { Diagnostic, SkillAddress, SkillMeta, SkillOrigin } from '../protocol/skills.js';
import { fingerprint } from '../protocol/text.js';

/** Where a skill that is fetched on first use lives. */
export interface Remote extends SkillAddress {
  /** `url` is an archive of the whole skill. Otherwise it is SKILL.md, with the resources beside it. */
  archive?: boolean;
  /** The entry's version covers every file, so a cached one needs no second look. */
  versioned?: boolean;
}

/** A skill as it is stored: all that is known of it without reading its files. */
export interface Entry {
  meta: SkillMeta;
  resources: string[];
  source: string;
  origin: SkillOrigin;
  /** Changes when the skill does, as far as its source tells. */
  version: string;
  /** The volume that holds its files, and their directory there. */
  volume: 'user' | 'cache' | 'scratch';
  root: string;
  remote?: Remote;
  trusted?: boolean;
  /** The source from which the user installed it, and in which updates are looked for. */
  address?: SkillAddress;
  diagnostics: Diagnostic[];
}

/** What one source offers. */
export interface Listing {
  entries: Entry[];
  /** About the source, and the skills in it that did not load. */
  diagnostics: Diagnostic[];
  /** Tells an unchanged source without reading all of it. */
  version?: string;
}

/** Where the agent finds the skills' files, a folder for each. */
export const SKILLS = '/skills';

/** In the user's volume: a JSON `Entry` for each skill, and marks on the ones that are turned off or removed. */
export const STATE = '/state';

/** How long a fetched index or file counts as current. */
export const FRESH_MS = 5 * 60_000;

/** How soon one that failed is asked for again. */
export const RETRY_MS = 10_000;

/** How long a model request waits for a server. What comes later reaches the model as news. */
export const GRACE_MS = 1500;

/** A skill's folder beneath `/skills`: its name, unless that is unsafe in a path or a shell command. */
export function folderOf(name: string): string {
  const composed = name.normalize();
  if (/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,127}$/u.test(composed)) return composed;
  const words = composed.match(/[\p{L}\p{M}\p{N}]{1,20}/gu) ?? ['skill'];
  return [...words.slice(0, 5), fingerprint(composed).slice(-5)].join('-');
}

/** The directory of the cache that belongs to a source. No two sources share one. */
export function cacheOf({ url, digest = '' }: SkillAddress): string {
  return `/${encodeURIComponent(`${url} ${digest}`)}`;
}

/** Where one version of a remote skill is cached. Each source, name and version has a folder of its own. */
export function cacheRoot(address: SkillAddress, name: string, version: string): string {
  return `${cacheOf(address)}/${folderOf(name)}@${fingerprint(version)}`;
}

/** A diagnostic for something that did not load. It is returned, not thrown. */
export function error(code: string, path: string, message: string): Diagnostic {
  return { severity: 'error', code, path, message };
}

/** A diagnostic that does not fail the source or the install. */
export function warning(code: string, path: string, message: string): Diagnostic {
  return { severity: 'warning', code, path, message };
}

/** An error that `diagnose` turns back into its diagnostic. */
export function problem(code: string, path: string, message: string, kind: ErrorCode = 'bad_response'): Error {
  const diagnostic = error(code, path, message);
  return Object.assign(new Error(`${path}: ${message}`), { name: 'AgentError', code: kind, diagnostic });
}

/** The diagnostic that an error carries, or else an `unreadable` one at `path` with its message. */
export function diagnose(thrown: unknown, path: string): Diagnostic {
  return (thrown as { diagnostic?: Diagnostic }).diagnostic ?? error('unreadable', path, messageOf(thrown));
}

/** The warning for the skill at `path`, which lost its name to the one from `winner`. */
export function shadowed(name: string, path: string, winner: string): Diagnostic {
  return warning('shadowed', path, `Duplicate skill name "${name}": this one is shadowed by the one from ${winner}.`);
}

/** Whether a relative path, with forward slashes, is absolute or climbs. */
export function leavesFolder(path: string): boolean {
  return /^\/|^[a-z]:\/|(?:^|\/)\.\.(?:\/|$)/i.test(path);
}

/** Waits for `work`, but no longer than `ms`. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  let timer: ReturnType<typeof setTimeout>;
  const late = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), ms)));
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
