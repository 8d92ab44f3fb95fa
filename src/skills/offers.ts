import type { Change } from '../fs/backend.js';
import { decode, sizeOf, toBytes, toStorable } from '../fs/bytes.js';
import { checkConflicts } from '../fs/conflicts.js';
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

export interface HeldFile extends TreeFile {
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
  // Browsers number the files of a drop that share a name, and downloads too. The first is then no more than the others.
  const areSeveral = given.some(({ path }) => /^skill ?\(\d+\)\.md$/i.test(path));
  const mains = given.filter(({ path }) => SKILL_FILE.test(path) && (!areSeveral || path.includes('/')));
  const homes = mains.map(({ path }) => path.replace(/[^/]*$/, ''));
  const tree: HeldFile[] = [];
  for (const file of given) {
    const { path } = file;
    const isTop = !path.includes('/');
    const isLone = isTop && (homes.length ? /^skill(?: ?\(\d+\))?\.md$/i : /\.md$/i).test(path);
    const isArchive = ARCHIVE_FILE.test(path) || (isTop && given.length === 1 && !isLone);
    if (!(isLone || isArchive) || homes.some((home) => path.startsWith(home))) tree.push(file);
    else if (isLone) tree.push(held(`${path}/SKILL.md`, file.data));
    else if (depth > 1 || (homes.length && !isTop && !/\.skill$/i.test(path))) {
      diagnostics.push(
        warning('archive_skipped', path, 'This archive was not opened. If it holds skills, add it by itself.'),
      );
    } else {
      try {
        const { unpack } = await setup.load.archives();
        const folder = ARCHIVE_FILE.test(path) ? path : `${path}.zip`;
        const unpacked = await unpack(new Blob([file.data]), path, setup.limits, 'drop', (count) =>
          onProgress?.(count, 0),
        );
        const inside = Array.from(unpacked, ([inner, data]) => held(`${folder}/${inner}`, data));
        for (const inner of await expand(inside, setup, diagnostics, onProgress, depth + 1)) tree.push(inner);
      } catch (thrown) {
        diagnostics.push(diagnose(thrown, path));
      }
      checkDrop(tree, setup);
    }
  }
  return tree;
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
