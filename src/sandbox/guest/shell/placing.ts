/** The commands that make, move and remove files. just-bash's would lose some on a path such as `/`, `.` or `dir/`. */
import { command, forEach, nameOf, parseOptions } from './command.js';

const PLACING = 'n no-clobber, u update, v verbose, t target-directory=, T no-target-directory, f force';

const placing = (name: 'cp' | 'mv', own: string) =>
  command(name, async (args, { fs, at, look }) => {
    const { operands, has, get } = parseOptions(args, PLACING, own);
    const place = get('t') ?? operands.pop() ?? '';
    const isInto = !has('T') && (await look(place))?.isDirectory;
    if (!isInto && (has('t') || operands.length > 1)) throw new Error(`target '${place}' is not a directory`);

    async function put(from: string, to: string): Promise<string> {
      const [source, target] = [await fs.stat(at(from)), await look(to)];
      if (at(from) === at(to)) throw new Error(`'${from}' and '${to}' are the same file`);
      if (at(to).startsWith(at(from).replace(/\/?$/, '/'))) throw new Error(`cannot put '${from}' inside itself`);
      if (source.isDirectory && name === 'cp' && !has('r')) throw new Error(`-r not specified; omitting '${from}'`);
      if (target ? target.isFile !== source.isFile : source.isFile && to.endsWith('/'))
        throw new Error(`cannot put '${from}' at '${to}': only one of them is a directory`);
      const isMerge = source.isDirectory && name === 'cp';
      if (target && !isMerge && (has('n') || (has('u') && target.mtime >= source.mtime))) return '';
      let said = has('v') ? `${name === 'mv' ? 'renamed ' : ''}'${from}' -> '${to}'\n` : '';
      if (isMerge) {
        if (!target) await fs.mkdir(at(to));
        for (const child of await fs.readdir(at(from))) said += await put(`${from}/${child}`, `${to}/${child}`);
      } else if (target?.isDirectory && (await fs.readdir(at(to))).length)
        throw new Error(`cannot move '${from}' to '${to}': Directory not empty`);
      else await fs[name](at(from), at(to));
      return said;
    }

    const inside = (from: string) => place.replace(/\/*$/, '/') + nameOf(from).replace(/^\.\.$/, '.');
    return forEach(name, operands, (from) => put(from, isInto ? inside(from) : place));
  });

const rm = command('rm', (args, { fs, at, look }) => {
  const { operands, has } = parseOptions(args, 'r R recursive, f force, d dir, v verbose');
  return forEach('rm', has('f') && !operands.length ? [''] : operands, async (path) => {
    if (at(path) === '/' || /(^|\/)\.\.?\/*$/.test(path)) throw new Error(`refusing to remove '${path}'`);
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
    if (found ? found.isFile : !has('c')) await fs.writeFile(at(path), found ? await read(path) : '');
  });
});

/** `cp`, `mv`, `rm` and `touch`. No modes or links are kept, so the options about those have nothing to do. */
export const PLACERS = [placing('cp', 'r R a recursive archive, p preserve, L, P'), placing('mv', 'f'), rm, touch];
