/** `grep`, with GNU's common options and the browser's regular expressions. just-bash's lacks many of the first. */
import { isBinary } from '../../../fs/bytes.js';
import { basename } from '../../../fs/path.js';
import { result, toText } from './bytes.js';
import { command, complaint, matcher, parseOptions, type Context } from './command.js';
import { itemsIn } from './files.js';
import { fromPerl, fromPosix, literal, WORD } from './patterns.js';

const OPTIONS = [
  'E extended-regexp, F fixed-strings, G basic-regexp, P perl-regexp, e regexp=, f file=',
  'i y ignore-case, w word-regexp, x line-regexp, v invert-match, z null-data, m max-count#',
  'c count, l files-with-matches, L files-without-match, o only-matching, q quiet silent, s no-messages',
  'n line-number, H with-filename, h no-filename, Z null, color colour, line-buffered',
  'A after-context#, B before-context#, C context#, no-group-separator',
  'r R recursive, include=, exclude=, exclude-dir=, a text, I, U binary, binary-files=',
];

type Options = ReturnType<typeof parseOptions>;

function compile(patterns: string[], { has }: Options): RegExp {
  const translate = has('F')
    ? literal
    : has('P')
      ? fromPerl
      : (pattern: string) => fromPosix(pattern, has('E') ? 'extended' : 'basic');
  const any = patterns.length ? `(?:${patterns.map(translate).join('|')})` : '[]';
  const source = has('x') ? `^${any}$` : has('w') ? `(?<!${WORD})${any}(?!${WORD})` : any;
  return new RegExp(source, has('i') || (has('P') && /^\(\?s?i/.test(patterns[0] ?? '')) ? 'gsui' : 'gsu');
}

/** The selected lines of one file, by index, and what is printed for them. */
function search(text: string, name: string | undefined, expression: RegExp, { has, get }: Options) {
  const end = has('z') ? '\0' : '\n';
  const rows = text.split(end);
  if (!rows.at(-1)) rows.pop();
  const isSilent = ['q', 'l', 'L'].some(has);
  const most = Math.min(Number(get('m') ?? Infinity), isSilent ? 1 : Infinity);
  const isInverted = has('v');
  const selected = new Set<number>();
  for (let at = 0; at < rows.length && selected.size < most; at++) {
    if (rows[at]!.search(expression) < 0 === isInverted) selected.add(at);
  }
  const [before, after] = ['B', 'A'].map((side) => (has('o') ? 0 : Number(get(side) ?? get('C') ?? 0))) as [
    number,
    number,
  ];
  const groups: string[] = [];
  let next = -1;
  for (const hit of isSilent || has('c') ? [] : selected) {
    if (next < Math.max(hit - before, 0)) groups.push('');
    for (next = Math.max(next, hit - before, 0); next <= hit + after && next < rows.length; next++) {
      const mark = selected.has(next) ? ':' : '-';
      const label = (name ? name + (has('Z') ? '\0' : mark) : '') + (has('n') ? next + 1 + mark : '');
      const parts = has('o') ? (rows[next]!.match(expression)?.filter(Boolean) ?? []) : [rows[next]];
      groups[groups.length - 1] += parts.map((part) => label + part + end).join('');
    }
  }
  return { count: selected.size, groups };
}

async function run(args: string[], { fs, at, read }: Context) {
  const options = parseOptions(
    args.map((arg, at) => (/^-[efABCm]$/.test(args[at - 1] ?? '') ? arg : arg.replace(/^-(\d+)$/, '-C$1'))),
    ...OPTIONS,
  );
  const { operands, has, get, all } = options;
  const listed = await Promise.all(all('f').map(async (file) => toText(await read(file)).match(/.+|^$(?!$)/gm) ?? []));
  const given = has('e') || has('f') ? all('e') : operands.splice(0, 1);
  if (!given.length && !has('f')) throw new Error('give a pattern');
  const expression = compile([...given.flatMap((pattern) => pattern.split('\n')), ...listed.flat()], options);
  const [isIncluded, isExcluded, isPruned] = ['include', 'exclude', 'exclude-dir'].map((name) => matcher(all(name)));
  const binary = has('a') || has('z') ? 'text' : has('I') ? 'without-match' : get('binary-files');
  const printed: string[] = [];
  let [isFound, hasFailed, errors] = [false, false, ''];

  async function visit(path: string, isNamed: boolean, isDirectory?: boolean): Promise<void> {
    if (isFound && has('q')) return;
    if (has('r') && path !== '-' && (isDirectory ?? (await fs.stat(at(path || '.'))).isDirectory)) {
      for (const { name, isDirectory } of await itemsIn(at(path || '.'))) {
        const child = (path && path.replace(/\/*$/, '/')) + name;
        if (!isDirectory || !isPruned!(name)) await attempt(child, !has('h'), isDirectory);
      }
      return;
    }
    if (path !== '-' && (isExcluded!(basename(path)) || (has('include') && !isIncluded!(basename(path))))) return;
    const data = await read(path);
    const isOpaque = binary !== 'text' && isBinary(data);
    const name = path === '-' ? '(standard input)' : path;
    const text = isOpaque && binary === 'without-match' ? '' : toText(data);
    const { count, groups } = search(text, isNamed ? name : undefined, expression, options);
    isFound ||= count > 0;
    if (has('q')) return;
    if (has('l') || has('L')) printed.push(count > 0 === has('l') ? name + (has('Z') ? '\0' : '\n') : '');
    else if (has('c')) printed.push(`${isNamed ? `${name}:` : ''}${count}\n`);
    else if (isOpaque && count) errors += `grep: ${name}: binary file matches\n`;
    else for (const group of groups) printed.push(group);
  }

  const attempt = (...place: Parameters<typeof visit>): Promise<void> =>
    visit(...place).catch((error) => {
      hasFailed = true;
      if (!has('s')) errors += complaint('grep', error, place[0]);
    });

  const isNamed = has('H') || (operands.length > 1 && !has('h'));
  for (const path of operands.length ? operands.map((path) => path || at(path)) : [has('r') ? '' : '-'])
    await attempt(path, isNamed);
  const hasGaps = ['A', 'B', 'C'].some(has) && !['o', 'c', 'l', 'L', 'no-group-separator'].some(has);
  return result(
    hasFailed && !(isFound && has('q')) ? 2 : Number(!isFound),
    printed.join(hasGaps ? '--\n' : ''),
    errors,
  );
}

/** `grep`, with `egrep` and `fgrep` as its `-E` and `-F`. They exit with 2 on an error. */
export const GREPS = Object.entries({ grep: [], egrep: ['-E'], fgrep: ['-F'] }).map(([name, first]) =>
  command(name, (args, context) => run([...first, ...args], context), 2),
);
