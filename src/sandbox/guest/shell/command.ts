import {
  defineCommand,
  type Command,
  type ExecResult,
  type FsStat,
  type ResolvedCommandContext,
} from 'just-bash/browser';
import { messageOf } from '../../../protocol/errors.js';
import type { Bytes } from '../../../protocol/files.js';
import { fromLatin1, result, toText } from './bytes.js';
import { fromPosix, literal } from './patterns.js';

/** A command's context, with paths that start at its directory. */
export interface Context extends ResolvedCommandContext {
  at: (path: string) => string;
  /** A file, or with `-` the standard input. */
  read: (path: string) => Promise<Bytes>;
  /** What is at a path, if anything. One that ends in a slash names no file. */
  look: (path: string) => Promise<FsStat | undefined>;
}

/**
 * A line for stderr. An error about a file is worded as coreutils do, with the path as it was `given`. One about a pattern
 * loses the browser's copy of that, which is not what was written.
 */
export function complaint(name: string, error: unknown, given?: string): string {
  const message = messageOf(error)
    .replace(/^E[A-Z]+: (.*), '(.*)'$/, (_, cause, path) => `${given ?? path}: ${cause}`)
    .replace(/^Invalid regular expression: \/.*\/\w*:/s, 'invalid pattern:');
  return `${name}: ${message}\n`;
}

/** Defines a command. What it throws is printed after its name, and it exits with `failure`. */
export function command(
  name: string,
  run: (args: string[], context: Context) => ExecResult | Promise<ExecResult>,
  failure = 1,
): Command {
  return defineCommand(name, async (args, context) => {
    const at = (path: string) => context.fs.resolvePath(context.cwd, path);
    const read = async (path: string) =>
      path === '-' ? fromLatin1(context.stdin as never) : ((await context.fs.readFileBuffer(at(path))) as Bytes);
    const look = (path: string) =>
      context.fs.stat(at(path)).then(
        (found) => (found.isFile && path.endsWith('/') ? undefined : found),
        () => undefined,
      );
    try {
      return await run(
        args,
        Object.create(context, { at: { value: at }, read: { value: read }, look: { value: look } }),
      );
    } catch (error) {
      return result(failure, '', complaint(name, error));
    }
  });
}

/**
 * Splits arguments into options and operands. `known` lists the options, each by its names, short one first, with `=` if
 * it takes a value, or `#` for a count: `'v verbose, f file=, n#'`. Options are given by their first name. An unknown one throws.
 */
export function parseOptions(args: string[], ...known: string[]) {
  const values = new Map<string, string[]>();
  const operands: string[] = [];
  const rest = [...args];

  /** Whether the option took `attached`. */
  function take(name: string, attached: string | undefined): boolean {
    const spec = known
      .flatMap((list) => list.split(', '))
      .find((names) => names.replace(/[=#]/, '').split(' ').includes(name));
    if (!spec) throw new Error(`the option ${name.length > 1 ? '--' : '-'}${name} is not supported here`);
    const isValued = /[=#]$/.test(spec);
    const value = isValued ? (attached ?? rest.shift()) : '';
    if (value === undefined) throw new Error(`the option ${name} needs a value`);
    if (spec.endsWith('#') && !/^\d{1,9}$/.test(value))
      throw new Error(`the option ${name} needs a number of up to nine digits, not '${value}'`);
    const key = spec.split(/[ =#]/)[0]!;
    values.set(key, [...(values.get(key) ?? []), value]);
    return isValued;
  }

  for (let arg; (arg = rest.shift()) !== undefined;) {
    const [, long, value] = /^--([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    if (arg === '--') operands.push(...rest.splice(0));
    else if (long) take(long, value);
    else if (/^-./.test(arg))
      for (let at = 1; at < arg.length && !take(arg[at]!, arg.slice(at + 1) || undefined);) at++;
    else operands.push(arg);
  }
  return {
    operands,
    has: (name: string) => values.has(name),
    get: (name: string) => values.get(name)?.at(-1),
    all: (name: string) => values.get(name) ?? [],
  };
}

/** Ends each item with a newline, the last too. No items give no text. */
export const lines = (items: string[]): string => items.map((item) => `${item}\n`).join('');

/** The lines of a file, without their ends. */
export const rowsOf = (data: Bytes): string[] => (data.length ? toText(data).replace(/\n$/, '').split('\n') : []);

/** Tests a name against patterns, in which `*` matches slashes too. */
export function matcher(patterns: string[], before = '^', after = '$'): (name: string) => boolean {
  const translate = (token: string) => {
    if (token === '*' || token === '?') return token === '*' ? '.*' : '.';
    const isSet = token.length > 2 && token[0] === '[';
    return isSet ? fromPosix(token.replace(/^\[!/, '[^'), 'basic') : literal(token.replace(/^\\(?=.)/s, ''));
  };
  const sources = patterns.map((pattern) =>
    pattern.replace(/\[[!^]?(?:\[:\w+:\]|.)(?:\[:\w+:\]|[^\]])*\]|\\?./gsu, translate),
  );
  const expression = new RegExp(`${before}(${sources.join('|')})${after}`, 'su');
  return (name) => patterns.length > 0 && expression.test(name);
}

/** Does `work` for each operand in turn, and gives what that prints. One that fails is reported, and the rest go on. */
export async function forEach(
  name: string,
  operands: string[],
  work: (operand: string) => Promise<string | void>,
): Promise<ExecResult> {
  if (!operands.length) throw new Error('missing operand');
  let [output, errors] = ['', ''];
  for (const operand of operands)
    output += (await work(operand).catch((error) => void (errors += complaint(name, error)))) ?? '';
  return result(Number(!!errors), output, errors);
}

/** The last name of a path as it is written, as `basename` gives it. */
export const nameOf = (path: string): string => /([^/]*)\/*$/.exec(path)![1] || path.slice(0, 1);

/** What comes before that name, as `dirname` gives it. */
export const folderOf = (path: string): string => path.replace(/\/*[^/]*\/*$/, '') || (path[0] === '/' ? '/' : '.');
