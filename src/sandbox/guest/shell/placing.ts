/** The commands that make, move and remove files. just-bash's would lose some on a path such as `/`, `.` or `dir/`. */
import { command, folderOf, forEach, nameOf, parseOptions } from './command.js';

const PLACING = 'n no-clobber, u update, v verbose, t target-directory=, T no-target-directory, f force';

/** A path whose last name is `.` or `..`. */
const DOTS = /(^|\/)\.\.?\/*$/;

const below = (folder: string, name: string) => folder.replace(/\/*$/, '/') + name;

const placing = (name: 'cp' | 'mv', own: string) =>
  command(name, async (args, { fs, at, look }) => {
    const given = args.map((arg) => arg.replace(/^--update=none.*/, '-n').replace(/^--update=all$/, '-f'));
    const { operands, has, get } = parseOptions(given, PLACING, own);
    const place = get('t') ?? operands.pop() ?? '';
    const isInto = !has('T') && (await look(place))?.isDirectory;
    if (!isInto && (has('t') || operands.length > 1)) throw new Error(`target '${place}' is not a directory`);
    /** Where each operand that was put came from. Two of one name must not become one. */
    const placed = new Map<string, string>();

    async function put(from: string, to: string, isOperand = true): Promise<string> {
      const [source, target] = [await look(from), await look(to)];
      if (!source) throw new Error(`cannot stat '${from}': No such file or directory`);
      if (name === 'mv' && DOTS.test(from)) throw new Error(`refusing to move '${from}'`);
      if (!target && !(await look(folderOf(to)))) throw new Error(`cannot create '${to}': No such file or directory`);
      if (at(from) === at(to)) throw new Error(`'${from}' and '${to}' are the same file`);
      if (at(to).startsWith(at(from).replace(/\/?$/, '/'))) throw new Error(`cannot put '${from}' inside itself`);
      if (source.isDirectory && name === 'cp' && !has('r')) throw new Error(`-r not specified; omitting '${from}'`);
      if (target ? target.isFile !== source.isFile : source.isFile && to.endsWith('/'))
        throw new Error(`cannot put '${from}' at '${to}': only one of them is a directory`);
      const isMerge = source.isDirectory && name === 'cp';
      if (target && !isMerge && (has('n') || (has('u') && target.mtime >= source.mtime))) return '';
      if (isOperand && !isMerge && (placed.get(at(to)) ?? at(from)) !== at(from))
        throw new Error(`will not overwrite just-created '${to}' with '${from}'`);
      let said = has('v') ? `${name === 'mv' ? 'renamed ' : ''}'${from}' -> '${to}'\n` : '';
      if (isMerge) {
        if (!target) await fs.mkdir(at(to));
        for (const child of await fs.readdir(at(from))) said += await put(below(from, child), below(to, child), false);
      } else if (target?.isDirectory && (await fs.readdir(at(to))).length)
        throw new Error(`cannot move '${from}' to '${to}': Directory not empty`);
      else await fs[name](at(from), at(to));
      if (isOperand) placed.set(at(to), at(from));
      return said;
    }

    const inside = (from: string) => below(place, nameOf(from).replace(/^\.\.$/, '.'));
    return forEach(name, operands, (from) => put(from, isInto ? inside(from) : place));
  });

const rm = command('rm', (args, { fs, at, look }) => {
  const { operands, has } = parseOptions(args, 'r R recursive, f force, d dir, v verbose');
  return forEach('rm', has('f') && !operands.length ? [''] : operands, async (path) => {
    if (at(path) === '/' || DOTS.test(path)) throw new Error(`refusing to remove '${path}'`);
    const found = await look(path);
    if (!found && has('f')) return '';
    if (!found) throw new Error(`cannot remove '${path}': No such file or directory`);
    if (found.isDirectory && !has('r') && !has('d')) throw new Error(`cannot remove '${path}': Is a directory`);
    await fs.rm(at(path), { recursive: has('r') });
    return has('v') ? `removed ${found.isFile ? '' : 'directory '}'${path}'\n` : '';
  });
});

/** A file's time is that of its last write, so no other can be given to it. */
const touch = command('touch', (args, { fs, at, read, look }) => {
  const { operands, has } = parseOptions(args, 'c no-create, a, m');
  return forEach('touch', operands, async (path) => {
    const found = await look(path);
    if (!found && path.endsWith('/')) throw new Error(`cannot touch '${path}': No such directory`);
    if (found ? found.isFile : !has('c')) await fs.writeFile(at(path), found ? await read(path) : '');
  });
});

/** `cp`, `mv`, `rm` and `touch`. No modes or links are kept, so the options about those have nothing to do. */
export const PLACERS = [placing('cp', 'r R a recursive archive, p preserve, L, P'), placing('mv', 'f'), rm, touch];
