/** just-bash's own commands, taught the options that people commonly give them. */
import type { ExecResult } from 'just-bash/browser';
import { basename } from '../../../fs/path.js';
import { concat } from '../../view.js';
import { fromText, result, toLatin1, toText } from './bytes.js';
import { command, complaint, lines, parseOptions, rowsOf, type Context } from './command.js';
import { current } from './streams.js';

type Original = (args: string[]) => Promise<ExecResult>;

const adapt = (name: string, run: (args: string[], original: Original, context: Context) => Promise<ExecResult>) =>
  command(name, (args, context) => run(args, context.origCommand!, context));

/** `cp` and `mv`, which pass on the options in `kept`. */
const placing = (name: string, kept: string[]) =>
  adapt(name, async (args, original, { fs, at }) => {
    const known = ['r R a recursive archive, n no-clobber, v verbose, t target-directory=, f force, p preserve, L, P'];
    const { operands, has, all } = parseOptions(args, ...known);
    const paths = [...operands, ...all('t')];
    const isFile = (await fs.stat(at(paths[0] ?? '.')).catch(() => undefined))?.isFile;
    if (isFile && paths.at(-1)!.endsWith('/')) await fs.readdir(at(paths.at(-1)!));
    for (const path of name === 'mv' ? paths.slice(0, -1) : []) {
      // just-bash would merge the two, and replace the files that both have.
      const target = `${paths.at(-1)}/${basename(at(path))}`;
      if ((await fs.readdir(at(target)).catch(() => [])).length && at(target) !== at(path))
        throw new Error(`cannot move '${path}' to '${target}': Directory not empty`);
    }
    return original([...kept.filter(has).map((letter) => `-${letter}`), '--', ...paths]);
  });

const uniq = command('uniq', async (args, { fs, at, read }) => {
  const known = 'c count, d repeated, D, u unique, i ignore-case, f skip-fields=, s skip-chars=, w check-chars=';
  const { operands, has, get } = parseOptions(args, known);
  const [input = '-', output] = operands;
  const skipped = new RegExp(`^([ \\t]*[^ \\t]*){${get('f') ?? 0}}.{0,${get('s') ?? 0}}`, 'su');
  const groups: { key: string; rows: string[] }[] = [];
  for (const row of rowsOf(await read(input))) {
    const part = row.replace(skipped, '').slice(0, Number(get('w') ?? Infinity));
    const key = has('i') ? part.toLowerCase() : part;
    if (groups.at(-1)?.key === key) groups.at(-1)!.rows.push(row);
    else groups.push({ key, rows: [row] });
  }
  const kept = groups
    .filter(({ rows }) => (rows.length > 1 ? !has('u') : !has('d') && !has('D')))
    .flatMap(({ rows }) => (has('D') ? rows : (has('c') ? `${String(rows.length).padStart(7)} ` : '') + rows[0]));
  if (output) await fs.writeFile(at(output), fromText(lines(kept)));
  return result(0, output ? '' : lines(kept));
});

const tac = command('tac', async (args, { read }) => {
  const { operands } = parseOptions(args);
  const files = await Promise.all((operands.length ? operands : ['-']).map(read));
  return result(
    0,
    files
      .flatMap((data) =>
        toText(data)
          .split(/(?<=\n)/)
          .reverse(),
      )
      .join(''),
  );
});

/** just-bash replaces only a `{}` that stands alone, so `-exec mv {} {}.bak` would move every file to one name. */
const find = adapt('find', (args, original) => {
  const filling = ['bash', '-c', 'for word; do words+=("${word//"{}"/"$0"}"); done; "${words[@]}"', '{}'];
  const isNeeded = (at: number) => {
    const end = args.findIndex(
      (arg, index) => index > at && (arg === ';' || (arg === '+' && args[index - 1] === '{}')),
    );
    return args[end] === ';' && args.slice(at, end).some((arg) => arg !== '{}' && arg.includes('{}'));
  };
  return original(args.flatMap((arg, at) => (arg === '-exec' && isNeeded(at) ? [arg, ...filling] : arg)));
});

const paste = adapt('paste', (args, original) => {
  const { operands, has, get } = parseOptions(args, 's serial', 'd delimiters=');
  const delimiters = (get('d') ?? '\t').replaceAll('\\n', '\n').replaceAll('\\t', '\t');
  return original([...(has('s') ? ['-s'] : []), '-d', delimiters, ...(operands.length ? operands : ['-'])]);
});

const mkdir = adapt('mkdir', (args, original) => {
  const { operands, has } = parseOptions(args, 'p parents', 'v verbose', 'm mode=');
  return original([...['p', 'v'].filter(has).map((letter) => `-${letter}`), '--', ...operands]);
});

