/** Commands that start other commands. */
import type { ExecResult } from 'just-bash/browser';
import { result, toText } from './bytes.js';
import { command, lines, parseOptions, type Context } from './command.js';

/** Splits the launcher's own options from the command that follows. `valued` matches those whose value is the next word. */
function split(args: string[], valued: RegExp): [own: string[], words: string[]] {
  let at = 0;
  while (args[at]?.startsWith('-') && args[at - 1] !== '--') at += valued.test(args[at]!) ? 2 : 1;
  return [args.slice(0, at), args.slice(at)];
}

const launch = ({ exec, cwd, signal, stdin }: Context, args: string[], options?: object): Promise<ExecResult> =>
  exec!('command --', { cwd, signal, args, stdin: stdin as never, stdinKind: 'bytes', ...options });

const env = command(
  'env',
  async (args, context) => {
    const [own, words] = split(args, /^-[uC]$/);
    const { has, get, all } = parseOptions(own, 'i ignore-environment', 'u unset=', 'C chdir=');
    const variables = new Map(has('i') ? [] : Object.entries(context.exportedEnv ?? {}));
    for (const name of all('u')) variables.delete(name);
    while (words[0]?.includes('=')) variables.set(...(words.shift()!.split(/=(.*)/s, 2) as [string, string]));
    if (!words.length) return result(0, lines(Array.from(variables, (pair) => pair.join('='))));
    return launch(context, words, {
      cwd: context.at(get('C') ?? '.'),
      env: Object.fromEntries(variables),
      replaceEnv: true,
    });
  },
  125,
);

const printenv = command('printenv', (names, { exportedEnv = {} }) => {
  if (!names.length) return result(0, lines(Object.entries(exportedEnv).map((pair) => pair.join('='))));
  const values = names.filter((name) => Object.hasOwn(exportedEnv, name)).map((name) => exportedEnv[name]!);
  return result(Number(values.length < names.length), lines(values));
});

const wordsOf = (line: string) =>
  (line.match(/(?:'[^']*'|"[^"]*"|\\.|\S)+/g) ?? []).map((word) =>
    word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, '$1$2$3'),
  );

const xargs = command('xargs', async (args, context) => {
  const [own, given] = split(args, /^-[0rt]*[nILdPa]$|^--(max-args|max-procs|delimiter|arg-file)$/);
  const known = ['0 null, r no-run-if-empty, t verbose, n max-args#, I=, L#, d delimiter=, P max-procs#, a arg-file='];
  const { has, get } = parseOptions(
    own.map((arg) => (arg === '-i' ? '-I{}' : arg)),
    ...known,
  );
  const words = given.length ? given : ['echo'];
  const text = toText(await context.read(get('a') ?? '-'));
  const delimiter = has('0') ? '\0' : get('d')?.replace('\\n', '\n').replace('\\t', '\t').replace('\\0', '\0');
  const mark = get('I');
  const rows = text.split('\n').filter((line) => line.trim());
  let items: string[][];
  if (delimiter)
    items = text
      .split(delimiter)
      .filter((item, at, all) => item || at < all.length - 1)
      .map((item) => [item]);
  else if (mark) items = rows.map((line) => [line.trimStart()]);
  else items = has('L') ? rows.map(wordsOf) : rows.flatMap(wordsOf).map((word) => [word]);

  const size = mark ? 1 : Number(get('n') ?? get('L') ?? Math.max(items.length, 1));
  if (!(size >= 1)) throw new Error('the count of arguments must be at least 1');
  const runs = Math.ceil(items.length / size) || Number(!has('r') && !mark);
  const all = { exitCode: 0, stdout: '', stderr: '' };
  for (let run = 0; run < runs; run++) {
    const batch = items.slice(run * size, (run + 1) * size).flat();
    const line = mark ? words.map((word) => word.replaceAll(mark, () => batch[0]!)) : [...words, ...batch];
    const { exitCode, stdout, stderr } = await launch(context, line, { stdin: '' });
    all.stdout += stdout;
    all.stderr += (has('t') ? `${line.join(' ')}\n` : '') + stderr;
    if (exitCode === 127 || exitCode === 255) return { ...all, exitCode: exitCode === 255 ? 124 : 127 };
    if (exitCode) all.exitCode = 123;
  }
  return all;
});

/** The commands that start another, and `printenv`. `nohup` and `nice` only run it. */
export const LAUNCHERS = [
  env,
  printenv,
  xargs,
  ...['nohup', 'nice'].map((name) => command(name, (args, context) => launch(context, split(args, /^-n$/)[1]))),
];
