/** GNU's `find`. just-bash's takes every `-exec` for true, so `-exec grep -q x {} \; -delete` would delete every file. */
import type { FsStat } from 'just-bash/browser';
import { format, unescape } from './awk/values.js';
import { result } from './bytes.js';
import { command, complaint, folderOf, matcher, nameOf, type Context } from './command.js';
import { dateOf } from './date.js';
import { itemsIn } from './files.js';
import { internals } from './internals.js';
import { describe, modeOf } from './listing.js';
import { fromPosix } from './patterns.js';

interface Entry extends FsStat {
  path: string;
  name: string;
  /** The path that the search began at. */
  start: string;
  depth: number;
  isPruned?: boolean;
}

type Test = (entry: Entry) => unknown;

const UNITS: Record<string, number> = { c: 1, b: 512, '': 512, k: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };

const TOGGLED: Record<string, string> = { '+': '\\+', '?': '\\?', '\\+': '+', '\\?': '?' };

const minutesOld = ({ mtime }: Entry) => (Date.now() - mtime.getTime()) / 60_000;

function fieldOf(entry: Entry, code: string): string {
  const { path, name, start, depth, size, mtime, isFile } = entry;
  const seconds = mtime.getTime() / 1000;
  if (code === 'T@') return seconds.toFixed(10);
  if (code[0] === 'T') return internals.strftime(code === 'T+' ? '%F+%T' : `%${code[1]}`, Math.floor(seconds), 'UTC');
  const below = path.slice(start.length).replace(/^\//, '');
  const own = { p: path, f: name, h: folderOf(path), H: start, P: below, d: depth, y: isFile ? 'f' : 'd' }[code];
  const shared = { s: 's', m: 'a', M: 'A', u: 'U', g: 'G' }[code];
  if (code === 'k') return String(Math.ceil(size / 1024));
  if (own === undefined && !shared) throw new Error(`%${code} is not supported here`);
  return String(own ?? describe(entry, path)[shared!]);
}

async function run(args: string[], { fs, at, cwd, exec, signal }: Context) {
  const rest = [...args];
  while (/^-[HLP]$/.test(rest[0] ?? '')) rest.shift();
  const starts: string[] = [];
  while (rest.length && !/^(-.|[(!]$)/.test(rest[0]!)) starts.push(rest.shift()!);
  const batches: [words: string[], paths: string[]][] = [];
  const seen = new Set<string>();
  let [least, most, isDepthFirst, isExtended, hasAction, isOver] = [0, Infinity, false, false, false, false];
  let [stdout, stderr, code] = ['', '', 0];

  const accept = (...words: string[]) => words.includes(rest[0]!) && rest.shift();
  const print = (text: string) => ((stdout += text), true);
  const fail = (error: unknown, path?: string) => void ((stderr += complaint('find', error, path)), (code = 1));

  async function launch(words: string[], directory = cwd): Promise<boolean> {
    const output = await exec!('command --', { cwd: directory, signal, args: words });
    [stdout, stderr] = [stdout + output.stdout, stderr + output.stderr];
    return !output.exitCode;
  }

  function execution(word: string): Test {
    const end = rest.findIndex((arg, at) => arg === ';' || (arg === '+' && rest[at - 1] === '{}'));
    if (end < 1) throw new Error(`missing argument to '${word}'`);
    const words = rest.splice(0, end);
    const filled = (path: string) => words.map((word) => word.replaceAll('{}', () => path));
    const isBatch = rest.shift() === '+';
    if (word === '-execdir') return ({ path, name }) => launch(filled(`./${name}`), at(`${path}/..`));
    if (!isBatch) return ({ path }) => launch(filled(path));
    const paths: string[] = [];
    batches.push([words.slice(0, -1), paths]);
    return ({ path }) => paths.push(path);
  }

  async function primary(word = ''): Promise<Test> {
    function value(pattern = /^/): string {
      if (rest[0] === undefined || !pattern.test(rest[0])) throw new Error(`missing or invalid argument to '${word}'`);
      return rest.shift()!;
    }
    /** Reads `+n`, `-n` or `n`, with a unit if it is a size. */
    function compared(measure: (entry: Entry, unit: string, sign: string) => number): Test {
      const pattern = word === '-size' ? /^([+-]?)(\d+)([cbkMG]?)$/ : /^([+-]?)(\d+)()$/;
      const [, sign, count, unit] = pattern.exec(value(pattern))!;
      return (entry) => Math.sign(measure(entry, unit!, sign!) - Number(count)) === Number(sign && `${sign}1`);
    }
    const [, folds, subject] = /^-(i?)(name|path|wholename|regex)$/.exec(word) ?? [];
    if (subject === 'regex') {
      // By default the patterns are those of Emacs: basic, but for `+` and `?`.
      const source = isExtended ? value() : value().replace(/\[.+?\]|\\?[+?]|\\./g, (t) => TOGGLED[t] ?? t);
      const pattern = new RegExp(`^(?:${fromPosix(source, isExtended ? 'extended' : 'basic')})$`, `su${folds}`);
      return ({ path }) => pattern.test(path);
    }
    if (subject) {
      const fold = (text: string) => (folds ? text.toLowerCase() : text);
      const matches = matcher([fold(value())]);
      return ({ name, path }) => matches(fold(subject === 'name' ? name : path));
    }
    hasAction ||= /^-(print[0f]?|exec(dir)?|delete)$/.test(word);
    seen.add(word);
    isDepthFirst ||= word === '-depth' || word === '-delete';
    switch (word) {
      case '!':
      case '-not': {
        const test = await primary(rest.shift());
        return async (entry) => !(await test(entry));
      }
      case '(': {
        const test = await either();
        if (!accept(')')) throw new Error("a ')' is missing");
        return test;
      }
      case '-type': {
        const kinds = value(/^[bcdflps](,[bcdflps])*$/);
        return ({ isFile }) => kinds.includes(isFile ? 'f' : 'd');
      }
      case '-newer':
      case '-newermt': {
        const time = word === '-newer' ? (await fs.stat(at(value()))).mtime : dateOf(value(), 'UTC');
        return ({ mtime }) => mtime > time;
      }
      case '-perm': {
        const [, how, digits] = /^([-/]?)(.*)/.exec(value(/^[-/]?[0-7]+$/))!;
        const bits = parseInt(digits!, 8);
        return (entry) => (how === '/' ? modeOf(entry) & bits : (modeOf(entry) & (how ? bits : ~0)) === bits);
      }
      case '-printf': {
        const template = value();
        const fill = (entry: Entry) => (_: string, escape?: string, width?: string, code?: string) =>
          escape ? unescape(escape) : code === '%' ? code : format(`%${width}s`, [fieldOf(entry, code!)]);
        return (entry) => print(template.replace(/(\\(?:[0-7]{1,3}|.))|%(-?[\d.]*)(T?.)/g, fill(entry)));
      }
      case '-size':
        return compared(({ size }, unit) => Math.ceil(size / UNITS[unit]!));
      case '-mtime':
        return compared((entry) => Math.floor(minutesOld(entry) / 1440));
      case '-mmin':
        return compared((entry, _, sign) => (sign ? minutesOld(entry) : Math.ceil(minutesOld(entry))));
      case '-exec':
      case '-execdir':
        return execution(word);
    }
    if (word === '-maxdepth') most = Number(value(/^\d+$/));
    else if (word === '-mindepth') least = Number(value(/^\d+$/));
    else if (word === '-regextype') isExtended = !!value(/^(posix-)?(extended|egrep)$/);
    else if (!/^-(depth|true|readable|writable|xdev|follow)$/.test(word)) {
      const test = plain.get(word);
      if (test) return test;
      throw new Error(word[0] === '-' ? `${word} is not supported here` : `a test was expected, not '${word}'`);
    }
    return () => true;
  }

  const remove = (path: string) => fs.rm(at(path)).then(() => true, fail);
  const plain = new Map<string, Test>([
    ['-print', ({ path }) => print(`${path}\n`)],
    ['-print0', ({ path }) => print(`${path}\0`)],
    ['-delete', ({ path }) => path === '.' || remove(path)],
    ['-prune', (entry) => (entry.isPruned = true)],
    ['-quit', () => !(isOver = true)],
    ['-false', () => false],
    ['-executable', (entry) => modeOf(entry) & 0o100],
    ['-empty', async ({ path, isFile, size }) => !(isFile ? size : (await fs.readdir(at(path))).length)],
  ]);

  async function both(): Promise<Test> {
    const first = await primary(rest.shift());
    if (!accept('-a', '-and') && /^(-o|-or|\))$/.test(rest[0] ?? ')')) return first;
    const second = await both();
    return async (entry) => (await first(entry)) && second(entry);
  }

  async function either(): Promise<Test> {
    const first = await both();
    if (!accept('-o', '-or')) return first;
    const second = await either();
    return async (entry) => (await first(entry)) || (!isOver && second(entry));
  }

  const test = rest.length ? await either() : () => true;
  if (rest.length) throw new Error(`unexpected '${rest[0]}'`);
  if (seen.has('-prune') && seen.has('-delete') && !seen.has('-depth'))
    throw new Error("-delete turns on -depth, under which -prune spares nothing. Use -not -path 'dir/*' instead");

  async function visit(path: string, start: string, depth: number, found?: FsStat): Promise<void> {
    const entry: Entry = { ...(found ?? (await fs.stat(at(path)))), path, start, depth, name: nameOf(path) };
    const apply = async () => depth >= least && !isOver && (await test(entry)) && !hasAction && print(`${path}\n`);
    if (!isDepthFirst) await apply();
    if (entry.isDirectory && depth < most && !entry.isPruned && !isOver) {
      for (const child of await itemsIn(at(path)))
        await attempt(path.replace(/\/?$/, '/') + child.name, start, depth + 1, child);
    }
    if (isDepthFirst) await apply();
  }

  const attempt = (...place: Parameters<typeof visit>) => visit(...place).catch((error) => fail(error, place[0]));
  for (const start of starts.length ? starts : ['.']) await attempt(start, start, 0);
  for (const [words, paths] of batches) if (paths.length && !(await launch([...words, ...paths]))) code = 1;
  return result(code, stdout, stderr);
}

/** Visits the names of a directory in order. There are no links, owners, or times but that of the last write. */
export const find = command('find', run);