const cat = adapt('cat', async (args, original, { read }) => {
  const isPlain = args.length && !args.some((arg) => arg.startsWith('-'));
  const contents = isPlain && (await Promise.all(args.map(read)).catch(() => undefined));
  return contents ? result(0, concat(contents)) : original(args);
});

/** Where the first `count` lines or bytes end or, counted from the end, where the last begin. */
function boundary(data: Uint8Array, count: number, isBytes: boolean, fromEnd: boolean): number {
  if (isBytes) return fromEnd ? Math.max(0, data.length - count) : count;
  let at = fromEnd ? data.length : 0;
  if (fromEnd) for (; count > 0 && at; count--) at = at > 1 ? data.lastIndexOf(10, at - 2) + 1 : 0;
  else for (; count > 0 && at < data.length; count--) at = data.indexOf(10, at) + 1 || data.length;
  return at;
}

/** `head` and `tail`, which look at no more of a large file than they print. */
const end = (name: 'head' | 'tail') =>
  command(name, async (args, { read }) => {
    const given = args.map((arg, at) => (/^-[nc]$/.test(args[at - 1] ?? '') ? arg : arg.replace(/^-(\d+)$/, '-n$1')));
    const { operands, has, get } = parseOptions(given, 'n lines=, c bytes=, q quiet silent, v verbose');
    const [, sign, digits, unit = ' '] = /^([+-]?)(\d+)([KMG])?$/i.exec(get('c') ?? get('n') ?? '10') ?? [];
    if (!digits) throw new Error(`invalid number: '${get('c') ?? get('n')}'`);
    const fromEnd = name === 'head' ? sign === '-' : sign !== '+';
    const count = Math.max(
      0,
      Number(digits) * 1024 ** ' KMG'.indexOf(unit.toUpperCase()) - Number(name === 'tail' && !fromEnd),
    );
    const parts: Uint8Array[] = [];
    let errors = '';
    for (const file of operands.length ? operands : ['-']) {
      const data = await read(file).catch((error) => void (errors += complaint(name, error, file)));
      if (!data) continue;
      if (has('v') || (operands.length > 1 && !has('q')))
        parts.push(fromText(`${parts.length ? '\n' : ''}==> ${file} <==\n`));
      const at = boundary(data, count, has('c'), fromEnd);
      if (name === 'head' && file === '-' && current.rest) current.rest(toLatin1(data.subarray(at)));
      parts.push(name === 'head' ? data.subarray(0, at) : data.subarray(at));
    }
    return result(Number(!!errors), concat(parts), errors);
  });

const wc = command('wc', async (args, { read }) => {
  const { operands, has } = parseOptions(args, 'l lines', 'w words', 'm chars', 'c bytes', 'L max-line-length');
  const tally = (text: string, pattern: RegExp) => {
    let count = 0;
    while (pattern.test(text)) count++;
    return count;
  };
  const counters = {
    l(data: Uint8Array) {
      let count = 0;
      for (let at = 0; (at = data.indexOf(10, at) + 1);) count++;
      return count;
    },
    w: (data: Uint8Array) => tally(toText(data), /\S+/g),
    m: (data: Uint8Array) => data.reduce((count, byte) => count + Number(byte >> 6 !== 2), 0),
    c: (data: Uint8Array) => data.length,
    L: (data: Uint8Array) =>
      toText(data)
        .split('\n')
        .reduce((most, { length }) => Math.max(most, length), 0),
  };
  const asked = (Object.keys(counters) as (keyof typeof counters)[]).filter(has);
  const shown = asked.length ? asked : (['l', 'w', 'c'] as const);
  const rows: [counts: number[], name?: string][] = [];
  let [bytes, errors] = [0, ''];
  for (const name of operands.length ? operands : [undefined]) {
    const data = await read(name ?? '-').catch((error) => void (errors += complaint('wc', error, name)));
    if (data) rows.push([shown.map((letter) => counters[letter](data)), name]);
    bytes += data?.length ?? 0;
  }
  const total = (letter: string, at: number) =>
    rows.reduce((sum, [counts]) => (letter === 'L' ? Math.max(sum, counts[at]!) : sum + counts[at]!), 0);
  if (operands.length > 1) rows.push([shown.map(total), 'total']);
  const width = shown.length + rows.length === 2 ? 0 : operands.length ? String(bytes).length : 7;
  const text = rows.map(([counts, name]) =>
    [...counts.map((count) => String(count).padStart(width)), ...(name ? [name] : [])].join(' '),
  );
  return result(Number(!!errors), lines(text), errors);
});

const od = adapt('od', async (args, original, { read }) => {
  const [, address, file = '-'] = /^(?:-v )?(-A ?n )?(?:-v )?-t ?x1(?: -v)?(?: ([^-].*))?$/.exec(args.join(' ')) ?? [];
  if (!address) return original(args);
  const hex = Array.from(await read(file), (byte) => ` ${byte.toString(16).padStart(2, '0')}`).join('');
  return result(0, lines(hex.match(/.{1,48}/g) ?? []));
});

