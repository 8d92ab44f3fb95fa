import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { messageOf } from '../protocol/errors.js';
import { DEFAULT_LIMITS } from '../protocol/limits.js';
import { ARCHIVE_FILE, LITTER, SKILL_FILE, type Diagnostic } from '../protocol/skills.js';
import type { TreeFile } from '../skills/discover.js';
import { error, warning } from '../skills/entry.js';

/** A folder on disk. Paths are relative to it, with forward slashes. */
interface Tree {
  /** The files that lie within a skill and may be published. */
  files: TreeFile[];
  /** The files, folders and links that must not be served or copied as they are. */
  withheld: string[];
  diagnostics: Diagnostic[];
}

const SECRET =
  /^(?:id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|credentials|(?:credentials|secrets?|client_secret.*|service[-_]?account(?:[-_]?key)?)\.(?:json|toml|ya?ml)|.*\.(?:env|pem|key|ppk|p12|pfx|jks|keystore|tfstate))$/i;

/** Tools keep tokens in hidden files of every name, so only those known to hold none are published. */
const HARMLESS =
  /^\.(?:env\.(?:example|sample|template)|git(?:hub|ignore|keep|attributes)|dockerignore|editorconfig|(?:prettier|eslint)(?:rc.*|ignore)|python-version|nvmrc)$/;

/** An archive that `deeptab index` wrote into the folder that it read. */
const PUBLISHED = /-[\da-f]{12}\.zip$/;

const isPrivate = (name: string) => SECRET.test(name) || (name.startsWith('.') && !HARMLESS.test(name));

/** Whether `path` is `folder` or lies beneath it. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** Lists the files of the skills beneath a folder. Within a skill, a link that stays in the folder counts as its target. */
export function readTree(folder: string): Tree {
  const root = realpathSync(folder);
  const tree: Tree = { files: [], withheld: [], diagnostics: [] };
  const used = { Files: 0, Bytes: 0 };

  function count(size: number): void {
    used.Files++;
    used.Bytes += size;
    for (const unit of ['Files', 'Bytes'] as const) {
      const most = DEFAULT_LIMITS[`drop${unit}`];
      if (used[unit] > most)
        throw new Error(`The skills in ${folder} have over ${most} ${unit.toLowerCase()}. Take a smaller folder.`);
    }
  }

  function withhold(path: string, code?: string, cause?: string): void {
    tree.withheld.push(path);
    if (code) tree.diagnostics.push(warning(code, path, `${cause}, so it is not published.`));
  }

  /** `parents` are the real folders that lead to the link, the nearest last. */
  function follow(link: string, path: string, parents: string[], inSkill: boolean): string | void {
    if (!existsSync(link)) return withhold(path, 'link_skipped', 'This link leads nowhere');
    const target = realpathSync(link);
    if (!isWithin(root, target)) return withhold(path, 'link_skipped', `This link leaves ${folder}`);
    // The skills that it leads to are found where they are.
    if (!inSkill) return withhold(path);
    if (parents.some((parent) => isWithin(target, parent)))
      return withhold(path, 'link_skipped', 'This link leads to a folder that holds it');
    const steps = relative(parents.at(-1)!, target).split(sep);
    if (steps.some((name) => name !== '..' && (isPrivate(name) || LITTER.test(name))))
      return withhold(path, 'private_file', 'This link leads to a hidden file or one named like a secret');
    return target;
  }

  function walk(parents: string[], prefix: string, beneathSkill: boolean): void {
    const directory = parents.at(-1)!;
    const entries = readdirSync(directory, { withFileTypes: true });
    const inSkill = beneathSkill || entries.some((entry) => SKILL_FILE.test(entry.name) && !entry.isDirectory());

    for (const entry of entries) {
      const { name } = entry;
      const path = prefix + name;
      if (LITTER.test(name)) {
        withhold(path);
        continue;
      }
      if (isPrivate(name)) {
        withhold(path, inSkill ? 'private_file' : undefined, 'This is hidden or named like a secret');
        // Skills are often kept in a hidden folder, such as .claude.
        if (inSkill || !entry.isDirectory()) continue;
      }
      try {
        const place = join(directory, name);
        const real = entry.isSymbolicLink() ? follow(place, path, parents, inSkill) : place;
        if (!real) continue;
        const stats = inSkill ? statSync(real) : undefined;
        if (stats) count(stats.isFile() ? stats.size : 0);
        if ((stats ?? entry).isDirectory()) walk([...parents, real], `${path}/`, inSkill);
        else if (stats?.isFile()) tree.files.push({ path, size: stats.size, read: () => readFile(real) });
        else if (ARCHIVE_FILE.test(name) && !PUBLISHED.test(name))
          tree.diagnostics.push(
            warning('archive_skipped', path, 'Archives are not read. If this is a skill, unpack it.'),
          );
      } catch (thrown) {
        if (!(thrown as NodeJS.ErrnoException).syscall) throw thrown;
        tree.diagnostics.push(error('unreadable', path, messageOf(thrown)));
      }
    }
  }

  walk([root], '', false);
  return tree;
}
