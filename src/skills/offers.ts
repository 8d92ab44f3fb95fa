import type { Change } from '../fs/backend.js';
import { decode, sizeOf, toBytes, toStorable } from '../fs/bytes.js';
import { checkConflicts } from '../fs/conflicts.js';
import { ancestors } from '../fs/path.js';
import type { Bytes } from '../protocol/files.js';
import {
  ARCHIVE_FILE,
  LITTER,
  SKILL_FILE,
  type Diagnostic,
  type SkillFiles,
  type SkillMeta,
} from '../protocol/skills.js';
import { fingerprint } from '../protocol/text.js';
import { discover, tidy, type FoundSkill, type TreeFile } from './discover.js';
import { diagnose, error, problem, warning, type Entry } from './entry.js';
import type { LibrarySetup } from './library.js';

/** A file's content. A Blob stays unread until its bytes are needed. */
export type Data = Bytes | Blob;

/** A skill that a source has, with those of its files that are at hand. */
export interface Offer {
  entry: Entry;
  files: Map<string, Data>;
}

/** All that was found in a source. */
export interface Haul {
  offers: Offer[];
  diagnostics: Diagnostic[];
  version?: string;
}

interface HeldFile extends TreeFile {
  data: Data;
}

/** Counts work done, in files. */
export type OnProgress = (done: number, total: number) => void;

/** A Blob is read once, however often it is asked for. */
export function held(path: string, data: Data): HeldFile {
  const file = { path, data, size: sizeOf(data), read: async () => (file.data = await toBytes(file.data)) };
  return file;
}

/** Follows SKILL.md and the names and sizes of the other files. */
export function versionOf(main: Uint8Array, files: Iterable<[path: string, file: { size: number }]>): string {
  return fingerprint(
    decode(main) +
      Array.from(files, ([path, { size }]) => `\n${path} ${size}`)
        .sort()
        .join(''),
  );
}

/** An entry that has no place in a volume yet. */
export function newEntry(
  meta: SkillMeta,
  paths: Iterable<string>,
  rest: Pick<Entry, 'source' | 'version' | 'diagnostics'>,
): Entry {
  const resources = [...paths].filter((path) => path !== 'SKILL.md').sort();
  return { meta, resources, origin: 'site', volume: 'cache', root: '', ...rest };
}

/** Writes the files of an offer that are at hand to its entry's place. */
export function filesOf({ entry, files }: Offer): Change[] {
  return Array.from(files, ([path, data]) => ({ path: `${entry.root}/${path}`, data }));
}

async function toOffer({ meta, path, files, diagnostics }: FoundSkill<HeldFile>): Promise<Offer> {
  checkConflicts(
    [...files.keys()].map((path) => `/${path}`),
    [],
  );
  const version = versionOf(await files.get('SKILL.md')!.read(), files);
  const source = path.replace(/\/[^/]*$/, '');
  return {
    entry: newEntry(meta, files.keys(), { source, version, diagnostics }),
    files: new Map(Array.from(files, ([path, { data }]) => [path, data])),
  };
}

/** A SKILL.md, as browsers, Finder and Explorer rename one that has the name of another. */
const RENAMED = /^skill(?:[ -]+copy)?[ -]?(?:\(\d+\)|\d+)?\.md$/i;
const MARKDOWN = /\.md(?:\.txt)?$/i;

const topOf = (path: string) => path.split('/', 1)[0]!;
const isTop = ({ path }: HeldFile) => !path.includes('/');
const holdsSkill = (files: HeldFile[]) => files.some(({ path }) => SKILL_FILE.test(path));

/** Whether a file starts as a skill does. One that cannot be read counts, so that discovery reports it. */
const hasFrontmatter = ({ data }: HeldFile) =>
  toBytes(data.slice(0, 64)).then(
    (start) => /^\s*---/.test(decode(start)),
    () => true,
  );

/**
 * Opens the archives of a drop, and makes a skill of each lone Markdown file. Within a skill, both are resources.
 * Archives in an archive are opened too, but no deeper ones.
 */
