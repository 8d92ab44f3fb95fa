import { statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { SKILL_FILE, type Diagnostic } from '../protocol/skills.js';
import { discover, tidy, type FoundSkill, type TreeFile } from '../skills/discover.js';
import { error } from '../skills/entry.js';
import { parseSkill } from '../skills/parse.js';
import { readTree } from './tree.js';

/** What the browser would make of a folder. Diagnostics name files as the user named the folder. */
interface Survey {
  skills: FoundSkill<TreeFile>[];
  /** Every SKILL.md, whether it loads or not. */
  paths: string[];
  diagnostics: Diagnostic[];
  /** Harmless departures from the specification. */
  departures: Diagnostic[];
  withheld: string[];
}

/** Finds and parses the skills in a folder, which may itself be one. */
export async function survey(folder: string): Promise<Survey> {
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats) throw new Error(`There is no folder ${folder}.`);
  if (!stats.isDirectory()) throw new Error(`${folder} is a file. Give a folder of skills, unpacked.`);

  const tree = readTree(folder);
  // As in a drop, paths start with the folder's name, which a skill at the top must match.
  const top = `${tidy(basename(resolve(folder))) || 'root'}/`;
  const files = new Map(tree.files.map((file) => [tidy(top + file.path), { ...file, path: top + file.path }]));
  const { skills, diagnostics } = await discover(files.values());
  const onDisk = (path: string) => join(folder, (files.get(path)?.path ?? path).slice(top.length));
  const place = (diagnostic: Diagnostic) => ({ ...diagnostic, path: onDisk(diagnostic.path) });

  const departures = skills.flatMap((skill) => skill.departures);
  for (const { code, path } of diagnostics) {
    if (code === 'shadowed') departures.push(...parseSkill(await files.get(path)!.read(), { path }).departures);
  }
  const isMain = (path: string) => path.endsWith('/SKILL.md') || !files.has(path.replace(SKILL_FILE, '/SKILL.md'));
  const resources = new Set(diagnostics.flatMap(({ code, path }) => (code === 'only_resource' ? path : [])));
  const paths = [...files.keys()]
    .filter((path) => SKILL_FILE.test(path) && isMain(path) && !resources.has(path))
    .sort();
  return {
    skills,
    paths: paths.map(onDisk),
    diagnostics: [
      ...(paths.length ? [] : [error('no_skills', folder, 'There is no SKILL.md in this folder or beneath it.')]),
      ...tree.diagnostics.map((diagnostic) => ({ ...diagnostic, path: join(folder, diagnostic.path) })),
      ...[...diagnostics, ...skills.flatMap((skill) => skill.diagnostics)].map(place),
    ],
    departures: departures.map(place),
    withheld: tree.withheld,
  };
}

/** False for a warning. */
export const isError = ({ severity }: Diagnostic): boolean => severity === 'error';

/** One line in the form that editors link. Control characters from a file are escaped, so a terminal shows them as text. */
export function formatDiagnostic({ path, line, severity, message, code }: Diagnostic): string {
  return `${path}${line ? `:${line}` : ''}: ${severity}: ${message} [${code}]`.replace(
    /\p{Cc}/gu,
    (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}
