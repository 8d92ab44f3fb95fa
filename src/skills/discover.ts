import { basename } from '../fs/path.js';
import { DEFAULT_LIMITS, type Limits } from '../protocol/limits.js';
import { ARCHIVE_FILE, LITTER, SKILL_FILE, type Diagnostic, type SkillMeta } from '../protocol/skills.js';
import { diagnose, error, folderOf, leavesFolder, shadowed, warning } from './entry.js';
import { parseSkill, tooLarge } from './parse.js';
import { pooled } from './pool.js';

/** A file of a tree. Discovery reads none but the SKILL.md files. */
export interface TreeFile {
  /** Relative to the tree, with either kind of slash. */
  path: string;
  size: number;
  read(): Promise<Uint8Array>;
}

/** A skill that loaded from a tree. `departures` are where it strays from the specification all the same. */
export interface FoundSkill<File extends TreeFile> {
  meta: SkillMeta;
  /** Of its SKILL.md in the tree. */
  path: string;
  /** By path within the skill. The main file is always `SKILL.md`. */
  files: Map<string, File>;
  diagnostics: Diagnostic[];
  departures: Diagnostic[];
}

interface Discovery<File extends TreeFile> {
  skills: FoundSkill<File>[];
  /** About the tree, and the skills that did not load or are shadowed. Those of loaded skills are on the skills. */
  diagnostics: Diagnostic[];
}

interface DiscoverOptions {
  /** The name for a skill at the root of the tree that gives none. */
  fallbackName?: string;
  /** Counts the SKILL.md files that have been read. */
  onProgress?: (done: number, total: number) => void;
}

const directoryOf = (path: string) => path.slice(0, path.lastIndexOf('/') + 1);

/** Forward slashes, NFC, and no empty or `.` steps. */
export function tidy(path: string): string {
  return path
    .toWellFormed()
    .normalize()
    .replaceAll('\\', '/')
    .replace(/\/+/g, '/')
    .replace(/(?<=^|\/)\.\//g, '');
}

/**
 * Finds and parses every skill in a tree, at any depth. One bad skill never affects another.
 * Of two with one name, the last path in sort order wins. A skill within a skill is both a skill and a resource.
 */
export async function discover<File extends TreeFile>(
  tree: Iterable<File>,
  limits: Limits = DEFAULT_LIMITS,
  { fallbackName, onProgress }: DiscoverOptions = {},
): Promise<Discovery<File>> {
  const diagnostics: Diagnostic[] = [];
  const files = new Map<string, File>();
  for (const file of tree) {
    const path = tidy(file.path);
    if (leavesFolder(path))
      diagnostics.push(error('unsafe_path', path, 'This path leaves its folder, so the file was left out.'));
    else if (LITTER.test(path) || /(?:^|\/)(?:Icon\r)?$/.test(path)) continue;
    else if (/\p{Cc}/u.test(path))
      diagnostics.push(warning('unsafe_path', path, 'This name has a control character, so the file was left out.'));
    else files.set(path, file);
  }

  const paths = [...files.keys()].sort();
  const folders = new Map<string, { path: string; files: Map<string, File> }>();
  for (const path of paths.filter((path) => SKILL_FILE.test(path))) {
    const folder = directoryOf(path);
    if (!folders.has(folder) || basename(path) === 'SKILL.md') folders.set(folder, { path, files: new Map() });
  }
  for (const path of paths) {
    for (let end = 0; end >= 0; end = path.indexOf('/', end) + 1 || -1) {
      const skill = folders.get(path.slice(0, end));
      skill?.files.set(path === skill.path ? 'SKILL.md' : path.slice(end), files.get(path)!);
    }
  }

  let done = 0;
  const loaded = await pooled([...folders.values()], 16, ({ path, files }) =>
    load(path, files, limits, fallbackName).finally(() => onProgress?.(++done, folders.size)),
  );
  const skills = new Map<string, FoundSkill<File>>();
  const homes = loaded.flatMap((skill) => (Array.isArray(skill) ? [] : directoryOf(skill.path)));
  for (const skill of loaded) {
    if (Array.isArray(skill)) {
      const bare = skill.find(({ code }) => code === 'no_frontmatter');
      if (bare && homes.some((home) => bare.path.startsWith(home))) {
        const message = 'This file has no frontmatter, so it is only a resource of the skill around it.';
        diagnostics.push(warning('only_resource', bare.path, message));
      } else diagnostics.push(...skill);
      continue;
    }
    const folder = folderOf(skill.meta.name);
    const earlier = skills.get(folder);
    if (earlier) diagnostics.push(...earlier.diagnostics, shadowed(skill.meta.name, earlier.path, skill.path));
    skills.set(folder, skill);
  }
  return { skills: [...skills.values()], diagnostics };
}

async function load<File extends TreeFile>(
  path: string,
  files: Map<string, File>,
  limits: Limits,
  fallbackName: string | undefined,
): Promise<FoundSkill<File> | Diagnostic[]> {
  const main = files.get('SKILL.md')!;
  if (main.size > limits.skillMdBytes) return [tooLarge(path, limits)];
  const excess = checkSize(path, [...files.values()], limits);
  if (excess) return [excess];
  let bytes;
  try {
    bytes = await main.read();
  } catch (thrown) {
    return [diagnose(thrown, path)];
  }

  // An archive or a lone file stands in the tree as a folder with its file name, which the skill need not match.
  const parent = basename(directoryOf(path).slice(0, -1));
  const stem = parent.replace(ARCHIVE_FILE, '').replace(/\.md(?:\.txt)?$/i, '');
  const naming = parent && stem === parent ? { folder: parent } : { fallbackName: stem || fallbackName };
  const { meta, diagnostics, departures } = parseSkill(bytes, { path, limits, ...naming });
  if (basename(path) !== 'SKILL.md') {
    diagnostics.push(warning('file_name', path, 'The file should be named SKILL.md: other clients will not find it.'));
  }
  return meta ? { meta, path, files, diagnostics, departures } : diagnostics;
}

/** Says which limit a skill's files are past, if any. */
export function checkSize(path: string, files: { size: number }[], limits: Limits): Diagnostic | undefined {
  const over = (what: string) =>
    error('limit_exceeded', path, `The skill has over ${what}. Remove files, or raise the limit.`);
  if (files.length > limits.skillFiles) return over(`${limits.skillFiles} files (limits.skillFiles)`);
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  return bytes > limits.skillBytes ? over(`${limits.skillBytes} bytes (limits.skillBytes)`) : undefined;
}