async function expand(
  given: HeldFile[],
  setup: LibrarySetup,
  diagnostics: Diagnostic[],
  onProgress?: OnProgress,
  depth = 0,
): Promise<HeldFile[]> {
  // Among renamed ones, the first SKILL.md is no more than the others.
  const renamed = given.filter(({ path }) => RENAMED.test(path) && !SKILL_FILE.test(path));
  const areSeveral = (await Promise.all(renamed.map(hasFrontmatter))).includes(true);
  const mains = given.filter((file) => SKILL_FILE.test(file.path) && !(areSeveral && isTop(file)));
  const homes = new Set(mains.map(({ path }) => `/${path}`.replace(/\/[^/]*$/, '')));
  const isLoose = homes.has('');
  const inSkill = (path: string) => isLoose || ancestors(`/${path}`).some((folder) => homes.has(folder));
  const areAllMarkdown = given.every(({ path }) => MARKDOWN.test(path));

  async function open({ path, data }: HeldFile, report: Diagnostic[]): Promise<HeldFile[]> {
    try {
      const { unpack } = await setup.load.archives();
      const folder = ARCHIVE_FILE.test(path) ? path : `${path}.zip`;
      const unpacked = await unpack(new Blob([data]), path, setup.limits, 'drop', (count) => onProgress?.(count, 0));
      const inside = Array.from(unpacked, ([inner, data]) => held(`${folder}/${inner}`, data));
      return await expand(inside, setup, report, onProgress, depth + 1);
    } catch (thrown) {
      report.push(diagnose(thrown, path));
      return [];
    }
  }

  const tree: HeldFile[] = [];
  let hasPeers = false;
  for (const file of given) {
    const { path } = file;
    const isMarkdown = MARKDOWN.test(path);
    const isArchive = ARCHIVE_FILE.test(path) || (isTop(file) && given.length === 1 && !isMarkdown);
    let found = [file];
    if (inSkill(path)) {
      // An archive that came beside a loose SKILL.md is a resource of it, unless it has skills of its own.
      const report: Diagnostic[] = [];
      const inside = isArchive && isTop(file) ? await open(file, report) : [];
      if (holdsSkill(inside) || (/\.skill$/i.test(path) && isTop(file))) {
        found = inside;
        hasPeers = true;
        diagnostics.push(...report);
      }
    } else if (isMarkdown && isTop(file)) {
      if (RENAMED.test(path) || (areAllMarkdown && !homes.size) || (await hasFrontmatter(file)))
        found = [held(`${path}/SKILL.md`, file.data)];
    } else if (isArchive) {
      const isSkipped = depth > 1 || (homes.size && !isTop(file) && !/\.skill$/i.test(path));
      const message = 'This archive was not opened. If it holds skills, add it by itself.';
      if (isSkipped) diagnostics.push(warning('archive_skipped', path, message));
      found = isSkipped ? [] : await open(file, diagnostics);
    }
    for (const each of found) tree.push(each);
    if (isArchive) checkDrop(tree, setup);
  }
  if (!hasPeers) return tree;
  // The loose skill gets a folder, so that the others do not become its resources.
  const peers = new Set(tree.flatMap((file) => (!isTop(file) && SKILL_FILE.test(file.path) ? topOf(file.path) : [])));
  return tree.map((file) => (peers.has(topOf(file.path)) ? file : held(`SKILL.md/${file.path}`, file.data)));
}

function checkDrop(files: { size: number }[], { limits }: LibrarySetup): void {
  const over = (what: string) =>
    problem('limit_exceeded', '.', `These files come to over ${what}. Add fewer at a time.`, 'limit_exceeded');
  if (files.length > limits.dropFiles) throw over(`${limits.dropFiles} files (limits.dropFiles)`);
  if (files.reduce((sum, { size }) => sum + size, 0) > limits.dropBytes)
    throw over(`${limits.dropBytes} bytes (limits.dropBytes)`);
}

/** The skills among files: folders, whole repositories, archives and lone SKILL.md files, in any mix. */
export async function fromFiles(
  { files, unreadable = [] }: SkillFiles,
  setup: LibrarySetup,
  onProgress?: OnProgress,
): Promise<Haul> {
  const given = Object.entries(files)
    .map(([path, data]) => held(tidy(path).replace(/^\//, ''), toStorable(data)))
    .filter(({ path }) => !LITTER.test(path));
  checkDrop(given, setup);
  const diagnostics = [...unreadable];
  const found = await discover(await expand(given, setup, diagnostics, onProgress), setup.limits, { onProgress });
  // A skill within a skill is stored twice.
  checkDrop(
    found.skills.flatMap((skill) => [...skill.files.values()]),
    setup,
  );
  const offers: Offer[] = [];
  for (const skill of found.skills) {
    await toOffer(skill).then(
      (offer) => offers.push(offer),
      (thrown) => diagnostics.push(diagnose(thrown, skill.path)),
    );
  }
  return orNoSkills(
    { offers, diagnostics: diagnostics.concat(found.diagnostics) },
    given[0]?.path.split('/')[0] ?? '.',
  );
}

/** Makes sure that an empty haul says why. */
export function orNoSkills(haul: Haul, path: string): Haul {
  if (!haul.offers.length && !haul.diagnostics.some(({ severity }) => severity === 'error')) {
    haul.diagnostics.push(
      error('no_skills', path, 'No SKILL.md was found here. A skill is a folder with a SKILL.md in it.'),
    );
  }
  return haul;
}
