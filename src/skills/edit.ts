import type { Change } from '../fs/backend.js';
import { decode, sizeOf, toBytes } from '../fs/bytes.js';
import { isWithin } from '../fs/path.js';
import { AgentError } from '../protocol/errors.js';
import type { Diagnostic } from '../protocol/skills.js';
import type { Contents } from './contents.js';
import { checkSize } from './discover.js';
import { folderOf, SKILLS, type Entry } from './entry.js';
import type { Library } from './library.js';
import { newEntry, versionOf, type Data } from './offers.js';
import { parseSkill } from './parse.js';
import { record, refusePinned, removal, rootOf } from './user-layer.js';

/** Changes to the user's volume, and what to tell whoever asked for them. */
interface Plan {
  changes: Change[];
  remarks: string[];
}

const tell = ({ severity, path, line, message }: Diagnostic) =>
  `${path}${line ? `:${line}` : ''}: ${severity}: ${message}`;

const refuse = (message: string) => new AgentError('invalid_input', `Nothing was saved. ${message}`);

/** Plans the changes to one skill, whose paths start at its folder. The path '' is the folder itself. */
async function planSkill(library: Library, contents: Contents, folder: string, asked: Change[]): Promise<Plan> {
  const { limits, volumes } = library.setup;
  const directory = `${SKILLS}/${folder}`;
  const root = rootOf(folder);
  // Another tab may have changed this skill too recently for word of it to have come.
  const latest = await volumes.user.read(record(folder, null).path);
  if ((latest && decode(latest)) !== JSON.stringify(library.stored().own.get(folder))) await library.saved();
  const { all, site } = library.layered();
  const base = all.get(folder);
  refusePinned(library, folder);
  if (base && !library.isOn(folder))
    throw refuse(`The user has turned off the skill in ${directory}. Use another name.`);

  const removed = asked.flatMap(({ path, data }) => (data ? [] : [path]));
  const isKept = (path: string) => !removed.some((gone) => !gone || isWithin(path, gone));
  const written = new Map(asked.flatMap(({ path, data }) => (data ? [[path, data] as const] : [])));
  if (written.has('')) throw refuse(`Each skill is a folder: write ${SKILLS}/<name>/SKILL.md.`);

  // The first write to a skill that is kept elsewhere copies all of it.
  const inPlace = !base || base.volume === 'user';
  const copied = new Map<string, Data>(inPlace || removed.includes('') ? [] : await contents.readAll(base));
  const stored = inPlace ? await volumes.user.list(root, true) : [];
  const files = new Map([
    ...stored
      .map(({ path, size }) => [path.slice(root.length + 1), { size }] as const)
      .filter(([path]) => isKept(path)),
    ...[...[...copied].filter(([path]) => isKept(path)), ...written].map(
      ([path, data]) => [path, { size: sizeOf(data) }] as const,
    ),
  ]);
  if (!files.size) {
    const isBack = base && base !== site.get(folder) && site.has(folder) && !library.stored().removed.has(folder);
    return {
      changes: removal(library, folder),
      remarks: isBack ? [`The site's version of ${directory} is back in use.`] : [],
    };
  }
  const excess = checkSize(directory, [...files.values()], limits);
  if (excess) throw new AgentError('limit_exceeded', `Nothing was saved. ${excess.message}`);

  const changes: Change[] = [
    ...(inPlace ? removed : ['']).map((path) => ({ path: path ? `${root}/${path}` : root, data: null })),
    ...[...[...copied].filter(([path]) => isKept(path) && !written.has(path)), ...written].map(([path, data]) => ({
      path: `${root}/${path}`,
      data,
    })),
  ];
  if (!files.has('SKILL.md')) {
    if (base) throw refuse(`A skill needs its SKILL.md. To remove the skill, delete ${directory}.`);
    return { changes, remarks: [`${directory} becomes a skill once it has a SKILL.md, named in those capitals.`] };
  }

  const main = await toBytes(
    written.get('SKILL.md') ?? copied.get('SKILL.md') ?? (await volumes.user.read(`${root}/SKILL.md`))!,
  );
  const { meta, diagnostics } = parseSkill(main, { path: `${directory}/SKILL.md`, folder, limits });
  if (!meta) throw refuse(`The skill would not load:\n${diagnostics.map(tell).join('\n')}`);
  if (folderOf(meta.name) !== folder) {
    // An index can list a skill under another name than its file has, and that must not block other edits.
    if (base && !written.has('SKILL.md')) meta.name = base.meta.name;
    else
      throw refuse(`A skill's name and folder must be the same. Make them match:\n${diagnostics.map(tell).join('\n')}`);
  }
  const version = versionOf(main, files);
  const entry: Entry = {
    ...newEntry(meta, files.keys(), { source: 'agent', version, diagnostics }),
    origin: 'agent',
    volume: 'user',
    root,
  };
  const remarks = written.has('SKILL.md')
    ? [`The skill "${meta.name}" loads${diagnostics.length ? ', with warnings:' : '.'}`, ...diagnostics.map(tell)]
    : [];
  if (base && base === site.get(folder))
    remarks.push("This copy now lies over the site's version, which the user can restore.");
  return { changes: [...changes, record(folder, entry)], remarks };
}

/** Turns changes beneath `/skills` into changes to the user's volume. Throws if a skill would no longer load. */
export async function planEdit(library: Library, contents: Contents, asked: Change[]): Promise<Plan> {
  await library.settle();
  const bySkill = new Map<string, Change[]>();
  for (const { path, data } of asked) {
    const [, folder = '', ...rest] = path.split('/');
    if (!bySkill.has(folder)) bySkill.set(folder, []);
    bySkill.get(folder)!.push({ path: rest.join('/'), data });
  }
  const plans: Plan[] = [];
  for (const [folder, changes] of bySkill) plans.push(await planSkill(library, contents, folder, changes));
  return { changes: plans.flatMap(({ changes }) => changes), remarks: plans.flatMap(({ remarks }) => remarks) };
}
