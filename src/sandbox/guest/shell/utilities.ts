/** Small programs that skills' scripts use and just-bash lacks. */
import { md5, sha1 } from '@noble/hashes/legacy.js';
import { sha256, sha512 } from '@noble/hashes/sha2.js';
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import { basename, parentOf } from '../../../fs/path.js';
import { concat } from '../../view.js';
import { result, toLatin1, toText } from './bytes.js';
import { command, folderOf, forEach, lines, nameOf, parseOptions, rowsOf } from './command.js';
import { visible } from './sed-script.js';

function relativeTo(base: string, path: string): string {
  const [from, to] = [base, path].map((full) => full.split('/').filter(Boolean)) as [string[], string[]];
  while (from.length && from[0] === to[0]) [from, to].forEach((names) => names.shift());
  return [...from.map(() => '..'), ...to].join('/') || '.';
}

const realpath = command('realpath', async (args, { fs, at }) => {
  const known = ['e canonicalize-existing', 'm canonicalize-missing', 's no-symlinks', 'q', 'P', 'L', 'relative-to='];
  const options = parseOptions(args, ...known);
  if (!options.operands.length) throw new Error('missing operand');
  const paths = options.operands.map(at);
  for (const path of options.has('m') ? [] : paths) await fs.stat(options.has('e') ? path : parentOf(path));
  const base = options.get('relative-to');
  return result(0, lines(paths.map((path) => (base ? relativeTo(at(base), path) : path))));
});

const names = [
  command('basename', (args) => {
    const { operands, has, get } = parseOptions(args, 'a multiple, s suffix=');
    const suffix = get('s') ?? (has('a') || operands.length < 2 ? '' : operands.pop()!);
    if (operands.length > 1 && !has('a') && !has('s')) throw new Error(`extra operand '${suffix}'`);
    const trim = (name: string) =>
      name !== suffix && name.endsWith(suffix) ? name.slice(0, name.length - suffix.length) : name;
    return forEach('basename', operands, async (path) => `${trim(nameOf(path))}\n`);
  }),
  command('dirname', (args) => forEach('dirname', parseOptions(args).operands, async (path) => `${folderOf(path)}\n`)),
];

const cmp = command(
  'cmp',
  async (args, { read }) => {
    const options = parseOptions(args, 's silent quiet');
    const [first = '-', second = '-'] = options.operands;
    const [a, b] = [await read(first), await read(second)];
    let at = 0;
    while (at < a.length && a[at] === b[at]) at++;
    if (at === a.length && at === b.length) return result(0);
    if (options.has('s')) return result(1);
    if (at === a.length || at === b.length)
      return result(1, '', `cmp: EOF on ${at === a.length ? first : second} after byte ${at}\n`);
    const line = a.subarray(0, at).filter((byte) => byte === 10).length + 1;
    return result(1, `${first} ${second} differ: byte ${at + 1}, line ${line}\n`);
  },
  2,
);

const uname = command('uname', (args) => {
  const facts = Object.entries({ s: 'Linux', n: 'localhost', r: '6.0.0', v: 'deeptab', m: 'wasm32', o: 'GNU/Linux' });
  const options = parseOptions(args.length ? args : ['-s'], 'a all', 's', 'n', 'r', 'v', 'm p machine', 'o');
  const shown = facts.filter(([letter]) => options.has('a') || options.has(letter));
  return result(0, `${shown.map(([, fact]) => fact).join(' ')}\n`);
});

const id = command('id', (args) => {
  const options = parseOptions(args, 'u', 'g', 'n');
  return result(0, args.length ? (options.has('n') ? 'user\n' : '1000\n') : 'uid=1000(user) gid=1000(user)\n');
});

const shuf = command('shuf', async (args, { read }) => {
  const { operands, has, get } = parseOptions(args, 'n head-count#', 'i input-range=', 'e echo');
  const [low = 0, high = 0] = get('i')?.split('-').map(Number) ?? [];
  if (!(high - low < 1e7)) throw new Error('give a range such as 1-100, of at most ten million numbers');
  const items = has('i')
    ? Array.from({ length: high - low + 1 }, (_, index) => String(low + index))
    : has('e')
      ? operands
      : toText(await read(operands[0] ?? '-'))
          .split(/(?<=\n)/)
          .filter(Boolean)
          .map((line) => line.replace(/\n$/, ''));
  const shuffled = items.map((item) => ({ item, order: Math.random() })).sort((a, b) => a.order - b.order);
  return result(0, lines(shuffled.slice(0, Number(get('n') ?? Infinity)).map(({ item }) => item)));
});

