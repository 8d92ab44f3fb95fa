/** `ls` and `stat`. just-bash's lack common options, and print a format that they do not know as it is. */
import type { FsStat } from 'just-bash/browser';
import { format, unescape } from './awk/values.js';
import { result } from './bytes.js';
import { command, complaint, forEach, lines, parseOptions } from './command.js';
import { itemsIn, type Item } from './files.js';
import { internals } from './internals.js';
import { byVersion } from './sort.js';

const LS = [
  'l, 1, a all, A almost-all, d directory, R recursive, p, F classify, h human-readable, color',
  'r reverse, t, S, v, U, group-directories-first, L dereference',
];
const HALF_YEAR_MS = 182 * 86_400_000;

/** The permission bits. */
export const modeOf = ({ mode }: FsStat): number => mode & 0o7777;

const timeOf = ({ mtime }: FsStat, template: string) =>
  internals.strftime(template, Math.floor(mtime.getTime() / 1000), 'UTC');

/** What is known of a file, by the letters of `stat -c`. */
export function describe(file: FsStat, path: string): Record<string, string | number> {
  const { isFile, size, mode, mtime } = file;
  return {
    n: path,
    s: size,
    F: isFile ? `regular ${size ? '' : 'empty '}file` : 'directory',
    a: modeOf(file).toString(8),
    A: (isFile ? '-' : 'd') + 'rwxrwxrwx'.replace(/./g, (letter, at) => (mode & (256 >> at) ? letter : '-')),
    U: 'user',
    G: 'user',
    u: 1000,
    g: 1000,
    Y: Math.floor(mtime.getTime() / 1000),
    y: mtime.toISOString().replace('T', ' ').replace('Z', '000000 +0000'),
    '%': '%',
  };
}

const stat = command('stat', (args, { fs, at }) => {
  const { operands, get } = parseOptions(args, 'c format=, printf=, L dereference');
  const usual = '  File: %n\n  Size: %s\t%F\nAccess: (0%a/%A)\nModify: %y';
  const template = get('printf') === undefined ? `${get('c') ?? usual}\n` : unescape(get('printf')!);
  return forEach('stat', operands, async (path) => {
    const facts = describe(await fs.stat(at(path)), path);
    return template.replace(/%(-?\d*)(.)/g, (_, width, letter) => {
      if (facts[letter] === undefined) throw new Error(`%${letter} is not supported here`);
      return format(`%${width}s`, [String(facts[letter])]);
    });
  });
});

const ls = command(
  'ls',
  async (args, { fs, at }) => {
    const { operands, has } = parseOptions(args, ...LS);
    const blocks: string[] = [];
    let errors = '';
    const sizeOf = (bytes: number) => (has('h') ? internals.humanSize(bytes) : String(bytes));

    async function load(name: string, path = name): Promise<Item[]> {
      const found = await fs
        .stat(at(path))
        .catch((error) => void (errors += complaint('ls', error, `cannot access '${path}'`)));
      return found ? [{ ...found, name }] : [];
    }

    function sorted(items: Item[]): Item[] {
      const weigh = ({ size, mtime }: Item) => (has('S') ? size : has('t') ? mtime.getTime() : 0);
      items.sort(
        (a, b) => weigh(b) - weigh(a) || (has('v') ? byVersion(a.name, b.name) : a.name.localeCompare(b.name)),
      );
      if (has('r')) items.reverse();
      return has('group-directories-first') ? items.sort((a, b) => Number(a.isFile) - Number(b.isFile)) : items;
    }

    function rows(items: Item[]): string {
      const width = items.reduce((most, { size }) => Math.max(most, sizeOf(size).length), 0);
      const details = (item: Item) => {
        const time = timeOf(item, Date.now() - item.mtime.getTime() < HALF_YEAR_MS ? '%b %e %R' : '%b %e  %Y');
        return `${describe(item, '').A} 1 user user ${sizeOf(item.size).padStart(width)} ${time} `;
      };
      const mark = ({ isFile }: Item) => (!isFile && (has('p') || has('F')) ? '/' : '');
      return lines(items.map((item) => (has('l') ? details(item) : '') + item.name + mark(item)));
    }

    async function open(path: string): Promise<void> {
      const prefix = path.replace(/\/?$/, '/');
      const own = (await itemsIn(at(path))).filter(({ name }) => has('a') || has('A') || name[0] !== '.');
      for (const name of has('a') ? ['.', '..'] : []) own.push(...(await load(name, prefix + name)));
      const items = sorted(own);
      const kilobytes = items.reduce((sum, { size }) => sum + Math.ceil(size / 1024), 0);
      const total = has('l') ? `total ${has('h') ? sizeOf(kilobytes * 1024) : kilobytes}\n` : '';
      blocks.push((operands.length > 1 || has('R') ? `${path}:\n` : '') + total + rows(items));
      for (const { name, isFile } of has('R') ? items : [])
        if (!isFile && !/^\.\.?$/.test(name)) await open(prefix + name);
    }

    const given = sorted((await Promise.all((operands.length ? operands : ['.']).map((path) => load(path)))).flat());
    const files = given.filter(({ isFile }) => isFile || has('d'));
    if (files.length) blocks.push(rows(files));
    for (const { name, isFile } of given) if (!isFile && !has('d')) await open(name);
    return result(errors ? 2 : 0, blocks.join('\n'), errors);
  },
  2,
);

/** `ls` prints one name a line, since its output is never a terminal. */
export const LISTERS = [ls, stat];
