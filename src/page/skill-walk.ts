import { sleep } from '../protocol/async.js';
import { AgentError, messageOf } from '../protocol/errors.js';
import { ARCHIVE_FILE, LITTER, SKILL_FILE, type Diagnostic, type SkillInput } from '../protocol/skills.js';

/** A file or folder, from whichever browser interface it came. */
type Item = { name: string } & ({ file(): Promise<File> } | { children(): Promise<Item[]> });

/** Gives the handle for an entry, if it has one. */
type Twin = () => Promise<unknown>;

/** What else a drop held: its links, and for each item a handle, where the browser has those. */
export type Drop = [links: string, handles: Promise<PromiseSettledResult<unknown>[]>];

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

/**
 * `twin` is the handle of the entry `given`. Chromium opens a file by its handle many times faster, and without blocking
 * the page, but has no handles for some names. So entries say what there is, and handles open what they can.
 */
function toItem(given: unknown, twin?: Twin): Item {
  if (given instanceof File) return { name: given.webkitRelativePath || given.name, file: async () => given };
  const handle = Object(given) as FileSystemFileHandle | FileSystemDirectoryHandle | { kind?: undefined };
  if (handle.kind === 'file') return { name: handle.name, file: () => handle.getFile() };
  if (handle.kind === 'directory')
    return { name: handle.name, children: async () => (await handlesIn(handle)).map((child) => toItem(child)) };
  const { name, isFile, isDirectory } = handle as FileSystemEntry;
  if (isFile) {
    const file = () => new Promise<File>((resolve, reject) => (given as FileSystemFileEntry).file(resolve, reject));
    return {
      name,
      file: async () => ((await twin?.()) as FileSystemFileHandle | undefined)?.getFile().catch(file) ?? file(),
    };
  }
  if (isDirectory) return { name, children: () => childrenOfEntry(given as FileSystemDirectoryEntry, twin) };
  throw new AgentError(
    'invalid_input',
    'That is no skill source. Give a URL, files, a drop, a directory handle or { files }.',
  );
}

async function handlesIn(handle: FileSystemDirectoryHandle): Promise<FileSystemHandle[]> {
  const children = [];
  for await (const child of handle.values()) children.push(child);
  return children;
}

async function childrenOfEntry(entry: FileSystemDirectoryEntry, twin?: Twin): Promise<Item[]> {
  let twins: Promise<Map<string, FileSystemHandle>> | undefined;
  async function listTwins() {
    const folder = (await twin?.()) as FileSystemDirectoryHandle | undefined;
    const handles = folder ? await handlesIn(folder).catch(() => []) : [];
    return new Map(handles.map((handle) => [handle.name, handle]));
  }
  const reader = entry.createReader();
  const children = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return children;
    children.push(...batch.map((child) => toItem(child, async () => (await (twins ??= listTwins())).get(child.name))));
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
 * `given` holds `File`s, entries and handles. A drop with no files gives its link.
 */
export async function gather(
  given: unknown[],
  maxFiles: number,
  onFound?: (count: number) => void,
  [links, handles]: Partial<Drop> = [],
): Promise<SkillInput> {
  const twins = (await handles)?.map((result) => (result.status === 'fulfilled' && result.value) || undefined);
  const items = given.flatMap((each, at) => (twins && !each ? [] : toItem(each, async () => twins?.[at])));
  const link = !items.length && /^https?:\S+/m.exec(links ?? '');
  if (link) return { url: link[0] };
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
        const children = await item.children();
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

  for (let pause = PAUSE_EVERY; queue.length;) {
    // Deepest first, so that there are files to count before every folder has been listed.
    await Promise.all(queue.splice(-WIDTH).map(visit));
    onFound?.(files.length);
    // Picked files are at hand, so nothing else would let the page breathe.
    if (seen > pause) await sleep(0).then(() => (pause += PAUSE_EVERY));
  }
  const whole = files.filter(([path]) => !(SKILL_FILE.test(path) && spoiled.has(path.replace(/[^/]*$/, ''))));
  return { files: Object.fromEntries(whole), picked: true, unreadable };
}