const xxd = command('xxd', async (args, { read }) => {
  const { operands, has, get } = parseOptions(args, 'p', 'r', 'l#', 'c#');
  const data = (await read(operands[0] ?? '-')).subarray(0, Number(get('l') ?? Infinity));
  if (has('r') && !has('p')) throw new Error('-r needs -p here');
  if (has('r')) return result(0, hexToBytes(toText(data).replace(/\s/g, '')));
  const width = Number(get('c') ?? (has('p') ? 30 : 16)) || data.length;
  const rows = Array.from({ length: Math.ceil(data.length / width) }, (_, row) => {
    const bytes = data.subarray(row * width, (row + 1) * width);
    if (has('p')) return bytesToHex(bytes);
    const hex = bytesToHex(bytes)
      .replace(/.{4}/g, '$& ')
      .padEnd(width * 2.5);
    return `${(row * width).toString(16).padStart(8, '0')}: ${hex} ${toLatin1(bytes).replace(/[^ -~]/g, '.')}`;
  });
  return result(0, lines(rows));
});

const od = command('od', async (args, { read }) => {
  const { operands, has, get, all } = parseOptions(
    args,
    'A address-radix=, t format=, N read-bytes#, j skip-bytes#, c, v',
  );
  const types = [...all('t'), ...(has('c') ? ['c'] : [])];
  const [, kind = '', digit = 1] = /^(?:([cxuo])([124])?)$/.exec(types.join()) ?? [];
  if (!kind || (kind === 'c') !== !/\d/.test(types[0]!)) throw new Error('give one of -c, -tx1, -tu1 and the like');
  const [size, skipped] = [Number(digit), Number(get('j') ?? 0)];
  const radixOf = (letter: string) => ({ x: 16, o: 8 })[letter] ?? 10;
  const data = (await read(operands[0] ?? '-')).subarray(skipped, skipped + Number(get('N') ?? Infinity));
  const base = get('A') ?? 'o';
  if (!/^[dnox]$/.test(base)) throw new Error(`invalid address radix '${base}'`);
  const address = (at: number) =>
    base === 'n' ? '' : (skipped + at).toString(radixOf(base)).padStart(base === 'x' ? 6 : 7, '0');

  function cell(at: number): string {
    const value = data.subarray(at, at + size).reduceRight((sum, byte) => sum * 256 + byte, 0);
    if (kind === 'c')
      return ({ 0: '\\0', 8: '\\b', 92: '\\' }[value] ?? visible(Uint8Array.of(value)))
        .replace(/^\\(?=\d{3})/, '')
        .padStart(3);
    const [text, { length }] = [value, 256 ** size - 1].map((number) => number.toString(radixOf(kind))) as [
      string,
      string,
    ];
    return text.padStart(length, kind === 'u' ? ' ' : '0');
  }

  const rows: string[] = [];
  for (let at = 0, before; at < data.length; at += 16) {
    let row = '';
    for (let index = at; index < Math.min(at + 16, data.length); index += size) row += ` ${cell(index)}`;
    if (row !== before || has('v')) rows.push(address(at) + row);
    else if (rows.at(-1) !== '*') rows.push('*');
    before = row;
  }
  return result(0, lines(base === 'n' ? rows : [...rows, address(data.length)]));
});

