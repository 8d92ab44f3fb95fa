import { defineCommand, type Command, type ExecResult, type ResolvedCommandContext } from 'just-bash/browser';
import { messageOf } from '../../../protocol/errors.js';
import type { Bytes } from '../../../protocol/files.js';
import { fromLatin1, result, toText } from './bytes.js';

/** A command's context, with paths that start at its directory. */
export interface Context extends ResolvedCommandContext {
  at: (path: string) => string;
  /** A file, or with `-` the standard input. */
  read: (path: string) => Promise<Bytes>;
}

/** A line for stderr. An error about a file is worded as coreutils do, with the path as it was `given`. */
export const complaint = (name: string, error: unknown, given?: string): string =>
  `${name}: ${messageOf(error).replace(/^E[A-Z]+: (.*), '(.*)'$/, (_, cause, path) => `${given ?? path}: ${cause}`)}\n`;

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
    try {
      return await run(args, Object.create(context, { at: { value: at }, read: { value: read } }));
    } catch (error) {
      return result(failure, '', complaint(name, error));
    }
  });
}

/**
 * Splits arguments into options and operands. `known` lists the options, each by its names, short one first, with `=` if
 * it takes a value: `'v verbose, f file='`. Options are given by their first name. An unknown one throws.
 */
export function parseOptions(args: string[], ...known: string[]) {
  const values = new Map<string, string[]>();
  const operands: string[] = [];
  const rest = [...args];

  /** Whether the option took `attached`. */
  function take(name: string, attached: string | undefined): boolean {
    const spec = known
      .flatMap((list) => list.split(', '))
      .find((names) => names.replace('=', '').split(' ').includes(name));
    if (!spec) throw new Error(`the option ${name.length > 1 ? '--' : '-'}${name} is not supported here`);
    const value = spec.endsWith('=') ? (attached ?? rest.shift()) : '';
    if (value === undefined) throw new Error(`the option ${name} needs a value`);
    const key = spec.split(/[ =]/)[0]!;
    values.set(key, [...(values.get(key) ?? []), value]);
    return spec.endsWith('=');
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
  const sources = patterns.map((pattern) =>
    pattern.replace(/[^\w/[\]-]/g, (char) => (char === '*' ? '.*' : char === '?' ? '.' : `\\${char}`)),
  );
  const expression = new RegExp(`${before}(${sources.join('|')})${after}`, 's');
  return (name) => patterns.length > 0 && expression.test(name);
}
