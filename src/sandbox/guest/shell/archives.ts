import { gunzipSync, gzipSync, unzipSync, zipSync, type Zippable } from 'fflate';
import { packTar, unpackTar } from 'modern-tar';
import { basename, parentOf } from '../../../fs/path.js';
import type { Bytes } from '../../../protocol/files.js';
import { concat } from '../../view.js';
import { result } from './bytes.js';
import { command, lines, matcher, parseOptions, type Context } from './command.js';

/** A directory's name ends in a slash. */
interface Member {
  name: string;
  data: Uint8Array;
  mtime?: Date;
}

const MOST_UNPACKED = 2 ** 30;
const NOTHING = new Uint8Array();

async function gather(context: Context, base: string, name: string, deep: boolean, skip: (name: string) => boolean) {
  const path = context.fs.resolvePath(base, name);
  if (skip(name)) return [];
  const { isFile, mtime } = await context.fs.stat(path);
  if (isFile) return [{ name, data: await context.read(path), mtime }];
  const folder = name.replace(/\/*$/, '/');
  const members: Member[] = skip(folder) ? [] : [{ name: folder, data: NOTHING }];
  for (const child of deep ? await context.fs.readdir(path) : []) {
    members.push(...(await gather(context, base, folder + child, deep, skip)));
  }
  return members;
}

/** Refuses a member that would land outside `base`. */
async function extract({ fs }: Context, base: string, { name, data }: Member): Promise<void> {
  if (name.split(/[/\\]/).includes('..')) throw new Error(`${name}: leads outside the target directory`);
  const path = fs.resolvePath(base, `./${name}`);
  await fs.mkdir(name.endsWith('/') ? path : parentOf(path), { recursive: true });
  if (!name.endsWith('/')) await fs.writeFile(path, data);
}

const relative = (name: string) => name.replace(/^(\.{0,2}\/)+/, '');

const zip = command(
  'zip',
  async (args, context) => {
    // `-x` takes every word up to the next option.
    const at = args.findIndex((arg) => arg === '-x' || arg === '--exclude');
    const rest = at < 0 ? [] : args.slice(at + 1);
    const others = at < 0 ? args : [...args.slice(0, at), ...rest.filter((arg) => /^-(?!x$|-exclude$)/.test(arg))];
    const skip = matcher(rest.filter((arg) => !arg.startsWith('-')).map(relative));
    const levels = Array.from('0123456789');
    const options = parseOptions(others, 'r recurse-paths', 'q quiet', 'j junk-paths', 'D', 'X', 'u', 'y', ...levels);
    const [given, ...names] = options.operands;
    if (!given || !names.length) throw new Error('give the archive, then the files to put in it');
    const target = context.at(basename(given).includes('.') ? given : `${given}.zip`);
    const isUpdate = given !== '-' && (await context.fs.exists(target));
    const entries: Zippable = isUpdate ? unzipSync(await context.read(target)) : {};
    const added: string[] = [];
    const isLeftOut = (name: string) => skip(relative(name)) || context.at(name) === target;
    for (const operand of names) {
      for (const { name, data, mtime } of await gather(context, context.cwd, operand, options.has('r'), isLeftOut)) {
        const stored = options.has('j') ? basename(name) : relative(name);
        if (!stored || (options.has('D') && stored.endsWith('/'))) continue;
        entries[stored] = [data, mtime?.getTime() ? { mtime } : {}];
        added.push(`  adding: ${stored}`);
      }
    }
    const archive = zipSync(entries, { level: Number(levels.find(options.has) ?? 6) as 6 });
    if (given === '-') return result(0, archive);
    await context.fs.writeFile(target, archive);
    return result(0, options.has('q') ? '' : lines(added));
  },
  12,
);

const unzip = command(
  'unzip',
  async (args, context) => {
    const options = parseOptions(args, 'd=', 'x=', 'o', 'n', 'q', 'l', 'p', 'j', 't', 'Z', '1');
    const [given, ...patterns] = options.operands;
    if (!given) throw new Error('give the archive');
    const path = (await context.fs.exists(context.at(`${given}.zip`))) && !given.includes('.') ? `${given}.zip` : given;
    const [isNamed, isExcluded] = [matcher(patterns), matcher(options.all('x'))];
    const listed: { name: string; originalSize: number }[] = [];
    let total = 0;
    const files = unzipSync(await context.read(path), {
      filter(file) {
        if ((patterns.length && !isNamed(file.name)) || isExcluded(file.name)) return false;
        listed.push(file);
        total += file.originalSize;
        if (options.has('l') || options.has('Z')) return false;
        if (total > MOST_UNPACKED) throw new Error('the archive holds more than 1 GB');
        return true;
      },
    });
    if (patterns.length && !listed.length) return result(11, '', `caution: filename not matched:  ${patterns[0]}\n`);
    if (options.has('Z')) return result(0, lines(listed.map(({ name }) => name)));
    if (options.has('p')) return result(0, concat(listed.map(({ name }) => files[name]!)));
    if (options.has('t')) return result(0, `No errors detected in compressed data of ${path}.\n`);
    const said = [`Archive:  ${path}`];
    if (options.has('l')) {
      const rows = listed.map(({ name, originalSize }) => `${String(originalSize).padStart(9)}  ${name}`);
      return result(
        0,
        lines([...said, '   Length  Name', ...rows, `${String(total).padStart(9)}  ${rows.length} files`]),
      );
    }
    const base = context.at(options.get('d') ?? '.');
    const kept: string[] = [];
    for (const { name: stored } of listed) {
      const name = options.has('j') ? basename(stored) : stored;
      const isFile = !stored.endsWith('/');
      if (isFile && !options.has('o') && (await context.fs.exists(`${base}/${name}`))) kept.push(name);
      else if (name) {
        await extract(context, base, { name, data: files[stored]! });
        said.push(`${isFile ? '  inflating' : '   creating'}: ${name}`);
      }
    }
    const warnings = options.has('n')
      ? []
      : kept.map((name) => `unzip: ${name} exists, and was kept. Use -o to replace it.`);
    return result(warnings.length ? 1 : 0, options.has('q') ? '' : lines(said), lines(warnings));
  },
  9,
);

const TAR_OPTIONS = [
  'c create, x extract, t list, z gzip, a auto-compress, v verbose, O to-stdout, p, wildcards',
  'f file=, C directory=, exclude=, strip-components=, no-same-owner',
];

const tar = command(
  'tar',
  async ([first = '', ...rest], context) => {
    // In the old form, `tar czf a.tgz`, the values follow all the letters.
    const old = first.startsWith('-')
      ? [first]
      : Array.from(first).flatMap((letter) => [`-${letter}`, ...rest.splice(0, Number('fC'.includes(letter)))]);
    const options = parseOptions([...old, ...rest], ...TAR_OPTIONS);
    const file = options.get('f') ?? '-';
    const base = context.at(options.get('C') ?? '.');
    const skip = matcher(options.all('exclude'), '(^|/)', '(/|$)');
    const namesOf = (members: Member[]) => lines(members.map(({ name }) => name));

    if (options.has('c')) {
      const isLeftOut = (name: string) => skip(name) || context.fs.resolvePath(base, name) === context.at(file);
      const members: Member[] = [];
      for (const name of options.operands) members.push(...(await gather(context, base, name, true, isLeftOut)));
      if (!members.length) throw new Error('Cowardly refusing to create an empty archive');
      const packed = await packTar(
        members.map(({ name, data, mtime }) => ({
          header: {
            name: name.replace(/^(\.\.\/|\/)+/, ''),
            size: data.length,
            mtime,
            type: name.endsWith('/') ? 'directory' : 'file',
          },
          body: data,
        })),
      );
      const archive = options.has('z') || (options.has('a') && file.endsWith('gz')) ? gzipSync(packed) : packed;
      if (file === '-') return result(0, archive);
      await context.fs.writeFile(context.at(file), archive);
      return result(0, options.has('v') ? namesOf(members) : '');
    }

    if (!options.has('x') && !options.has('t')) throw new Error('give one of -c, -x and -t');
    const archive = await context.read(file);
    const entries = await unpackTar(
      archive[0] === 0x1f && archive[1] === 0x8b ? (gunzipSync(archive) as Bytes) : archive,
      { strict: true },
    );
    const isNamed = matcher(
      options.operands.map((name) => name.replace(/\/$/, '')),
      '^',
      '(/|$)',
    );
    const chosen = entries.filter(({ header: { name } }) => !skip(name) && (!options.operands.length || isNamed(name)));
    if (options.operands.length && !chosen.length) throw new Error(`${options.operands[0]}: Not found in archive`);
    const members = chosen.map(({ header: { name, type }, data = NOTHING }) => ({
      name: type === 'directory' ? name.replace(/\/*$/, '/') : name,
      data,
      isLink: type !== 'file' && type !== 'directory',
    }));
    if (options.has('t')) return result(0, namesOf(members));
    if (options.has('O')) return result(0, concat(members.map(({ data }) => data)));
    await context.fs.stat(base);
    for (const { name, data, isLink } of members) {
      const stripped = name
        .split('/')
        .slice(Number(options.get('strip-components') ?? 0))
        .join('/');
      if (stripped && !isLink) await extract(context, base, { name: stripped, data });
    }
    const links = members.filter(({ isLink }) => isLink).map(({ name }) => `tar: ${name}: there are no links here`);
    return result(links.length ? 2 : 0, options.has('v') ? namesOf(members) : '', lines(links));
  },
  2,
);

/** `zip`, `unzip` and `tar`, for the shell to register. */
export const ARCHIVERS = [zip, unzip, tar];