/** Adds `-I`, `%:z`, `%3N`, and the flags of `%-d`, `%_d` and `%^a`. Fields that need mending are fenced by `MARK`. */
const date = adapt('date', async (args, original) => {
  const MARK = '\ue000';
  const formats: Record<string, string> = { date: '+%F', minutes: '+%FT%H:%M%:z', seconds: '+%FT%T%:z' };
  const fenced = args
    .flatMap((arg) => (/^-u[dI]/.test(arg) ? ['-u', `-${arg.slice(2)}`] : arg))
    .map((arg) => arg.replace(/^(?:-I|--iso-8601=?)(date|minutes|seconds)?$/, (_, unit = 'date') => formats[unit]!))
    .map((arg) =>
      arg[0] === '+'
        ? arg.replace(/%%|%([-_^:])(\w)/g, (whole, flag, letter) => (flag ? `${MARK}${flag}%${letter}${MARK}` : whole))
        : arg,
    );
  // just-bash's `%N` is always zero.
  const now = fenced.some((arg) => /^(-[dr]|--date|--reference)/.test(arg)) ? 0 : Date.now();
  const fraction = String(now % 1000)
    .padStart(3, '0')
    .padEnd(9, '0');
  const exact = fenced.map((arg) =>
    arg.replace(/%%|%([1-9]?)N/g, (whole, digits) => (whole === '%%' ? whole : fraction.slice(0, digits || 9))),
  );
  const output = await original(now ? ['-d', `@${Math.floor(now / 1000)}`, ...exact] : exact);
  const mend = (_: string, flag: string, text: string) => {
    if (flag === '^' || flag === ':') return flag === '^' ? text.toUpperCase() : text.replace(/\d\d$/, ':$&');
    return text.replace(/^[0 ]+(?=.)/, (padding) => (flag === '-' ? '' : ' '.repeat(padding.length)));
  };
  return { ...output, stdout: output.stdout.replace(new RegExp(`${MARK}(.)(.*?)${MARK}`, 'g'), mend) };
});

const iconv = command('iconv', async (args, { read }) => {
  const { operands, get } = parseOptions(args, 'f from-code=', 't to-code=', 'c');
  if (!/^utf-?8$/i.test(get('t') ?? 'utf-8')) throw new Error('only conversion to UTF-8 is supported here');
  const data = concat(await Promise.all((operands.length ? operands : ['-']).map(read)));
  const from = get('f') ?? 'utf-8';
  const isBigEndian = /^utf-16$/i.test(from) && data[0] === 0xfe;
  return result(0, new TextDecoder(isBigEndian ? 'utf-16be' : from, { fatal: true }).decode(data));
});

/** Options of curl's as just-bash's has them. Most change nothing in a browser. */
const CURL: Record<string, string[]> = {
  ...Object.fromEntries(
    ['--compressed', '--progress-bar', '--no-progress-meter', '--globoff', '--url', '-#', '-g', '-N'].map((name) => [
      name,
      [],
    ]),
  ),
  '--fail-with-body': ['-f'],
  '--json': ['-H', 'Content-Type: application/json', '-H', 'Accept: application/json', '--data-binary'],
};

const curl = adapt('curl', (args, original) => {
  const isRetry = (arg = '') => /^--retry(-delay|-max-time)?$/.test(arg);
  const kept = args.filter((arg, at) => !isRetry(arg) && !isRetry(args[at - 1]));
  return original(kept.flatMap((arg) => (Object.hasOwn(CURL, arg) ? CURL[arg]! : arg)));
});

const wget = command('wget', async (args, { exec, cwd }) => {
  const { operands, get, all } = parseOptions(
    args,
    'O output-document=',
    'P directory-prefix=',
    'header=',
    'q quiet',
    'c',
  );
  const [url] = operands;
  if (operands.length !== 1) throw new Error('give one URL');
  const target = get('O') ?? `${get('P') ?? '.'}/${basename(new URL(url!).pathname) || 'index.html'}`;
  const headers = all('header').flatMap((header) => ['-H', header]);
  return exec!('curl', { cwd, args: ['-fsSL', ...headers, ...(target === '-' ? [] : ['-o', target]), url!] });
});

/** Commands that wrap or replace just-bash's own, where those differ from what scripts expect. */
export const ADAPTED = [
  placing('cp', ['r', 'n', 'v']),
  placing('mv', ['n', 'v']),
  mkdir,
  uniq,
  tac,
  find,
  paste,
  cat,
  end('head'),
  end('tail'),
  wc,
  od,
  date,
  iconv,
  curl,
  wget,
];
