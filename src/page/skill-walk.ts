import { sleep } from '../protocol/async.js';
import { AgentError, messageOf } from '../protocol/errors.js';
import { ARCHIVE_FILE, LITTER, SKILL_FILE, type Diagnostic, type SkillFiles } from '../protocol/skills.js';

/** A file or folder, from whichever browser interface it came. */
type Item = { name: string } & ({ file(): Promise<File> } | { children(): Promise<unknown[]> });

interface Visit {
  item: Item;
  path: string;
  /** What the paths of the innermost skill that holds it start with. */
  home?: string;
  /** It was dropped or picked itself. */
  isGiven?: true;
}

/** How many files and folders are opened at once. */
const WIDTH = 32;
const PAUSE_EVERY = 2000;

function toItem(given: unknown): Item {
  if (given instanceof File) return { name: given.webkitRelativePath || given.name, file: async () => given };
  const handle = Object(given) as FileSystemFileHandle | FileSystemDirectoryHandle | { kind?: undefined };
  if (handle.kind === 'file') return { name: handle.name, file: () => handle.getFile() };
  if (handle.kind === 'directory') return { name: handle.name, children: () => childrenOfHandle(handle) };
  const { name, isFile, isDirectory } = handle as FileSystemEntry;
  if (isFile)
    return { name, file: () => new Promise((resolve, reject) => (given as FileSystemFileEntry).file(resolve, reject)) };
  if (isDirectory) return { name, children: () => childrenOfEntry(given as FileSystemDirectoryEntry) };
  throw new AgentError(
    'invalid_input',
    'That is no skill source. Give a URL, files, a drop, a directory handle or { files }.',
  );
}

async function childrenOfHandle(handle: FileSystemDirectoryHandle): Promise<unknown[]> {
  const children = [];
  for await (const child of handle.values()) children.push(child);
  return children;
}

async function childrenOfEntry(entry: FileSystemDirectoryEntry): Promise<unknown[]> {
  const reader = entry.createReader();
  const children = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return children;
    children.push(...batch);
  }
}

/** Keeps apart things that were dropped together under one name, in a way that discovery sees through. */
function distinctPaths(items: Item[]): string[] {
  const counts = new Map<string, number>();
  for (const { name } of items) counts.set(name, (counts.get(name) ?? 0) + 1);
  return items.map(({ name }, index) => {
    if (counts.get(name) === 1) return name;
    if (/^skill\.md$/i.test(name)) return `SKILL (${index + 1}).md`;
    return ARCHIVE_FILE.test(name) ? `(${index + 1}) ${name}` : `(${index + 1})/${name}`;
  });
}

/**
 * The files of a drop or a pick that can belong to a skill, by path. The rest of a repository is listed but not opened.
 * `given` holds `File`s, entries and handles.
 */
export async function gather(
  given: unknown[],
  maxFiles: number,
  onFound?: (count: number) => void,
): Promise<SkillFiles> {
  const items = given.map(toItem);
  const hasSkill = (items: Item[]) => items.some((item) => 'file' in item && SKILL_FILE.test(item.name));
  const paths = distinctPaths(items);
  const top = hasSkill(items) ? '' : undefined;
  const queue = items.map((item, index): Visit => ({ item, path: paths[index]!, home: top, isGiven: true }));
  const files: [string, File][] = [];
  const unreadable: Diagnostic[] = [];
  const spoiled = new Set<string>();
  let seen = 0;

  async function visit({ item, path, home, isGiven }: Visit): Promise<void> {
    if (LITTER.test(path)) return;
    if (++seen > maxFiles * 2 || files.length > maxFiles) {
      throw new AgentError(
        'limit_exceeded',
        `There are over ${maxFiles} files here (limits.dropFiles). Add a smaller folder.`,
      );
    }
    try {
      if ('children' in item) {
        const children = (await item.children()).map(toItem);
        const inner = hasSkill(children) ? `${path}/` : home;
        for (const child of children) queue.push({ item: child, path: `${path}/${child.name}`, home: inner });
      } else if (home !== undefined || isGiven || ARCHIVE_FILE.test(path)) {
        files.push([path, await item.file()]);
      }
    } catch (thrown) {
      if (home !== undefined) spoiled.add(home);
      const message = `It cannot be read (${messageOf(thrown)})${home === undefined ? '' : ', so its skill was left out'}.`;
      unreadable.push({ severity: 'error', code: 'unreadable', path, message });
    }
  }

  for (let next = 0, pause = PAUSE_EVERY; next < queue.length;) {
    const batch = queue.slice(next, next + WIDTH);
    next += batch.length;
    await Promise.all(batch.map(visit));
    onFound?.(files.length);
    // Picked files are at hand, so nothing else would let the page breathe.
    if (next > pause) await sleep(0).then(() => (pause += PAUSE_EVERY));
  }
  const whole = files.filter(([path]) => !(SKILL_FILE.test(path) && spoiled.has(path.replace(/[^/]*$/, ''))));
  return { files: Object.fromEntries(whole), picked: true, unreadable };
}