/** just-bash's print their complaints as output, where a script takes them for a sum. */
const SUMS = Object.entries({ md5sum: md5, sha1sum: sha1, sha256sum: sha256, sha512sum: sha512 }).map(([name, hash]) =>
  command(name, async (args, { read }) => {
    const { operands, has } = parseOptions(args, 'c check, quiet, status, b binary, t text');
    const files = operands.length ? operands : ['-'];
    const sumOf = async (path: string) => bytesToHex(hash(await read(path)));
    if (!has('c')) return forEach(name, files, async (path) => `${await sumOf(path)} ${has('b') ? '*' : ' '}${path}\n`);
    const rows = (await Promise.all(files.map(read))).flatMap(rowsOf).map((row) => /^([\da-f]+) [ *]?(.+)/i.exec(row));
    if (!rows.some(Boolean)) throw new Error('no properly formatted checksum lines found');
    let [output, wrong] = ['', 0];
    for (const [, sum, path] of rows.filter((row) => !!row)) {
      const isSame = (await sumOf(path!).catch(() => '')) === sum!.toLowerCase();
      if (!isSame || !has('quiet')) output += `${path}: ${isSame ? 'OK' : 'FAILED'}\n`;
      wrong += Number(!isSame);
    }
    if (has('status')) return result(Number(wrong > 0));
    return result(
      Number(wrong > 0),
      output,
      wrong ? `${name}: WARNING: ${wrong} of the checksums did NOT match\n` : '',
    );
  }),
);

const shasum = command('shasum', (args, { exec, cwd, stdin }) => {
  const { operands, has, get } = parseOptions(args, 'a algorithm=', 'c check');
  const words = [`sha${get('a') ?? 1}sum`, ...(has('c') ? ['-c'] : []), ...operands];
  return exec!('command', { cwd, args: words, stdin: stdin as never, stdinKind: 'bytes' });
});

const install = command('install', async (args, { fs, at }) => {
  const { operands, has } = parseOptions(args, 'd directory', 'm mode=', 'D', 'v');
  const target = has('d') ? '' : at(operands.pop() ?? '');
  if (has('D')) await fs.mkdir(parentOf(target), { recursive: true });
  for (const path of operands.map(at)) {
    if (has('d')) await fs.mkdir(path, { recursive: true });
    else
      await fs.cp(
        path,
        (await fs.stat(target).catch(() => undefined))?.isDirectory ? `${target}/${basename(path)}` : target,
      );
  }
  return result(0);
});

const truncate = command('truncate', async (args, { fs, at, read }) => {
  const { operands, get } = parseOptions(args, 's size=');
  const [, count, unit = ''] = /^(\d+)([KMG])?$/i.exec(get('s') ?? '') ?? [];
  if (!count) throw new Error('give a size such as -s 0 or -s 4K');
  const size = Number(count) * 1024 ** ' KMG'.indexOf(unit.toUpperCase());
  if (size > 2 ** 30) throw new Error('File too large');
  for (const path of operands.map(at)) {
    const kept = size && (await fs.exists(path)) ? (await read(path)).subarray(0, size) : new Uint8Array();
    await fs.writeFile(path, concat([kept, new Uint8Array(size - kept.length)]));
  }
  return result(0);
});

const uuidgen = command('uuidgen', () => {
  const hex = bytesToHex(crypto.getRandomValues(new Uint8Array(16)));
  return result(0, hex.replace(/(.{8})(.{4}).(.{3}).(.{3})(.*)/, '$1-$2-4$3-a$4-$5\n'));
});

/** Small commands that scripts take for granted. Those about the machine or its jobs give fixed answers. */
export const UTILITIES = [
  realpath,
  ...names,
  cmp,
  uname,
  id,
  shuf,
  xxd,
  od,
  ...SUMS,
  shasum,
  install,
  truncate,
  uuidgen,
  command('nproc', () => result(0, '1\n')),
  // It cannot know when its reader has had enough.
  command('yes', (args) => {
    const line = `${args.join(' ') || 'y'}\n`;
    return result(0, line.repeat(Math.ceil(2 ** 24 / line.length)));
  }),
  command('sync', () => result(0)),
  command('umask', (args) => result(0, args.length ? '' : '0022\n')),
  // Output is not a terminal, so there are no colours to set.
  command('tput', ([what = '']) => result(0, { cols: '80\n', lines: '24\n', colors: '-1\n' }[what] ?? '')),
  // A command that is put in the background has ended by the time that the next one starts.
  command('kill', (args) => result(1, '', `bash: kill: (${args.at(-1)}) - No such process\n`)),
  command('jobs', () => result(0)),
  command('disown', () => result(0)),
];
